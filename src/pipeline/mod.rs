//! The whole jobs: train, extract, evaluate, and the nightly run.

pub mod cluster;
mod config;
mod engine;
mod error;
mod input;
mod job;
mod jobs;
pub mod library;
mod memory;
mod model_file;
pub mod registry;
mod stages;
mod threads;

pub use config::{Config, DEFAULT_FILE, find_model};
pub use engine::Engine;
pub use error::Error;
pub use input::rejects::report_rejects;
pub use input::resources::Resources;
pub use input::sentences::sample_sentences;
pub use input::sources::{Files, ReadSettings, Sources};
pub use input::verdicts::Predecessor;
pub use job::with_job;
pub use jobs::check::{Checked, check_data};
pub use jobs::convert::{Converted, convert_corpus, read_kb_alone, score_tagger, titled};
pub use jobs::experiment::{Design, Experiment};
pub use jobs::explain::{Explained, Pairing, RunContext, explain};
pub use jobs::test_set::{Predictor, TestSet};
pub use jobs::typed_sentence::facts_by_rules;
pub use memory::Memory;
pub use model_file::{ModelError, ModelFile};
pub use stages::scoring::{Scored, Scoring};
pub use threads::{on_query_threads, on_threads};
