//! What a run remembers of the verdicts that it followed.

use std::collections::{BTreeMap, HashSet};

use serde::{Deserialize, Serialize};

use crate::evaluate::review::{KbScope, Log};
use crate::ingest::kb::Kb;
use crate::util::EntityId;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct ReviewHistory {
    pub kb_scope: KbScope,
    /// The KB's.
    pub relations: Vec<String>,
    pub renames: Renames,
    /// The facts that a verdict decided.
    pub followed: Vec<Followed>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Followed {
    pub as_written: [String; 3],
    /// As the run spelled it.
    pub triple: [String; 3],
}

impl ReviewHistory {
    /// Those of which a log has no line at all.
    pub fn missing_from(&self, log: &Log) -> Vec<&Followed> {
        let present: HashSet<&[String; 3]> =
            log.verdicts.iter().map(|verdict| &verdict.as_written).collect();
        let respelled: HashSet<[&str; 3]> =
            log.verdicts.iter().map(|verdict| verdict.item.triple()).collect();
        let is_missing = |followed: &&Followed| {
            !present.contains(&followed.as_written)
                && !respelled.contains(&followed.triple.each_ref().map(String::as_str))
        };
        self.followed.iter().filter(is_missing).collect()
    }
}

/// Each name that a relation once had, with today's.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Renames(BTreeMap<String, String>);

impl Renames {
    pub fn today<'a>(&'a self, relation: &'a str) -> &'a str {
        self.0.get(relation).map_or(relation, String::as_str)
    }

    /// A relation that is gone was renamed if a new one has most of its facts.
    pub fn add_between(&mut self, before: &Kb, after: &Kb) {
        let new: Vec<&String> =
            after.relations().iter().filter(|name| before.relation_id(name).is_none()).collect();
        let facts = before.sorted_facts();
        for of_relation in facts.chunk_by(|a, b| a[0] == b[0]) {
            let old_name = of_relation[0][0];
            if after.relation_id(old_name).is_some() {
                continue;
            }
            let has_most = |name: &&&String| {
                shares_most(
                    of_relation.iter().map(|&[_, subject, object]| [name, subject, object]),
                    after,
                )
            };
            if let Some(&new_name) = new.iter().find(has_most) {
                self.0
                    .values_mut()
                    .filter(|name| *name == old_name)
                    .for_each(|name| name.clone_from(new_name));
                self.0.insert(old_name.into(), new_name.clone());
            }
        }
        self.0.retain(|old_name, _| after.relation_id(old_name).is_none());
    }
}

/// Whether one KB is a later state of another, whatever its relations are called.
pub fn continues(before: &Kb, after: &Kb) -> bool {
    let is_kept = |&[_, subject, object]: &[&str; 3]| {
        !after.node(EntityId::of(subject)).edges_to(EntityId::of(object)).is_empty()
    };
    2 * before.sorted_facts().into_iter().filter(is_kept).count() > before.fact_count()
}

fn shares_most<'a>(facts: impl ExactSizeIterator<Item = [&'a str; 3]>, kb: &Kb) -> bool {
    let all = facts.len();
    2 * facts.filter(|&fact| kb.has_triple(fact)).count() > all
}
