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

const RELATIONS_NAMED: usize = 10;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Input(#[from] InputError),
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
