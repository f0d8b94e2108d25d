//! Training and scoring, on inputs that have been read.

use std::path::Path;

use super::config::Config;
use super::engine::{Engine, Local};
use super::error::Error;
use super::input::inputs::Inputs;
use super::input::rejects::report_rejects;
use super::input::resources::Resources;
use super::input::sample::Sample;
use super::input::sources::Sources;
use super::memory::Memory;
use super::stages::held_out::{held_out_trial, with_note};
use super::stages::last_stage::LastStage;
use super::stages::scoring::{Scored, Scoring};
use crate::dataset::TrainingSettings;
use crate::dataset::align::{Bags, Diagnosis, Label, Skipped, Summary, Tally, Targets};
use crate::evaluate::review::{EffectiveVerdicts, Mirrors};
use crate::evaluate::{Decisions, Measuring};
use crate::graph::report::Report;
use crate::ingest::corpus::LeftOut;
use crate::ingest::kb::Kb;
use crate::ingest::shard::{Cache, PARTITIONS};
use crate::model::prediction::{Fact, Scorer, Selection};
use crate::model::propensity::{Correction, Propensity};
use crate::model::{self, Feedback, Model, documents};
use crate::pipeline::input::sample;
use crate::pipeline::stages::{min_precision, warnings};
use crate::util::{Pair, Progress, Silent};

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

pub(super) struct Learned {
    pub model: Model,
    /// Its alignment is that of the sample.
    pub report: Report,
    pub held_out: Decisions,
}

/// Reads the sources, and gives `work` a job on this machine that leaves no cache behind.
pub fn with_job<T>(
    config: &Config,
    sources: &Sources,
    resources: &Resources,
    work: impl FnOnce(Job) -> Result<T, Error>,
) -> Result<T, Error> {
    let (memory, progress) = (config.memory(), config.progress());
    let workspace = config.neural_cache.as_deref();
    let (cache, engine) = (Cache::temporary()?, &mut Local::new(memory));
    let inputs =
        Inputs::read(&sources.list()?, resources, None, workspace, engine, &cache, progress);
    let inputs =
        &report_rejects(inputs, Inputs::files, config.rejects_folder.as_deref(), progress)?;
    let result = work(Job { inputs, engine, memory, workspace, progress });
    progress.finish();
    result
}

impl<'a> Job<'a> {
    /// Trains a model for every relation that has enough facts in the sample.
    pub fn train(
        self,
        settings: &TrainingSettings,
        resources: &Resources,
    ) -> Result<(Model, Report), Error> {
        let Inputs { kb, left_out, .. } = self.inputs;
        let sample = self.draw_sample(settings)?;
        let Learned { model, report, .. } = self.learn(&sample, settings, resources)?;
        // The braces free the sample's bags before the other partitions are loaded.
        let Sample { mut tally, partitions: partitions_sampled, .. } = { sample };
        for partition in partitions_sampled..PARTITIONS {
            tally.add(Tally::of(&Bags::group(self.engine.load(partition)?), kb));
        }
        Ok((model, Report { alignment: tally.summary(kb, *left_out), ..report }))
    }

    /// The facts that a model finds and the KB lacks, in the order of [`Fact::sort`].
    pub fn extract(self, model: &Model, selection: Selection) -> Result<Vec<Fact>, Error> {
        let kb = &self.inputs.kb;
        if !self.inputs.has_pairs {
            self.progress.warn("no sentence of the corpus has mentions of two entities");
        }
        let Scored { mut facts, tally, .. } =
            self.score(&Scoring::new(model, kb, selection), &self.last_stage(model, selection))?;
        // New text may well be about new entities, so only ids that nearly match get a warning.
        if Diagnosis::is_needed(&tally.summary(kb, LeftOut::default())) {
            let diagnosis = sample::diagnose(self.engine, kb, &Silent)?;
            if diagnosis.respelled {
                self.progress.warn(&format!(
                    "the KB's facts are not recognised in this corpus\n{diagnosis}"
                ));
            }
        }
        if let Some(warning) = warnings::about_conflicts(&facts, kb) {
            self.progress.warn(&warning);
        }
        facts.retain(|fact| selection.returns(fact));
        Ok(facts)
    }

    pub(super) fn draw_sample(self, settings: &TrainingSettings) -> Result<Sample, Error> {
        let reviewed =
            EffectiveVerdicts::of(&self.inputs.verdicts.log.verdicts, Mirrors::default())
                .feedback()
                .pairs();
        sample::draw(
            self.engine,
            &self.inputs.kb,
            settings.training_sentences,
            &reviewed,
            self.progress,
        )
    }

