//! What a system made of each triple, beside the truth.

use std::collections::BTreeMap;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::util::Pair;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Decision {
    pub subject: String,
    pub object: String,
    /// None if the system did not name it.
    pub probability: Option<f64>,
    pub accepted: bool,
    pub is_fact: bool,
}

/// The triples that are facts or were named. All others are false and were rejected.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Decisions {
    /// For each relation, from the surest down.
    pub relations: BTreeMap<String, Vec<Decision>>,
    /// The sorted keys of the pairs that the system was shown, if that is known.
    pub pairs: Option<Vec<u64>>,
}

impl Decision {
    pub(super) fn unranked(subject: String, object: String, is_fact: bool) -> Self {
        Self { subject, object, probability: None, accepted: false, is_fact }
    }

    pub fn pair(&self) -> (Pair, bool) {
        Pair::named(&self.subject, &self.object)
    }

    pub(super) fn rank(&self) -> f64 {
        self.probability.unwrap_or(-1.0)
    }
}

impl Decisions {
    pub(super) fn new(
        mut relations: BTreeMap<String, Vec<Decision>>,
        pairs: Option<Vec<Pair>>,
    ) -> Self {
        relations.par_iter_mut().for_each(|(_, all)| {
            all.sort_unstable_by(|a, b| {
                let by_name = || (&a.subject, &a.object).cmp(&(&b.subject, &b.object));
                b.rank().total_cmp(&a.rank()).then_with(by_name)
            })
        });
        let keys = |pairs: Vec<Pair>| {
            let mut keys: Vec<u64> = pairs.into_iter().map(Pair::key).collect();
            keys.sort_unstable();
            keys
        };
        Self { relations, pairs: pairs.map(keys) }
    }

    pub fn of(&self, relation: &str) -> &[Decision] {
        self.relations.get(relation).map_or(&[], Vec::as_slice)
    }

    pub(super) fn was_shown(&self, pair: Pair) -> bool {
        self.pairs.as_ref().is_none_or(|keys| keys.binary_search(&pair.key()).is_ok())
    }
}

/// Numbers the pairs in the order of their keys. A bootstrap draws whole pairs, since the decisions
/// on one pair share their sentences.
pub(super) struct Units(Vec<u64>);

impl Units {
    pub fn of(pairs: impl Iterator<Item = Pair>) -> Self {
        let mut keys: Vec<u64> = pairs.map(Pair::key).collect();
        keys.sort_unstable();
        keys.dedup();
        Self(keys)
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    pub fn place(&self, pair: Pair) -> u32 {
        self.0.partition_point(|&key| key < pair.key()) as u32
    }
}
