//! The joins of two names that may be wrong, and what reviewers have said of them.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::ingest::corpus::Source;

/// The relation of a verdict on a merge.
pub const SAME_AS: &str = "owl:sameAs";

#[derive(Clone)]
pub struct Merge {
    /// The id that the name has by itself.
    pub name: String,
    pub entity: String,
    pub chance: f32,
    /// False if it is only proposed.
    pub is_made: bool,
    pub example: Example,
}

/// A name among the words around it.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Example {
    pub text: String,
    pub start: usize,
    pub end: usize,
    pub source: Source<String>,
}

/// By the id that a name has by itself.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct MergeVerdicts {
    pub right: BTreeMap<String, String>,
    pub wrong: BTreeMap<String, BTreeSet<String>>,
}

impl MergeVerdicts {
    pub fn is_wrong(&self, name: &str, entity: &str) -> bool {
        self.wrong.get(name).is_some_and(|entities| entities.contains(entity))
    }

    /// The entity that a name is confirmed to be, through any chain of verdicts.
    pub fn confirmed<'a>(&'a self, name: &str) -> Option<&'a str> {
        let first = self.right.get(name)?;
        let chain =
            std::iter::successors(Some(first), |&id| self.right.get(id)).take(self.right.len() + 1);
        let ids: Vec<&String> = chain.collect();
        // Verdicts that go in a circle all end at its least id.
        let end = if ids.len() > self.right.len() {
            ids[ids.len() / 2..].iter().min()
        } else {
            ids.last()
        };
        end.map(|id| id.as_str())
    }
}
