//! factmill finds the facts that a corpus states and a knowledge base lacks.
//!
//! A [`Config`] names the inputs, as files or in memory. [`run`] learns from them and publishes the new
//! facts as an RDF graph. [`train`] gives a [`Model`], whose [`extract`](Model::extract) finds the
//! [`Fact`]s in any [`Document`]s.
//!
//! Each job runs on threads of its own. It prints nothing, and reports its steps and its warnings as
//! events of the crate `tracing`.

// Each folder uses only those above it. `docs/architecture.md` says what they hold.
mod util;

mod text;

mod ml;

mod ingest;

mod dataset;

mod extractors;

mod model;

mod opinions;

mod evaluate;

mod graph;

mod pipeline;

mod serve;

mod cli;

pub use dataset::TrainingSettings;
pub use ingest::corpus::Source;
pub use model::prediction::{Evidence, Fact, Premise};
pub use pipeline::library::{Document, Mention, Model, Run, run, train};
pub use pipeline::{Config, Error};
pub use text::Period;

/// The whole command line, for the binary.
#[doc(hidden)]
pub use cli::main as command_line;

pub const VERSION: &str = env!("CARGO_PKG_VERSION");
