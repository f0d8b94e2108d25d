//! What follows from the binomial distribution.

use serde::Serialize;
use statrs::distribution::{Binomial, DiscreteCDF};

use super::{Interval, TAIL};

/// McNemar's test, in its exact and two-sided form.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct McNemar {
    pub only_a_right: u64,
    pub only_b_right: u64,
    pub p_value: f64,
}

impl McNemar {
    pub fn test(only_a_right: u64, only_b_right: u64) -> Self {
        let coin = Binomial::new(0.5, only_a_right + only_b_right).expect("a half is a chance");
        let p_value = (2.0 * coin.cdf(only_a_right.min(only_b_right))).min(1.0);
        Self { only_a_right, only_b_right, p_value }
    }
}

/// Where the share of successes falls in 95% of samples of this size. It is the exact result of a
/// bootstrap that draws items, and then each one's outcome by its probability.
pub fn share_by_chance(mean_probability: f64, size: u64) -> Interval {
    let draws = Binomial::new(mean_probability.clamp(0.0, 1.0), size).expect("it is a chance");
    [TAIL, 1.0 - TAIL].map(|tail| draws.inverse_cdf(tail) as f64 / size as f64)
}

/// Wilson's interval for a share, which holds also when nearly all draws fall one way.
pub fn wilson_interval(successes: u64, size: u64) -> Interval {
    const Z: f64 = 1.959_963_984_540_054;
    let (successes, size) = (successes as f64, size as f64);
    let reach = Z * f64::sqrt(successes * (size - successes) / size + Z * Z / 4.0);
    [-reach, reach]
        .map(|reach| ((successes + Z * Z / 2.0 + reach) / (size + Z * Z)).clamp(0.0, 1.0))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// From `statsmodels.stats.contingency_tables.mcnemar(exact=True)`.
    #[test]
    fn mcnemar_agrees_with_statsmodels() {
        for (a, b, expected) in [
            (0, 0, 1.0),
            (0, 1, 1.0),
            (0, 5, 0.0625),
            (6, 0, 0.03125),
            (4, 4, 1.0),
            (3, 12, 0.03515625),
            (40, 61, 0.0460440669293),
            (121, 59, 4.43444926376e-06),
            (5000, 5300, 0.00321581967365),
            (1, 90, 7.43170081591e-26),
        ] {
            let found = McNemar::test(a, b).p_value;
            assert!((found / expected - 1.0_f64).abs() < 1e-8, "{a} {b}: {found}");
        }
    }

    /// From `statsmodels.stats.proportion.proportion_confint(method="wilson")`.
    #[test]
    fn wilson_agrees_with_statsmodels() {
        for (right, size, expected) in [
            (0, 5, [0.000000, 0.434482]),
            (42, 50, [0.714858, 0.916626]),
            (20, 20, [0.838875, 1.000000]),
        ] {
            let found = wilson_interval(right, size);
            assert!(found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-6), "{found:?}");
        }
    }

    /// From `scipy.stats.binom.interval`.
    #[test]
    fn shares_agree_with_scipy() {
        for (chance, size, expected) in [
            (0.7, 1, [0.0, 1.0]),
            (0.88, 59, [47.0, 56.0]),
            (0.99, 3, [2.0, 3.0]),
            (1.0, 20, [20.0, 20.0]),
            (0.8, 200000, [159649.0, 160350.0]),
        ] {
            assert_eq!(
                share_by_chance(chance, size),
                expected.map(|count: f64| count / size as f64)
            );
        }
    }
}
