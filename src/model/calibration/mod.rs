//! Turns the stacker's scores into probabilities and decisions.

mod coverage;
mod curve;
mod threshold;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::stacker::{Bin, Histogram, ScoreHistograms};
use crate::dataset::though_unlisted;
use crate::model::propensity::VIEWS;
use curve::PriorPrecision;

pub use coverage::{DOUBTFUL_COVERAGE, MIN_FACTS_TO_MEASURE, rough_coverage};
pub use curve::Curve;
pub use threshold::f_beta;

/// A view with fewer facts takes the coverage of the view without hints, which has every pair.
const MIN_FACTS_PER_VIEW: u64 = 200;
/// The area under the ROC curve that a relation must surely have. Chance gives 0.5.
const MIN_SEPARATION: f64 = 0.55;
/// Thresholds are set as if a relation reached at least this F-score. Below it, they would let in noise.
const MIN_F_SCORE: f64 = 0.25;
const RELATION_PRECISION: PriorPrecision =
    PriorPrecision { shift: 4.0, slope: 16.0, flatter_top: 16.0 };

/// What a probability answers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ProbabilityKind {
    /// Is the fact true, by its text and hints?
    ByText,
    /// Is it true, given also that the KB lacks it?
    GivenUnlisted,
}

/// From here up, a fact is worth its risk when a wrong one costs 1/beta times as much as a missed one.
pub fn least_to_publish(beta: f64) -> f64 {
    1.0 / (1.0 + beta)
}

/// The calibration of one relation in one view.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Scale {
    curve: Curve,
    /// The propensity of the best-covered pairs, which the curve was fitted for.
    pub level: f64,
    /// A far lower level that would fit too, and that only the user can confirm.
    pub doubted_level: Option<f64>,
    /// For each [`ProbabilityKind`]. A relation without signal has none.
    thresholds: Option<[f64; 2]>,
}

impl Scale {
    /// The chance that a fact with this score is true.
    pub fn truth(&self, score: f64) -> f64 {
        self.curve.plateau * self.curve.height(score) / self.level
    }

    pub fn threshold(&self, kind: ProbabilityKind) -> Option<f64> {
        self.thresholds.map(|thresholds| thresholds[kind as usize])
    }

    fn with_thresholds(self, bins: &[Bin], beta: f64) -> Self {
        let all = bins.iter().map(|bin| (self.truth(bin.score), bin.facts + bin.others));
        let any_pair = threshold::best(all, beta).max(MIN_F_SCORE / (1.0 + beta * beta));
        // At a level of 1 the best-covered pairs have no new facts, but other pairs may.
        let level = self.level.min(coverage::HIGHEST_COVERAGE);
        let unlisted = bins
            .iter()
            .map(|bin| (though_unlisted(self.truth(bin.score), level), bin.others.max(0.0)));
        // A weak relation's best F-score comes with mostly wrong facts.
        let new_fact = threshold::best(unlisted, beta).max(least_to_publish(beta));
        Self { thresholds: Some([any_pair, new_fact]), ..self }
    }
}

#[derive(Serialize, Deserialize)]
pub struct Calibration {
    /// The level of the propensity over all relations.
    pub level: f64,
    views: Vec<View>,
}

#[derive(Serialize, Deserialize)]
struct View {
    plateau: f64,
    scales: Vec<Scale>,
}

/// A calibration, and what else its fit shows of the propensity.
pub struct Fitted {
    pub calibration: Calibration,
    /// The standard deviation of the estimated level, as a share of it.
    pub level_error: f64,
    /// The level among pairs that the KB relates in another way.
    pub level_of_related_pairs: f64,
}

