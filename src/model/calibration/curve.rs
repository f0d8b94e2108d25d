//! The curve from a score to the chance that the KB has the fact.

use serde::{Deserialize, Serialize};

use crate::model::stacker::Bin;

/// Pairs that score lower say nothing about the curve where decisions are made.
const LOWEST_FITTED: f64 = -3.0;
const NOTABLE_HEIGHT: f64 = 0.1;
const MAX_STEPS: usize = 40;
/// Keeps the curve rising, so that a higher score never gives a lower probability.
const MIN_SLOPE: f64 = 0.05;

/// A sigmoid that levels off at `plateau`. It has one slope below a score of zero and another
/// above, since a model is seldom as sure of its best candidates as their scores claim.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Curve {
    /// The shift, the lower slope and the upper slope.
    weights: [f64; 3],
    pub plateau: f64,
}

/// How strongly each weight is drawn to its prior: one over the prior's variance.
#[derive(Clone, Copy)]
pub struct PriorPrecision {
    pub shift: f64,
    pub slope: f64,
    /// For the upper slope, while it is below its prior.
    pub flatter_top: f64,
}

impl PriorPrecision {
    fn on(self, curve: Curve, prior: Curve) -> [f64; 3] {
        let is_flatter = curve.weights[2] < prior.weights[2];
        [self.shift, self.slope, if is_flatter { self.flatter_top } else { self.slope }]
    }
}

impl Curve {
    /// The curve that takes scores at their word.
    pub fn plain(plateau: f64) -> Self {
        Self { weights: [0.0, 1.0, 1.0], plateau }
    }

    pub fn with_plateau(self, plateau: f64) -> Self {
        Self { plateau, ..self }
    }

    /// How far up towards its plateau the curve is at a score, from 0 to 1.
    pub fn height(self, score: f64) -> f64 {
        let odds: f64 =
            self.weights.iter().zip(terms(score)).map(|(weight, term)| weight * term).sum();
        1.0 / (1.0 + libm::exp(-odds.clamp(-30.0, 30.0)))
    }

    /// The likeliest weights by Fisher scoring, with this curve's as the prior, so that a relation
    /// with few facts borrows from the others. Also returns the log of the posterior.
    pub fn fit(self, bins: &[Bin], precision: PriorPrecision) -> (Self, f64) {
        self.fit_to_all(&bins[..bins.partition_point(|bin| bin.score > LOWEST_FITTED)], precision)
    }

    /// The same, unless that curve would promise facts among the low scores that are not there. This
    /// happens when no scores lie in between, so that nothing shows where the curve must fall.
    pub fn fit_to_the_bottom(self, bins: &[Bin], precision: PriorPrecision) -> Self {
        let curve = self.fit(bins, precision).0;
        let low = bins
            .iter()
            .filter(|bin| bin.score <= LOWEST_FITTED && curve.height(bin.score) > NOTABLE_HEIGHT);
        let promised: f64 = low
            .clone()
            .map(|bin| (bin.facts + bin.others) * curve.plateau * curve.height(bin.score))
            .sum();
        let is_refuted = low.map(|bin| bin.facts).sum::<f64>() < promised / 2.0 - promised.sqrt();
        if is_refuted { self.fit_to_all(bins, precision).0 } else { curve }
    }

    fn fit_to_all(self, bins: &[Bin], precision: PriorPrecision) -> (Self, f64) {
        let (mut curve, mut reached) = (self, self.log_posterior(self, bins, precision));
        for _ in 0..MAX_STEPS {
            let step = curve.newton_step(self, bins, precision);
            let shortened = |halvings: u32| {
                let [shift, lower, upper] =
                    [0, 1, 2].map(|i| curve.weights[i] + step[i] / f64::from(1 << halvings));
                let next =
                    Self { weights: [shift, lower.max(MIN_SLOPE), upper.max(MIN_SLOPE)], ..curve };
                (next, next.log_posterior(self, bins, precision))
            };
            let Some((next, value)) = (0..8).map(shortened).find(|&(_, value)| value >= reached)
            else {
                break;
            };
            let gain = value - reached;
            (curve, reached) = (next, value);
            if gain < 1e-3 {
                break;
            }
        }
        (curve, reached)
    }

    fn log_posterior(self, prior: Self, bins: &[Bin], precision: PriorPrecision) -> f64 {
        let precision = precision.on(self, prior);
        let likelihood = bins.iter().map(|bin| {
            let listed = self.plateau * self.height(bin.score);
            bin.facts * libm::log(listed) + bin.others * libm::log1p(-listed)
        });
        let distances = (0..3).map(|i| (self.weights[i] - prior.weights[i], precision[i]));
        likelihood.sum::<f64>()
            - distances.map(|(distance, precision)| precision * distance * distance).sum::<f64>()
                / 2.0
    }

    fn newton_step(self, prior: Self, bins: &[Bin], precision: PriorPrecision) -> [f64; 3] {
        let precision = precision.on(self, prior);
        let mut gradient = [0, 1, 2].map(|i| precision[i] * (prior.weights[i] - self.weights[i]));
        // The two slopes never apply to one bin, so each is tied to the shift alone.
        let (mut diagonal, mut with_shift) = (precision, [0.0; 3]);
        for bin in bins {
            let (height, pairs) = (self.height(bin.score), bin.facts + bin.others);
            let listed = self.plateau * height;
            let doubt = (1.0 - height) / (1.0 - listed);
            let information = pairs * listed * (1.0 - height) * doubt;
            for (i, term) in terms(bin.score).into_iter().enumerate() {
                gradient[i] += (bin.facts - pairs * listed) * doubt * term;
                diagonal[i] += information * term * term;
                with_shift[i] += information * term;
            }
        }
        let through_slopes = |of: [f64; 3]| {
            with_shift[1] * of[1] / diagonal[1] + with_shift[2] * of[2] / diagonal[2]
        };
        let shift =
            (gradient[0] - through_slopes(gradient)) / (diagonal[0] - through_slopes(with_shift));
        let slope = |i: usize| (gradient[i] - with_shift[i] * shift) / diagonal[i];
        [shift, slope(1), slope(2)]
    }
}

fn terms(score: f64) -> [f64; 3] {
    [1.0, score.min(0.0), score.max(0.0)]
}

#[cfg(test)]
pub(super) mod tests {
    use super::*;

    /// The bins that a curve would give with no noise.
    pub fn bins_of(weights: [f64; 3], plateau: f64, pairs: f64) -> Vec<Bin> {
        let bin = |step: i32| {
            let score = f64::from(step) / 4.0;
            let facts = pairs * plateau * Curve { weights, plateau }.height(score);
            Bin { score, facts, others: pairs - facts }
        };
        (-20..28).rev().map(bin).collect()
    }

    #[test]
    fn fitting_recovers_the_weights() {
        let truth = [-0.7, 1.6, 0.6];
        let (curve, _) = Curve::plain(0.8).fit(
            &bins_of(truth, 0.8, 10_000.0),
            PriorPrecision { shift: 1.0, slope: 1.0, flatter_top: 1.0 },
        );
        for (found, expected) in curve.weights.into_iter().zip(truth) {
            assert!((found - expected).abs() < 0.02, "{curve:?}");
        }
    }
}
