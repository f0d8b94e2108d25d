//! What a reviewed sample says of the probabilities of new facts.

use serde::{Deserialize, Serialize};

use crate::dataset::though_unlisted;
use crate::util::stats::{log_odds, logistic, posterior_moments, shifted};

pub const MIN_TO_CORRECT: usize = 20;
/// The log-odds of a usual published fact. A change of slope leaves these where they are.
const PIVOT: f64 = 1.0;
/// The estimate is either about right or far off. These are the shift's standard deviations in each case.
const SHIFT_SPREADS: [f64; 2] = [0.25, 1.5];
const SLOPE_SPREAD: f64 = 0.3;
/// The factors on the propensity that are tried, each with its prior chance.
const LEVEL_FACTORS: [(f64, f64); 8] = [
    (1.0, 0.5),
    (0.97, 0.1),
    (0.93, 0.1),
    (0.87, 0.08),
    (0.8, 0.07),
    (0.7, 0.06),
    (0.55, 0.05),
    (0.35, 0.04),
];
/// Even the surest verdict may be a slip.
const SUREST: f64 = 0.99;

/// A new fact that was drawn at random, with what the model says of it.
#[derive(Clone, Copy)]
pub struct Reviewed {
    /// Its chance of being true, before the KB's lack of it counts.
    pub truth: f64,
    pub propensity: f64,
    pub link_chance: f64,
    pub is_right: bool,
}

/// A KB that was taken for nearly complete gets a lower propensity, which also changes the order of
/// the candidates. Then a line takes the estimated log-odds to the true ones.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Correction {
    level_factor: f64,
    slope: f64,
    shift: f64,
    /// The standard deviation of the shift.
    pub(super) error: f64,
    /// What all this multiplies the odds of the sample's facts by, on average.
    pub factor: f64,
}

impl Correction {
    const NONE: Self = Self { level_factor: 1.0, slope: 1.0, shift: 0.0, error: 0.0, factor: 1.0 };

    /// The posterior mean. The sample may be drawn by probability in any way, since the fit is
    /// conditional on that.
    pub fn fit(sample: &[Reviewed]) -> Option<Self> {
        if sample.len() < MIN_TO_CORRECT {
            return None;
        }
        let (mut level_factors, mut slopes) = (Vec::new(), Vec::new());
        for (level_factor, prior) in LEVEL_FACTORS {
            for slope in (2..=15).map(|step| f64::from(step) / 10.0) {
                let slope_prior = libm::log(prior * density(slope - 1.0, SLOPE_SPREAD));
                for (_, weight) in (Self { level_factor, slope, ..Self::NONE }).shifts(sample, 0.25)
                {
                    level_factors.push((level_factor, weight + slope_prior));
                    slopes.push((slope, weight + slope_prior));
                }
            }
        }
        let [level_factor, slope] =
            [level_factors, slopes].map(|values| posterior_moments(&values).0);
        // The three trade off against each other, so the shift is fitted to the means of the others.
        let unshifted = Self { level_factor, slope, ..Self::NONE };
        let (shift, error) = posterior_moments(&unshifted.shifts(sample, 0.02));
        let fitted = Self { shift, error, ..unshifted };
        let change = |fact: &Reviewed| fitted.log_odds_of(fact) - Self::NONE.log_odds_of(fact);
        let mean_change = sample.iter().map(change).sum::<f64>() / sample.len() as f64;
        Some(Self { factor: libm::exp(mean_change), ..fitted })
    }

    /// Each shift on a grid, with the log of its posterior.
    fn shifts(self, sample: &[Reviewed], step: f64) -> Vec<(f64, f64)> {
        const WIDEST: f64 = 5.0;
        let unshifted: Vec<f64> = sample.iter().map(|fact| self.log_odds_of(fact)).collect();
        let log_posterior = |shift: f64| {
            let log_likelihood = sample.iter().zip(&unshifted).map(|(fact, log_odds)| {
                let chance = logistic(log_odds + shift).clamp(1.0 - SUREST, SUREST);
                libm::log(if fact.is_right { chance } else { 1.0 - chance })
            });
            let prior: f64 = SHIFT_SPREADS.iter().map(|&spread| density(shift, spread)).sum();
            (shift, log_likelihood.sum::<f64>() + libm::log(prior))
        };
        let steps = (WIDEST / step) as i32;
        (-steps..=steps).map(|place| f64::from(place) * step).map(log_posterior).collect()
    }

    /// Finite, even for a fact that the model is sure of.
    fn log_odds_of(self, fact: &Reviewed) -> f64 {
        self.log_odds(
            fact.truth.clamp(1e-3, 0.999),
            fact.propensity.min(0.999),
            fact.link_chance.max(1e-3),
        )
    }

    fn log_odds(self, truth: f64, propensity: f64, link_chance: f64) -> f64 {
        let estimated =
            log_odds(link_chance * though_unlisted(truth, self.level_factor * propensity));
        PIVOT + self.shift + self.slope * (estimated - PIVOT)
    }

    /// The corrected form of [`though_unlisted`].
    pub(super) fn though_unlisted(self, truth: f64, propensity: f64, link_chance: f64) -> f64 {
        logistic(self.log_odds(truth, propensity, link_chance))
    }

    /// The odds of a new fact are in proportion to the chance that the KB lacks a true one.
    pub(super) fn of_coverage(self, coverage: f64) -> f64 {
        shifted(self.level_factor * coverage, -self.shift)
    }
}

/// Of the normal distribution around zero, but for a constant.
fn density(value: f64, spread: f64) -> f64 {
    libm::exp(-value * value / (2.0 * spread * spread)) / spread
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Fits a hundred verdicts on each kind of fact, given as its truth and its propensity, and
    /// returns the largest error that is left.
    fn error_after_review(kinds: &[(f64, f64)], precision: impl Fn(f64, f64) -> f64) -> f64 {
        let mut sample = Vec::new();
        for &(truth, propensity) in kinds {
            let right = (100.0 * precision(truth, propensity)).round() as usize;
            sample.extend((0..100).map(|index| Reviewed {
                truth,
                propensity,
                link_chance: 1.0,
                is_right: index < right,
            }));
        }
        let correction = Correction::fit(&sample).unwrap();
        let error = |&(truth, propensity): &(f64, f64)| {
            (correction.though_unlisted(truth, propensity, 1.0) - precision(truth, propensity))
                .abs()
        };
        kinds.iter().map(error).fold(0.0, f64::max)
    }

    #[test]
    fn a_sample_repairs_probabilities_that_are_off_and_leaves_right_ones() {
        let kinds = [(0.95, 0.998), (0.6, 0.998), (0.6, 0.9), (0.9, 0.9)];
        let half_as_complete = |truth, propensity: f64| though_unlisted(truth, 0.55 * propensity);
        assert!(error_after_review(&kinds, half_as_complete) < 0.05);
        let kinds = [(0.6, 0.1), (0.75, 0.1), (0.9, 0.1)];
        assert!(error_after_review(&kinds, |_, _| 0.45) < 0.09);
        assert!(error_after_review(&kinds, though_unlisted) < 0.01);
    }

    #[test]
    fn a_few_verdicts_correct_nothing() {
        let wrong = Reviewed { truth: 0.9, propensity: 0.5, link_chance: 1.0, is_right: false };
        assert_eq!(Correction::fit(&[wrong; MIN_TO_CORRECT - 1]), None);
    }
}
