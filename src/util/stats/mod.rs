//! Tells a difference from chance: the bootstrap, and two tests on paired outcomes.

mod binomial;
mod bootstrap;
mod logistic;
mod wilcoxon;

pub use binomial::{McNemar, share_by_chance, wilson_interval};
pub use bootstrap::{Interval, REPLICATES, percentile_interval, replicates};
pub use logistic::{log_odds, logistic, posterior_moments, shifted};
pub use wilcoxon::Wilcoxon;

/// What a 95% interval leaves out at each end.
const TAIL: f64 = 0.025;
