//! Draws the bags that a model is trained on.

use rayon::prelude::*;

use super::sources::in_order;
use crate::dataset::align::{Bags, Diagnosis, Tally};
use crate::ingest::corpus::{Batch, PackedSection};
use crate::ingest::kb::Kb;
use crate::ingest::shard::{PARTITIONS, partition_of};
use crate::model::{Feedback, TrainingData};
use crate::pipeline::engine::Engine;
use crate::pipeline::error::Error;
use crate::pipeline::memory::Memory;
use crate::util::{Pair, Progress};

/// So that one pair cannot fill the sample.
const MAX_SENTENCES_PER_BAG: usize = 1000;
/// The documents' model learns from so much text.
const SECTION_BYTES: usize = 8 << 20;

pub struct Sample {
    pub bags: Bags,
    /// The first so many bags were drawn. The others were added for their verdicts.
    pub sampled: usize,
    /// Those with an unlinked phrase, from the same partitions.
    pub phrase_bags: Bags,
    /// The sections of documents, from the same partitions.
    pub sections: Vec<PackedSection>,
    /// The counts of the partitions that were looked at, which are the first `partitions`.
    pub tally: Tally,
    pub partitions: usize,
}

impl Sample {
    pub fn data<'a>(&'a self, kb: &'a Kb, feedback: &'a Feedback) -> TrainingData<'a> {
        TrainingData {
            bags: &self.bags,
            sampled: self.sampled,
            phrase_bags: &self.phrase_bags,
            kb,
            feedback,
        }
    }
}

/// Why little of a KB aligns with the corpus.
pub fn diagnose(engine: &dyn Engine, kb: &Kb, progress: &dyn Progress) -> Result<Diagnosis, Error> {
    const SENTENCES: usize = 20_000;

    Ok(Diagnosis::of(&draw(engine, kb, SENTENCES, &[], progress)?.bags, kb))
}

/// Takes whole bags in the order of their pairs' hashes until it has `sentences`. That order is
/// random, and a pair keeps its place in it from night to night. The sorted `extra` pairs are added.
pub fn draw(
    engine: &dyn Engine,
    kb: &Kb,
    sentences: usize,
    extra: &[Pair],
    progress: &dyn Progress,
) -> Result<Sample, Error> {
    progress.step("Aligning", PARTITIONS as u64);
    let at_once = engine.partitions_at_once(Memory::needed_for_training(sentences, kb.size()));
    let (mut batches, mut with_phrases, mut phrase_sentences) = (Vec::new(), Vec::new(), 0);
    let (mut tally, mut next, mut wanted) = (Tally::default(), 0, sentences);
    let (mut sections, mut section_bytes) = (Vec::new(), 0);
    while wanted > 0 && next < PARTITIONS {
        let wave = next..PARTITIONS.min(next + at_once);
        next = wave.end;
        let condense = |partition| {
            let bags = Bags::group(engine.load(partition)?);
            let batches = [true, false].map(|linked| {
                let mut batch = Batch::default();
                let of_kind = bags.iter().filter(|bag| bag.is_linked() == linked);
                of_kind.for_each(|bag| bag.copy_to(&mut batch, 0..MAX_SENTENCES_PER_BAG));
                batch.truncate(usize::MAX);
                batch
            });
            progress.advance(1);
            let is_full = section_bytes >= SECTION_BYTES;
            let sections =
                if is_full { Vec::new() } else { bags.sections().into_iter().cloned().collect() };
            Ok::<_, Error>((batches, sections, Tally::of(&bags, kb)))
        };
        for ([mut batch, phrases], of_partition, counts) in
            in_order(wave.into_par_iter().with_max_len(1).map(condense))?
        {
            tally.add(counts);
            for section in of_partition {
                if wanted > 0 && section_bytes < SECTION_BYTES {
                    section_bytes += section.size();
                    sections.push(section);
                }
            }
            if wanted > 0 && phrase_sentences < sentences {
                phrase_sentences += phrases.keys().len();
                with_phrases.push(phrases);
            }
            let mut taken = 0;
            for bag in batch.keys().chunk_by(|a, b| a.pair == b.pair) {
                taken += if taken < wanted { bag.len() } else { 0 };
            }
            if taken > 0 {
                batch.truncate(taken);
                batches.push(batch);
                wanted = wanted.saturating_sub(taken);
            }
        }
    }
    let last = batches.last().and_then(|batch: &Batch| batch.keys().last()).map(|key| key.pair);
    let beyond =
        if wanted > 0 { &[] } else { &extra[extra.partition_point(|&pair| Some(pair) <= last)..] };
    for pairs in beyond.chunk_by(|&a, &b| partition_of(a) == partition_of(b)) {
        let (all, mut batch) =
            (Bags::group(engine.load(partition_of(pairs[0]))?), Batch::default());
        let found = pairs.iter().filter_map(|&pair| all.find(pair)).filter(|bag| bag.is_linked());
        found.for_each(|bag| bag.copy_to(&mut batch, 0..MAX_SENTENCES_PER_BAG));
        batches.push(batch);
    }
    let bags = Bags::group(batches);
    Ok(Sample {
        sampled: bags.pairs().partition_point(|&pair| Some(pair) <= last),
        bags,
        phrase_bags: Bags::group(with_phrases),
        sections,
        tally,
        partitions: next,
    })
}
