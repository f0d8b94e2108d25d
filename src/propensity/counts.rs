//! What the training sample shows of each entity and each document.

use std::collections::BTreeMap;
use std::hash::Hash;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize, Serializer};

use crate::align::{Bag, Bags};
use crate::base::{EntityId, hash};
use crate::stats::log_odds;

/// An entity with more mentions than this is simply common, so a large bag need not be read whole.
pub(super) const MANY_MENTIONS: usize = 16;
/// A bag's documents are those of its first sentences.
const SENTENCES_FOR_DOCUMENTS: usize = 8;
/// A share is drawn towards the overall one as if by this many further candidates.
const PRIOR_CANDIDATES: f64 = 1.0;

/// Sure candidates, each weighted by its chance of being true, and those of them that the KB lists.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct Tally {
    pub sure: f32,
    pub listed: f32,
}

impl Tally {
    pub fn add(&mut self, other: Self) {
        self.sure += other.sure;
        self.listed += other.listed;
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct Counts {
    #[serde(serialize_with = "sorted")]
    mentions: FxHashMap<EntityId, u8>,
    /// By the pair's key, so that a pair can be left out of its entities' and documents' tallies.
    #[serde(serialize_with = "sorted")]
    pairs: FxHashMap<u64, Tally>,
    #[serde(serialize_with = "sorted")]
    entities: FxHashMap<EntityId, Tally>,
    #[serde(serialize_with = "sorted")]
    documents: FxHashMap<u64, Tally>,
    all: Tally,
}

fn sorted<Key: Serialize + Ord + Hash, Value: Serialize, S: Serializer>(
    map: &FxHashMap<Key, Value>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    BTreeMap::from_iter(map).serialize(serializer)
}

impl Counts {
    /// Counts the mentions in the first `sampled` bags. The tallies start empty.
    pub fn of_mentions(bags: &Bags, sampled: usize) -> Self {
        let of_bag = |index: usize| {
            let bag = bags.get(index);
            (0..bag.size().min(MANY_MENTIONS + 1)).flat_map(move |index| {
                let sentence = bag.sentence(index);
                let text = hash::text(sentence.text);
                let mut entities = bag.pair.entities();
                if bag.is_reversed(index) {
                    entities.reverse();
                }
                [0, 1].map(|side| {
                    (entities[side], hash::mix(text, sentence.mentions[side].start.into()))
                })
            })
        };
        // A mention is in one bag for each other entity of its sentence, and counts once.
        let mut mentions: Vec<(EntityId, u64)> =
            (0..sampled).into_par_iter().flat_map_iter(of_bag).collect();
        mentions.par_sort_unstable();
        mentions.dedup();
        let count = |same: &[(EntityId, u64)]| (same[0].0, same.len().min(MANY_MENTIONS + 1) as u8);
        Self {
            mentions: mentions.chunk_by(|a, b| a.0 == b.0).map(count).collect(),
            pairs: FxHashMap::default(),
            entities: FxHashMap::default(),
            documents: FxHashMap::default(),
            all: Tally::default(),
        }
    }

    /// Adds a bag's sure candidates. The facts of one pair are listed together, so they count as one at most.
    pub fn add(&mut self, bag: Bag, candidates: Tally) {
        let scale = candidates.sure.max(1.0);
        let tally = Tally { sure: candidates.sure / scale, listed: candidates.listed / scale };
        self.pairs.insert(bag.pair.key(), tally);
        for entity in bag.pair.entities() {
            self.entities.entry(entity).or_default().add(tally);
        }
        for document in documents_of(bag) {
            self.documents.entry(document).or_default().add(tally);
        }
        self.all.add(tally);
    }

    /// The mentions of the pair's rarer entity.
    pub fn rarer_mentions(&self, bag: Bag, is_counted: bool) -> usize {
        let counted = bag.pair.entities().map(|entity| self.mentions.get(&entity).copied());
        let fewest = usize::from(counted[0].min(counted[1]).unwrap_or(0));
        if is_counted { fewest.max(1) } else { fewest + bag.size() }
    }

    /// How far above the overall share the KB lists the other sure candidates, in log-odds: for each
    /// entity of the pair, and for the best covered of its documents.
    pub fn listed_shares(&self, bag: Bag) -> ([f64; 2], f64) {
        let of_pair = self.pairs.get(&bag.pair.key()).copied().unwrap_or_default();
        let overall = (f64::from(self.all.listed) + 0.5) / (f64::from(self.all.sure) + 1.0);
        let share = |tally: Option<&Tally>| {
            let Some(tally) = tally else { return 0.0 };
            let sure = f64::from(tally.sure - of_pair.sure).max(0.0);
            let listed = f64::from(tally.listed - of_pair.listed).clamp(0.0, sure);
            log_odds((listed + PRIOR_CANDIDATES * overall) / (sure + PRIOR_CANDIDATES))
                - log_odds(overall)
        };
        let documents = documents_of(bag).into_iter().map(|id| share(self.documents.get(&id)));
        (
            bag.pair.entities().map(|entity| share(self.entities.get(&entity))),
            documents.reduce(f64::max).unwrap_or(0.0),
        )
    }
}

/// Pair TSV names no documents. File names are not used, so that splitting a file changes nothing.
fn documents_of(bag: Bag) -> Vec<u64> {
    let mut documents = Vec::new();
    for index in 0..bag.size().min(SENTENCES_FOR_DOCUMENTS) {
        let source = bag.sentence(index).source;
        let names = [source.document, source.url, source.title];
        if names.iter().any(|name| !name.is_empty()) {
            documents.push(names.into_iter().map(hash::text).fold(0, hash::mix));
        }
    }
    documents.sort_unstable();
    documents.dedup();
    documents
}
