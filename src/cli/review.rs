//! `factmill review`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use clap::{Args, Subcommand};

use super::context::Context;
use super::failure::Failure;
use super::terminal::{printable, tell};
use super::values::one_file;
use crate::evaluate::review::{
    Answer, Assignee, EffectiveVerdicts, Import, Log, Mirrors, Mode, ReviewItem, RunnersUp, Status,
    Totals, read_sheet, write_sheet,
};
use crate::graph::publish::{RunUnderReview, StoredRun};
use crate::model::propensity::MIN_TO_CORRECT;
use crate::pipeline::{Config, DEFAULT_FILE, Sources};
use crate::util::hash;

const FACTS_NAMED: usize = 10;

#[derive(Args)]
pub struct ReviewArgs {
    #[command(subcommand)]
    pub command: Option<ReviewCommand>,
}

#[derive(Subcommand)]
pub enum ReviewCommand {
    /// Print facts that nobody else has before them, as a CSV sheet
    Export(ExportArgs),
    /// Add the verdicts of a filled sheet
    Import {
        #[arg(value_name = "FILE")]
        sheet: PathBuf,
        /// Who filled it in [default: each file counts as one reviewer]
        #[arg(long, value_name = "NAME")]
        reviewer: Option<String>,
    },
}

#[derive(Args)]
pub struct ExportArgs {
    #[arg(long, default_value = "stratified", ignore_case = true)]
    mode: Mode,
    #[arg(long, value_name = "N", default_value = "100")]
    count: usize,
    /// Excel wants ; where the decimal mark is a comma
    #[arg(long, value_name = "CHAR", default_value = ",")]
    separator: char,
    /// Also draw the facts that are out on other sheets, as for a lost sheet or a second opinion
    #[arg(long)]
    overlap: bool,
}

pub fn review(args: ReviewArgs, context: &Context, out: &mut dyn Write) -> Result<(), Failure> {
    let path = verdicts_path(&context.config)?;
    // Verdicts outlive runs, so only drawing a sample needs one.
    let published = StoredRun::current(&context.config.output)
        .and_then(|run| Ok((RunUnderReview::new(&run, &run.report()?)?, run)));
    let mut repeats = Vec::new();
    match args.command {
        Some(ReviewCommand::Export(args)) => {
            let (under_review, run) = published?;
            return export(args, &run, &under_review, &path, out);
        }
        Some(ReviewCommand::Import { sheet, reviewer }) => {
            repeats = import(&sheet, reviewer, &path, out)?.repeats
        }
        None => writeln!(out, "The verdicts are in {}", path.display())?,
    }
    let (mut log, mut mirrors) = (Log::read(&path)?, Mirrors::default());
    if let Ok((under_review, _)) = &published {
        (log, mirrors) = (under_review.verdicts_in(log), under_review.reviewable.mirrors.clone());
    }
    let effective = EffectiveVerdicts::of(&log.verdicts, mirrors);
    for row in &repeats {
        let status = effective.status(row.item.triple());
        if matches!(
            (row.answer, status),
            (Answer::Right, Some(Status::Wrong)) | (Answer::Wrong, Some(Status::Right))
        ) {
            tell(&format!(
                "warning: the row on {} was imported before, and a later verdict stands against it",
                row.item.in_words()
            ));
        }
    }
    describe(&effective.totals(), published.ok().map(|(_, run)| run.manifest.number), out)?;
    Ok(disputes(&effective, out)?)
}

fn export(
    args: ExportArgs,
    run: &StoredRun,
    under_review: &RunUnderReview,
    path: &Path,
    out: &mut dyn Write,
) -> Result<(), Failure> {
    let ExportArgs { mode, count, separator, overlap } = args;
    let separator = u8::try_from(separator).ok().filter(|byte| b",;\t".contains(byte));
    let separator = separator.ok_or_else(|| {
        Failure::Usage("the separator must be a comma, a semicolon or a tab".into())
    })?;
    let log = under_review.verdicts_in(Log::read(path)?);
    let (effective, reviewable) = (under_review.effective(&log), &under_review.reviewable);
    let candidates = match mode {
        Mode::Disputed => effective.facts_that_are(Status::Disputed),
        Mode::Merges => run.merges()?,
        _ => run.candidates()?,
    };
    let queue = reviewable.queue(&candidates, mode, &effective);
    let assigned = under_review.assignments(&effective).assign(
        Assignee::Sheet { rows: count },
        &queue,
        overlap,
    );
    let (_, labels) = run.labels(assigned.facts.iter().map(|drawn| drawn.fact))?;
    let items: Vec<ReviewItem> =
        assigned.facts.iter().map(|&drawn| reviewable.item(drawn, mode, &labels)).collect();
    write_sheet(&items, separator, out)?;
    tell(&format!(
        "Drew {} of the {} facts that are left. Fill in the column verdict from the top, with right, wrong, link (for a wrong link) or unsure; then: factmill review import FILE",
        items.len(),
        queue.len()
    ));
    if assigned.with_others > 0 {
        tell(&format!(
            "Passed over {} that are out on sheets or before other reviewers; --overlap draws those too.",
            assigned.with_others
        ));
    }
    Ok(())
}

