//! What a report says of one relation.

use serde::{Deserialize, Serialize};

use super::illustrations::Illustrations;
use super::new_facts::NewFacts;
use crate::dataset::align::{Label, Schema, Target};
use crate::evaluate::{Evaluation, Metrics};
use crate::extractors::patterns::{Learned, Patterns};
use crate::extractors::verifier::{RelationHypotheses, Verifier};
use crate::model::calibration::ProbabilityKind;
use crate::model::prediction::Fact;
use crate::model::propensity::VIEWS;
use crate::model::{Model, Training};
use crate::text::Doubt;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct RelationReport {
    pub relation: String,
    /// False if only a rule, a question, `says` or an inverse gives it.
    pub learned: bool,
    pub question: Option<String>,
    /// None without a verifier, or without words for the relation.
    pub verifier: Option<RelationHypotheses>,
    pub symmetric: bool,
    pub one_object: bool,
    pub inverse: Option<String>,
    /// The relations that a subject and an object do not hold beside it.
    pub excludes: Vec<String>,
    /// The kinds of cue that its facts are worded with.
    pub cues_as_features: Vec<Doubt>,
    pub measured: bool,
    #[serde(flatten)]
    pub metrics: Metrics,
    pub kb_coverage: f64,
    /// A far lower coverage that would fit too.
    pub doubted_coverage: Option<f64>,
    /// None if the relation has no signal.
    pub thresholds: Option<Thresholds>,
    pub new_facts: Option<NewFacts>,
    /// The surest new facts, each with its best sentence.
    pub examples: Vec<Fact>,
    #[serde(flatten)]
    pub illustrations: Illustrations,
    #[serde(flatten)]
    pub bootstrap: Learned,
}

impl RelationReport {
    pub(super) fn of(
        index: usize,
        model: &Model,
        schema: &Schema,
        training: &Training,
        evaluation: &Evaluation,
    ) -> Self {
        let Target { relation, symmetric, one_object, inverse, .. } =
            model.targets.all[index].clone();
        let inverse =
            inverse.map(|inverse| model.targets.all[usize::from(inverse)].relation.clone());
        let question = schema.get(&relation).and_then(|declared| declared.question.clone());
        let excluded = model.exclusions.of(Label { target: index as u16, reversed: false });
        let excludes = excluded
            .filter(|label| !label.reversed)
            .map(|label| model.targets.of(label).relation.clone())
            .collect();
        let hypotheses = model
            .ensemble
            .find::<Verifier>()
            .map(|(_, verifier)| verifier.hypotheses_of(index as u16));
        let described = Self {
            relation,
            question,
            verifier: hypotheses.filter(|relation| !relation.hypotheses.is_empty()).cloned(),
            symmetric,
            one_object,
            inverse,
            excludes,
            ..Self::default()
        };
        let stacking = match &model.stacking {
            Some(stacking) if index < model.targets.learned => stacking,
            _ => return described,
        };
        let scales = (0..VIEWS).map(|view| stacking.calibration.scale(view, index));
        let thresholds =
            |question| scales.clone().map(|scale| scale.threshold(question)).collect::<Option<_>>();
        let doubted_level = stacking.calibration.scale(0, index).doubted_level;
        let both =
            thresholds(ProbabilityKind::ByText).zip(thresholds(ProbabilityKind::GivenUnlisted));
        Self {
            learned: true,
            question: None,
            cues_as_features: model.ensemble.cue_exceptions.of(index as u16),
            measured: training.measured[index],
            metrics: evaluation.relations[&described.relation].0,
            kb_coverage: model.propensity.coverage_of(index),
            doubted_coverage: doubted_level
                .map(|level| level * training.survey.mean_exposure(Some(index), 1.0)),
            thresholds: both.map(|(extract, publish)| Thresholds { extract, publish }),
            bootstrap: bootstrap_of(index, model, training).unwrap_or_default(),
            ..described
        }
    }

    /// Whether nothing that was learned can give a fact of it.
    pub fn is_silent(&self) -> bool {
        self.learned
            && self.thresholds.is_none()
            && (self.measured || self.bootstrap.rounds.is_empty())
    }
}

/// For pairs with hints on none, one and both of their entities.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Thresholds {
    pub extract: Vec<f64>,
    pub publish: Vec<f64>,
}

/// A relation's patterns, each with what it did on the held-out pairs.
fn bootstrap_of(target: usize, model: &Model, training: &Training) -> Option<Learned> {
    let (place, patterns) = model.ensemble.find::<Patterns>()?;
    let mut learned = patterns.learned.get(target)?.clone();
    for listed in &mut learned.patterns {
        listed.held_out = training.records[place].by_source[listed.source];
    }
    Some(learned)
}
