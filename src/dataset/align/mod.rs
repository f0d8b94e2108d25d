//! Groups sentences into bags, and labels the bags with the KB's facts.

mod bags;
mod diagnosis;
mod negatives;
#[cfg(test)]
mod reading_tests;
mod schema;
mod summary;
mod targets;

pub use bags::{Bag, Bags};
pub use diagnosis::Diagnosis;
pub use negatives::Negatives;
pub use schema::{Declared, Schema, Target};
pub use summary::{Overlap, RelationSummary, Summary, Tally};
pub use targets::{Label, Labeller, MIN_PAIRS, Skipped, Targets, choose_targets};
