//! The logistic loss for a KB that has only some of the true facts.

/// The loss's slope by the log-odds, for a fact that the KB lacks. A model's output is the chance
/// that the fact is true. So a sure fact with a low propensity costs little, and teaches nothing
/// wrong. With a propensity of 1 this is the slope for a fact that is known to be false.
#[inline(always)]
pub fn unlisted_slope(chance: f32, propensity: f32) -> f32 {
    // Without it, a sure output under full coverage would give zero over zero.
    const TINY: f32 = 1e-6;
    let listed = propensity * chance;
    listed * (1.0 - chance + TINY) / (1.0 - listed + TINY)
}
