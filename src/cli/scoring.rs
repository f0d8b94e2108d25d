//! What `evaluate`, `compare` and `ablate` share: turning flags into a trial.

use std::path::{Path, PathBuf};

use super::args::{InputArgs, MeasureArgs, Protocol, TrainingArgs};
use super::failure::Failure;
use super::progress::Reporter;
use super::reading::with_job;
use super::resources::ResourceArgs;
use super::settings::Settings;
use crate::dataset::TrainingSettings;
use crate::evaluate::{Measuring, Trial};
use crate::ingest::input::{InputFile, list_files};
use crate::model::calibration::MIN_FACTS_TO_MEASURE;
use crate::pipeline::{Design, Experiment, Predictor, Resources, Sources, TestSet};

/// The flags that say what to measure on, and how.
pub struct Measurement<'a> {
    pub inputs: InputArgs,
    pub measure: MeasureArgs,
    pub training: TrainingArgs,
    pub settings: &'a Settings,
    pub progress: &'a Reporter,
}

impl Measurement<'_> {
    /// `own_beta` is that of a model or a run, which only the flag overrides.
    pub fn measuring(&self, own_beta: Option<f64>) -> Result<Measuring, Failure> {
        let TrainingSettings { beta, seed, .. } = self.settings.training(self.training.clone())?;
        let usual = if self.design() == Design::Course { 1 } else { MIN_FACTS_TO_MEASURE };
        Ok(Measuring {
            beta: self.training.beta.or(own_beta).unwrap_or(beta),
            min_facts: self.measure.min_facts.unwrap_or(usual),
            seed,
        })
    }

    pub fn design(&self) -> Design {
        match self.measure.protocol {
            Some(Protocol::Cs224u) => Design::Course,
            None => Design::Split(self.measure.split.unwrap_or_default()),
        }
    }

    pub fn refuse_split(&self, cause: &str) -> Result<(), Failure> {
        if self.design() == Design::Split(Default::default()) {
            return Ok(());
        }
        Err(Failure::Usage(format!(
            "--split and --protocol need a training of their own, and {cause}"
        )))
    }

    /// Reads the inputs that the flags or else `settings` name, and lets `work` try things on them.
    pub fn experiment<T>(
        &self,
        settings: &Settings,
        resources: ResourceArgs,
        measuring: Measuring,
        work: impl FnOnce(&Experiment, &TrainingSettings, &Resources) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        let training = settings.training(self.training.clone())?;
        let (sources, resources) = (
            settings.sources(self.inputs.clone(), true)?,
            settings.resources(resources, &training)?,
        );
        with_job(
            &sources,
            &resources,
            (settings.memory(&self.inputs), settings.neural.cache.as_deref()),
            Path::new(""),
            self.progress,
            |job| {
                work(
                    &Experiment::new(job, &training, self.design(), measuring)?,
                    &training,
                    &resources,
                )
            },
        )
    }

    /// The settings' corpus is the one that is trained on, so a file of predictions is held to a
    /// corpus, and stripped of known facts, only by flags.
    pub fn test(
        &self,
        predictor: Predictor,
        gold: &[PathBuf],
        measuring: Measuring,
    ) -> Result<Trial, Failure> {
        let InputArgs { kb, corpus, .. } = self.inputs.clone();
        let (sources, resources) = match predictor {
            Predictor::Model(model) => {
                (self.settings.sources(self.inputs.clone(), false)?, Resources::of_model(model))
            }
            Predictor::File(_) => {
                let usual = self.settings.any_sources(self.inputs.clone())?;
                (
                    Sources { kb: if gold.is_empty() { usual.kb } else { kb }, corpus, ..usual },
                    Resources::default(),
                )
            }
        };
        if gold.is_empty() && sources.kb.is_empty() {
            return Err(Failure::Usage("give the true facts with --gold PATH".into()));
        }
        let (gold, memory) = (&list_files(gold)?, self.settings.memory(&self.inputs));
        with_job(
            &sources,
            &resources,
            (memory, self.settings.neural.cache.as_deref()),
            Path::new(""),
            self.progress,
            |job| {
                let test = TestSet {
                    job,
                    gold,
                    columns: sources.reading.kb.kb_columns,
                    has_text: !sources.corpus.is_empty(),
                };
                Ok(test.judge(predictor, measuring)?)
            },
        )
    }
}

pub fn one_file(path: &Path) -> Result<InputFile, Failure> {
    if path.is_dir() {
        return Err(Failure::Usage(format!("{} is a folder, and not a file", path.display())));
    }
    Ok(list_files(&[path.to_owned()])?.remove(0))
}
