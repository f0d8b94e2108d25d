//! Between probabilities and log-odds, with the same bits on every machine.

pub fn logistic(log_odds: f64) -> f64 {
    1.0 / (1.0 + libm::exp(-log_odds))
}

/// Infinite at 0 and at 1, which [`logistic`] turns back.
pub fn log_odds(probability: f64) -> f64 {
    libm::log(probability) - libm::log1p(-probability)
}

/// The probability whose log-odds are higher by `shift`.
pub fn shifted(probability: f64, shift: f64) -> f64 {
    if shift == 0.0 { probability } else { logistic(log_odds(probability) + shift) }
}

/// The mean and the standard deviation of values, each given with the log of its weight.
pub fn posterior_moments(values: &[(f64, f64)]) -> (f64, f64) {
    let highest = values.iter().map(|&(_, weight)| weight).fold(f64::MIN, f64::max);
    let (mut total, mut sum, mut sum_of_squares) = (0.0, 0.0, 0.0);
    for &(value, log_weight) in values {
        let weight = libm::exp(log_weight - highest);
        total += weight;
        sum += value * weight;
        sum_of_squares += value * value * weight;
    }
    let mean = sum / total;
    (mean, (sum_of_squares / total - mean * mean).max(0.0).sqrt())
}
