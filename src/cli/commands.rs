//! What each command does.

use std::io::{self, BufReader, BufWriter, Write};
use std::path::{Path, PathBuf};

use super::args::{Cli, Command, RunArgs, WorkerCommand};
use super::failure::Failure;
use super::progress::Reporter;
use super::reading::{read, with_job};
use super::settings::{PRECISION, Settings, flag};
use super::terminal::tell;
use super::{
    ablate, changes, check, compare, convert, evaluate, explain, init, lexicon, review, screen,
    serve, summary,
};
use crate::graph::publish::{StoredRun, Writer};
use crate::graph::query::{self, ExportFormat};
use crate::ingest::input::{STACK_BYTES, VERDICTS_FILE};
use crate::ingest::shard::Cache;
use crate::ml::encoder;
use crate::model::prediction::{Selection, write_tsv};
use crate::pipeline::cluster::{self, Cluster};
use crate::pipeline::{Engine, Job, Local, ModelFile, Nightly, Resources};
use crate::serve::answer_queries;
use crate::util::Progress;
use crate::util::versioned::Versioned;

pub fn execute(cli: Cli, out: &mut (dyn Write + Send)) -> Result<(), Failure> {
    let needs_settings = !matches!(cli.command, Command::Init { .. } | Command::Worker(_));
    let (settings, faults) = Settings::load(&cli, needs_settings)?;
    if !faults.0.is_empty() && !matches!(cli.command, Command::Check(_)) {
        return Err(Failure::Settings(faults));
    }
    let settings = &settings;
    let threads = settings
        .threads
        .unwrap_or_else(|| std::thread::available_parallelism().map_or(1, usize::from));
    #[cfg(feature = "neural")]
    encoder::share_threads(threads);
    let threads = rayon::ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK_BYTES);
    threads
        .build_global()
        .map_err(|error| Failure::Other(format!("cannot start the threads: {error}")))?;
    let progress = &Reporter::new(cli.quiet);
    match cli.command {
        Command::Init { folder } => init::write_sample(&folder),
        // Under a driver, stdout carries the requests.
        Command::Run(args) if args.driven => run(args, settings, progress, &mut io::stderr()),
        Command::Run(args) => run(args, settings, progress, out),
        Command::Train { inputs, resources, model: path, training } => {
            let (memory, training) = (settings.memory(&inputs), settings.training(training)?);
            let resources = settings.resources(resources, &training)?;
            let sources = settings.sources(inputs, resources.lexicon.is_none())?;
            ModelFile::check_destination(&path)?;
            let folder = path.parent().unwrap_or(&path);
            let beside = PathBuf::from(format!("{}.tmp", path.display()));
            let workspace = settings.neural.cache.clone().unwrap_or(beside.clone());
            let (model, report) = with_job(
                &sources,
                &resources,
                (memory, Some(&workspace)),
                folder,
                progress,
                |job| Ok(job.train(&training, &resources)?),
            )?;
            ModelFile::of(&model).save(&path)?;
            if settings.neural.cache.is_none() && model.ensemble.caches().next().is_some() {
                encoder::clear(&beside, false);
            }
            summary::training(&report, out)?;
            Ok(writeln!(out, "\nSaved the model to {}", path.display())?)
        }
        Command::Extract { model, inputs, min_probability } => {
            let (memory, sources) = (settings.memory(&inputs), settings.sources(inputs, false)?);
            let min_probability = flag("min-probability", min_probability, 0.0..=1.0)?;
            let model = ModelFile::load(&model)?;
            let facts = with_job(
                &sources,
                &Resources::of_model(&model),
                (memory, settings.neural.cache.as_deref()),
                Path::new(""),
                progress,
                |job| {
                    Ok(job.extract(
                        &model,
                        Selection::Candidates { min_probability, has_evidence: false },
                    )?)
                },
            )?;
            Ok(write_tsv(&facts, out)?)
        }
        Command::Evaluate(args) => evaluate::evaluate(args, settings, progress, out),
        Command::Compare(args) => compare::compare(args, settings, progress, out),
        Command::Ablate(args) => ablate::ablate(args, settings, progress, out),
        Command::Convert(args) => convert::convert(args, settings, progress, out),
        Command::Tag(args) => convert::tag(args, settings, progress, out),
        Command::Lexicon(args) => lexicon::lexicon(args, settings, progress, out),
        Command::Screen(command) => screen::screen(command, settings, progress, out),
        Command::Explain(args) => explain::explain(args, settings, progress, out),
        Command::Check(args) => check::check(args, settings, faults, progress, out),
        Command::Export { output, format, best: Some(count), .. } => {
            if format != ExportFormat::Tsv {
                return Err(Failure::Usage(
                    "--best prints TSV only, since RDF would assert the candidates that were not accepted".into(),
                ));
            }
            Ok(query::export_best(&StoredRun::current(&settings.output(output))?, count, out)?)
        }
        Command::Export { output, format, opinions, best: None } => {
            let run = StoredRun::current(&settings.output(output))?;
            if opinions && run.report()?.opinions.is_none() {
                progress.warn("the published run was made without --opinions");
            }
            Ok(query::export(&run, format, opinions, out)?)
        }
        Command::Query(args) => super::query::query(args, settings, out),
        Command::Serve(args) => serve::serve(args, settings),
        Command::Review(args) => review::review(args, settings, out),
        Command::Diff { output, format } => {
            let run = StoredRun::current(&settings.output(output))?;
            let changes = if run.was_repeated() { Vec::new() } else { run.changes()? };
            tell(&format!("Run {}: {}", run.manifest.number, changes::counts(&changes)));
            if run.was_repeated() {
                tell(&format!(
                    "The last run found nothing changed. This run's own changes are in {}",
                    run.update_path().display()
                ));
            }
            Ok(changes::write(&changes, format, out)?)
        }
        Command::Rollback { output } => {
            let output = settings.output(output);
            StoredRun::current(&output)?;
            let [undone, earlier] = Writer::lock(&output)?.roll_back()?;
            tell(&format!(
                "Rolled back from run {} to run {}, which stays published until a run is given --force.\nAn outside store can follow with {}",
                undone.manifest.number,
                earlier.manifest.number,
                undone.undo_path().display()
            ));
            if undone.manifest.recipe.verdicts > earlier.manifest.recipe.verdicts {
                progress.warn("that run was made before some of the verdicts, so it may have facts that are marked wrong");
            }
            Ok(())
        }
        Command::Worker(command) => {
            let (lines, out) = (|| io::stdin().lock(), BufWriter::new(io::stdout()));
            let done = match command {
                WorkerCommand::Split => cluster::split(lines(), out),
                WorkerCommand::Score { bundle } => cluster::score(&bundle, lines(), out),
                WorkerCommand::Query { run } => answer_queries(&run, io::stdin(), out),
            };
            done.map_err(|error| Failure::Other(format!("the worker failed: {error}")))
        }
    }
}

