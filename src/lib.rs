//! factmill finds the facts that a corpus states and a knowledge base lacks.

pub mod cli;
pub mod dataset;
pub mod evaluate;
pub mod extractors;
pub mod graph;
pub mod ingest;
pub mod ml;
pub mod model;
pub mod opinions;
pub mod pipeline;
pub mod serve;
pub mod text;
pub mod util;

pub const VERSION: &str = env!("CARGO_PKG_VERSION");
