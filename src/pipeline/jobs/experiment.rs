//! Trains on part of the KB and the corpus, and tests on the rest.

use std::ops::Range;

use clap::ValueEnum;
use rayon::prelude::*;

use crate::dataset::TrainingSettings;
use crate::dataset::align::{Bag, Bags, Tally};
use crate::dataset::features::FeatureGroup;
use crate::evaluate::{Gold, Measuring, Middles, Part, Split, Trial, about_unstated, course_split};
use crate::extractors::{classifier, neural, rules, verifier};
use crate::ingest::corpus::LeftOut;
use crate::model::prediction::{Fact, Scorer, Selection};
use crate::model::{self, TrainingData, documents};
use crate::pipeline::error::Error;
use crate::pipeline::input::resources::Resources;
use crate::pipeline::input::sample::{self, Sample};
use crate::pipeline::input::sources::in_order;
use crate::pipeline::job::Job;
use crate::pipeline::stages::held_out::{held_out_trial, with_note};
use crate::pipeline::stages::last_stage::LastStage;
use crate::util::{Silent, chunk_ranges};

const COURSE_METHOD: &str = "The protocol of Stanford's CS224u: trained on the facts of 74% of the \
    subjects, and tested on those of 25%. Every fact is a positive, even without a sentence, and the \
    negatives are a tenth of the unrelated pairs. This flatters: nine in ten false alarms among those \
    pairs go uncounted, and it never asks about a fact's reverse or about a pair that holds another \
    relation, which are the hard cases. And as only facts can lack a sentence, a system earns \
    points for accepting whatever has none. The course reports a macro-F0.5 of 0.567 for a bag of words, on its own data.";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Design {
    Split(Split),
    Course,
}

/// A training sample, on which any settings can be tried.
pub struct Experiment<'a> {
    job: Job<'a>,
    sample: Sample,
    design: Design,
    measuring: Measuring,
    /// Whether a split by pair also tells how well facts are inferred.
    pub reads_documents: bool,
}

/// The settings and the rules with one part left out.
pub struct Ablated {
    pub name: String,
    pub is_extractor: bool,
    pub settings: TrainingSettings,
    pub resources: Resources,
}

impl<'a> Experiment<'a> {
    pub fn new(
        job: Job<'a>,
        settings: &TrainingSettings,
        design: Design,
        measuring: Measuring,
    ) -> Result<Self, Error> {
        let sample = sample::draw(
            job.engine,
            &job.inputs.kb,
            settings.training_sentences,
            &[],
            job.progress,
        )?;
        let has_id = |bag: Bag| !bag.sentence(0).source.document.is_empty();
        if design == Design::Split(Split::Document) && !sample.bags.iter().any(has_id) {
            return Err(Error::Unmeasurable(
                "the corpus does not name its documents, so it cannot be split by them; pair TSV has \
                 no documents, and in JSON Lines each needs an id".into(),
            ));
        }
        Ok(Self { job, sample, design, measuring, reads_documents: false })
    }

    /// `name` is shown as progress.
    pub fn run(
        &self,
        name: &str,
        settings: &TrainingSettings,
        resources: &Resources,
    ) -> Result<Trial, Error> {
        let (bags, kb, progress) = (&self.sample.bags, &self.job.inputs.kb, self.job.progress);
        let (targets, ..) = self.job.targets(bags, settings, resources)?;
        if targets.learned == 0 {
            let cause = "no relation has enough facts to be learned, so none can be held out";
            return Err(Error::Unmeasurable(format!("{cause}; score a model against --gold")));
        }
        let mut middles = Middles::default();
        let (predictions, gold, method) = match self.design {
            Design::Split(Split::Pair) => {
                progress.step(name, 0);
                let feedback = self.job.feedback(&targets);
                let data = self.sample.data(kb, &feedback);
                let (model, training) =
                    model::train(data, targets, settings, resources, self.job.workspace, &Silent)?;
                let sections = if self.reads_documents { &self.sample.sections[..] } else { &[] };
                let inference =
                    documents::train(&model, sections, kb, &feedback, settings, &Silent)?;
                let trial = held_out_trial(&model, &training, data, self.measuring);
                return Ok(with_note(trial, inference.map(|(_, summary)| summary)));
            }
            Design::Split(split) => {
                progress.step(name, Split::PARTS);
                let mut predictions = Vec::new();
                for part in
                    (0..Split::PARTS).map(|number| split.part(number, bags, kb, settings.seed))
                {
                    predictions.extend(self.predict(&part, settings, resources)?);
                    middles.add(&part.test);
                    progress.advance(1);
                }
                let method = format!(
                    "Against the KB, split by {split} into {} parts. Each is tested by a model that \
                     was trained on the others, without its facts. A true fact that the KB lacks counts as an error.",
                    Split::PARTS
                );
                (predictions, Gold::of_bags(bags, bags.len(), kb, &targets), method)
            }
            Design::Course => {
                progress.step(name, 0);
                let is_cut = bags.sentence_count() >= settings.training_sentences;
                let last = if is_cut { bags.pairs().last().copied() } else { None };
                let (part, gold) = course_split(bags, kb, last, settings.seed);
                let kb_coverage = settings.kb_coverage.or(Some(1.0));
                let settings = TrainingSettings { kb_coverage, ..settings.clone() };
                middles.add(&part.test);
                (self.predict(&part, &settings, resources)?, gold, COURSE_METHOD.into())
            }
        };
        let trial = Trial::new(predictions, &gold, Some(&middles), self.measuring, method);
        Ok(Trial {
            warnings: Vec::from_iter(about_unstated(&trial.decisions, self.measuring)),
            ..trial
        })
    }

