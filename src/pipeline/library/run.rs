//! The nightly run, from its settings to the published graph.

use crate::graph::history::Change;
use crate::graph::publish::Writer;
use crate::graph::report::Report;
use crate::ingest::input::{Unread, VERDICTS_FILE};
use crate::ingest::shard::Cache;
use crate::ml::encoder;
use crate::model::prediction::Fact;
use crate::pipeline::config::Config;
use crate::pipeline::engine::{Engine, Local};
use crate::pipeline::error::Error;
use crate::pipeline::input::inputs::Inputs;
use crate::pipeline::input::rejects::report_rejects;
use crate::pipeline::job::Job;

use crate::pipeline::jobs::nightly::{Nightly, Published};
use crate::pipeline::threads::on_threads;

/// A run that was published.
pub struct Run {
    /// The new facts, by relation and then from the surest down.
    pub facts: Vec<Fact>,
    pub(crate) report: Report,
    /// None for the first run.
    pub(crate) changes: Option<Vec<Change>>,
    /// How many bags a kept model had to score.
    pub(crate) rescored: Option<u64>,
    pub(crate) files: usize,
    /// Those that the cache lacked.
    pub(crate) files_parsed: usize,
}

impl Run {
    /// The share of the facts that is estimated to be true. None if there are no facts.
    pub fn expected_precision(&self) -> Option<f64> {
        self.report.new_facts?.expected_precision
    }

    /// What to know before trusting the result.
    pub fn warnings(&self) -> &[String] {
        &self.report.warnings
    }
}

/// Learns from the KB and the corpus, and publishes the facts that the KB lacks in [`Config::output`].
///
/// Returns None, and does nothing, if the inputs and the settings are those of the last run.
///
/// ```
/// # let folder = tempfile::tempdir().unwrap();
/// let mut config = factmill::Config::from_file("factmill.toml")?;
/// config.output = folder.path().join("output");
///
/// let run = factmill::run(&config)?.expect("the folder has no run yet");
/// let fedex = run.facts.iter().find(|fact| fact.subject == "FedEx").unwrap();
/// assert_eq!(fedex.evidence[0].text, "FedEx was founded by Frederick W. Smith.");
/// assert!(factmill::run(&config)?.is_none());
/// # Ok::<(), factmill::Error>(())
/// ```
pub fn run(config: &Config) -> Result<Option<Run>, Error> {
    on_threads(config, || run_on(config, &mut Local::new(config.memory())))
}

pub fn run_on(config: &Config, engine: &mut dyn Engine) -> Result<Option<Run>, Error> {
    let (output, progress) = (&config.output, config.progress());
    let settings = config.training_settings()?;
    let nightly = Nightly {
        resources: config.resources(&settings)?,
        settings,
        iris: config.iris()?,
        keep_model: config.keep_model,
        min_precision: config.min_precision,
        force: config.force,
        keep_runs: config.keep_runs,
    };
    let mut sources = config.training_sources()?;
    if sources.kb.is_empty() {
        sources.verdicts.get_or_insert(config.folder.join(VERDICTS_FILE));
    }
    let writer = Writer::lock(output)?;
    let mut files = sources.list()?;

    let Some(plan) = nightly.plan(&mut files, sources.seen_from(output), &writer, progress)? else {
        Unread::tell_of(&files.skipped, progress);
        return Ok(None);
    };

    let cache = Cache::open(&writer.cache_folder())?;
    let usual_workspace = output.join(".encoder");
    let workspace = Some(config.neural_cache.as_deref().unwrap_or(&usual_workspace));
    let read = Inputs::read(
        &files,
        &nightly.resources,
        plan.predecessor(),
        workspace,
        engine,
        &cache,
        progress,
    );
    let inputs = report_rejects(read, Inputs::files, Some(output), progress)?;
    let Published { facts, report, changes, rescored } =
        plan.run(Job { inputs: &inputs, engine, memory: config.memory(), workspace, progress })?;

    // The run is published by now, so none of this can fail it.
    if let Err(error) = writer.note_sources(&sources.absolute()) {
        progress.warn(&error.to_string());
    }
    let Nightly { settings, resources, .. } = &nightly;
    let has_encoder = settings.neural.is_some()
        || settings.verifier.is_some()
        || files.reading.link.neural_tagger.is_some()
        || settings.questions.is_some()
        || resources.screens.caches().next().is_some();
    encoder::clear(&usual_workspace, has_encoder);
    if let Err(error) = cache.sweep() {
        progress.warn(&error.to_string());
    }
    progress.finish();
    let all_files = || files.kb.iter().chain(&files.corpus);
    let files_parsed = all_files().filter(|file| cache.had_to_parse(file)).count();
    Ok(Some(Run { facts, report, changes, rescored, files: all_files().count(), files_parsed }))
}
