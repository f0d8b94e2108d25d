//! Fingerprints of all that a bag's scores depend on, besides the model.

use serde::{Deserialize, Serialize};

use crate::dataset::align::Bag;
use crate::ingest::corpus::PackedSection;
use crate::ingest::kb::Kb;
use crate::model::prediction::Fact;
use crate::util::hash::{self, mix};
use crate::util::{EntityId, Pair};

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

    /// A section is scored like a bag, and its key is a hash of its text.
    pub fn of_section(packed: &PackedSection, kb: &Kb) -> Self {
        let section = packed.unpack();
        let links = section.sentences.iter().flat_map(|sentence| &sentence.links);
        let hints = links.fold(0, |sum, link| mix(sum, kb.node(EntityId::of(link.entity)).digest));
        Self {
            key: packed.key,
            text: packed.key,
            hints: hints as u32,
            sentences: 0,
            fruitful: false,
        }
    }

    fn of_inferred(fact: &Fact, kb: &Kb) -> Self {
        let pair = Pair::named(&fact.subject, &fact.object).0;
        let [first, second] = pair.entities().map(|entity| kb.node(entity).digest);
        let text =
            fact.evidence.iter().fold(0, |sum, evidence| mix(sum, hash::text(&evidence.text)));
        Self {
            key: pair.key(),
            text,
            hints: mix(first, second) as u32,
            sentences: 0,
            fruitful: true,
        }
    }
}

/// In the order of their keys.
#[derive(Default, Serialize, Deserialize)]
pub struct BagStates(pub Vec<BagState>);

impl BagStates {
    pub fn sort(&mut self) {
        self.0.sort_by_key(|state| state.key);
    }

    /// Gives a state to each pair that has an inferred fact and no bag, so that its changes have a reason.
    pub fn add_inferred(&mut self, facts: &[Fact], kb: &Kb) {
        let inferred = facts.iter().filter(|fact| fact.inferred);
        let count = self.0.len();
        self.0.extend(inferred.map(|fact| BagState::of_inferred(fact, kb)));
        if self.0.len() > count {
            self.sort();
            self.0.dedup_by_key(|state| state.key);
        }
    }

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
