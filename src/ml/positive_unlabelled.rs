//! Fits `P(labelled) = truth × propensity`, where both factors are logistic.
//!
//! This is the "selected at random" model of positive-unlabelled learning (Bekker and Davis).

use nalgebra::{DMatrix, DVector};

use crate::util::stats::logistic;

const MAX_STEPS: usize = 30;
const MAX_HALVINGS: i32 = 8;
/// A step that gains less than this in log-likelihood is the last.
const CONVERGED: f64 = 0.05;

pub trait Observation<const TERMS: usize> {
    /// So many of the terms are the truth's. The rest are the propensity's.
    const TRUTH_TERMS: usize;
    /// The share of the surest observations that are true.
    const HIGHEST_TRUTH: f64;

    fn terms(&self) -> [f64; TERMS];

    /// Each group has a further shift of the truth.
    fn group(&self) -> usize;

    fn is_labelled(&self) -> bool;

    fn known_propensity(&self) -> Option<f64> {
        None
    }
}

/// A normal prior on one weight.
#[derive(Clone, Copy)]
pub struct Prior {
    pub mean: f64,
    pub precision: f64,
}

/// The weights of the terms, and then the groups' shifts.
pub struct Weights<const TERMS: usize>(DVector<f64>);

impl<const TERMS: usize> Weights<TERMS> {
    /// The likeliest weights, by Fisher scoring. There is a prior for each term and then for each group.
    pub fn fit<O: Observation<TERMS>>(rows: &[O], priors: &[Prior]) -> Self {
        let means = DVector::from_iterator(priors.len(), priors.iter().map(|prior| prior.mean));
        let precisions =
            DVector::from_iterator(priors.len(), priors.iter().map(|prior| prior.precision));
        let log_posterior = |fit: &Self| {
            let distance = &fit.0 - &means;
            fit.log_likelihood(rows) - distance.component_mul(&precisions).dot(&distance) / 2.0
        };
        let mut fit = Self(means.clone());
        let mut reached = log_posterior(&fit);
        for _ in 0..MAX_STEPS {
            let (mut gradient, mut information) = fit.derivatives(rows);
            gradient -= (&fit.0 - &means).component_mul(&precisions);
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

    pub fn of_terms(&self) -> &[f64] {
        &self.0.as_slice()[..TERMS]
    }

    pub fn of_groups(&self) -> &[f64] {
        &self.0.as_slice()[TERMS..]
    }

    /// The truth and the propensity.
    pub fn factors<O: Observation<TERMS>>(&self, row: &O) -> (f64, f64) {
        let terms = row.terms();
        let (of_truth, of_propensity) = terms.split_at(O::TRUTH_TERMS);
        let truth = logistic(dot(of_truth, self.of_terms()) + self.of_groups()[row.group()]);
        let fitted = || logistic(dot(of_propensity, &self.of_terms()[O::TRUTH_TERMS..]));
        (truth, row.known_propensity().unwrap_or_else(fitted))
    }

    fn log_likelihood<O: Observation<TERMS>>(&self, rows: &[O]) -> f64 {
        let of_row = |row: &O| {
            let (truth, propensity) = self.factors(row);
            let labelled = O::HIGHEST_TRUTH * truth * propensity;
            libm::log(if row.is_labelled() { labelled } else { 1.0 - labelled })
        };
        rows.iter().map(of_row).sum()
    }

    /// The gradient of the log-likelihood, and the lower triangle of the Fisher information.
    fn derivatives<O: Observation<TERMS>>(&self, rows: &[O]) -> (DVector<f64>, DMatrix<f64>) {
        let size = self.0.len();
        let (mut gradient, mut information) = (DVector::zeros(size), DMatrix::zeros(size, size));
        for row in rows {
            let (truth, propensity) = self.factors(row);
            let labelled = O::HIGHEST_TRUTH * truth * propensity;
            let error = (f64::from(row.is_labelled()) - labelled) / (1.0 - labelled);
            let weight = labelled / (1.0 - labelled);
            // How the log of `labelled` moves with each term's weight, and with the group's shift.
            let propensity_slope =
                if row.known_propensity().is_some() { 0.0 } else { 1.0 - propensity };
            let mut slopes = row.terms();
            for (term, slope) in slopes.iter_mut().enumerate() {
                *slope *= if term < O::TRUTH_TERMS { 1.0 - truth } else { propensity_slope };
            }
            let (group, group_slope) = (TERMS + row.group(), 1.0 - truth);
            for (term, slope) in slopes.into_iter().enumerate() {
                gradient[term] += error * slope;
                let column = &mut information.as_mut_slice()[term * size..][..size];
                for (sum, other_slope) in column[term..].iter_mut().zip(&slopes[term..]) {
                    *sum += weight * slope * other_slope;
                }
                column[group] += weight * slope * group_slope;
            }
            gradient[group] += error * group_slope;
            information[(group, group)] += weight * group_slope * group_slope;
        }
        (gradient, information)
    }
}

pub fn dot(terms: &[f64], weights: &[f64]) -> f64 {
    terms.iter().zip(weights).map(|(term, weight)| term * weight).sum()
}
