//! The whole jobs: train, extract, evaluate, and the nightly run.

mod check;
pub mod cluster;
mod convert;
mod engine;
mod error;
mod experiment;
mod explain;
mod guards;
mod inputs;
mod last_stage;
mod memory;
mod min_precision;
mod nightly;
mod prepared_inputs;
mod sample;
mod scoring;
mod sentences;
mod test_set;
mod warnings;

pub use check::{Checked, check_data};
pub use convert::{Converted, convert_corpus, read_kb_alone, score_tagger, titled};
pub use engine::{Engine, Local};
pub use error::Error;
pub use experiment::{Design, Experiment};
pub use explain::{Explained, RunContext, explain};
pub use inputs::{Files, Inputs, ReadSettings, Sources};
pub use memory::Memory;
pub use nightly::{Nightly, Plan, Published};
pub use scoring::{Scored, Scoring};
pub use sentences::sample_sentences;
pub use test_set::{Predictor, TestSet};

use std::path::Path;

use crate::dataset::align::{Bags, Diagnosis, Label, Skipped, Summary, Tally, Targets};
use crate::evaluate::review::{EffectiveVerdicts, Log, Mirrors};
use crate::evaluate::{Decisions, Measuring, held_out_trial};
use crate::graph::history::BagStates;
use crate::graph::report::Report;
use crate::ingest::corpus::LeftOut;
use crate::ingest::kb::Kb;
use crate::ingest::shard::PARTITIONS;
use crate::model::Resources;
use crate::model::prediction::{Fact, Scorer, Selection};
use crate::model::propensity::Correction;
use crate::model::{self, Feedback, Model, TrainingSettings};
use crate::util::{Pair, Progress, Silent};
use last_stage::Policy;
use sample::Sample;

const SENTENCES_TO_DIAGNOSE: usize = 20_000;

/// The inputs, once read, and the means to work on them.
#[derive(Clone, Copy)]
pub struct Job<'a> {
    pub inputs: &'a Inputs,
    pub engine: &'a dyn Engine,
    pub memory: Memory,
    /// Where an encoder keeps its encodings and checkpoints.
    pub workspace: Option<&'a Path>,
    pub progress: &'a dyn Progress,
}

