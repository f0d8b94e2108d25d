//! Parsed input on disk, split by pair so that a corpus of any size is grouped a part at a time.

mod cache;
mod splitter;
mod statements;

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::PathBuf;
use std::sync::Mutex;

use serde::{Deserialize, Serialize};

use super::corpus::DocumentStage;
use crate::ingest::corpus::{Batch, format_of};
use crate::ingest::input::InputFile;
use crate::ingest::link::Annotation;
use crate::util::Progress;
use crate::util::files::write_step;

pub use cache::{Cache, CacheError};
pub use splitter::{PARTITIONS, Parsed, SplitError, partition_of, split};
pub use statements::KbShard;

/// The sentences of one corpus file, as segments in a file of the cache.
pub struct Shard {
    path: PathBuf,
    file_name: String,
    index: Index,
}

#[derive(Serialize, Deserialize)]
struct Index {
    parsed: Parsed,
    /// For each partition, the start and the length of its segments.
    segments: Vec<Vec<(u64, usize)>>,
    /// For each partition, the bytes that its sentences take in memory.
    sizes: Vec<u64>,
}

impl Shard {
    /// Takes a file's shard from the cache, or else parses the file.
    pub fn of(
        file: &InputFile,
        annotation: &Annotation,
        stages: &[Box<dyn DocumentStage>],
        cache: &Cache,
        buffer_bytes: usize,
        progress: &dyn Progress,
    ) -> Result<Self, SplitError> {
        let cache_key = format!(
            "corpus {:?} {} {}",
            file.format,
            annotation.fingerprint(format_of(file)?),
            stages.iter().map(|stage| stage.fingerprint()).collect::<String>()
        );
        let (path, mut index) = cache.get_or_make(file, &cache_key, progress, |shard| {
            let state = Mutex::new((shard, vec![Vec::new(); PARTITIONS], vec![0; PARTITIONS]));
            let parsed = split(file, annotation, stages, buffer_bytes, progress, |segment| {
                let (shard, segments, sizes) = &mut *state.lock().expect("no panic");
                segments[segment.partition].push((shard.stream_position()?, segment.bytes.len()));
                sizes[segment.partition] += segment.size;
                shard.write_all(&segment.bytes)
            })?;
            write_step()?;
            let (_, segments, sizes) = state.into_inner().expect("no panic");
            Ok::<_, SplitError>((Index { parsed, segments, sizes }, true))
        })?;
        index.parsed.summary.belongs_to(file);
        Ok(Self { path, file_name: file.name.clone(), index })
    }

    /// What reading the file found. It can be taken once.
    pub fn take_parsed(&mut self) -> Parsed {
        std::mem::take(&mut self.index.parsed)
    }

    pub fn size_of(&self, partition: usize) -> u64 {
        self.index.sizes[partition]
    }

    pub fn load(&self, partition: usize, batches: &mut Vec<Batch>) -> io::Result<()> {
        let segments = &self.index.segments[partition];
        if segments.is_empty() {
            return Ok(());
        }
        let (mut file, mut bytes) = (File::open(&self.path)?, Vec::new());
        for &(start, length) in segments {
            bytes.resize(length, 0);
            file.seek(SeekFrom::Start(start))?;
            file.read_exact(&mut bytes)?;
            batches.push(Batch::unpack(&bytes, &self.file_name)?);
        }
        Ok(())
    }
}
