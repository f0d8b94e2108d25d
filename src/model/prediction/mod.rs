//! Applies a model to bags, and keeps the facts that the KB lacks.

mod absence;
mod evidence;
mod explanation;
mod fact;
mod judge;
mod objections;
mod opinion;
mod spelling;
mod tsv;
mod verdict;

use serde::{Deserialize, Serialize};

pub use absence::Absence;
pub use explanation::{Explanation, ExtractorPart, SentencePart};
pub use fact::{Conflict, Doubting, Evidence, Fact};
pub use judge::{Hearing, Judge};
pub use objections::{Objection, kb_objection, withhold_rivals};
pub use opinion::{Opinion, write_opinions};
pub use spelling::spell_alike;
pub use tsv::{write_conflicts, write_tsv};
pub use verdict::{Basis, Verdict};

use crate::dataset::align::Bag;
use crate::model::calibration::Question;
use crate::model::ensemble::Text;
use crate::model::propensity::FactPropensity;
use crate::text::factuality::Doubt;
use crate::util::literal_parts;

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
    pub fn question(self) -> Question {
        match self {
            Self::Candidates { .. } | Self::Blind => Question::IsTrue,
            Self::NewFacts => Question::IsTrueThoughMissing,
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

impl Judge<'_> {
    /// Adds a bag's facts to `facts`.
    pub fn extract(
        &self,
        bag: Bag,
        selection: Selection,
        hearing: &mut Hearing,
        facts: &mut Vec<Fact>,
    ) {
        self.hear(bag, hearing);
        if matches!(selection, Selection::Blind) {
            hearing.known.clear();
        }
        self.select(bag, selection, hearing, facts);
    }

    /// The same for a training bag, blind, and without reading it again.
    pub fn extract_again(
        &self,
        bag: Bag,
        text: Text,
        hearing: &mut Hearing,
        facts: &mut Vec<Fact>,
    ) {
        if !text.scores.is_empty() || text.has_rule {
            self.hear_again(bag, text, hearing);
            self.select(bag, Selection::Blind, hearing, facts);
        }
    }

    fn select(&self, bag: Bag, selection: Selection, hearing: &Hearing, facts: &mut Vec<Fact>) {
        for label in self.candidates(hearing, selection.takes(0.0)) {
            if matches!(selection, Selection::NewFacts)
                && self.model.is_opinion(&self.model.targets.of(label).relation)
            {
                continue;
            }
            let verdict = self.verdict(bag, hearing, label, selection.question());
            let accepted = verdict.is_accepted();
            let is_new_fact = matches!(selection, Selection::NewFacts);
            let is_wanted = accepted
                || verdict.objection.is_some()
                || selection.takes(verdict.probability)
                || is_new_fact && verdict.is_worth_a_review();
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
                probability: verdict.probability,
                accepted,
                threshold: verdict.threshold,
                claimed: matches!(verdict.basis, Basis::Claimed { .. }),
                kb_coverage: verdict.propensity.map_or(0.0, FactPropensity::chance),
                ..Fact::default()
            };
            if is_new_fact {
                fact.probability_range =
                    verdict.propensity.map(|propensity| propensity.range(verdict.probability));
                (fact.evidence, fact.dates) = self.evidence(bag, hearing, label, verdict.basis);
                fact.doubts = self.doubts(bag, hearing, label);
                fact.doubts.retain(|own| own.doubt != Doubt::Displaced);
            }
            fact.conflict =
                verdict.objection.map(|objection| Conflict { objection, by_text: verdict.by_text });
            facts.push(fact);
        }
    }
}
