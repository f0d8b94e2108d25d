//! Ids of entities, relations and pairs.

use serde::{Deserialize, Serialize};

use super::{canonical, hash};

/// A hash of an entity's id, so that it does not depend on what was read before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct EntityId(u64);

impl EntityId {
    /// All spellings of an id give the same.
    pub fn of(id: &str) -> Self {
        Self(hash::text(&canonical(id)))
    }

    pub fn hash(self) -> u64 {
        self.0
    }
}

/// A relation's place among the KB's relations, which are sorted by name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RelationId(pub u32);

impl RelationId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// Two entities in no particular order. Sorting pairs shuffles them, since `key` comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Pair {
    key: u64,
    entities: [EntityId; 2],
}

/// What a random number is drawn for. Draws for different purposes are independent.
#[derive(Clone, Copy)]
pub enum Draw {
    Fold,
    Order { epoch: usize },
    Negative,
    View { epoch: usize },
}

impl Pair {
    pub fn new(one: EntityId, other: EntityId) -> Self {
        let entities = [one.min(other), one.max(other)];
        Self { key: hash::mix(entities[0].0, entities[1].0), entities }
    }

    /// The pair of two ids, and whether they stand in the reverse of its own order.
    pub fn named(subject: &str, object: &str) -> (Self, bool) {
        let [subject, object] = [subject, object].map(EntityId::of);
        (Self::new(subject, object), subject > object)
    }

    pub fn key(self) -> u64 {
        self.key
    }

    /// The two entities in the pair's own fixed order.
    pub fn entities(self) -> [EntityId; 2] {
        self.entities
    }

    /// A random number that depends on nothing but the pair, the seed and the purpose.
    pub fn draw(self, seed: u64, purpose: Draw) -> u64 {
        let salt = match purpose {
            Draw::Fold => 1,
            Draw::Negative => 2,
            Draw::Order { epoch } => hash::mix(3, epoch as u64),
            Draw::View { epoch } => hash::mix(4, epoch as u64),
        };
        hash::mix(hash::mix(seed, salt), self.key)
    }

    pub fn fold(self, seed: u64, folds: usize) -> usize {
        (self.draw(seed, Draw::Fold) % folds as u64) as usize
    }
}
