//! Stores a run as RDF and reports in the output folder, whole or not at all.
//!
//! ```text
//! OUTPUT/current -> runs/000007     the one thing that ever changes, swapped atomically
//! OUTPUT/runs/000007/               never changed once it has this name
//! OUTPUT/.factmill/                 the lock, the cache, and the run that is being written
//! ```

#[cfg(feature = "rocksdb")]
mod disk_store;
mod error;
mod graphs;
mod iris;
mod manifest;
mod names;
mod opinions;
mod run;
mod run_files;
mod stored;
mod under_review;
mod update;
pub mod vocabulary;
mod writer;

pub use error::PublishError;
pub use graphs::Graph;
pub use iris::{DEFAULT_BASE, Iris, as_iri};
pub use manifest::{InputRecord, Manifest, Recipe};
pub use run::RunContents;
pub use stored::StoredRun;
pub use under_review::RunUnderReview;
pub use writer::Writer;
