//! Turns fused scores into probabilities and decisions.

mod coverage;
mod curve;
mod threshold;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

pub use coverage::rough_coverage;
pub use threshold::f_beta;

use crate::fuse::{Bin, HeldOut, Histogram, VIEWS};
use curve::{Curve, Pull};

/// A relation with fewer aligned facts borrows its coverage, and its figures are unmeasured.
pub const MIN_FACTS_TO_MEASURE: u64 = 30;
/// A view with fewer facts takes the coverage of the view without hints, which has every pair.
const MIN_FACTS_PER_VIEW: u64 = 200;
/// The area under the ROC curve that a relation must surely have. Chance gives 0.5.
const MIN_SEPARATION: f64 = 0.55;
/// Thresholds are set as if a relation reached at least this F-score. Below it, they would let in noise.
const MIN_F_SCORE: f64 = 0.25;
const RELATION_PULL: Pull = Pull { shift: 4.0, slope: 16.0, flatter_top: 16.0 };

/// What a probability answers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Question {
    /// Is the fact true, by its text and hints?
    IsTrue,
    /// Is it true, given also that the KB lacks it?
    IsTrueThoughMissing,
}

/// From here up, a fact is worth its risk when a wrong one costs 1/beta times as much as a missed one.
pub fn least_to_publish(beta: f64) -> f64 {
    1.0 / (1.0 + beta)
}

/// The calibration of one relation in one view.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Scale {
    curve: Curve,
    pub coverage: f64,
    /// A far lower coverage that would fit too, and that only the user can confirm.
    pub doubted_coverage: Option<f64>,
    /// For each question. A relation without signal has none.
    thresholds: Option<[f64; 2]>,
}

impl Scale {
    pub fn probability(&self, score: f64, question: Question) -> f64 {
        self.discounted_probability(score, 1.0, question)
    }

    /// The probability when something besides the score makes the fact less likely by `factor`.
    pub fn discounted_probability(&self, score: f64, factor: f64, question: Question) -> f64 {
        let listed = factor * self.curve.plateau * self.curve.height(score);
        match question {
            Question::IsTrue => listed / self.coverage,
            Question::IsTrueThoughMissing => {
                listed * (1.0 - self.coverage) / (self.coverage * (1.0 - listed))
            }
        }
    }

    pub fn threshold(&self, question: Question) -> Option<f64> {
        self.thresholds.map(|thresholds| thresholds[question as usize])
    }

    pub fn accepts(&self, probability: f64, question: Question) -> bool {
        self.threshold(question).is_some_and(|threshold| probability >= threshold)
    }

    fn with_thresholds(self, bins: &[Bin], beta: f64) -> Self {
        let best = |question, count: fn(&Bin) -> f64| {
            threshold::best(
                bins.iter().map(|bin| (self.probability(bin.score, question), count(bin))),
                beta,
            )
        };
        let any_pair = best(Question::IsTrue, |bin| bin.facts + bin.others)
            .max(MIN_F_SCORE / (1.0 + beta * beta));
        // A weak relation's best F-score comes with mostly wrong facts.
        let new_fact =
            best(Question::IsTrueThoughMissing, |bin| bin.others).max(least_to_publish(beta));
        Self { thresholds: Some([any_pair, new_fact]), ..self }
    }
}

#[derive(Serialize, Deserialize)]
pub struct Calibration {
    /// The coverage over all relations and pairs.
    pub coverage: f64,
    views: Vec<View>,
}

#[derive(Serialize, Deserialize)]
struct View {
    plateau: f64,
    scales: Vec<Scale>,
}

