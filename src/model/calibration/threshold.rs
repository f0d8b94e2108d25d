//! Chooses the probability from which facts are accepted.

/// The F-score of `right` facts among `accepted` ones, out of `true_facts`.
pub fn f_beta(right: f64, accepted: f64, true_facts: f64, beta: f64) -> f64 {
    if right > 0.0 {
        (1.0 + beta * beta) * right / (beta * beta * true_facts + accepted)
    } else {
        0.0
    }
}

/// The threshold with the best expected F-score, given groups of candidates as a probability and a
/// count, from the surest down.
///
/// One more fact raises the score just when its probability is above `F / (1 + beta²)`. Unlike the
/// best cut between observed labels, this moves little when the data does.
pub fn best(groups: impl Iterator<Item = (f64, f64)> + Clone, beta: f64) -> f64 {
    let true_facts: f64 = groups.clone().map(|(probability, count)| probability * count).sum();
    let (mut right, mut accepted, mut best) = (0.0, 0.0, 0.0f64);
    for (probability, count) in groups {
        right += probability * count;
        accepted += count;
        best = best.max(f_beta(right, accepted, true_facts, beta));
    }
    if best > 0.0 { best / (1.0 + beta * beta) } else { 1.0 }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn f_beta_weighs_precision_over_recall() {
        // Precision 0.8 and recall 0.4.
        assert!((f_beta(8.0, 10.0, 20.0, 0.5) - 2.0 / 3.0).abs() < 1e-12);
        assert!((f_beta(8.0, 10.0, 20.0, 1.0) - 8.0 / 15.0).abs() < 1e-12);
        assert_eq!(f_beta(0.0, 0.0, 0.0, 0.5), 0.0);
    }

    #[test]
    fn a_larger_beta_lowers_the_threshold() {
        let groups = [(0.9, 10.0), (0.5, 10.0), (0.1, 10.0)].into_iter();
        assert!((0.5..0.9).contains(&best(groups.clone(), 0.5)));
        assert!((0.1..0.5).contains(&best(groups, 1.0)));
    }
}
