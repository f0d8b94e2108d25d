//! Groups sentences by their pair of entities, and drops duplicates.

use rayon::prelude::*;

use crate::ingest::corpus::{Batch, Excerpt, PackedSection, Passage, Sentence, SentenceKey};
use crate::util::Pair;

/// All bags, in an order that depends on their pairs alone.
pub struct Bags {
    batches: Vec<Batch>,
    places: Vec<Place>,
    pairs: Vec<Pair>,
    bounds: Vec<usize>,
    pub duplicates: u64,
}

#[derive(Clone, Copy)]
struct Place {
    batch: u32,
    index: u32,
    reversed: bool,
}

/// A pair with its sentences. One bag serves both orders of the pair, so they share a fold.
#[derive(Clone, Copy)]
pub struct Bag<'a> {
    pub pair: Pair,
    places: &'a [Place],
    batches: &'a [Batch],
}

impl Bags {
    pub fn group(batches: Vec<Batch>) -> Self {
        let mut entries: Vec<_> = batches
            .iter()
            .enumerate()
            .flat_map(|(batch, sentences)| {
                sentences.keys().iter().zip(0..).map(move |(&key, index)| {
                    (key, Place { batch: batch as u32, index, reversed: key.reversed })
                })
            })
            .collect();
        // Which copy is kept must not depend on the order of the input, so its text decides.
        let rank = |place: &Place| {
            let (batch, index) = (&batches[place.batch as usize], place.index as usize);
            let sentence = batch.sentence(index);
            let mentions = sentence.mentions.map(|mention| (mention.start, mention.kind));
            (
                sentence.text,
                mentions,
                sentence.tags,
                sentence.source,
                sentence.offset,
                batch.link_chance(index).to_bits(),
            )
        };
        entries.sort_unstable_by(|a, b| a.0.cmp(&b.0).then_with(|| rank(&a.1).cmp(&rank(&b.1))));
        let linked =
            |entries: &[(SentenceKey, Place)]| entries.iter().filter(|(key, _)| key.linked).count();
        let with_copies = linked(&entries);
        entries.dedup_by_key(|(key, _)| *key);

        let (mut pairs, mut bounds) = (Vec::new(), vec![0]);
        for bag in entries.chunk_by(|a, b| a.0.pair == b.0.pair) {
            pairs.push(bag[0].0.pair);
            bounds.push(bounds[bounds.len() - 1] + bag.len());
        }
        Self {
            places: entries.iter().map(|(_, place)| *place).collect(),
            duplicates: (with_copies - linked(&entries)) as u64,
            batches,
            pairs,
            bounds,
        }
    }

    /// What document stages have kept beside the pairs.
    pub fn excerpts(&self) -> impl Iterator<Item = &Excerpt> {
        self.batches.iter().flat_map(Batch::excerpts)
    }

    /// The sections of documents that lie in the same partitions, in the order of their keys.
    pub fn sections(&self) -> Vec<&PackedSection> {
        let mut sections = self.batches.iter().flat_map(Batch::sections).collect();
        PackedSection::sort(&mut sections);
        sections
    }

    pub fn len(&self) -> usize {
        self.pairs.len()
    }

    pub fn is_empty(&self) -> bool {
        self.pairs.is_empty()
    }

    pub fn sentence_count(&self) -> usize {
        self.places.len()
    }

    pub fn pairs(&self) -> &[Pair] {
        &self.pairs
    }

    pub fn get(&self, index: usize) -> Bag<'_> {
        let places = &self.places[self.bounds[index]..self.bounds[index + 1]];
        Bag { pair: self.pairs[index], places, batches: &self.batches }
    }

    pub fn find(&self, pair: Pair) -> Option<Bag<'_>> {
        self.pairs.binary_search(&pair).ok().map(|index| self.get(index))
    }

    /// A copy with some of the sentences. `keep` gives each bag a test for their places.
    pub fn select<'a, Keep: Fn(usize) -> bool>(
        &'a self,
        keep: impl Fn(Bag<'a>) -> Keep + Sync,
    ) -> Self {
        const BAGS_PER_BATCH: usize = 1024;
        let copy = |indexes: Vec<usize>| {
            let mut batch = Batch::default();
            for bag in indexes.into_iter().map(|index| self.get(index)) {
                let keep = keep(bag);
                bag.copy_to(&mut batch, (0..bag.size()).filter(|&index| keep(index)));
            }
            batch
        };
        Self::group((0..self.len()).into_par_iter().chunks(BAGS_PER_BATCH).map(copy).collect())
    }

    pub fn iter(&self) -> impl Iterator<Item = Bag<'_>> {
        (0..self.len()).map(|index| self.get(index))
    }
}

impl<'a> Bag<'a> {
    pub fn size(self) -> usize {
        self.places.len()
    }

    /// Sentences are in the order of their hashes, so the first few are a fair sample.
    pub fn sentence(self, index: usize) -> Sentence<&'a str> {
        let place = self.places[index];
        self.batches[place.batch as usize].sentence(place.index as usize)
    }

    pub fn passage(self, index: usize) -> Passage<'a> {
        let place = self.places[index];
        self.batches[place.batch as usize].passage(place.index as usize)
    }

    /// The chance that both links of a sentence are right.
    pub fn link_chance(self, index: usize) -> f64 {
        let place = self.places[index];
        self.batches[place.batch as usize].link_chance(place.index as usize)
    }

    /// Whether both its entities are linked ones. Only rules read the others.
    pub fn is_linked(self) -> bool {
        self.key(0).linked
    }

    fn key(self, index: usize) -> SentenceKey {
        let place = self.places[index];
        self.batches[place.batch as usize].keys()[place.index as usize]
    }

    /// Adds the sentences at these places to a batch, as far as it has them.
    pub fn copy_to(self, batch: &mut Batch, indexes: impl IntoIterator<Item = usize>) {
        for index in indexes.into_iter().take_while(|&index| index < self.size()) {
            let place = self.places[index];
            batch.copy(&self.batches[place.batch as usize], place.index as usize);
        }
    }

    /// Whether the sentence names the pair's second entity first.
    pub fn is_reversed(self, index: usize) -> bool {
        self.places[index].reversed
    }

    /// The ids of the pair's entities as the input gave them, in the pair's order.
    pub fn names(self) -> [&'a str; 2] {
        let [first, second] = self.sentence(0).mentions.map(|mention| mention.entity);
        if self.is_reversed(0) { [second, first] } else { [first, second] }
    }
}
