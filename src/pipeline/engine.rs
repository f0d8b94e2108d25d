//! Where a corpus's sentences are held and scored: on this machine, or on a cluster.

use rayon::prelude::*;

use super::input::resources::Resources;
use super::input::sources::in_order;
use super::{Error, Memory, Scored, Scoring};
use crate::dataset::align::Bags;
use crate::ingest::corpus::Batch;
use crate::ingest::input::InputFile;
use crate::ingest::link::Annotation;
use crate::ingest::shard::{Cache, PARTITIONS, Parsed, Shard};
use crate::util::Progress;

pub trait Engine: Sync {
    /// Reads the files and splits their sentences into partitions. The resources bring the document stages.
    fn read(
        &mut self,
        files: &[InputFile],
        annotation: &Annotation,
        resources: &Resources,
        cache: &Cache,
        progress: &dyn Progress,
    ) -> Result<Vec<Parsed>, Error>;

    /// Brings one partition's sentences to this process.
    fn load(&self, partition: usize) -> Result<Vec<Batch>, Error>;

    /// How many partitions may be loaded at a time, while `reserved` bytes are in other use.
    fn partitions_at_once(&self, reserved: u64) -> usize;

    /// Scores every partition, and advances `progress` once for each.
    fn score(&self, scoring: &Scoring, progress: &dyn Progress) -> Result<Scored, Error>;
}

/// Keeps the sentences in shards on this machine's disk.
pub struct Local {
    memory: Memory,
    shards: Vec<Shard>,
}

impl Local {
    pub fn new(memory: Memory) -> Self {
        Self { memory, shards: Vec::new() }
    }
}

impl Engine for Local {
    fn read(
        &mut self,
        files: &[InputFile],
        annotation: &Annotation,
        resources: &Resources,
        cache: &Cache,
        progress: &dyn Progress,
    ) -> Result<Vec<Parsed>, Error> {
        let buffer_bytes = self.memory.buffer_bytes();
        let stages = resources.document_stages();
        let shard = |file| Shard::of(file, annotation, &stages, cache, buffer_bytes, progress);
        let mut shards = in_order(files.par_iter().map(shard))?;
        let parsed = shards.iter_mut().map(Shard::take_parsed).collect();
        self.shards.append(&mut shards);
        Ok(parsed)
    }

    fn load(&self, partition: usize) -> Result<Vec<Batch>, Error> {
        let mut batches = Vec::new();
        self.shards
            .iter()
            .try_for_each(|shard| shard.load(partition, &mut batches))
            .map_err(Error::Shard)?;
        Ok(batches)
    }

    fn partitions_at_once(&self, reserved: u64) -> usize {
        let size = |partition| self.shards.iter().map(|shard| shard.size_of(partition)).sum();
        self.memory.partitions_at_once((0..PARTITIONS).map(size).max().unwrap_or(0), reserved)
    }

    fn score(&self, scoring: &Scoring, progress: &dyn Progress) -> Result<Scored, Error> {
        let mut all = Scored::default();
        let partitions: Vec<usize> = (0..PARTITIONS).collect();
        for wave in partitions.chunks(self.partitions_at_once(scoring.kb.size() as u64)) {
            let score = |&partition: &usize| {
                Ok::<_, Error>(scoring.score(&Bags::group(self.load(partition)?))?)
            };
            in_order(wave.par_iter().with_max_len(1).map(score))?
                .into_iter()
                .for_each(|scored| all.add(scored));
            progress.advance(wave.len() as u64);
        }
        Ok(all)
    }
}
