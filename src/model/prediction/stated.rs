//! What one bag's sentences say, for the documents' model to infer from.

use super::{BagScores, Basis};
use crate::dataset::align::Label;
use crate::extractors::Effect;

/// A fact with a lower chance tells nothing.
const LEAST_TRUTH: f64 = 0.02;

pub struct StatedFacts {
    pub facts: Vec<StatedFact>,
    /// Whether a cue or a screen withholds some sentence, or a rule vetoes one.
    pub is_doubted: bool,
}

pub struct StatedFact {
    pub label: Label,
    /// Whether the KB has it or not.
    pub truth: f32,
    /// That of its clearest sentence.
    pub offset: u32,
}

impl BagScores<'_> {
    fn is_barred(&self) -> bool {
        self.found.screened.iter().any(|screened| screened.barred.is_some()) || self.is_vetoed()
    }

    fn is_vetoed(&self) -> bool {
        self.found
            .findings
            .iter()
            .any(|finding| finding.hit.effect == Effect::Vetoes && finding.doubt.is_none())
    }

    /// Whether no document may give the pair a fact, since a rule vetoes it or all its sentences withhold their link.
    pub fn rules_out_inference(&self) -> bool {
        self.model.documents.is_some() && (self.found.asserted == 0 || self.is_vetoed())
    }

    pub fn stated_facts(&self) -> StatedFacts {
        let blind = self.with_known_as_candidates();
        let fact = |label: Label| {
            let truth = blind.unverified(label).truth;
            if truth < LEAST_TRUTH || self.model.is_reserved(label.target) {
                return None;
            }
            let clearest = self.stating(label, Basis::Stacked).first()?.index;
            Some(StatedFact {
                label,
                truth: truth as f32,
                offset: self.bag.sentence(clearest).offset,
            })
        };
        StatedFacts {
            facts: blind.candidates().into_iter().filter_map(fact).collect(),
            is_doubted: self.found.asserted < self.bag.size() || self.is_barred(),
        }
    }
}
