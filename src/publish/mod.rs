//! Stores a run as RDF and reports in the output folder, whole or not at all.
//!
//! ```text
//! OUTPUT/current -> runs/000007     the one thing that ever changes, swapped atomically
//! OUTPUT/runs/000007/               never changed once it has this name
//! OUTPUT/.factmill/                 the lock, and the run that is being written
//! ```

mod error;
mod graphs;
mod iris;
mod manifest;
mod run;
mod stored;
pub mod vocabulary;
mod writer;

pub use error::PublishError;
pub use graphs::Graph;
pub use iris::{DEFAULT_BASE, Iris};
pub use manifest::Manifest;
pub use run::Run;
pub use stored::StoredRun;
pub use writer::Writer;

const CURRENT: &str = "current";
const RUNS: &str = "runs";
const FACTS_FILE: &str = "facts.tsv";
pub const REJECTS_FILE: &str = "rejects.jsonl";
