//! What changed from one run to the next, and why.

mod bag_states;
mod changes;
mod hysteresis;
mod reviews;

use std::collections::{BTreeMap, BTreeSet, HashMap};

use serde::{Deserialize, Serialize};

pub use bag_states::{BagState, BagStates};
pub use changes::{Change, ChangeKind, Reason, compare};
pub use hysteresis::{LastNight, margin_below};
pub use reviews::{Followed, ReviewHistory, continues};

use crate::model::prediction::Fact;

/// What a run remembers of its facts, for the next one.
#[derive(Default, Serialize, Deserialize)]
pub struct Ledger {
    pub facts: Vec<Entry>,
    /// When each run that is named here ended, by its id.
    pub runs: BTreeMap<String, String>,
    /// The facts that were published once and are no longer, sorted. The user may add them to the KB.
    #[serde(default)]
    pub former: Vec<[String; 3]>,
    /// None for a run of format 1.
    #[serde(default)]
    pub reviews: Option<ReviewHistory>,
}

#[derive(Serialize, Deserialize)]
pub struct Entry {
    /// Relation, subject and object.
    pub triple: [String; 3],
    pub probability: String,
    /// The id of the run that first found it.
    pub first_run: String,
    /// The facts that it is inferred from.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub premises: Vec<[String; 3]>,
}

impl Ledger {
    /// Every fact that this run or one before it published.
    pub fn ever_published(&self) -> impl Iterator<Item = [&str; 3]> {
        let former = self.former.iter().map(|triple| triple.each_ref().map(String::as_str));
        self.facts.iter().map(Entry::triple).chain(former)
    }

    /// The ledger of the run that follows this one. `merged` are the published facts that its KB had.
    pub fn next(&self, facts: &[Fact], merged: &[[String; 3]], run: &str, ended: &str) -> Self {
        let earlier: HashMap<_, _> =
            self.facts.iter().map(|entry| (entry.triple(), entry.first_run.as_str())).collect();
        let entry = |fact: &Fact| Entry {
            triple: fact.triple().map(String::from),
            probability: fact.probability_text(),
            first_run: earlier.get(&fact.triple()).copied().unwrap_or(run).into(),
            premises: fact
                .premises
                .iter()
                .map(|premise| premise.triple().map(String::from))
                .collect(),
        };
        let mut former: BTreeSet<[&str; 3]> = self.ever_published().collect();
        former.extend(merged.iter().map(|triple| triple.each_ref().map(String::as_str)));
        for fact in facts {
            former.remove(&fact.triple());
        }
        let former = former.into_iter().map(|triple| triple.map(String::from)).collect();
        let facts: Vec<Entry> = facts.iter().map(entry).collect();
        let named = facts.iter().map(|entry| entry.first_run.as_str()).chain([run]);
        let runs = named
            .map(|id| (id.into(), self.runs.get(id).map_or(ended, String::as_str).into()))
            .collect();
        Self { facts, runs, former, reviews: None }
    }
}

impl Entry {
    pub fn triple(&self) -> [&str; 3] {
        self.triple.each_ref().map(String::as_str)
    }
}
