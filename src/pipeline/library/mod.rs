//! What the crate exports. The command line's `run`, `train` and `extract` call the same.

mod document;
mod model;
mod run;

pub use document::{Document, Mention};
pub use model::{Model, train};
pub use run::{Run, run, run_on};