    fn predict(
        &self,
        part: &Part,
        settings: &TrainingSettings,
        resources: &Resources,
    ) -> Result<Vec<Fact>, Error> {
        let Part { kb, training, test } = part;
        let aligned = Tally::of(training, kb).summary(kb, LeftOut::default());
        // The whole KB gives the schema, since a split can part a fact from its mirror.
        let (targets, _) = resources.targets(&aligned, &self.job.inputs.kb, &settings.schema);
        if targets.all.is_empty() {
            return Err(Error::Unmeasurable(
                "with a part held out, no relation has enough facts left; add data, or split by pair".into(),
            ));
        }
        let (phrase_bags, feedback) = (&Bags::group(Vec::new()), &self.job.feedback(&targets));
        let data =
            TrainingData { bags: training, sampled: training.len(), phrase_bags, kb, feedback };
        let (model, _) =
            model::train(data, targets, settings, resources, self.job.workspace, &Silent)?;
        let scorer = Scorer::new(&model, kb);
        let extract = |places: Range<usize>| {
            scorer.score(&places.map(|place| test.get(place)).collect::<Vec<_>>(), |scores| {
                scores.select(Selection::Blind)
            })
        };
        let facts = in_order(chunk_ranges(test.len()).map(extract))?
            .into_iter()
            .flatten()
            .flatten()
            .collect();
        Ok(LastStage::new(&model, kb, Selection::Blind).settle_facts(facts))
    }

    /// Leaves out each feature group and each extractor that is in use.
    pub fn ablations(&self, settings: &TrainingSettings, resources: &Resources) -> Vec<Ablated> {
        let mut extractors = settings.extractors.clone();
        if resources.rules.asserted_relations().is_empty() {
            extractors.retain(|name| name != rules::KIND.name);
        }
        // Some extractor must remain that finds facts by itself, which an encoder does not.
        if extractors.len() == 1 {
            extractors.clear();
        }
        extractors.extend(settings.neural.as_ref().map(|_| neural::KIND.name.into()));
        extractors.extend(settings.verifier.as_ref().map(|_| verifier::KIND.name.into()));
        let is_in_use = |group: &&FeatureGroup| match group {
            _ if settings.without_features.contains(group) => false,
            FeatureGroup::Hints => true,
            _ if !settings.selects(classifier::KIND.name) => false,
            FeatureGroup::Tags => {
                self.sample.bags.iter().any(|bag| !bag.sentence(0).tags.is_empty())
            }
            _ => true,
        };
        let without_group = |&group: &FeatureGroup| {
            let mut settings = settings.clone();
            settings.without_features.push(group);
            Ablated {
                name: group.to_string(),
                is_extractor: false,
                settings,
                resources: resources.clone(),
            }
        };
        let without_extractor = |name: String| {
            let settings = TrainingSettings { ablated: Some(name.clone()), ..settings.clone() };
            Ablated {
                name,
                is_extractor: true,
                resources: resources.clone().selected_by(&settings),
                settings,
            }
        };
        let groups = FeatureGroup::value_variants().iter().filter(is_in_use).map(without_group);
        groups.chain(extractors.into_iter().map(without_extractor)).collect()
    }
}
