//! `factmill run`.

use std::io::{self, BufReader, Write};
use std::path::Path;

use clap::Args;

use super::context::Context;
use super::failure::Failure;
use super::{changes, review, summary};
use crate::Run;
use crate::pipeline::Config;
use crate::pipeline::cluster::Cluster;
use crate::pipeline::library::run_on;

#[derive(Args)]
pub struct RunArgs {
    /// Skip training, and rescore only the pairs that changed
    #[arg(long)]
    keep_model: bool,
    /// Run and publish even if nothing changed, the result looks wrong, or a rollback holds
    #[arg(long)]
    force: bool,
    /// Ask a cluster's driver, over stdin and stdout, to read and score the corpus
    #[arg(long, hide = true)]
    driven: bool,
}

pub fn run(
    RunArgs { keep_model, force, driven }: RunArgs,
    context: &Context,
    out: &mut dyn Write,
) -> Result<(), Failure> {
    let config = Config { keep_model, force, ..context.config.clone() };
    if driven {
        // Stdout carries the requests.
        let run = run_on(&config, &mut Cluster::new(BufReader::new(io::stdin()), io::stdout()))?;
        return Ok(describe(run, &config.output, &mut io::stderr())?);
    }
    Ok(describe(crate::run(&config)?, &config.output, out)?)
}

fn describe(run: Option<Run>, output: &Path, out: &mut dyn Write) -> io::Result<()> {
    let Some(Run { report, changes, rescored, files, files_parsed, .. }) = run else {
        return writeln!(
            out,
            "Nothing changed: the inputs and settings are those of the last run."
        );
    };
    summary::training(&report, out)?;
    writeln!(
        out,
        "Read {files_parsed} of {files} files; {} were unchanged.",
        files - files_parsed
    )?;
    if let Some(bags) = rescored {
        writeln!(
            out,
            "Kept the model and its scores above; rescored {bags} of {} pairs.",
            report.alignment.pairs
        )?;
    }
    if let Some(changes) = &changes {
        writeln!(
            out,
            "Since the last run: {}. `factmill diff` lists them.",
            changes::counts(changes)
        )?;
        summary::change_of_score(&report, out)?;
    }
    let reviewed = &report.review;
    if reviewed.right + reviewed.wrong + reviewed.unsure + reviewed.disputed > 0 {
        review::describe(reviewed, report.trend.last().map(|point| point.run), out)?;
    }
    summary::verdicts(&report.verdicts, out)?;
    summary::opinions(&report, output, out)?;
    summary::new_facts(&report, output, out)
}
