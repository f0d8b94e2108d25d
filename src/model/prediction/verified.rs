//! Which of a bag's candidates the verifier reads, and how its answer changes them.

use super::probability::Basis;
use super::scorer::BagScores;
use crate::dataset::align::Label;
use crate::extractors::Verified;
use crate::extractors::verifier::Verifier;
use crate::model::propensity::FactPropensity;
use crate::model::verification::{Candidate, Case};

impl BagScores<'_> {
    /// The candidates from a chance of being true up, those that the KB has among them.
    pub fn candidates_to_verify(&self, verifier: &Verifier, least_truth: f64) -> Vec<Candidate> {
        if !self.bag.is_linked() {
            return Vec::new();
        }
        let blind = self.with_known_as_candidates();
        let candidate = |label: Label| {
            if label != self.model.targets.least_equivalent(label)
                || !verifier.hypotheses_of(label.target).is_trusted
                || self.model.is_reserved(label.target)
            {
                return None;
            }
            let prediction = blind.unverified(label);
            if prediction.truth < least_truth || prediction.threshold.is_none() {
                return None;
            }
            let stating = self.stating(label, Basis::Stacked);
            let text = |index: usize| self.bag.sentence(index).text;
            let first = stating.first()?.index;
            let second = stating.iter().find(|sentence| text(sentence.index) != text(first));
            Some(Candidate {
                label,
                truth: prediction.truth,
                propensity: prediction.propensity?.uncorrected(),
                is_listed: self.known.contains(&label),
                sentences: (first as u32, second.map(|sentence| sentence.index as u32)),
            })
        };
        blind.candidates().into_iter().filter_map(candidate).collect()
    }

    /// What the verifier said of a fact's sentences, the clearest first.
    pub(super) fn verified(&self, label: Label) -> impl Iterator<Item = Verified> {
        let least = self.model.targets.least_equivalent(label);
        self.found.verified.iter().copied().filter(move |verified| verified.label == least)
    }

    /// The truth and the propensity after the verifier's answer, if it has given one.
    pub(super) fn anchored(
        &self,
        label: Label,
        truth: f64,
        propensity: FactPropensity,
    ) -> (f64, FactPropensity) {
        let Some((verification, verified)) =
            self.model.verification.as_ref().zip(self.verified(label).next())
        else {
            return (truth, propensity);
        };
        let case = Case::of(
            self.model,
            verified.label,
            verified.log_odds,
            truth,
            propensity.uncorrected(),
        );
        (
            verification.anchor.truth(case),
            propensity.anchored_at(verification.anchor.propensity(case)),
        )
    }
}
