//! What it says of a fact that the KB lacks it.

use super::{Correction, Reviewed};
use crate::dataset::though_unlisted;
use crate::model::calibration::ProbabilityKind;
use crate::util::stats::{Interval, shifted};

/// The KB lists more of what is stated about a prominent entity, but more is also true of it. The two
/// look alike. A slight obscurity is put down to the coverage, and a greater one more and more to the truth.
const OBSCURITY_DISCOUNT: f64 = 6.0;
/// A level is read off the surest candidates, and this share of them more or less may be false.
const ANCHOR_ERROR: f64 = 0.03;
/// A 95% interval reaches this many standard deviations to each side.
const REACH: f64 = 1.96;
const SUREST: f64 = 0.99;
/// A fact with this chance of being true is worth a review, whatever the KB's lack of it says.
pub const WORTH_A_REVIEW: f64 = 0.3;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FactPropensity {
    /// The chance that the KB would list the fact if it were true.
    pub(super) chance: f64,
    /// Whether that is so high because the KB has another fact about the pair.
    pub(super) is_raised: bool,
    /// How much more attention the KB would pay if its entities were as prominent as most.
    pub(super) obscurity: f64,
    /// As a share of the level. It is 0 if the settings give the coverage.
    pub(super) level_error: f64,
    pub(super) correction: Option<Correction>,
    /// That the mentions are linked to the right entities, which the rest takes for granted.
    pub(super) link_chance: f64,
}

impl FactPropensity {
    /// One that an extractor found for itself, in a relation that has too few facts to measure it.
    pub fn unmeasured(chance: f64) -> Self {
        const UNMEASURED_ERROR: f64 = 0.1;
        Self {
            chance,
            is_raised: false,
            obscurity: 0.0,
            level_error: UNMEASURED_ERROR,
            correction: None,
            link_chance: 1.0,
        }
    }

    pub fn with_link_chance(self, link_chance: f64) -> Self {
        Self { link_chance, ..self }
    }

    /// In place of the one for the facts that a sentence states.
    pub fn corrected_by(self, correction: Option<Correction>) -> Self {
        let is_given = self.level_error == 0.0 && self.correction.is_none();
        Self { correction: correction.filter(|_| !is_given), ..self }
    }

    /// Takes the chance that the fact is true by its text and hints.
    pub fn probability(self, truth: f64, kind: ProbabilityKind) -> f64 {
        match kind {
            ProbabilityKind::ByText => truth * self.link_chance,
            ProbabilityKind::GivenUnlisted => self.though_unlisted(truth),
        }
    }

    /// With the chance that the verifier bears out. It has judged the truth, so obscurity no longer counts.
    pub fn anchored_at(self, chance: f64) -> Self {
        let chance = if self.is_raised { chance.max(self.chance) } else { chance };
        Self { chance, obscurity: 0.0, ..self }
    }

    pub fn uncorrected(self) -> f64 {
        self.chance
    }

    /// As reviews have corrected it.
    pub fn chance(self) -> f64 {
        self.correction.map_or(self.chance, |correction| correction.of_coverage(self.chance))
    }

    pub fn is_raised_by_other_facts(self) -> bool {
        self.is_raised
    }

    /// What is left of the chance that the fact is true.
    pub fn obscurity_factor(self) -> f64 {
        1.0 / (1.0 + OBSCURITY_DISCOUNT * libm::pow(self.obscurity, 3.0))
    }

    /// What reviews have multiplied the odds of a usual new fact by.
    pub fn review_factor(self) -> Option<f64> {
        self.correction.map(|correction| correction.factor)
    }

    /// Takes the chance that the fact is true by its text and hints.
    pub fn though_unlisted(self, truth: f64) -> f64 {
        let discounted = truth * self.obscurity_factor();
        let estimated = self.link_chance * though_unlisted(discounted, self.chance);
        let Some(correction) = self.correction else { return estimated };
        let corrected = correction.though_unlisted(discounted, self.chance, self.link_chance);
        // No sample has shown anything of the facts that are too unlikely to be drawn.
        corrected.min(estimated.max(corrected * truth / WORTH_A_REVIEW))
    }

    /// The fact as a correction is fitted to it.
    pub fn reviewed(self, truth: f64, is_right: bool) -> Reviewed {
        Reviewed {
            truth: truth * self.obscurity_factor(),
            propensity: self.chance,
            link_chance: self.link_chance,
            is_right,
        }
    }

    /// Where a result of [`Self::though_unlisted`] may lie, since the propensity is an estimate.
    pub fn range(self, probability: f64) -> Interval {
        if let Some(correction) = self.correction {
            return [-REACH, REACH].map(|reach| shifted(probability, reach * correction.error));
        }
        let error = libm::hypot(self.level_error, ANCHOR_ERROR);
        // The share that is listed is known. A higher level leaves fewer true facts beside it.
        let with_level = |factor: f64| {
            let lacking = (1.0 - self.chance * factor).max(0.0) / (1.0 - self.chance).max(1e-9);
            probability * lacking / factor
        };
        // Obscurity may be all a matter of the truth, or not at all.
        let kept = self.obscurity_factor();
        let factor = 1.0 + REACH * error;
        let high = (with_level(1.0 / factor) / kept).min(SUREST.max(probability));
        [with_level(factor) * ((1.0 - self.obscurity) / kept).min(1.0), high]
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn absence_counts_by_the_propensity() {
        // Of 100 such candidates 90 are true, and the KB lists 45. So 45 of the other 55 are true.
        assert!((though_unlisted(0.9, 0.5) - 45.0 / 55.0).abs() < 1e-12);
        assert_eq!(though_unlisted(0.9, 0.0), 0.9);
        assert_eq!(though_unlisted(1.0, 1.0), 0.0);
    }

    proptest! {
        #[test]
        fn the_range_holds_the_probability(
            truth in 0.0..=1.0f64,
            chance in 0.0..=1.0f64,
            obscurity in 0.0..1.0f64,
            level_error in 0.0..0.5f64,
        ) {
            let propensity = FactPropensity { chance, is_raised: false, obscurity, level_error, correction: None, link_chance: 1.0 };
            let probability = propensity.though_unlisted(truth);
            let [low, high] = propensity.range(probability);
            prop_assert!(probability <= truth + 1e-9);
            prop_assert!(0.0 <= low && low <= probability + 1e-9);
            prop_assert!(probability <= high + 1e-9 && high <= 1.0);
        }
    }
}
