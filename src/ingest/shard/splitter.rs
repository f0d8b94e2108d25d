//! Streams a corpus file into compressed segments, each of one partition.

use std::io;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, OnceLock};

use rayon::prelude::*;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::CacheError;
use crate::ingest::corpus::{self, Annotator, Batch, DocumentStage, LeftOut};
use crate::ingest::input::{FileSummary, InputError, InputFile};
use crate::util::packing::pack;
use crate::util::{EntityId, Pair, Progress};

pub const PARTITIONS: usize = 256;

/// Partitions follow the order of the pairs, so results join up in that order too.
pub fn partition_of(pair: Pair) -> usize {
    partition_of_key(pair.key())
}

fn partition_of_key(key: u64) -> usize {
    (key >> (u64::BITS - PARTITIONS.ilog2())) as usize
}

pub struct Segment {
    pub partition: usize,
    /// The bytes that it takes in memory once unpacked.
    pub size: u64,
    pub bytes: Vec<u8>,
}

/// What a corpus file holds besides its sentences.
#[derive(Default, Serialize, Deserialize)]
pub struct Parsed {
    pub summary: FileSummary,
    pub entities: Vec<EntityId>,
    pub left_out: LeftOut,
    /// Whether it gave any pair or excerpt.
    pub is_used: bool,
}

#[derive(Debug, thiserror::Error)]
pub enum SplitError {
    #[error(transparent)]
    Input(#[from] InputError),
    #[error("cannot store the parsed input: {0}")]
    Sink(#[from] io::Error),
    #[error(transparent)]
    Cache(#[from] CacheError),
}

/// Holds about `buffer_bytes` of sentences at a time. Segments reach `sink` in no fixed order.
pub fn split(
    file: &InputFile,
    annotator: &dyn Annotator,
    stages: &[Box<dyn DocumentStage>],
    buffer_bytes: usize,
    progress: &dyn Progress,
    sink: impl Fn(Segment) -> io::Result<()> + Sync,
) -> Result<Parsed, SplitError> {
    let buffers: Vec<Mutex<Batch>> = (0..PARTITIONS).map(|_| Mutex::default()).collect();
    let found = Mutex::new((FxHashSet::default(), LeftOut::default()));
    let (failure, is_used) = (OnceLock::new(), AtomicBool::new(false));
    let flush = |partition: usize, batch: Batch| {
        if !batch.is_empty() && failure.get().is_none() {
            is_used.store(true, Ordering::Relaxed);
            let segment = Segment { partition, size: batch.size() as u64, bytes: pack(&batch) };
            let _ = sink(segment).map_err(|error| failure.set(error));
        }
    };
    let flush_if_full = |partition: usize, buffer: &mut Batch| {
        if buffer.size() > buffer_bytes / PARTITIONS {
            flush(partition, std::mem::take(buffer));
        }
    };
    let summary = corpus::read(file, annotator, stages, progress, |batch| {
        let mut order: Vec<(usize, usize)> =
            batch.keys().iter().map(|key| partition_of(key.pair)).zip(0..).collect();
        order.sort_unstable();
        for same in order.chunk_by(|a, b| a.0 == b.0) {
            let partition = same[0].0;
            let mut buffer = buffers[partition].lock().expect("no panic");
            for &(_, index) in same {
                buffer.copy(&batch, index);
                flush_if_full(partition, &mut buffer);
            }
        }
        for excerpt in batch.excerpts() {
            let entity = EntityId::of(&excerpt.mention.entity);
            let partition = partition_of(Pair::new(entity, entity));
            let mut buffer = buffers[partition].lock().expect("no panic");
            buffer.push_excerpt(excerpt.clone());
            flush_if_full(partition, &mut buffer);
        }
        for section in batch.sections() {
            let partition = partition_of_key(section.key);
            let mut buffer = buffers[partition].lock().expect("no panic");
            buffer.push_section(section.clone());
            flush_if_full(partition, &mut buffer);
        }
        let (entities, left_out) = &mut *found.lock().expect("no panic");
        entities.extend(batch.entities());
        *left_out = left_out.plus(batch.left_out);
    })?;
    annotator.check()?;
    buffers
        .into_par_iter()
        .enumerate()
        .for_each(|(partition, rest)| flush(partition, rest.into_inner().expect("no panic")));
    let (entities, left_out) = found.into_inner().expect("no panic");
    match failure.into_inner() {
        Some(error) => Err(error.into()),
        None => Ok(Parsed {
            summary,
            entities: entities.into_iter().collect(),
            left_out,
            is_used: is_used.into_inner(),
        }),
    }
}
