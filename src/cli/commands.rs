//! What each command does.

use std::io::Write;
use std::path::{Path, PathBuf};

use super::args::{Cli, Command, QueryFormat};
use super::progress::Reporter;
use super::settings::{Settings, checked};
use super::terminal::{self, tell};
use super::{Failure, init, summary};
use crate::base::files::write_atomically;
use crate::extract::{Selection, extract, write_tsv};
use crate::input::{FileSummary, InputError, write_rejects};
use crate::model::Model;
use crate::pipeline::{self, Inputs, Sources};
use crate::publish::{StoredRun, Writer};
use crate::query::{self, ResultsFormat};

const REJECTS_FILE: &str = "factmill-rejects.jsonl";

pub fn execute(cli: Cli, out: &mut dyn Write) -> Result<(), Failure> {
    if let Command::Init { folder } = &cli.command {
        return init::write_sample(folder);
    }
    let settings = Settings::load(&cli)?;
    let threads = rayon::ThreadPoolBuilder::new().num_threads(settings.threads()?.unwrap_or(0));
    threads
        .build_global()
        .map_err(|error| Failure::Other(format!("cannot start the threads: {error}")))?;
    let progress = Reporter::new(cli.quiet);
    match cli.command {
        Command::Init { .. } => unreachable!("it needs no settings, and has returned"),
        Command::Run { inputs, output, base, training } => {
            let (sources, training) =
                (settings.sources(inputs, true)?, settings.training(training)?);
            let (iris, output) = (settings.iris(base)?, settings.output(output));
            let writer = Writer::lock(&output)?;
            let inputs = read(&sources, &output, &progress)?;
            let report = pipeline::run(&inputs, &training, &iris, &writer, &progress)?;
            progress.finish();
            summary::training(&report, out)?;
            Ok(summary::new_facts(&report, &output, out)?)
        }
        Command::Train { inputs, model: path, training } => {
            let (sources, training) =
                (settings.sources(inputs, true)?, settings.training(training)?);
            Model::check_destination(&path)?;
            let inputs = read(&sources, path.parent().unwrap_or(&path), &progress)?;
            let (model, report) = pipeline::train(&inputs, &training, &progress)?;
            model.save(&path)?;
            progress.finish();
            summary::training(&report, out)?;
            Ok(writeln!(out, "\nSaved the model to {}", path.display())?)
        }
        Command::Extract { model, inputs, min_probability } => {
            let sources = settings.sources(inputs, false)?;
            let selection = Selection::Candidates {
                min_probability: checked("min-probability", min_probability, 0.0..=1.0)?,
            };
            let model = Model::load(&model)?;
            let inputs = read(&sources, Path::new(""), &progress)?;
            let facts = extract(&model, &inputs.bags, &inputs.kb, selection, &progress);
            progress.finish();
            if inputs.bags.is_empty() {
                tell("warning: no sentence of the corpus has mentions of two entities");
            }
            Ok(write_tsv(&facts, out)?)
        }
        Command::Export { output, format } => {
            Ok(query::export(&StoredRun::current(&settings.output(output))?, format, out)?)
        }
        Command::Query { output, format, query } => {
            let run = StoredRun::current(&settings.output(output))?;
            let answer = query::query(&run, &query)?;
            Ok(match format {
                QueryFormat::Table => terminal::write_answer(answer, &run.iris, out),
                QueryFormat::Csv => answer.write(ResultsFormat::Csv, out),
                QueryFormat::Tsv => answer.write(ResultsFormat::Tsv, out),
                QueryFormat::Json => answer.write(ResultsFormat::Json, out),
            }?)
        }
    }
}

/// Reads the inputs, and leaves any bad rows in a file in `folder`, even when they fail the command.
fn read(sources: &Sources, folder: &Path, progress: &Reporter) -> Result<Inputs, Failure> {
    let inputs = Inputs::read(sources, progress);
    let files: Vec<&FileSummary> = match &inputs {
        Ok(inputs) => inputs.files().filter(|file| !file.rejects.is_empty()).collect(),
        Err(InputError::TooManyRejects(file)) => vec![file],
        Err(_) => Vec::new(),
    };
    if !files.is_empty() {
        progress.finish();
        for file in files.iter().filter(|_| inputs.is_ok()) {
            let (path, bad) = (file.path.display(), file.rejects.len());
            tell(&format!(
                "warning: {path}: set aside {bad} of {} rows{}",
                file.rows + bad as u64,
                file.first_rejects()
            ));
        }
        let path: PathBuf = folder.join(REJECTS_FILE);
        match write_atomically(&path, |out| write_rejects(&files, out)) {
            Ok(()) => tell(&format!("The bad rows are in {}", path.display())),
            Err(error) => {
                tell(&format!("warning: cannot write the bad rows to {}: {error}", path.display()))
            }
        }
    }
    Ok(inputs?)
}