    pub(super) fn feedback(self, targets: &Targets) -> Feedback {
        self.inputs.verdicts.effective(targets, self.inputs.whole_kb(), &[]).feedback()
    }

    /// The relations to find, with what aligned and what is skipped.
    pub(super) fn targets(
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

    pub(super) fn learn(
        self,
        sample: &Sample,
        settings: &TrainingSettings,
        resources: &Resources,
    ) -> Result<Learned, Error> {
        let kb = &self.inputs.kb;
        let (targets, alignment, skipped) = self.targets(&sample.bags, settings, resources)?;
        if let Some(warning) = warnings::about_memory(self.memory, &sample.bags, kb) {
            self.progress.warn(&warning);
        }
        tracing::debug!(
            pairs = alignment.pairs,
            aligned_facts = alignment.aligned_facts,
            learned = targets.learned,
            skipped = skipped.len(),
            "aligned the sample"
        );
        let feedback = self.feedback(&targets);
        let data = sample.data(kb, &feedback);
        let (model, training) =
            model::train(data, targets, settings, resources, self.workspace, self.progress)?;

        let inference =
            documents::train(&model, &sample.sections, kb, &feedback, settings, self.progress)?;
        let (documents, of_documents) = inference.unzip();

        self.progress.step("Evaluating", 0);
        let trial = held_out_trial(&model, &training, data, Measuring::of_run(settings));
        let trial = with_note(trial, of_documents);
        let correction = correction(&model, &sample.bags, kb, &feedback)?;
        let propensity = Propensity { correction, ..model.propensity };
        let model =
            Model { propensity, documents, name_finder: self.inputs.name_finder.clone(), ..model };
        let inputs = self.inputs.described(alignment);
        let report = Report::of_training(&model, settings, training, &trial, inputs, skipped);
        let report = report.labelled(kb);
        let warnings = warnings::about_training(&report, &model, &sample.bags, kb);
        Ok(Learned { model, report: Report { warnings, ..report }, held_out: trial.decisions })
    }

    /// With this job's KB and verdicts.
    pub(super) fn last_stage(self, model: &'a Model, selection: Selection) -> LastStage<'a> {
        LastStage {
            has_merged_facts: !self.inputs.merged.facts.is_empty(),
            verdicts: Some(&self.inputs.verdicts),
            ..LastStage::new(model, self.inputs.whole_kb(), selection)
        }
    }

    pub(super) fn score(self, scoring: &Scoring, last_stage: &LastStage) -> Result<Scored, Error> {
        scoring.model.ensemble.keep_work_in(self.workspace)?;
        self.progress.step("Scoring pairs", PARTITIONS as u64);
        let scored = self.engine.score(scoring, self.progress)?;
        tracing::debug!(pairs = scored.bags_scored, candidates = scored.facts.len(), "scored");
        Ok(last_stage.settle(scored))
    }

    /// Accepts the most facts that reach an expected precision, whatever their thresholds.
    pub(super) fn score_to_precision(
        self,
        scoring: &Scoring,
        last_stage: &LastStage,
        precision: f64,
    ) -> Result<Scored, Error> {
        let least_published = Some(min_precision::least_gathered(precision));
        let mut scored = self.score(&Scoring { least_published, ..*scoring }, last_stage)?;
        if min_precision::has_room(&scored.facts, precision) {
            let all_bags = Scoring::new(scoring.model, scoring.kb, scoring.selection);
            scored = self.score(
                &Scoring { least_published: Some(min_precision::LEAST_PUBLISHED), ..all_bags },
                last_stage,
            )?;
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
    let (mut reviewed_bags, mut verdicts) = (Vec::new(), Vec::new());
    for ([relation, subject, object], is_right) in &feedback.sample {
        let (pair, reversed) = Pair::named(subject, object);
        if let Some((bag, target)) = bags.find(pair).zip(model.targets.place(relation)) {
            reviewed_bags.push(bag);
            verdicts.push((Label { target, reversed }, *is_right));
        }
    }
    let mut verdicts = verdicts.into_iter();
    let sample = Scorer::new(model, kb).score(&reviewed_bags, |scores| {
        Ok(verdicts.next().and_then(|(label, is_right)| scores.reviewed(label, is_right)))
    })?;
    Ok(Correction::fit(&sample.into_iter().flatten().collect::<Vec<_>>()))
}
