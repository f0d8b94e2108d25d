//! Which patterns each bag has, and which bags each pattern has.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::templates::{Key, each_template};
use crate::dataset::align::Bags;
use crate::util::{Progress, Ragged, Silent};

/// So that a famous pair's thousandth sentence does not seed a pattern.
const MAX_SENTENCES: usize = 200;
const END_OF_SENTENCE: u32 = u32::MAX;

/// A pattern or a bag, with one of two orders in its lowest bit. For a pattern, 1 means that the
/// later mention is the subject, and for a bag that its pair's second entity is.
pub type Ordered = u32;

pub struct Index {
    /// Only patterns that two bags share.
    pub keys: Vec<Key>,
    /// Each bag's sentences, as the patterns that make its first entity the subject.
    sentences: Ragged<Ordered>,
    /// For each pattern, the bags in the order that makes its earlier mention the subject.
    postings: Vec<Ordered>,
    bounds: Vec<usize>,
}

impl Index {
    pub fn new(bags: &Bags, progress: &dyn Progress) -> Self {
        progress.step("Finding patterns", bags.len() as u64);
        let found = Ragged::build(bags.len(), progress, |bag, keys| {
            let bag = bags.get(bag);
            for index in 0..bag.size().min(MAX_SENTENCES) {
                let passage = bag.passage(index);
                if passage.doubt().is_none_or(|doubt| doubt.reverses()) {
                    each_template(&passage, |template| keys.push(template.key()));
                }
                keys.push(Key::NONE);
            }
        });
        let distinct = |bag: usize| {
            let mut keys = found[bag].to_vec();
            keys.sort_unstable();
            keys.dedup();
            keys
        };
        let mut all: Vec<Key> = (0..bags.len()).into_par_iter().flat_map_iter(distinct).collect();
        all.par_sort_unstable();
        let shared =
            all.chunk_by(|a, b| a == b).filter(|same| same.len() > 1 && same[0] != Key::NONE);
        let keys: Vec<Key> = shared.map(|same| same[0]).collect();
        drop(all);
        let ids: FxHashMap<Key, u32> = keys.iter().copied().zip(0..).collect();
        let sentences = Ragged::build(bags.len(), &Silent, |bag, codes| {
            for (index, keys) in found[bag].split_inclusive(|&key| key == Key::NONE).enumerate() {
                let order = u32::from(bags.get(bag).is_reversed(index));
                codes.extend(keys.iter().filter_map(|key| Some(ids.get(key)? << 1 | order)));
                codes.push(END_OF_SENTENCE);
            }
        });
        drop(found);
        let mut index = Self { keys, sentences, postings: Vec::new(), bounds: Vec::new() };
        index.invert(bags.len());
        index
    }

    fn invert(&mut self, bags: usize) {
        let of_bag = |bag: u32| {
            let patterns = self.patterns_of(bag << 1, |_| true).into_iter();
            patterns.map(move |pattern| {
                u64::from(pattern >> 1) << 32 | u64::from(bag << 1 | pattern & 1)
            })
        };
        let mut entries: Vec<u64> =
            (0..bags as u32).into_par_iter().flat_map_iter(of_bag).collect();
        entries.par_sort_unstable();
        self.bounds = vec![0];
        for same in entries.chunk_by(|a, b| a >> 32 == b >> 32) {
            self.bounds.push(self.bounds[self.bounds.len() - 1] + same.len());
        }
        self.postings = entries.into_iter().map(|entry| entry as u32).collect();
    }

    /// The patterns that give this ordered pair, from the sentences whose patterns are `wanted`.
    pub fn patterns_of(&self, pair: Ordered, wanted: impl Fn(&[Ordered]) -> bool) -> Vec<Ordered> {
        let mut patterns = Vec::new();
        for sentence in self.sentences_of(pair) {
            let start = patterns.len();
            patterns.extend(sentence);
            if !wanted(&patterns[start..]) {
                patterns.truncate(start);
            }
        }
        patterns.sort_unstable();
        patterns.dedup();
        patterns
    }

    /// The ordered pairs that a pattern gives.
    pub fn pairs_of(&self, pattern: Ordered) -> impl ExactSizeIterator<Item = Ordered> + Clone {
        let id = (pattern >> 1) as usize;
        self.postings[self.bounds[id]..self.bounds[id + 1]]
            .iter()
            .map(move |pair| pair ^ pattern & 1)
    }

    /// A pair's sentences, each as the patterns that give it.
    pub fn sentences_of(
        &self,
        pair: Ordered,
    ) -> impl Iterator<Item = impl Iterator<Item = Ordered> + Clone> {
        let sentences =
            self.sentences[(pair >> 1) as usize].split_inclusive(|&code| code == END_OF_SENTENCE);
        sentences.map(move |codes| codes[..codes.len() - 1].iter().map(move |code| code ^ pair & 1))
    }

    /// A pattern's keyword, with the pattern's order.
    pub fn keyword(&self, pattern: Ordered) -> Option<Ordered> {
        self.key(pattern).keyword().map(|keyword| keyword << 1 | pattern & 1)
    }

    pub fn key(&self, pattern: Ordered) -> Key {
        self.keys[(pattern >> 1) as usize]
    }
}
