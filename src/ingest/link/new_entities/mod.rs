//! Gives each entity that the KB lacks one id throughout the corpus, and from night to night.

mod census;
mod description;
mod merges;
mod namesakes;
mod resolution;

pub use census::Census;
pub use description::{Description, NewEntity};
pub use merges::{Merge, MergeVerdicts, SAME_AS};
pub use resolution::{Link, NewEntities};
