//! Fits `P(listed) = truth(score) × propensity(signals)`.

use super::signals::SIGNALS;
use crate::ml::positive_unlabelled::{Observation, Prior, Weights};

/// The truth's shift and its slopes below and above a score of zero come first. Then come the
/// propensity's intercept and weights, and last a further shift of the truth for each relation.
const TRUTH_TERMS: usize = 3;
const SHARED_TERMS: usize = TRUTH_TERMS + 1 + SIGNALS;
/// The prior precisions of the truth's terms. A flat upper slope could explain any propensity away.
const TRUTH_PRECISIONS: [f64; TRUTH_TERMS] = [1.0, 4.0, 70.0];
const INTERCEPT_PRECISION: f64 = 0.1;
const RELATION_PRECISION: f64 = 4.0;
/// Every signal also says a little about the truth, so its weight is held near zero.
const WEIGHT_PRECISION: f64 = 20.0;
/// Not all of the surest candidates are true.
const HIGHEST_TRUTH: f64 = 0.97;

pub(super) struct Row {
    pub target: usize,
    pub score: f64,
    /// Less their means.
    pub signals: [f64; SIGNALS],
    pub is_listed: bool,
}

impl Observation<SHARED_TERMS> for Row {
    const TRUTH_TERMS: usize = TRUTH_TERMS;
    const HIGHEST_TRUTH: f64 = HIGHEST_TRUTH;

    fn terms(&self) -> [f64; SHARED_TERMS] {
        let mut terms = [1.0; SHARED_TERMS];
        terms[1..TRUTH_TERMS].copy_from_slice(&[self.score.min(0.0), self.score.max(0.0)]);
        terms[TRUTH_TERMS + 1..].copy_from_slice(&self.signals);
        terms
    }

    fn group(&self) -> usize {
        self.target
    }

    fn is_labelled(&self) -> bool {
        self.is_listed
    }
}

pub(super) struct Regression(Weights<SHARED_TERMS>);

impl Regression {
    /// The priors take scores at their word, and all pairs as covered alike.
    pub fn fit(rows: &[Row], targets: usize) -> Self {
        let of_truth = [0.0, 1.0, 1.0].into_iter().zip(TRUTH_PRECISIONS);
        let priors = of_truth
            .chain([(1.0, INTERCEPT_PRECISION)])
            .chain([(0.0, WEIGHT_PRECISION); SIGNALS])
            .chain(std::iter::repeat_n((0.0, RELATION_PRECISION), targets));
        let priors: Vec<Prior> =
            priors.map(|(mean, precision)| Prior { mean, precision }).collect();
        Self(Weights::fit(rows, &priors))
    }

    pub fn intercept(&self) -> f64 {
        self.0.of_terms()[TRUTH_TERMS]
    }

    pub fn weights(&self) -> [f64; SIGNALS] {
        std::array::from_fn(|signal| self.0.of_terms()[TRUTH_TERMS + 1 + signal])
    }

    pub fn truth(&self, row: &Row) -> f64 {
        self.0.factors(row).0
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::util::stats::logistic;

    #[test]
    fn a_signal_that_lowers_the_listed_share_is_told_from_the_score() {
        let (mut random, mut rows) = (fastrand::Rng::with_seed(1), Vec::new());
        for index in 0..60_000 {
            let score = random.f64() * 10.0 - 3.0;
            let signals = std::array::from_fn(|_| random.f64() * 2.0 - 1.0);
            let (target, shift) = [(0, 0.5), (1, -0.5)][index % 2];
            let listed = HIGHEST_TRUTH * logistic(score + shift) * logistic(0.4 - 2.0 * signals[3]);
            rows.push(Row { target, score, signals, is_listed: random.f64() < listed });
        }
        let fit = Regression::fit(&rows, 2);
        assert!((fit.intercept() - 0.4).abs() < 0.1, "{:?}", fit.0.of_terms());
        for (signal, weight) in fit.weights().into_iter().enumerate() {
            assert!(
                (weight - if signal == 3 { -2.0 } else { 0.0 }).abs() < 0.1,
                "{:?}",
                fit.0.of_terms()
            );
        }
    }
}