impl Calibration {
    /// `given` has the user's coverage for all relations, and `own` for each one. Only a coverage
    /// that is estimated gets the `correction` from reviews.
    pub fn fit(
        held_out: &HeldOut,
        given: Option<f64>,
        own: &[Option<f64>],
        correction: Option<f64>,
        beta: f64,
    ) -> Self {
        let estimate = |plateau| coverage::corrected(coverage::coverage_at(plateau), correction);
        let has_signal: Vec<bool> = held_out.unordered.iter().map(has_signal).collect();
        let estimated: Vec<bool> =
            has_signal.iter().zip(own).map(|(&signal, own)| signal && own.is_none()).collect();
        let mut views: Vec<View> = Vec::with_capacity(VIEWS);
        for histograms in &held_out.eligible {
            let all = sum_where(histograms, &estimated);
            let borrowed =
                views.first().filter(|_| all.facts() < MIN_FACTS_PER_VIEW).map(|view| view.plateau);
            let plateau =
                given.or(borrowed).unwrap_or_else(|| coverage::shared_plateau(&all.bins()));
            let shared = Curve::plain(plateau).fit(&all.bins(), coverage::SHARED_PULL).0;
            let scale = |(target, histogram): (usize, &Histogram)| {
                let (given, bins) = (own[target].or(given), histogram.bins());
                let plateau = match given {
                    Some(given) => given,
                    None if !has_signal[target] => 1.0,
                    None if histogram.facts() >= MIN_FACTS_TO_MEASURE => {
                        coverage::own_plateau(&bins, shared)
                    }
                    None => plateau,
                };
                let coverage = given.unwrap_or_else(|| estimate(plateau));
                Scale {
                    curve: shared.with_plateau(if coverage < plateau {
                        coverage::plateau_at(coverage)
                    } else {
                        plateau
                    }),
                    coverage,
                    doubted_coverage: coverage::doubted(&bins, shared.plateau)
                        .filter(|_| given.is_none() && has_signal[target]),
                    thresholds: has_signal[target].then_some([1.0; 2]),
                }
            };
            views.push(View {
                plateau,
                scales: histograms.par_iter().enumerate().map(scale).collect(),
            });
        }
        Self { coverage: given.unwrap_or_else(|| estimate(views[0].plateau)), views }
            .refit(held_out, beta)
    }

    /// Fits each relation's curve and thresholds anew to `held_out`, keeping the coverages.
    pub fn refit(&self, held_out: &HeldOut, beta: f64) -> Self {
        let refit_view = |(view, histograms): (&View, &Vec<Histogram>)| {
            let has_signal: Vec<bool> =
                view.scales.iter().map(|scale| scale.thresholds.is_some()).collect();
            let all = sum_where(histograms, &has_signal).bins();
            let shared = Curve::plain(view.plateau).fit(&all, coverage::SHARED_PULL).0;
            let refit_scale = |(scale, histogram): (&Scale, &Histogram)| {
                let bins = histogram.bins();
                let curve = shared
                    .with_plateau(scale.curve.plateau)
                    .fit_to_the_bottom(&bins, RELATION_PULL);
                let scale = Scale { curve, ..*scale };
                if scale.thresholds.is_some() { scale.with_thresholds(&bins, beta) } else { scale }
            };
            View {
                plateau: view.plateau,
                scales: view.scales.par_iter().zip(histograms).map(refit_scale).collect(),
            }
        };
        let mut views: Vec<View> =
            self.views.iter().zip(&held_out.eligible).map(refit_view).collect();
        // Hints can only raise the best F-score, so a lower threshold means that a view had too few pairs.
        let (unhinted, hinted) = views.split_at_mut(1);
        for (scale, floor) in
            hinted.iter_mut().flat_map(|view| view.scales.iter_mut().zip(&unhinted[0].scales))
        {
            scale.thresholds = scale
                .thresholds
                .zip(floor.thresholds)
                .map(|(own, floor)| [own[0].max(floor[0]), own[1]]);
        }
        Self { coverage: self.coverage, views }
    }

    pub fn scale(&self, view: usize, target: usize) -> &Scale {
        &self.views[view].scales[target]
    }
}

/// Whether the scores tell a relation's pairs from others, by two standard errors.
fn has_signal(pairs: &Histogram) -> bool {
    pairs.separation() - 2.0 / f64::sqrt(12.0 * pairs.facts() as f64) >= MIN_SEPARATION
}

fn sum_where(histograms: &[Histogram], wanted: &[bool]) -> Histogram {
    Histogram::sum(
        histograms
            .iter()
            .zip(wanted)
            .filter(|(_, wanted)| **wanted)
            .map(|(histogram, _)| histogram),
    )
}