/// Importing a sheet again adds only the verdicts that have changed.
fn import(
    sheet: &Path,
    reviewer: Option<String>,
    path: &Path,
    out: &mut dyn Write,
) -> Result<Import, Failure> {
    let (file, is_named) = (one_file(sheet)?, reviewer.is_some());
    // Two people may give their sheets the same name, each in a folder of their own.
    let place =
        hash::bytes(sheet.canonicalize().unwrap_or(sheet.into()).as_os_str().as_encoded_bytes());
    let reviewer =
        reviewer.unwrap_or_else(|| format!("sheet {} ({:04x})", file.name, place as u16));
    let filled = read_sheet(&file, reviewer.trim())?;
    if filled.verdicts.is_empty() {
        return Err(Failure::Other(format!(
            "{}: the column verdict is empty; fill it in with right, wrong, link or unsure",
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
    let import = Import::of(filled.verdicts, &Log::read(path)?, is_named);
    Log::append(path, &import.new)?;
    for &place in import.reversals.iter().take(FACTS_NAMED) {
        tell(&format!(
            "warning: {reviewer} has reversed the verdict on {}",
            import.new[place].item.in_words()
        ));
    }
    writeln!(
        out,
        "Added {} verdicts to {}; {} were there already, and {} rows had none. The next run follows them.",
        import.new.len(),
        path.display(),
        import.repeats.len(),
        filled.blank_rows
    )?;
    Ok(import)
}

fn disputes(effective: &EffectiveVerdicts, out: &mut dyn Write) -> io::Result<()> {
    let mut disputed = effective.all();
    disputed.retain(|consensus| consensus.status() == Status::Disputed);
    if disputed.is_empty() {
        return Ok(());
    }
    writeln!(
        out,
        "The reviewers disagree on these, so they are held back until someone settles them, with `review export --mode disputed` or in the browser:"
    )?;
    disputed.into_iter().take(FACTS_NAMED).try_for_each(|consensus| {
        writeln!(
            out,
            "  {}",
            printable(&format!("{}: {}", consensus.last().item.in_words(), consensus.positions()))
        )
    })
}

/// `run` is the number of the one that is published.
pub fn describe(
    Totals { right, wrong, unsure, disputed, mislinked, merges, sample, runners_up }: &Totals,
    run: Option<u64>,
    out: &mut dyn Write,
) -> io::Result<()> {
    let disputed = if *disputed > 0 { format!(", {disputed} disputed") } else { String::new() };
    writeln!(out, "Reviewed so far: {right} right, {wrong} wrong, {unsure} unsure{disputed}.")?;
    if *mislinked > 0 {
        writeln!(out, "Of the wrong ones, {mislinked} rest on a wrong link in the corpus.")?;
    }
    if *merges > 0 {
        writeln!(out, "Merges of names that are settled: {merges}.")?;
    }
    let mut sampled = 0;
    if let Some(sample) = sample {
        let ([low, high], decided) = (sample.precision_interval, sample.right + sample.wrong);
        let whose = match sample.runs.last() {
            Some(&last) if run.is_some_and(|run| run != last) => format!(" of run {last}"),
            _ => String::new(),
        };
        writeln!(
            out,
            "True precision{whose}: {:.2}, with a 95% interval of {low:.2} to {high:.2}, from a random sample of {decided}; {:.2} was expected.",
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
    let noted = StoredRun::current(&config.output).ok().and_then(|run| Sources::of_run(&run));
    let noted = noted
        .filter(|sources| sources.kb.is_empty() || sources.kb.iter().any(|path| path.exists()));
    let path = noted.map_or_else(|| config.any_sources(), Ok)?.verdicts_path()?;
    path.ok_or_else(|| Failure::Usage(format!("verdicts are kept beside the KB, which was not found; give --verdicts FILE, or set kb in {DEFAULT_FILE}")))
}
