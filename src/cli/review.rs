//! `factmill review`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::args::{ReviewArgs, ReviewCommand, VerdictsArgs};
use super::failure::Failure;
use super::scoring::one_file;
use super::settings::{DEFAULT_FILE, Settings};
use super::terminal::tell;
use crate::evaluate::review::{
    EffectiveVerdicts, Log, Mirrors, ReviewItem, RunnersUp, Totals, Verdict, read_sheet,
    write_sheet,
};
use crate::graph::publish::StoredRun;
use crate::model::propensity::MIN_TO_CORRECT;
use crate::pipeline::Sources;

pub fn review(args: ReviewArgs, settings: &Settings, out: &mut dyn Write) -> Result<(), Failure> {
    let output = settings.output(args.output);
    let path = verdicts_path(args.verdicts, &output, settings)?;
    // Verdicts outlive runs, so only drawing a sample needs one.
    let published =
        StoredRun::current(&output).and_then(|run| Ok((run.reviewable(&run.report()?), run)));
    let mirrors = published.as_ref().map(|own| own.0.mirrors.clone()).unwrap_or_default();
    match args.command {
        Some(ReviewCommand::Export { mode, count, separator }) => {
            let separator = u8::try_from(separator).ok().filter(|own| b",;\t".contains(own));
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
            .map(|own| own.map(|own| own.answer));
        earlier == Some(new.answer) && effective != earlier
    };
    for own in filled.verdicts.iter().filter(is_overruled) {
        let [relation, subject, object] = own.item.triple();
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

/// Verdicts that were given since the last run lie beside that run's KB, which may not be this one's.
pub fn check_none_left_behind(output: &Path, found: &Log) -> Result<(), Failure> {
    let noted = StoredRun::current(output).ok().and_then(|run| run.sources::<Sources>());
    let Some(path) = noted.and_then(|own| own.verdicts_path().ok().flatten()) else {
        return Ok(());
    };
    match Log::read(&path).map_or(0, |own| own.verdicts.len()) {
        there if there > found.verdicts.len() => Err(Failure::Other(format!(
            "{} has {there} verdicts, and this run would find {}; copy that file beside the new KB, or name it with --verdicts. --force runs without them",
            path.display(),
            found.verdicts.len()
        ))),
        _ => Ok(()),
    }
}

/// Where the next run will look: as the user says, or as the last run did, or beside the settings' KB.
pub fn verdicts_path(
    args: VerdictsArgs,
    output: &Path,
    settings: &Settings,
) -> Result<PathBuf, Failure> {
    if let Some(path) = args.verdicts.or(settings.verdicts.clone()) {
        return Ok(path);
    }
    let noted = StoredRun::current(output).ok().and_then(|run| run.sources::<Sources>());
    let noted = noted.filter(|own| own.kb.is_empty() || own.kb.iter().any(|path| path.exists()));
    let path =
        noted.map_or_else(|| settings.any_sources(Default::default()), Ok)?.verdicts_path()?;
    path.ok_or_else(|| Failure::Usage(format!("verdicts are kept beside the KB, which was not found; give --verdicts FILE, or set kb in {DEFAULT_FILE}")))
}
