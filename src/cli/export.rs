//! `factmill export`.

use std::io::Write;

use clap::Args;

use super::context::Context;
use super::failure::Failure;
use crate::graph::publish::StoredRun;
use crate::graph::query::{self, ExportFormat};
use crate::util::Progress;

#[derive(Args)]
pub struct ExportArgs {
    #[arg(long, default_value = "tsv", ignore_case = true)]
    format: ExportFormat,
    /// Print the opinions in place of the facts
    #[arg(long)]
    opinions: bool,
    /// Print the N likeliest candidates as TSV, whether they were published or not
    #[arg(long, value_name = "N", conflicts_with = "opinions")]
    best: Option<usize>,
}

pub fn export(
    ExportArgs { format, opinions, best }: ExportArgs,
    context: &Context,
    out: &mut dyn Write,
) -> Result<(), Failure> {
    if best.is_some() && format != ExportFormat::Tsv {
        return Err(Failure::Usage(
            "--best prints TSV only, since RDF would assert the candidates that were not accepted"
                .into(),
        ));
    }
    let run = StoredRun::current(&context.config.output)?;
    if let Some(count) = best {
        return Ok(query::export_best(&run, count, out)?);
    }
    if opinions && run.report()?.opinions.is_none() {
        context.progress.warn("the published run was made without --opinions");
    }
    Ok(query::export(&run, format, opinions, out)?)
}
