//! Fits `P(listed) = truth(score) × propensity(signals)`, where both factors are logistic.
//!
//! This is the "selected at random" model of positive-unlabelled learning (Bekker and Davis).

use nalgebra::{DMatrix, DVector};

use super::signals::SIGNALS;
use crate::util::stats::logistic;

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
const MAX_STEPS: usize = 30;
const MAX_HALVINGS: i32 = 8;
/// A step that gains less than this in log-likelihood is the last.
const CONVERGED: f64 = 0.05;

pub(super) struct Row {
    pub target: usize,
    pub score: f64,
    /// Less their means.
    pub signals: [f64; SIGNALS],
    pub is_listed: bool,
}

pub(super) struct Regression(DVector<f64>);

impl Regression {
    /// The likeliest weights, by Fisher scoring.
    pub fn fit(rows: &[Row], targets: usize) -> Self {
        let (prior, precisions) = prior(targets);
        let log_posterior = |fit: &Self| {
            let distance = &fit.0 - &prior;
            fit.log_likelihood(rows) - distance.component_mul(&precisions).dot(&distance) / 2.0
        };
        let mut fit = Self(prior.clone());
        let mut reached = log_posterior(&fit);
        for _ in 0..MAX_STEPS {
            let (mut gradient, mut information) = fit.derivatives(rows);
            gradient -= (&fit.0 - &prior).component_mul(&precisions);
            information.set_diagonal(&(information.diagonal() + &precisions));
            let Some(factors) = information.cholesky() else { break };
            let step = factors.solve(&gradient);
            let mut shorter_steps = (0..MAX_HALVINGS).map(|halvings| {
                let next = Self(&fit.0 + &step * 0.5f64.powi(halvings));
                (log_posterior(&next), next)
            });
            let Some((value, next)) = shorter_steps.find(|(value, _)| *value >= reached) else {
                break;
            };
            let gain = value - reached;
            (fit, reached) = (next, value);
            if gain < CONVERGED {
                break;
            }
        }
        fit
    }

    pub fn intercept(&self) -> f64 {
        self.0[TRUTH_TERMS]
    }

    pub fn weights(&self) -> [f64; SIGNALS] {
        std::array::from_fn(|signal| self.0[TRUTH_TERMS + 1 + signal])
    }

    pub fn truth(&self, row: &Row) -> f64 {
        let terms = truth_terms(row).into_iter().zip(&self.0);
        logistic(
            terms.map(|(term, weight)| term * weight).sum::<f64>()
                + self.0[SHARED_TERMS + row.target],
        )
    }

    fn propensity(&self, row: &Row) -> f64 {
        let terms = row.signals.iter().zip(self.weights());
        logistic(self.intercept() + terms.map(|(signal, weight)| signal * weight).sum::<f64>())
    }

    fn log_likelihood(&self, rows: &[Row]) -> f64 {
        let of_row = |row: &Row| {
            let listed = HIGHEST_TRUTH * self.truth(row) * self.propensity(row);
            libm::log(if row.is_listed { listed } else { 1.0 - listed })
        };
        rows.iter().map(of_row).sum()
    }

    /// The gradient of the log-likelihood, and the lower triangle of the Fisher information.
    fn derivatives(&self, rows: &[Row]) -> (DVector<f64>, DMatrix<f64>) {
        let size = self.0.len();
        let (mut gradient, mut information) = (DVector::zeros(size), DMatrix::zeros(size, size));
        for row in rows {
            let (truth, propensity) = (self.truth(row), self.propensity(row));
            let listed = HIGHEST_TRUTH * truth * propensity;
            let error = (f64::from(row.is_listed) - listed) / (1.0 - listed);
            let weight = listed / (1.0 - listed);
            // How the log of `listed` moves with each shared term, and with the relation's shift.
            let slopes: [f64; SHARED_TERMS] = std::array::from_fn(|term| match term {
                0..TRUTH_TERMS => (1.0 - truth) * truth_terms(row)[term],
                TRUTH_TERMS => 1.0 - propensity,
                _ => (1.0 - propensity) * row.signals[term - TRUTH_TERMS - 1],
            });
            let (relation, relation_slope) = (SHARED_TERMS + row.target, 1.0 - truth);
            for (term, slope) in slopes.into_iter().enumerate() {
                gradient[term] += error * slope;
                let column = &mut information.as_mut_slice()[term * size..][..size];
                for (sum, other_slope) in column[term..].iter_mut().zip(&slopes[term..]) {
                    *sum += weight * slope * other_slope;
                }
                column[relation] += weight * slope * relation_slope;
            }
            gradient[relation] += error * relation_slope;
            information[(relation, relation)] += weight * relation_slope * relation_slope;
        }
        (gradient, information)
    }
}

fn truth_terms(row: &Row) -> [f64; TRUTH_TERMS] {
    [1.0, row.score.min(0.0), row.score.max(0.0)]
}

/// The means and the precisions. The means take scores at their word, and all pairs as covered alike.
fn prior(targets: usize) -> (DVector<f64>, DVector<f64>) {
    let mut means = DVector::zeros(SHARED_TERMS + targets);
    means.as_mut_slice()[..=TRUTH_TERMS].copy_from_slice(&[0.0, 1.0, 1.0, 1.0]);
    let precisions = TRUTH_PRECISIONS
        .into_iter()
        .chain([INTERCEPT_PRECISION])
        .chain([WEIGHT_PRECISION; SIGNALS])
        .chain(std::iter::repeat_n(RELATION_PRECISION, targets));
    let precisions = DVector::from_iterator(means.len(), precisions);
    (means, precisions)
}

#[cfg(test)]
mod tests {
    use super::*;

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
        assert!((fit.intercept() - 0.4).abs() < 0.1, "{}", fit.0);
        for (signal, weight) in fit.weights().into_iter().enumerate() {
            assert!((weight - if signal == 3 { -2.0 } else { 0.0 }).abs() < 0.1, "{}", fit.0);
        }
    }
}
