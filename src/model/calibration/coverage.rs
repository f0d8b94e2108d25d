//! Estimates the level of each relation's propensity: the KB's coverage of its best-covered pairs.
//!
//! The surest candidates are nearly all true, so the share of them that is in the KB levels off at
//! the coverage (Elkan and Noto, 2008).

use rayon::prelude::*;

use super::curve::{Curve, PriorPrecision};
use crate::model::stacker::{Bin, Histogram};
use crate::util::stats::posterior_moments;

/// A relation with fewer aligned facts borrows its coverage, and its figures are unmeasured.
pub const MIN_FACTS_TO_MEASURE: u64 = 30;

/// Below this, a sparse KB and a text that says little look alike.
pub const DOUBTFUL_COVERAGE: f64 = 0.3;

/// A flat upper slope could explain any plateau away, so it is held up.
pub const SHARED_PRECISION: PriorPrecision =
    PriorPrecision { shift: 1.0, slope: 4.0, flatter_top: 70.0 };
const RELATION_PRECISION: PriorPrecision = PriorPrecision { flatter_top: 20.0, ..SHARED_PRECISION };
const GRID: usize = 100;
const LOWEST_PLATEAU: f64 = 0.05;
/// At 1 every new fact would have a probability of 0, and no review could rank or repair them.
pub const HIGHEST_COVERAGE: f64 = 0.998;
/// The prior of one relation's plateau: the shared one, or one near it, or any higher one. Too low an
/// estimate publishes wrong facts, so a much lower one is left to [`ceiling`].
const CHANCE_SAME: f64 = 0.5;
const CHANCE_NEAR: f64 = 0.4;
const CHANCE_HIGHER: f64 = 0.1;
/// The standard deviation of "near", as a share of the shared plateau.
const NEAR: f64 = 0.1;
/// Levelness compares the top two stretches of a ranking that each hold this share of the facts.
const STRETCH: f64 = 0.4;
const MIN_LEVELNESS: f64 = 0.4;
/// Facts that the text never states are level too, so a far lower level is taken for that.
const MIN_SHARE_OF_SHARED: f64 = 0.5;

/// A first estimate for each relation, from scores that are not calibrated.
pub fn rough_coverage(relations: &[Histogram]) -> Vec<f64> {
    let shared = surest_share(&Histogram::sum(relations.iter()).bins());
    relations.iter().map(|histogram| shared.min(ceiling(&histogram.bins(), shared))).collect()
}

/// The share of facts among the top pairs, around the cut at which that share is surely highest.
/// Averaging over the nearly best cuts keeps it from jumping when a little text is added.
fn surest_share(bins: &[Bin]) -> f64 {
    const NEARLY: f64 = 0.02;
    let (mut facts, mut pairs) = (0.0, 0.0);
    let cut = |bin: &Bin| {
        facts += bin.facts;
        pairs += bin.facts + bin.others;
        let at_least = facts / pairs - 1.5 / f64::sqrt(pairs);
        (facts / pairs, at_least / NEARLY)
    };
    let cuts: Vec<_> = bins.iter().map(cut).collect();
    if cuts.is_empty() { 1.0 } else { posterior_moments(&cuts).0.clamp(LOWEST_PLATEAU, 1.0) }
}

/// The plateau of all relations together, as the mean and the standard deviation of its posterior. Where
/// the scores never level off, every higher plateau fits as well, and the mean leans to the cautious side.
pub fn shared_plateau(bins: &[Bin]) -> (f64, f64) {
    if bins.is_empty() {
        return (1.0, 0.0);
    }
    let fit = |plateau| (plateau, Curve::plain(plateau).fit(bins, SHARED_PRECISION).1);
    posterior_moments(&grid(GRID).into_par_iter().map(fit).collect::<Vec<_>>())
}

/// One relation's plateau, which stays at the shared one unless its own pairs speak against that.
pub fn relation_plateau(bins: &[Bin], shared: Curve) -> f64 {
    let fit = |plateau| shared.with_plateau(plateau).fit(bins, RELATION_PRECISION).1;
    let plateaus = grid(GRID / 2);
    let nearness =
        |plateau: f64| libm::exp(-libm::pow((plateau / shared.plateau - 1.0) / NEAR, 2.0) / 2.0);
    let all_near: f64 = plateaus.iter().copied().map(nearness).sum();
    let mut posterior = vec![(shared.plateau, fit(shared.plateau) + libm::log(CHANCE_SAME))];
    for &plateau in
        plateaus.iter().filter(|&&plateau| plateau >= MIN_SHARE_OF_SHARED * shared.plateau)
    {
        let higher = f64::from(plateau > shared.plateau) / plateaus.len() as f64;
        let chance = CHANCE_NEAR * nearness(plateau) / all_near + CHANCE_HIGHER * higher;
        posterior.push((plateau, fit(plateau) + libm::log(chance)));
    }
    posterior_moments(&posterior).0.min(ceiling(bins, shared.plateau))
}

