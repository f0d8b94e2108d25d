//! Chooses which of a bag's possible facts are returned.

use serde::{Deserialize, Serialize};

use super::fact::{Conflict, Fact};
use super::probability::{Basis, Prediction};
use super::scorer::BagScores;
use crate::dataset::align::Label;
use crate::ml::encoder::EncoderError;
use crate::model::calibration::ProbabilityKind;
use crate::model::propensity::FactPropensity;
use crate::text::Doubt;
use crate::util::literal_parts;

/// Evaluation ranks a model's candidates from this probability up.
pub const MIN_RANKED: f64 = 0.01;

/// Which candidates to return. Those that only an objection holds back are always among them.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum Selection {
    /// The accepted facts by text and hints, and any others from a probability up.
    Candidates { min_probability: Option<f64>, has_evidence: bool },
    /// The facts to publish and the candidates for review, with their evidence. That the KB lacks them counts against them.
    NewFacts,
    /// The candidates to rank, each judged as if the KB had no fact about its own pair.
    Blind,
}

impl Selection {
    pub fn kind(self) -> ProbabilityKind {
        match self {
            Self::Candidates { .. } | Self::Blind => ProbabilityKind::ByText,
            Self::NewFacts => ProbabilityKind::GivenUnlisted,
        }
    }

    pub fn has_evidence(self) -> bool {
        matches!(self, Self::NewFacts | Self::Candidates { has_evidence: true, .. })
    }

    /// Whether a fact is wanted once the last stage has decided on it.
    pub fn returns(self, fact: &Fact) -> bool {
        fact.accepted || self.takes(fact.probability)
    }

    /// Whether a candidate that was not accepted is wanted.
    pub fn takes(self, probability: f64) -> bool {
        match self {
            Self::Candidates { min_probability, .. } => {
                min_probability.is_some_and(|least| probability >= least)
            }
            Self::NewFacts => false,
            Self::Blind => probability >= MIN_RANKED,
        }
    }
}

impl BagScores<'_> {
    pub fn select(self, selection: Selection) -> Result<Vec<Fact>, EncoderError> {
        let scores = match selection {
            Selection::Blind => Self { is_blind: true, ..self.with_known_as_candidates() },
            Selection::Candidates { .. } | Selection::NewFacts => self,
        };
        let labels =
            if selection.takes(0.0) { scores.possible_facts() } else { scores.candidates() };
        labels.into_iter().filter_map(|label| scores.fact(label, selection).transpose()).collect()
    }

    fn fact(&self, label: Label, selection: Selection) -> Result<Option<Fact>, EncoderError> {
        let is_new_fact = matches!(selection, Selection::NewFacts);
        if is_new_fact && self.model.is_reserved(label.target) {
            return Ok(None);
        }
        let prediction = self.predict(label, selection.kind());
        let is_wanted = prediction.is_accepted()
            || prediction.objection.is_some()
            || selection.takes(prediction.probability)
            || is_new_fact && prediction.is_worth_a_review();
        if !is_wanted {
            return Ok(None);
        }
        let [subject, object] = label.arrange(self.bag.names());
        if literal_parts(subject).is_some() {
            return Ok(None);
        }
        let Prediction { probability, propensity, threshold, basis, by_text, .. } = prediction;
        let mut fact = Fact {
            relation: self.model.targets.of(label).relation.clone(),
            subject: subject.into(),
            object: object.into(),
            probability,
            accepted: prediction.is_accepted(),
            threshold,
            claimed: matches!(basis, Basis::Claimed { .. }),
            kb_coverage: propensity.map_or(0.0, FactPropensity::chance),
            conflict: prediction.objection.map(|objection| Conflict { objection, by_text }),
            ..Fact::default()
        };
        if !matches!(selection, Selection::Blind) {
            fact.period = self.period(label, basis);
        }
        if is_new_fact {
            fact.probability_range = propensity.map(|propensity| propensity.range(probability));
        }
        if selection.has_evidence() {
            (fact.evidence, fact.dates) = self.evidence(label, basis);
            fact.doubts = self.doubts(label)?;
            fact.doubts.retain(|doubting| doubting.doubt != Doubt::Displaced);
        }
        Ok(Some(fact))
    }
}
