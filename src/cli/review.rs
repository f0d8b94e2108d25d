//! `factmill review`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use clap::{Args, Subcommand};

use super::context::Context;
use super::failure::Failure;
use super::terminal::tell;
use super::values::one_file;
use crate::evaluate::review::{
    EffectiveVerdicts, Log, Mirrors, Mode, ReviewItem, RunnersUp, Totals, Verdict, read_sheet,
    write_sheet,
};
use crate::graph::publish::StoredRun;
use crate::model::propensity::MIN_TO_CORRECT;
use crate::pipeline::{Config, DEFAULT_FILE, Sources};

#[derive(Args)]
pub struct ReviewArgs {
    #[command(subcommand)]
    pub command: Option<ReviewCommand>,
}

#[derive(Subcommand)]
pub enum ReviewCommand {
    /// Print facts to review as a CSV sheet
    Export {
        #[arg(long, default_value = "stratified", ignore_case = true)]
        mode: Mode,
        #[arg(long, value_name = "N", default_value = "100")]
        count: usize,
        /// Excel wants ; where the decimal mark is a comma
        #[arg(long, value_name = "CHAR", default_value = ",")]
        separator: char,
    },
    /// Add the verdicts of a filled sheet
    Import {
        #[arg(value_name = "FILE")]
        sheet: PathBuf,
    },
}

pub fn review(args: ReviewArgs, context: &Context, out: &mut dyn Write) -> Result<(), Failure> {
    let path = verdicts_path(&context.config)?;
    // Verdicts outlive runs, so only drawing a sample needs one.
    let published = StoredRun::current(&context.config.output)
        .and_then(|run| Ok((run.reviewable(&run.report()?), run)));
    let mirrors =
        published.as_ref().map(|(reviewable, _)| reviewable.mirrors.clone()).unwrap_or_default();
    match args.command {
        Some(ReviewCommand::Export { mode, count, separator }) => {
            let separator = u8::try_from(separator).ok().filter(|byte| b",;\t".contains(byte));
            let separator = separator.ok_or_else(|| {
                Failure::Usage("the separator must be a comma, a semicolon or a tab".into())
            })?;
            let ((reviewable, run), log) = (published?, Log::read(&path)?);
            let candidates = run.candidates()?;
            let queue = reviewable.queue(&candidates, mode, &EffectiveVerdicts::of(&log, mirrors));
            let items: Vec<ReviewItem> =
                queue.iter().take(count).map(|&drawn| reviewable.item(drawn, mode)).collect();
            write_sheet(&items, separator, out)?;
            tell(&format!(
                "Drew {} of the {} facts that are left. Fill in the column verdict from the top, with right, wrong or unsure; then: factmill review import FILE",
                items.len(),
                queue.len()
            ));
            return Ok(());
        }
        Some(ReviewCommand::Import { sheet }) => import(&sheet, &path, &mirrors, out)?,
        None => writeln!(out, "The verdicts are in {}", path.display())?,
    }
    Ok(describe(&EffectiveVerdicts::of(&Log::read(&path)?, mirrors).totals(), out)?)
}

/// Importing a sheet again adds only the verdicts that have changed.
fn import(
    sheet: &Path,
    path: &Path,
    mirrors: &Mirrors,
    out: &mut dyn Write,
) -> Result<(), Failure> {
    let (mut filled, log) = (read_sheet(&one_file(sheet)?)?, Log::read(path)?);
    let (effective, all) = (EffectiveVerdicts::of(&log, mirrors.clone()), filled.verdicts.len());
    if all == 0 {
        return Err(Failure::Other(format!(
            "{}: the column verdict is empty; fill it in with right, wrong or unsure",
            sheet.display()
        )));
    }
    if filled.skipped_rows > 0
        && filled.verdicts.iter().any(|verdict| verdict.item.mode.is_sample())
    {
        tell(&format!(
            "warning: {} rows above the last verdict have none. Passing over the hard ones makes the precision look better than it is",
            filled.skipped_rows
        ));
    }
    let is_overruled = |new: &&Verdict| {
        let [earlier, effective] = [effective.on_item(&new.item), effective.on(new.item.triple())]
            .map(|verdict| verdict.map(|verdict| verdict.answer));
        earlier == Some(new.answer) && effective != earlier
    };
    for verdict in filled.verdicts.iter().filter(is_overruled) {
        let [relation, subject, object] = verdict.item.triple();
        tell(&format!(
            "warning: the row on {relation}({subject}, {object}) was imported before, and a later verdict stands against it"
        ));
    }
    filled.verdicts.retain(|new| {
        effective
            .on_item(&new.item)
            .is_none_or(|old| (old.answer, &old.note) != (new.answer, &new.note))
    });
    Log::append(path, &filled.verdicts)?;
    let (added, blank) = (filled.verdicts.len(), filled.blank_rows);
    Ok(writeln!(
        out,
        "Added {added} verdicts to {}; {} were there already, and {blank} rows had none. The next run follows them.",
        path.display(),
        all - added
    )?)
}

pub fn describe(
    Totals { right, wrong, unsure, sample, runners_up }: &Totals,
    out: &mut dyn Write,
) -> io::Result<()> {
    writeln!(out, "Reviewed so far: {right} right, {wrong} wrong, {unsure} unsure.")?;
    let mut sampled = 0;
    if let Some(sample) = sample {
        let ([low, high], decided) = (sample.precision_interval, sample.right + sample.wrong);
        writeln!(
            out,
            "True precision: {:.2}, with a 95% interval of {low:.2} to {high:.2}, from a random sample of {decided}; {:.2} was expected.",
            sample.precision, sample.expected_precision
        )?;
        sampled += decided;
    }
    if let Some(RunnersUp { reviewed, precision, expected_precision }) = runners_up {
        writeln!(
            out,
            "Of the candidates that were not published, a share of {precision:.2} is true, by a weighted sample of {reviewed}; {expected_precision:.2} was expected."
        )?;
        sampled += reviewed;
    }
    if (1..MIN_TO_CORRECT as u64).contains(&sampled) {
        writeln!(
            out,
            "From {MIN_TO_CORRECT} on, the sample corrects the estimate of the KB's coverage."
        )?;
    }
    Ok(())
}

/// Where the next run will look: as the user says, or as the last run did, or beside the settings' KB.
pub fn verdicts_path(config: &Config) -> Result<PathBuf, Failure> {
    if let Some(path) = &config.verdicts {
        return Ok(path.clone());
    }
    let noted = StoredRun::current(&config.output).ok().and_then(|run| run.sources::<Sources>());
    let noted = noted
        .filter(|sources| sources.kb.is_empty() || sources.kb.iter().any(|path| path.exists()));
    let path = noted.map_or_else(|| config.any_sources(), Ok)?.verdicts_path()?;
    path.ok_or_else(|| Failure::Usage(format!("verdicts are kept beside the KB, which was not found; give --verdicts FILE, or set kb in {DEFAULT_FILE}")))
}
