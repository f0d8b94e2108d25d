//! What `evaluate`, `compare` and `ablate` share: turning flags into a trial.

use std::path::PathBuf;

use clap::{Args, ValueEnum};

use super::context::Context;
use super::failure::Failure;
use crate::dataset::TrainingSettings;
use crate::evaluate::{Measuring, Split, Trial};
use crate::ingest::input::list_files;
use crate::model::calibration::MIN_FACTS_TO_MEASURE;
use crate::pipeline::{Config, Design, Error, Experiment, Predictor, Resources, TestSet, with_job};

#[derive(Args)]
#[command(next_help_heading = "Measuring")]
pub struct MeasureArgs {
    /// What is held out of the training [default: pair]
    #[arg(long, ignore_case = true)]
    pub split: Option<Split>,
    /// Repeat a published set-up
    #[arg(long, ignore_case = true, conflicts_with = "split")]
    pub protocol: Option<Protocol>,
    /// The facts that a relation needs to be in the macro average, unless none has them [default: 30]
    #[arg(long, value_name = "N")]
    pub min_facts: Option<u64>,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Protocol {
    /// Stanford's course: split by subject, all facts as positives, a tenth of the unrelated pairs
    Cs224u,
}

/// What to measure on, and how.
pub struct Measurement<'a> {
    pub args: MeasureArgs,
    pub context: &'a Context,
}

impl Measurement<'_> {
    /// `stored_beta` is that of a model or a run, which only the flag overrides.
    pub fn measuring(&self, stored_beta: Option<f64>) -> Measuring {
        let TrainingSettings { beta, seed, .. } = self.context.config.training;
        let usual = if self.design() == Design::Course { 1 } else { MIN_FACTS_TO_MEASURE };
        Measuring {
            beta: if self.context.flags.has("beta") { beta } else { stored_beta.unwrap_or(beta) },
            min_facts: self.args.min_facts.unwrap_or(usual),
            seed,
        }
    }

    pub fn design(&self) -> Design {
        match self.args.protocol {
            Some(Protocol::Cs224u) => Design::Course,
            None => Design::Split(self.args.split.unwrap_or_default()),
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

    /// Reads the inputs that `config` names, and lets `work` try things on them.
    pub fn experiment<T>(
        &self,
        config: &Config,
        measuring: Measuring,
        work: impl FnOnce(&mut Experiment, &TrainingSettings, &Resources) -> Result<T, Error>,
    ) -> Result<T, Failure> {
        let settings = config.training_settings()?;
        let (sources, resources) = (config.sources(true)?, config.resources(&settings)?);
        Ok(with_job(config, &sources, &resources, |job| {
            work(
                &mut Experiment::new(job, &settings, self.design(), measuring)?,
                &settings,
                &resources,
            )
        })?)
    }

    /// The settings' corpus is the one that is trained on, so a file of predictions is held to a
    /// corpus, and stripped of known facts, only by flags.
    pub fn test(
        &self,
        predictor: Predictor,
        gold: &[PathBuf],
        measuring: Measuring,
    ) -> Result<Trial, Failure> {
        let Context { config, flags, .. } = self.context;
        let (sources, resources) = match predictor {
            Predictor::Model(model) => (config.sources(false)?, Resources::of_model(model)),
            Predictor::File(_) => {
                let mut sources = config.any_sources()?;
                if !gold.is_empty() && !flags.has("kb") {
                    sources.kb.clear();
                }
                if !flags.has("corpus") {
                    sources.corpus.clear();
                }
                (sources, Resources::default())
            }
        };
        if gold.is_empty() && !sources.has_kb() {
            return Err(Failure::Usage("give the true facts with --gold PATH".into()));
        }
        let (gold, columns, has_text) =
            (&list_files(gold)?, config.kb_columns, sources.has_corpus());
        Ok(with_job(config, &sources, &resources, |job| {
            TestSet { job, gold, columns, has_text }.judge(predictor, measuring)
        })?)
    }
}
