//! Applies a model to bags, and keeps the facts that the KB lacks.

mod absence;
mod evidence;
mod explanation;
mod fact;
mod objections;
mod opinion;
mod probability;
mod scorer;
mod spelling;
mod tsv;

use serde::{Deserialize, Serialize};

use super::stacker::HeldOutBag;
use crate::dataset::align::Bag;
use crate::model::calibration::ProbabilityKind;
use crate::model::propensity::FactPropensity;
use crate::text::factuality::Doubt;
use crate::util::literal_parts;

pub use absence::Absence;
pub use explanation::{Explanation, ExtractorPart, SentencePart};
pub use fact::{Conflict, Doubting, Evidence, Fact};
pub use objections::{Objection, kb_objection, withhold_rivals};
pub use opinion::{Opinion, write_opinions};
pub use probability::{Basis, Prediction};
pub use scorer::{BagScores, Scorer};
pub use spelling::spell_alike;
pub use tsv::{write_conflicts, write_tsv};

/// Evaluation ranks a model's candidates from this probability up.
pub const MIN_RANKED: f64 = 0.01;

/// Which candidates to return. Those that only an objection holds back are always among them.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum Selection {
    /// The accepted facts by text and hints, and any others from a probability up. No evidence.
    Candidates { min_probability: Option<f64> },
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

    /// Whether a candidate that was not accepted is wanted.
    pub fn takes(self, probability: f64) -> bool {
        match self {
            Self::Candidates { min_probability } => {
                min_probability.is_some_and(|own| probability >= own)
            }
            Self::NewFacts => false,
            Self::Blind => probability >= MIN_RANKED,
        }
    }
}

impl Scorer<'_> {
    /// Adds a bag's facts to `facts`.
    pub fn extract(
        &self,
        bag: Bag,
        selection: Selection,
        bag_scores: &mut BagScores,
        facts: &mut Vec<Fact>,
    ) {
        self.read_bag(bag, bag_scores);
        if matches!(selection, Selection::Blind) {
            bag_scores.known.clear();
        }
        self.select(bag, selection, bag_scores, facts);
    }

    /// The same for a training bag, blind, and without reading it again.
    pub fn extract_again(
        &self,
        bag: Bag,
        text: HeldOutBag,
        bag_scores: &mut BagScores,
        facts: &mut Vec<Fact>,
    ) {
        if !text.scores.is_empty() || text.has_rule {
            self.hear_again(bag, text, bag_scores);
            self.select(bag, Selection::Blind, bag_scores, facts);
        }
    }

    fn select(
        &self,
        bag: Bag,
        selection: Selection,
        bag_scores: &BagScores,
        facts: &mut Vec<Fact>,
    ) {
        for label in self.candidates(bag_scores, selection.takes(0.0)) {
            if matches!(selection, Selection::NewFacts)
                && self.model.is_opinion(&self.model.targets.of(label).relation)
            {
                continue;
            }
            let prediction = self.prediction(bag, bag_scores, label, selection.kind());
            let accepted = prediction.is_accepted();
            let is_new_fact = matches!(selection, Selection::NewFacts);
            let is_wanted = accepted
                || prediction.objection.is_some()
                || selection.takes(prediction.probability)
                || is_new_fact && prediction.is_worth_a_review();
            if !is_wanted {
                continue;
            }
            let [subject, object] = label.arrange(bag.names()).map(String::from);
            if literal_parts(&subject).is_some() {
                continue;
            }
            let relation = self.model.targets.of(label).relation.clone();
            let mut fact = Fact {
                relation,
                subject,
                object,
                probability: prediction.probability,
                accepted,
                threshold: prediction.threshold,
                claimed: matches!(prediction.basis, Basis::Claimed { .. }),
                kb_coverage: prediction.propensity.map_or(0.0, FactPropensity::chance),
                ..Fact::default()
            };
            if is_new_fact {
                fact.probability_range = prediction
                    .propensity
                    .map(|propensity| propensity.range(prediction.probability));
                (fact.evidence, fact.dates) =
                    self.evidence(bag, bag_scores, label, prediction.basis);
                fact.doubts = self.doubts(bag, bag_scores, label);
                fact.doubts.retain(|own| own.doubt != Doubt::Displaced);
            }
            fact.conflict = prediction
                .objection
                .map(|objection| Conflict { objection, by_text: prediction.by_text });
            facts.push(fact);
        }
    }
}