impl Calibration {
    /// `given_overall` and `given` are the levels that the settings fix: of all relations, and of each.
    /// A relation that `is_unworded` has no signal, unless its level is given.
    pub fn fit(
        held_out: &ScoreHistograms,
        given_overall: Option<f64>,
        given: &[Option<f64>],
        is_unworded: &[bool],
        beta: f64,
    ) -> Fitted {
        let has_signal = |target: usize| {
            held_out.unordered[target].sure_separation() >= MIN_SEPARATION
                && !(is_unworded[target] && given[target].is_none())
        };
        let has_signal: Vec<bool> = (0..given.len()).map(has_signal).collect();
        let estimated: Vec<bool> = has_signal
            .iter()
            .zip(given)
            .map(|(&signal, given)| signal && given.is_none())
            .collect();
        let (mut views, mut level_error) = (Vec::<View>::with_capacity(VIEWS), 0.0);
        for histograms in &held_out.eligible {
            let all = sum_where(histograms, &estimated);
            let borrowed = match views.first() {
                Some(view) if all.facts() < MIN_FACTS_PER_VIEW => Some(view.plateau),
                _ => None,
            };
            let (plateau, error) = match given_overall.or(borrowed) {
                Some(plateau) => (plateau, 0.0),
                None => coverage::shared_plateau(&all.bins()),
            };
            if views.is_empty() {
                level_error = error / plateau;
            }
            let shared = Curve::plain(plateau).fit(&all.bins(), coverage::SHARED_PRECISION).0;
            let scale = |(target, histogram): (usize, &Histogram)| {
                let (given, bins) = (given[target], histogram.bins());
                let plateau = match given {
                    Some(given) => given,
                    None if !estimated[target] => 1.0,
                    None if histogram.facts() >= MIN_FACTS_TO_MEASURE => {
                        coverage::relation_plateau(&bins, shared)
                    }
                    None => plateau,
                };
                // Hints show more clearly where the scores level off. A higher level with them
                // would only mean that they tell which pairs are famous.
                let plateau = match views.first() {
                    Some(unhinted) => plateau.min(unhinted.scales[target].curve.plateau),
                    None => plateau,
                };
                Scale {
                    curve: shared.with_plateau(plateau),
                    level: given.unwrap_or_else(|| coverage::coverage_at(plateau)),
                    doubted_level: estimated[target]
                        .then(|| coverage::doubted(&bins, shared.plateau))
                        .flatten(),
                    thresholds: has_signal[target].then_some([1.0; 2]),
                }
            };
            let scales = histograms.par_iter().enumerate().map(scale).collect();
            views.push(View { plateau, scales });
        }
        let level = given_overall.unwrap_or_else(|| coverage::coverage_at(views[0].plateau));
        Fitted {
            calibration: Self { level, views }.refit(held_out, beta),
            level_error,
            level_of_related_pairs: coverage::coverage_at(
                coverage::shared_plateau(&held_out.related.bins()).0,
            ),
        }
    }

    /// Fits each relation's curve and thresholds anew to `held_out`, keeping the levels.
    pub fn refit(&self, held_out: &ScoreHistograms, beta: f64) -> Self {
        let refit_view = |(view, histograms): (&View, &Vec<Histogram>)| {
            let has_signal: Vec<bool> =
                view.scales.iter().map(|scale| scale.thresholds.is_some()).collect();
            let all = sum_where(histograms, &has_signal).bins();
            let shared = Curve::plain(view.plateau).fit(&all, coverage::SHARED_PRECISION).0;
            let refit_scale = |(scale, histogram): (&Scale, &Histogram)| {
                let bins = histogram.bins();
                let curve = shared
                    .with_plateau(scale.curve.plateau)
                    .fit_to_the_bottom(&bins, RELATION_PRECISION);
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
                .map(|(fitted, floor)| [fitted[0].max(floor[0]), fitted[1]]);
        }
        Self { level: self.level, views }
    }

    /// Whether its scores tell a relation's pairs from others.
    pub fn has_signal(&self, target: usize) -> bool {
        self.scale(0, target).thresholds.is_some()
    }

    /// One relation's level in each view.
    pub fn levels(&self, target: usize) -> [f64; VIEWS] {
        std::array::from_fn(|view| self.scale(view, target).level)
    }

    pub fn scale(&self, view: usize, target: usize) -> &Scale {
        &self.views[view].scales[target]
    }
}

/// For each relation, the curve from a score to the truth, where each pair counts by its whole propensity.
pub fn curves_at_known_level(histograms: &[Histogram]) -> Vec<Curve> {
    /// Not all of the surest candidates are true.
    const HIGHEST_TRUTH: f64 = 0.97;
    let all = Histogram::sum(histograms.iter()).bins();
    let shared = Curve::plain(HIGHEST_TRUTH)
        .fit(&all, PriorPrecision { flatter_top: 20.0, ..coverage::SHARED_PRECISION })
        .0;
    histograms.iter().map(|histogram| shared.fit(&histogram.bins(), RELATION_PRECISION).0).collect()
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
