//! A share as people read it.

/// Rounding must not turn a nearly complete KB into a complete one.
pub fn percent(share: f64) -> String {
    let digits = usize::from((0.99..1.0).contains(&share));
    format!("{:.digits$}%", share * 100.0)
}