fn run(
    args: RunArgs,
    settings: &Settings,
    progress: &Reporter,
    out: &mut dyn Write,
) -> Result<(), Failure> {
    let training = settings.training(args.training)?;
    let nightly = Nightly {
        resources: settings.resources(args.resources, &training)?,
        settings: training,
        iris: settings.iris(args.base)?,
        keep_model: args.keep_model,
        min_precision: flag("min-precision", args.min_precision, PRECISION)?
            .or(settings.min_precision),
        force: args.force,
        keep_runs: settings.keep_runs(args.keep_runs)?,
    };
    let (memory, output) = (settings.memory(&args.inputs), settings.output(args.output));
    let mut sources = settings.sources(args.inputs, nightly.resources.lexicon.is_none())?;
    if sources.kb.is_empty() {
        sources.verdicts.get_or_insert(settings.folder.join(VERDICTS_FILE));
    }
    let writer = Writer::lock(&output)?;
    let mut files = sources.list()?;
    if !args.force {
        review::check_none_left_behind(&output, &files.verdicts)?;
    }
    let Some(plan) = nightly.plan(&mut files, &writer, progress)? else {
        return Ok(writeln!(
            out,
            "Nothing changed: the inputs and settings are those of the last run."
        )?);
    };
    let engine: &mut dyn Engine = if args.driven {
        &mut Cluster::new(BufReader::new(io::stdin()), io::stdout())
    } else {
        &mut Local::new(memory)
    };
    let cache = Cache::open(&writer.cache_folder())?;
    let mut inputs = read(&files, &nightly.resources, engine, &cache, &output, progress)?;
    plan.set_merged_facts_apart(&mut inputs);
    let own_workspace = output.join(".encoder");
    let workspace = settings.neural.cache.clone().unwrap_or(own_workspace.clone());
    let published =
        plan.run(Job { inputs: &inputs, engine, memory, workspace: Some(&workspace), progress })?;
    if let Err(error) = writer.note_sources(&sources.absolute()) {
        progress.warn(&error.to_string());
    }
    encoder::clear(
        &own_workspace,
        nightly.settings.neural.is_some()
            || nightly.settings.questions.is_some()
            || nightly.resources.screens.caches().next().is_some(),
    );
    if let Err(error) = cache.sweep() {
        progress.warn(&error.to_string());
    }
    progress.finish();
    summary::training(&published.report, out)?;
    let all_files = files.kb.len() + files.corpus.len();
    let parsed = files.kb.iter().chain(&files.corpus).filter(|own| cache.had_to_parse(own)).count();
    writeln!(out, "Read {} of {all_files} files; {} were unchanged.", parsed, all_files - parsed)?;
    if let Some(bags) = published.rescored {
        writeln!(
            out,
            "Kept the model and its scores above; rescored {bags} of {} pairs.",
            published.report.alignment.pairs
        )?;
    }
    if let Some(changes) = &published.changes {
        writeln!(
            out,
            "Since the last run: {}. `factmill diff` lists them.",
            changes::counts(changes)
        )?;
        summary::change_of_score(&published.report, out)?;
    }
    let reviewed = &published.report.review;
    if reviewed.right + reviewed.wrong + reviewed.unsure > 0 {
        review::describe(reviewed, out)?;
    }
    summary::opinions(&published.report, &output, out)?;
    Ok(summary::new_facts(&published.report, &output, out)?)
}
