//! Why a job failed.

use std::fmt::Write;
use std::io;
use std::path::PathBuf;

use super::model_file::ModelError;
use crate::dataset::align::{Diagnosis, Skipped};
use crate::evaluate::review::LogError;
use crate::graph::publish::PublishError;
use crate::ingest::input::InputError;
use crate::ingest::link::tagger::TaggerError;
use crate::ingest::shard::{CacheError, SplitError};
use crate::ml::encoder::EncoderError;
use crate::util::toml_file::Faults;

const RELATIONS_NAMED: usize = 10;

/// Why a job failed. Each message names the cause and, where it can, the fix.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A setting is missing or out of its range, or some do not go together.
    #[error("{0}")]
    Usage(String),
    /// The settings file has faults, each of which is named with its line.
    #[error("the settings have faults:\n{0}")]
    Settings(Faults),
    /// The rules or the screens have faults.
    #[error("the {what} have faults:\n{faults}")]
    Resources { what: &'static str, faults: Faults },
    /// The last run had verdicts that this one would not find.
    #[error(
        "{path} has {missing} verdicts that this run would not find; add that file to the one beside the new KB, or name it with --verdicts. --force runs without them"
    )]
    VerdictsLeftBehind { path: PathBuf, missing: usize },
    #[error("cannot start the threads: {0}")]
    Threads(String),
    /// A file is missing or cannot be understood, or has too many bad rows.
    #[error(transparent)]
    Input(#[from] InputError),
    /// Too few of the KB's facts have a sentence, and there is no rule.
    #[error("no relation can be learned from this KB and corpus\n{diagnosis}{}", list(skipped))]
    NothingToLearn { skipped: Vec<Skipped>, diagnosis: Box<Diagnosis> },
    #[error(transparent)]
    Publish(#[from] PublishError),
    #[error(transparent)]
    Verdicts(#[from] LogError),
    #[error(transparent)]
    Tagger(#[from] TaggerError),
    #[error(transparent)]
    Encoder(#[from] EncoderError),
    /// The file is no model, is damaged, or is from a later release.
    #[error(transparent)]
    Model(#[from] ModelError),
    #[error(transparent)]
    Cache(#[from] CacheError),
    #[error("cannot keep the parsed input on disk: {0}")]
    Shard(io::Error),
    #[error("the cluster's job failed: {0}")]
    Cluster(io::Error),
    #[error("{0}")]
    Unexplained(String),
    #[error("{0}")]
    Unmeasurable(String),
    #[error("a rollback holds run {0:06} published; give --force to publish a new run")]
    RolledBack(u64),
    #[error(
        "the training settings, the rules, the lexicon or the screens differ from those of the published model; run without --keep-model"
    )]
    KeptModelDiffers,
    /// The run looks as if it had lost an input, so the one before it stays published.
    #[error(
        "the run was not published, because {reason}. Is an input missing? The run is kept in {folder}; give --force to publish"
    )]
    Held { reason: String, folder: PathBuf },
}

impl From<SplitError> for Error {
    fn from(error: SplitError) -> Self {
        match error {
            SplitError::Input(error) => Self::Input(error),
            SplitError::Sink(error) => Self::Shard(error),
            SplitError::Cache(error) => Self::Cache(error),
        }
    }
}

fn list(skipped: &[Skipped]) -> String {
    let mut lines = String::new();
    for relation in
        skipped.iter().filter(|relation| relation.aligned_facts > 0).take(RELATIONS_NAMED)
    {
        let _ = write!(lines, "\n  {relation}");
    }
    lines
}
