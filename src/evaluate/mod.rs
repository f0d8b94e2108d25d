//! Measures a model's decisions against the KB, on pairs that it never saw.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::calibrate::{Calibration, Question, f_beta};
use crate::fuse::HeldOut;

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Metrics {
    pub precision: f64,
    pub recall: f64,
    pub f_beta: f64,
    /// The KB's facts among the pairs that were judged.
    pub support: u64,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Evaluation {
    /// In the order of the model's targets.
    pub relations: Vec<Metrics>,
    pub macro_average: Metrics,
    pub micro_average: Metrics,
}

#[derive(Clone, Copy, Default)]
struct Counts {
    right: f64,
    accepted: f64,
    facts: f64,
}

impl Counts {
    fn plus(self, other: Self) -> Self {
        Self {
            right: self.right + other.right,
            accepted: self.accepted + other.accepted,
            facts: self.facts + other.facts,
        }
    }

    fn metrics(self, beta: f64) -> Metrics {
        Metrics {
            precision: self.right / self.accepted.max(1.0),
            recall: self.right / self.facts.max(1.0),
            f_beta: f_beta(self.right, self.accepted, self.facts, beta),
            support: self.facts as u64,
        }
    }
}

impl Evaluation {
    /// Judges each fold by curves and thresholds that were fitted to the other folds. Every pair
    /// counts, in both orders. The macro average takes the relations marked in `measured`, or all
    /// if none is.
    pub fn cross_fitted(
        folds: &[HeldOut],
        calibration: &Calibration,
        measured: &[bool],
        beta: f64,
    ) -> Self {
        let judge_fold = |(index, fold): (usize, &HeldOut)| {
            let others: Vec<&HeldOut> = folds[..index].iter().chain(&folds[index + 1..]).collect();
            count(fold, &calibration.refit(&HeldOut::sum(&others), beta))
        };
        let by_fold: Vec<Vec<Counts>> = folds.par_iter().enumerate().map(judge_fold).collect();
        let total = |target: usize| {
            by_fold.iter().map(|fold| fold[target]).fold(Counts::default(), Counts::plus)
        };
        let counts: Vec<Counts> = (0..measured.len()).map(total).collect();
        let relations: Vec<Metrics> = counts.iter().map(|counts| counts.metrics(beta)).collect();

        let any_measured = measured.contains(&true);
        let averaged: Vec<&Metrics> = relations
            .iter()
            .zip(measured)
            .filter(|(_, measured)| **measured || !any_measured)
            .map(|(m, _)| m)
            .collect();
        let mean = |of: fn(&Metrics) -> f64| {
            averaged.iter().map(|metrics| of(metrics)).sum::<f64>() / averaged.len() as f64
        };
        Self {
            macro_average: Metrics {
                precision: mean(|metrics| metrics.precision),
                recall: mean(|metrics| metrics.recall),
                f_beta: mean(|metrics| metrics.f_beta),
                support: averaged.iter().map(|metrics| metrics.support).sum(),
            },
            micro_average: counts.into_iter().fold(Counts::default(), Counts::plus).metrics(beta),
            relations,
        }
    }
}

fn count(fold: &HeldOut, calibration: &Calibration) -> Vec<Counts> {
    let mut counts = vec![Counts::default(); fold.actual[0].len()];
    for (view, histograms) in fold.actual.iter().enumerate() {
        for (target, histogram) in histograms.iter().enumerate() {
            let (scale, counts) = (calibration.scale(view, target), &mut counts[target]);
            for bin in histogram.bins() {
                counts.facts += bin.facts;
                if scale.accepts(scale.probability(bin.score, Question::IsTrue), Question::IsTrue) {
                    counts.right += bin.facts;
                    counts.accepted += bin.facts + bin.others;
                }
            }
        }
    }
    counts
}
