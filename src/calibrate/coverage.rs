//! Estimates the share of the true stated facts that the KB has.
//!
//! The surest candidates are nearly all true, so the share of them that is in the KB levels off at
//! the coverage (Elkan and Noto, 2008).

use rayon::prelude::*;

use super::curve::{Curve, Pull};
use crate::fuse::Bin;

/// A free upper slope could explain any plateau away, so it is held close to 1.
pub const SHARED_PULL: Pull = [1.0, 4.0, 70.0];
const OWN_PULL: Pull = [1.0, 4.0, 20.0];
const GRID: usize = 100;
const LOWEST_PLATEAU: f64 = 0.05;
/// The prior chance that a relation's coverage lies above, or below, that of the others. Too low
/// an estimate publishes wrong facts, so it needs more proof.
const CHANCE_HIGHER: f64 = 0.1;
const CHANCE_LOWER: f64 = 0.002;

/// A first estimate from scores that are not calibrated: the share of facts among the top pairs,
/// for the cut at which that share is surely highest.
pub fn rough_coverage(bins: &[Bin]) -> f64 {
    let (mut facts, mut pairs) = (0.0, 0.0);
    let (mut surest, mut coverage) = (0.0, 1.0);
    for bin in bins {
        facts += bin.facts;
        pairs += bin.facts + bin.others;
        let at_least = facts / pairs - 1.5 / f64::sqrt(pairs);
        if at_least > surest {
            (surest, coverage) = (at_least, facts / pairs);
        }
    }
    f64::max(coverage, LOWEST_PLATEAU)
}

/// The plateau of all relations together, as the mean of its posterior. Where the scores never
/// level off, every higher plateau fits as well, and that mean leans to the cautious side.
pub fn shared_plateau(bins: &[Bin]) -> f64 {
    let fit = |plateau| (plateau, Curve::plain(plateau).fit(bins, SHARED_PULL).1);
    posterior_mean(&grid(GRID).into_par_iter().map(fit).collect::<Vec<_>>())
}

/// One relation's plateau, which stays at the shared one unless its own pairs speak against that.
pub fn own_plateau(bins: &[Bin], shared: Curve) -> f64 {
    let fit = |plateau| shared.with_plateau(plateau).fit(bins, OWN_PULL).1;
    let plateaus = grid(GRID / 4);
    let step = libm::log(plateaus.len() as f64);
    let mut posterior = vec![(shared.plateau, fit(shared.plateau))];
    for plateau in plateaus {
        let chance = if plateau > shared.plateau { CHANCE_HIGHER } else { CHANCE_LOWER };
        posterior.push((plateau, fit(plateau) + libm::log(chance) - step));
    }
    posterior_mean(&posterior)
}

/// The coverage that a plateau stands for. It is a little higher, since a few of the surest
/// candidates are false, and more of them when the model had few labels to learn from.
pub fn coverage_at(plateau: f64) -> f64 {
    let false_share = 0.005 + 0.035 * (1.0 - plateau);
    (plateau / (1.0 - false_share)).min(1.0)
}

fn grid(steps: usize) -> Vec<f64> {
    (0..steps)
        .map(|step| LOWEST_PLATEAU + (1.0 - LOWEST_PLATEAU) * (step as f64 + 0.5) / steps as f64)
        .collect()
}

/// The mean of values, each given with the log of its weight.
fn posterior_mean(values: &[(f64, f64)]) -> f64 {
    let highest = values.iter().map(|&(_, weight)| weight).fold(f64::MIN, f64::max);
    let weighted = values.iter().map(|&(value, weight)| (value, libm::exp(weight - highest)));
    let (sum, total) = weighted
        .fold((0.0, 0.0), |(sum, total), (value, weight)| (sum + value * weight, total + weight));
    sum / total
}

#[cfg(test)]
mod tests {
    use super::super::curve::tests::bins_of;
    use super::*;

    #[test]
    fn the_plateau_is_found() {
        for plateau in [0.2, 0.5, 0.9] {
            let bins = bins_of([0.3, 1.2, 1.0], plateau, 500.0);
            assert!((shared_plateau(&bins) - plateau).abs() < 0.02);
            assert!((rough_coverage(&bins) - plateau).abs() < 0.03);
        }
    }

    #[test]
    fn a_relation_leaves_the_shared_plateau_only_on_evidence() {
        let shared = Curve::plain(0.6);
        let own = |plateau, pairs| own_plateau(&bins_of([0.0, 1.0, 1.0], plateau, pairs), shared);
        assert!((own(0.3, 0.2) - 0.6).abs() < 0.05);
        assert!((own(0.3, 100.0) - 0.3).abs() < 0.05);
        assert!(own(0.98, 100.0) > 0.95);
    }
}
