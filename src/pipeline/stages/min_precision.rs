//! Publishes the largest set of facts whose expected precision reaches a target.

use crate::model::prediction::Fact;

/// A candidate under this probability is never published.
pub const LEAST_PUBLISHED: f64 = 0.01;

/// The probability from which candidates are gathered at first. The set seldom reaches lower, and
/// the weak candidates are many.
pub fn least_gathered(precision: f64) -> f64 {
    precision / 5.0
}

/// Whether the mean of all that were gathered reaches `precision`, so that weaker ones may fit too.
pub fn has_room(facts: &[Fact], precision: f64) -> bool {
    let gathered = facts.iter().filter(|fact| fact.accepted);
    gathered.map(|fact| fact.probability - precision).sum::<f64>() > 0.0
}

/// Expects every candidate that was gathered to be accepted, and takes that back for the least sure.
pub fn cut_at_precision(facts: &mut Vec<Fact>, precision: f64) {
    let accepted = facts.iter().filter(|fact| fact.accepted);
    let threshold = threshold_for(accepted.map(|fact| fact.probability).collect(), precision);
    // A conflict is listed for a fact that is stated surely enough to be published.
    facts.retain(|fact| {
        fact.conflict.as_ref().is_none_or(|conflict| fact.reviewed || conflict.by_text >= threshold)
    });
    for fact in facts {
        fact.accepted &= fact.probability >= threshold;
        fact.threshold = fact.threshold.and(Some(threshold));
    }
}

/// The lowest of the probabilities from which their mean reaches `precision`, or else `precision`.
/// Equal ones stay together, as a fact and its mirror must.
fn threshold_for(mut probabilities: Vec<f64>, precision: f64) -> f64 {
    // Probabilities are published with six digits, and their mean must reach the target as printed.
    let printed = |probability: f64| (probability * 1e6).round() / 1e6;
    probabilities.sort_unstable_by(|a, b| b.total_cmp(a));
    let (mut threshold, mut surplus) = (precision + 1e-6, 0.0);
    for same in probabilities.chunk_by(|a, b| a == b) {
        surplus += (printed(same[0]) - precision) * same.len() as f64;
        if surplus < 0.0 {
            break;
        }
        threshold = same[0];
    }
    threshold.min(1.0)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn the_set_reaches_the_target_and_no_larger_one_does(
            hundredths in prop::collection::vec(0..=100u32, 0..40),
            target in 1..100u32,
        ) {
            let probabilities: Vec<f64> = hundredths.iter().map(|&n| f64::from(n) / 100.0).collect();
            // No mean of so few hundredths is this number exactly.
            let precision = f64::from(target) / 100.0 + 1e-5;
            let reaches = |threshold: f64| {
                let set = probabilities.iter().filter(|&&probability| probability >= threshold);
                set.map(|probability| probability - precision).sum::<f64>() >= 0.0
            };
            let threshold = threshold_for(probabilities.clone(), precision);
            prop_assert!(reaches(threshold));
            prop_assert!(probabilities.iter().all(|&lower| lower >= threshold || !reaches(lower)));
        }
    }
}
