//! Fingerprints of all that a bag's scores depend on, besides the model.

use serde::{Deserialize, Serialize};

use crate::dataset::align::Bag;
use crate::ingest::kb::Kb;
use crate::util::Pair;
use crate::util::hash::{self, mix};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct BagState {
    key: u64,
    pub(super) text: u64,
    pub(super) hints: u32,
    pub(super) sentences: u32,
    /// Whether it gave a fact.
    pub fruitful: bool,
}

impl BagState {
    pub fn of(bag: Bag, kb: &Kb) -> Self {
        let add_sentence = |sum, index| {
            let sentence = bag.sentence(index);
            let sum = mix(mix(sum, hash::text(sentence.text)), hash::text(sentence.tags));
            let sum = sentence.mentions.iter().fold(sum, |sum, mention| {
                mix(
                    mix(sum, u64::from(mention.start) << 32 | u64::from(mention.end)),
                    hash::text(mention.kind),
                )
            });
            mix(sum, bag.is_reversed(index).into())
        };
        let [first, second] = bag.pair.entities().map(|entity| kb.node(entity).digest);
        Self {
            key: bag.pair.key(),
            text: (0..bag.size()).fold(0, add_sentence),
            hints: mix(first, second) as u32,
            sentences: bag.size() as u32,
            fruitful: false,
        }
    }
}

/// In the order of the pairs.
#[derive(Default, Serialize, Deserialize)]
pub struct BagStates(pub Vec<BagState>);

impl BagStates {
    /// How many mention both entities.
    pub fn sentences(&self, pair: Pair) -> Option<usize> {
        self.get(pair).map(|state| state.sentences as usize)
    }

    pub(super) fn get(&self, pair: Pair) -> Option<BagState> {
        self.find(pair.key())
    }

    /// Whether this very bag was scored before and gave nothing. `state` is not yet marked fruitful.
    pub fn gave_nothing(&self, state: BagState) -> bool {
        self.find(state.key) == Some(state)
    }

    fn find(&self, key: u64) -> Option<BagState> {
        self.0.binary_search_by_key(&key, |state| state.key).ok().map(|index| self.0[index])
    }
}
