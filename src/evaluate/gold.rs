//! What is known to be true and false.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Decision, Decisions};
use crate::dataset::align::{Bags, Labeller, Targets};
use crate::ingest::kb::Kb;
use crate::model::prediction::Fact;
use crate::util::Pair;

/// A triple that the truth names, as a fact or as a wrong one.
#[derive(Clone, Debug)]
pub struct Listed {
    pub triple: [String; 3],
    pub is_fact: bool,
}

/// The pairs for which whatever is not listed is false. Elsewhere it is not judged.
pub enum Scope {
    AllPairs,
    Pairs(FxHashSet<Pair>),
}

/// A listed triple within its pair.
#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub relation: usize,
    pub reversed: bool,
    pub is_fact: bool,
    listed: usize,
}

pub struct Gold {
    /// Sorted. Other relations are not judged.
    pub(super) relations: Vec<String>,
    pub(super) by_pair: FxHashMap<Pair, Vec<Entry>>,
    pub(super) scope: Scope,
    listed: Vec<Listed>,
}

impl Listed {
    pub fn fact(triple: [&str; 3]) -> Self {
        Self { triple: triple.map(String::from), is_fact: true }
    }

    pub fn triple(&self) -> [&str; 3] {
        self.triple.each_ref().map(String::as_str)
    }

    pub fn pair(&self) -> Pair {
        Pair::named(&self.triple[1], &self.triple[2]).0
    }
}

impl Gold {
    /// A triple that is listed twice counts as it was first listed.
    pub fn new(relations: BTreeSet<String>, listed: Vec<Listed>, scope: Scope) -> Self {
        let relations: Vec<String> = relations.into_iter().collect();
        let mut by_pair: FxHashMap<Pair, Vec<Entry>> = FxHashMap::default();
        for (index, listed_fact) in listed.iter().enumerate() {
            let Ok(relation) = relations.binary_search(&listed_fact.triple[0]) else { continue };
            let (pair, reversed) = Pair::named(&listed_fact.triple[1], &listed_fact.triple[2]);
            let entries = by_pair.entry(pair).or_default();
            if entries.iter().all(|other| (other.relation, other.reversed) != (relation, reversed))
            {
                entries.push(Entry {
                    relation,
                    reversed,
                    is_fact: listed_fact.is_fact,
                    listed: index,
                });
            }
        }
        Self { relations, by_pair, scope, listed }
    }

    /// A KB's facts of the learned relations about the first `count` bags, each with its mirror and its inverse.
    pub fn of_bags(bags: &Bags, count: usize, kb: &Kb, targets: &Targets) -> Self {
        let (labeller, mut labels, mut listed) = (Labeller::new(kb, targets), vec![], vec![]);
        for bag in bags.iter().take(count) {
            labeller.label(bag.pair, &mut labels);
            listed.extend(labels.iter().map(|&label| {
                let [subject, object] = label.arrange(bag.names());
                Listed::fact([&targets.of(label).relation, subject, object])
            }));
        }
        let learned = targets.all[..targets.learned].iter().map(|target| target.relation.clone());
        Self::new(
            learned.collect(),
            listed,
            Scope::Pairs(bags.pairs()[..count].iter().copied().collect()),
        )
    }

    pub fn has_relation(&self, name: &str) -> bool {
        self.relation(name).is_some()
    }

    pub fn has_pair(&self, pair: Pair) -> bool {
        self.by_pair.contains_key(&pair)
    }

    fn relation(&self, name: &str) -> Option<usize> {
        self.relations.binary_search_by(|relation| relation.as_str().cmp(name)).ok()
    }

    fn entry(&self, relation: usize, pair: Pair, reversed: bool) -> Option<&Entry> {
        let entries = self.by_pair.get(&pair)?;
        entries.iter().find(|entry| (entry.relation, entry.reversed) == (relation, reversed))
    }

    /// None if the triple is not judged.
    pub fn truth_of(&self, [relation, subject, object]: [&str; 3]) -> Option<bool> {
        let (pair, reversed) = Pair::named(subject, object);
        self.truth(self.relation(relation)?, pair, reversed)
    }

    pub(super) fn truth(&self, relation: usize, pair: Pair, reversed: bool) -> Option<bool> {
        let listed = self.entry(relation, pair, reversed).map(|entry| entry.is_fact);
        listed.or_else(|| self.scope.has(pair).then_some(false))
    }

    /// Takes each prediction once. `pairs` are those that the predictor was shown, if that is known.
    pub fn judge(&self, predictions: Vec<Fact>, pairs: Option<Vec<Pair>>) -> Decisions {
        let mut judged = vec![Vec::new(); self.relations.len()];
        let mut is_predicted = vec![false; self.listed.len()];
        for Fact { relation, subject, object, probability, accepted, .. } in predictions {
            let (pair, reversed) = Pair::named(&subject, &object);
            let Some(relation) = self.relation(&relation) else { continue };
            let Some(is_fact) = self.truth(relation, pair, reversed) else { continue };
            if let Some(entry) = self.entry(relation, pair, reversed) {
                is_predicted[entry.listed] = true;
            }
            let probability = Some(probability);
            judged[relation].push(Decision { subject, object, probability, accepted, is_fact });
        }
        for entry in self.by_pair.values().flatten() {
            if entry.is_fact && !is_predicted[entry.listed] {
                let [_, subject, object] = self.listed[entry.listed].triple.clone();
                judged[entry.relation].push(Decision::unranked(subject, object, true));
            }
        }
        let relations: BTreeMap<_, _> = self.relations.iter().cloned().zip(judged).collect();
        Decisions::new(relations, pairs)
    }
}

impl Scope {
    pub fn has(&self, pair: Pair) -> bool {
        match self {
            Self::AllPairs => true,
            Self::Pairs(pairs) => pairs.contains(&pair),
        }
    }
}
