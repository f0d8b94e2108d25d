//! The lines that pass between the coordinator, the driver and the workers.

use std::io;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::graph::history::BagStates;
use crate::ingest::corpus::Batch;
use crate::ingest::input::FileSummary;
use crate::ingest::kb::Facts;
use crate::ingest::shard::Parsed;
use crate::model::prediction::Selection;
use crate::pipeline::Scored;
use crate::util::packing::{pack, unpack};

pub const FILE_FIELD: &str = "file";

/// Lines go to and from programs of one version only.
pub fn encode(field: impl std::fmt::Display, value: &impl Serialize) -> String {
    format!("{field}\t{}", STANDARD.encode(pack(&(crate::VERSION, value))))
}

pub fn decode<T: DeserializeOwned>(line: &str) -> io::Result<(&str, T)> {
    let invalid = |cause: &str| io::Error::new(io::ErrorKind::InvalidData, cause);
    let (field, value) = line.split_once('\t').ok_or_else(|| invalid("a line has no tab"))?;
    let (version, value): (String, T) =
        unpack(&STANDARD.decode(value).map_err(|_| invalid("a line is cut short"))?)?;
    if version == crate::VERSION {
        Ok((field, value))
    } else {
        Err(invalid("the workers run another version of factmill"))
    }
}

#[derive(Serialize, Deserialize)]
pub struct SplitFile {
    pub index: usize,
    pub outcome: Result<Parsed, FileFault>,
    /// How many segments went to each partition.
    pub segments: Vec<u64>,
}

/// Bad input is an answer, since trying the task again would not mend it.
#[derive(Serialize, Deserialize)]
pub enum FileFault {
    Rejects(FileSummary),
    Other(String),
}

#[derive(Serialize, Deserialize)]
pub struct NamedSegment {
    pub file_name: String,
    pub bytes: Vec<u8>,
}

impl NamedSegment {
    pub fn unpack(&self) -> io::Result<Batch> {
        Batch::unpack(&self.bytes, &self.file_name)
    }
}

/// What a worker needs to score partitions. `S` is borrowed when it is sent.
#[derive(Serialize, Deserialize)]
pub struct Bundle<S = BagStates> {
    /// As it is stored.
    #[serde(with = "serde_bytes")]
    pub model: Vec<u8>,
    pub facts: Facts,
    pub selection: Selection,
    pub least_published: Option<f64>,
    pub earlier: S,
}

#[derive(Serialize, Deserialize)]
pub struct ScoredPartition {
    pub partition: usize,
    pub segments: u64,
    pub scored: Scored,
}