fn ceiling(bins: &[Bin], shared: f64) -> f64 {
    level(bins)
        .filter(|&level| level >= MIN_SHARE_OF_SHARED * shared)
        .map_or(1.0, |level| level.min(1.0))
}

/// A level that is too far below the other relations' to be believed.
pub fn doubted(bins: &[Bin], shared: f64) -> Option<f64> {
    level(bins).filter(|&level| level < MIN_SHARE_OF_SHARED * shared)
}

/// The most that one relation's coverage can be.
///
/// A low share of facts among its top pairs means a sparse KB or a weak model. A weak model's share
/// keeps falling down the ranking, while a good one's stays level until the true pairs run out. So
/// the more level it is, the more of the top pairs must be true.
fn level(bins: &[Bin]) -> Option<f64> {
    let facts: f64 = bins.iter().map(|bin| bin.facts).sum();
    if facts < MIN_FACTS_TO_MEASURE as f64 {
        return None;
    }
    let stretch = STRETCH * facts;
    let first = pairs_to_reach(stretch, bins);
    let second = pairs_to_reach(2.0 * stretch, bins) - first;
    let share = stretch / first;
    let noise = f64::sqrt((1.0 - share).max(0.0) / stretch);
    let levelness = (first / second * (1.0 - noise)).min(1.0);
    let true_share = libm::pow(levelness, 0.6);
    (levelness >= MIN_LEVELNESS).then(|| share * (1.0 + noise) / true_share)
}

/// How far down the ranking one must go to meet this many facts.
fn pairs_to_reach(mut facts: f64, bins: &[Bin]) -> f64 {
    let mut pairs = 0.0;
    for bin in bins {
        if bin.facts >= facts {
            return pairs + (bin.facts + bin.others) * facts / bin.facts;
        }
        facts -= bin.facts;
        pairs += bin.facts + bin.others;
    }
    pairs
}

/// The coverage that a plateau stands for. It is a little higher, since a few of the surest
/// candidates are false, and more of them when the model had few labels to learn from.
pub fn coverage_at(plateau: f64) -> f64 {
    (plateau / (1.0 - false_share(plateau))).min(HIGHEST_COVERAGE.max(plateau))
}

fn false_share(level: f64) -> f64 {
    0.005 + 0.035 * (1.0 - level)
}

fn grid(steps: usize) -> Vec<f64> {
    (0..steps)
        .map(|step| LOWEST_PLATEAU + (1.0 - LOWEST_PLATEAU) * (step as f64 + 0.5) / steps as f64)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::super::curve::tests::bins_of;
    use super::*;

    #[test]
    fn the_plateau_is_found() {
        for plateau in [0.2, 0.5, 0.9] {
            let bins = bins_of([0.3, 1.2, 1.0], plateau, 500.0);
            assert!((shared_plateau(&bins).0 - plateau).abs() < 0.02);
            assert!((surest_share(&bins) - plateau).abs() < 0.03);
        }
    }

    #[test]
    fn a_relation_leaves_the_shared_plateau_only_on_evidence() {
        let shared = Curve::plain(0.6);
        let bins = |plateau, pairs| bins_of([0.0, 1.0, 1.0], plateau, pairs);
        for plateau in [0.3, 0.35, 0.4, 0.5] {
            assert!(
                (relation_plateau(&bins(plateau, 0.2), shared) - 0.6).abs() < 0.05,
                "{plateau}"
            );
        }
        for plateau in [0.35, 0.4, 0.5, 0.8, 0.98] {
            let bins = bins(plateau, 100.0);
            assert!((relation_plateau(&bins, shared) - plateau).abs() < 0.05, "{plateau}");
            assert_eq!(doubted(&bins, shared.plateau), None);
        }
    }

    #[test]
    fn a_plateau_under_half_of_the_shared_one_is_reported_and_not_believed() {
        for plateau in [0.1, 0.2, 0.25] {
            let bins = bins_of([0.0, 1.0, 1.0], plateau, 100.0);
            assert!(relation_plateau(&bins, Curve::plain(0.6)) >= 0.3, "{plateau}");
            assert!((doubted(&bins, 0.6).unwrap() - plateau).abs() < 0.05, "{plateau}");
        }
        let at_the_limit = bins_of([0.0, 1.0, 1.0], 0.3, 100.0);
        assert!((relation_plateau(&at_the_limit, Curve::plain(0.6)) - 0.3).abs() < 0.05);
    }
}
