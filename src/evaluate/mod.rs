//! Judges predictions against the truth, and says how much of the result is chance.
//!
//! A [`Gold`] turns predictions into [`Decisions`]. Every figure, curve and comparison is made from
//! those, whether they came from a model, a file, or the held-out pairs of a training.

mod comparison;
mod curves;
mod decisions;
mod gold;
mod metrics;
mod ranking;
mod references;
pub mod review;
mod split;
mod tables;
mod trial;

pub use comparison::{Change, Comparison, Difference, Disagreement};
pub use curves::{CalibrationBin, precision_by_recall};
pub use decisions::{Decision, Decisions};
pub use gold::{Gold, Listed, Scope};
pub use metrics::{Evaluation, Measuring, Metrics};
pub use references::{Middles, References};
pub use split::{Part, Split, about_unstated, course_split};
pub use tables::{read_gold, read_predictions};
pub use trial::Trial;
