//! Wilcoxon's signed-rank test, two-sided, with the conventions of SciPy's defaults.

use serde::Serialize;

/// The p-value is exact up to this many differences, or up to the second with ties or zeros.
const MAX_EXACT: usize = 50;
const MAX_EXACT_WITH_TIES: usize = 13;
/// Differences that only rounding sets apart are ties.
const RESOLUTION: f64 = 1e-12;

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Wilcoxon {
    /// The differences that are not zero. The others are dropped.
    pub differing: usize,
    /// The smaller of the two sums of ranks.
    pub statistic: f64,
    pub p_value: f64,
}

impl Wilcoxon {
    pub fn test(differences: &[f64]) -> Self {
        let steps = differences.iter().map(|difference| (difference / RESOLUTION).round() as i64);
        let mut steps: Vec<i64> = steps.filter(|&step| step != 0).collect();
        steps.sort_unstable_by_key(|step| step.abs());
        // Doubled, the mean rank of tied differences is a whole number.
        let (mut ranks, mut positive, mut is_plain) = (vec![], 0, steps.len() == differences.len());
        for tied in steps.chunk_by(|a, b| a.abs() == b.abs()) {
            let rank = 2 * ranks.len() + tied.len() + 1;
            ranks.extend(tied.iter().map(|_| rank));
            positive += rank * tied.iter().filter(|&&step| step > 0).count();
            is_plain &= tied.len() == 1;
        }
        let smaller = positive.min(ranks.iter().sum::<usize>() - positive);
        let most = if is_plain { MAX_EXACT } else { MAX_EXACT_WITH_TIES };
        let tail = if differences.len() <= most || ranks.is_empty() {
            exact_tail(&ranks, smaller)
        } else {
            normal_tail(&ranks, smaller)
        };
        Self {
            differing: ranks.len(),
            statistic: smaller as f64 / 2.0,
            p_value: (2.0 * tail).min(1.0),
        }
    }
}

/// The chance that the ranks to which coins give a plus add up to `sum` or less.
fn exact_tail(ranks: &[usize], sum: usize) -> f64 {
    let mut chances = vec![0.0; sum + 1];
    chances[0] = 1.0;
    for &rank in ranks {
        for total in (0..=sum).rev() {
            let with_plus = total.checked_sub(rank).map_or(0.0, |rest| chances[rest]);
            chances[total] = (chances[total] + with_plus) / 2.0;
        }
    }
    chances.iter().sum()
}

fn normal_tail(ranks: &[usize], sum: usize) -> f64 {
    let mean = ranks.iter().sum::<usize>() as f64 / 2.0;
    let variance = ranks.iter().map(|rank| rank * rank).sum::<usize>() as f64 / 4.0;
    libm::erfc((mean - sum as f64) / (2.0 * variance).sqrt()) / 2.0
}

#[cfg(test)]
mod tests {
    use super::*;

    /// From `scipy.stats.wilcoxon`, version 1.17. The long samples are `(i * step % modulus) - shift`.
    #[test]
    fn it_agrees_with_scipy() {
        let long = |size: i32, step: i32, modulus: i32, shift: f64| {
            (0..size).map(|i| f64::from(i * step % modulus) - shift).collect::<Vec<_>>()
        };
        for (differences, statistic, p_value) in [
            (vec![1.0], 0.00000000000e+00, 1.0),
            (vec![2.0, -1.0], 1.0, 1.0),
            (vec![1.0, 2.0, 3.0, 4.0, 5.0, 6.0], 0.00000000000e+00, 0.03125),
            (vec![0.5, -1.5, 2.5, 3.5, -0.2, 4.0, 6.0, 7.0], 4.0, 0.0546875),
            (vec![1.0, 1.0, -1.0, 2.0, 2.0, 3.0], 2.0, 0.125),
            (vec![0.0, 0.0, 1.0, 2.0, -3.0, 4.0, 5.0], 3.0, 0.3125),
            (
                vec![0.0, 1.0, 1.0, -1.0, 2.0, 2.0, 2.0, -3.0, 4.0, 4.0, 0.0, 5.0, 6.0],
                9.0,
                0.0341796875,
            ),
            (long(14, 3, 7, 2.0), 18.0, 0.0966142084479),
            (long(20, 7, 23, 6.25), 35.0, 0.00729560852051),
            (long(50, 7, 53, 18.25), 356.0, 0.00594215911498),
            (long(51, 7, 53, 18.25), 361.0, 0.00464336327411),
            (long(96, 5, 11, 4.0), 1221.0, 0.00322761181172),
        ] {
            let found = Wilcoxon::test(&differences);
            assert_eq!(found.statistic, statistic, "{differences:?}");
            assert!((found.p_value / p_value - 1.0_f64).abs() < 1e-9, "{differences:?}: {found:?}");
        }
    }

    #[test]
    fn no_difference_is_no_evidence() {
        for size in [0, 3, 60] {
            assert_eq!(Wilcoxon::test(&vec![0.0; size]).p_value, 1.0);
        }
    }

    #[test]
    fn rounding_breaks_no_tie() {
        let found = Wilcoxon::test(&[0.3 - 0.1, 0.2 - 0.4, 0.5, 0.1 + 0.2 - 0.3]);
        assert_eq!((found.differing, found.statistic), (3, 1.5));
    }
}