impl Job<'_> {
    /// Trains a model for every relation that has enough facts in the sample.
    pub fn train(
        self,
        settings: &TrainingSettings,
        resources: &Resources,
    ) -> Result<(Model, Report), Error> {
        let Inputs { kb, left_out, .. } = self.inputs;
        let sample = self.draw_sample(settings)?;
        let (model, mut report, _) = self.learn(&sample, settings, resources)?;
        let Sample { mut tally, partitions, .. } = { sample };
        for partition in partitions..PARTITIONS {
            tally.add(Tally::of(&Bags::group(self.engine.load(partition)?), kb));
        }
        report.alignment = tally.summary(kb, *left_out);
        Ok((model, report))
    }

    /// The facts that a model finds and the KB lacks, in the order of [`Fact::sort`].
    pub fn extract(self, model: &Model, min_probability: Option<f64>) -> Result<Vec<Fact>, Error> {
        let (kb, selection) = (&self.inputs.kb, Selection::Candidates { min_probability });
        let mut scored = self.score(
            model,
            selection,
            &BagStates::default(),
            &self.inputs.verdicts,
            &Policy::default(),
        )?;
        // New text may well be about new entities, so only ids that nearly match get a warning.
        if Diagnosis::is_needed(&scored.tally.summary(kb, LeftOut::default())) {
            let diagnosis = Diagnosis::of(
                &sample::draw(self.engine, kb, SENTENCES_TO_DIAGNOSE, &[], &Silent)?.bags,
                kb,
            );
            if diagnosis.respelled {
                self.progress.warn(&format!(
                    "the KB's facts are not recognised in this corpus\n{diagnosis}"
                ));
            }
        }
        if let Some(warning) = warnings::about_conflicts(&scored.facts) {
            self.progress.warn(&warning);
        }
        scored.facts.retain(|fact| fact.accepted || selection.takes(fact.probability));
        Ok(scored.facts)
    }

    fn draw_sample(self, settings: &TrainingSettings) -> Result<Sample, Error> {
        let reviewed =
            EffectiveVerdicts::of(&self.inputs.verdicts, Mirrors::default()).feedback().pairs();
        sample::draw(
            self.engine,
            &self.inputs.kb,
            settings.training_sentences,
            &reviewed,
            self.progress,
        )
    }

    fn feedback(self, targets: &Targets) -> Feedback {
        EffectiveVerdicts::of(&self.inputs.verdicts, Mirrors::of(targets)).feedback()
    }

    /// The relations to find, with what aligned and what is skipped.
    fn targets(
        self,
        sample: &Bags,
        settings: &TrainingSettings,
        resources: &Resources,
    ) -> Result<(Targets, Summary, Vec<Skipped>), Error> {
        let kb = &self.inputs.kb;
        let alignment = Tally::of(sample, kb).summary(kb, LeftOut::default());
        let (targets, skipped) = resources.targets(&alignment, kb, &settings.schema);
        if targets.all.is_empty() {
            return Err(Error::NothingToLearn {
                skipped,
                diagnosis: Box::new(Diagnosis::of(sample, kb)),
            });
        }
        Ok((targets, alignment, skipped))
    }

    /// Also returns the decisions on the held-out pairs. The report's alignment is that of the sample.
    fn learn(
        self,
        sample: &Sample,
        settings: &TrainingSettings,
        resources: &Resources,
    ) -> Result<(Model, Report, Decisions), Error> {
        let kb = &self.inputs.kb;
        let (targets, alignment, skipped) = self.targets(&sample.bags, settings, resources)?;
        if let Some(warning) = warnings::about_memory(self.memory, &sample.bags, kb) {
            self.progress.warn(&warning);
        }
        let feedback = self.feedback(&targets);
        let data = sample.data(kb, resources, &feedback);
        let (mut model, training) =
            model::train(data, targets, settings, self.workspace, self.progress)?;
        self.progress.step("Evaluating", 0);
        let trial = held_out_trial(&model, &training, data, Measuring::of_run(settings));
        model.propensity.correction = correction(&model, &sample.bags, kb, &feedback)?;
        let inputs = self.inputs.file_reports();
        let mut report =
            Report::of_training(&model, settings, training, &trial, alignment, skipped, inputs);
        report.merged_facts = self.inputs.merged.facts.len() as u64;
        report.warnings = warnings::about_training(&report, &model, &sample.bags, kb);
        Ok((model, report, trial.decisions))
    }

    fn score(
        self,
        model: &Model,
        selection: Selection,
        earlier: &BagStates,
        log: &Log,
        policy: &Policy,
    ) -> Result<Scored, Error> {
        if let Some(folder) = self.workspace {
            model.ensemble.caches().try_for_each(|own| own.keep_in(folder))?;
        }
        let score_from = |least_published: Option<f64>, earlier: &BagStates| {
            self.progress.step("Scoring pairs", PARTITIONS as u64);
            let scoring =
                Scoring { model, kb: &self.inputs.kb, selection, least_published, earlier };
            let mut scored = self.engine.score(&scoring, self.progress)?;
            last_stage::settle(&mut scored, model, selection, self.inputs, log, policy);
            Ok::<_, Error>(scored)
        };
        let &Policy::MinPrecision(precision) = policy else { return score_from(None, earlier) };
        let mut scored = score_from(Some(min_precision::least_gathered(precision)), earlier)?;
        if min_precision::has_room(&scored.facts, precision) {
            scored = score_from(Some(min_precision::LEAST_PUBLISHED), &BagStates::default())?;
        }
        min_precision::cut_at_precision(&mut scored.facts, precision);
        Ok(scored)
    }
}

/// Holds the model's probabilities against the reviewed sample. Each is from the fold that did not
/// see the verdict, so what the model has learned from the verdicts is not counted twice.
fn correction(
    model: &Model,
    bags: &Bags,
    kb: &Kb,
    feedback: &Feedback,
) -> Result<Option<Correction>, Error> {
    let mut reviewed = Vec::new();
    for ([relation, subject, object], is_right) in &feedback.sample {
        let (pair, reversed) = Pair::named(subject, object);
        if let Some((bag, target)) = bags.find(pair).zip(model.targets.place(relation)) {
            reviewed.push((bag, Label { target, reversed }, *is_right));
        }
    }
    let scorer = Scorer::new(model, kb).prepared_for(reviewed.iter().map(|&(bag, ..)| bag))?;
    let sample = reviewed
        .into_iter()
        .filter_map(|(bag, label, is_right)| scorer.reviewed(bag, label, is_right));
    Ok(Correction::fit(&sample.collect::<Vec<_>>()))
}
