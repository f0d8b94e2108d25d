//! Chooses the relations that can be learned, and labels pairs with them.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{RelationSummary, Summary};
use crate::base::Pair;
use crate::kb::Kb;

/// The relations with the most aligned facts are learned, up to this many.
const MAX_TARGETS: usize = 512;
/// A relation needs this many pairs that hold it, and as many that do not.
pub const MIN_PAIRS: u64 = 5;
/// A relation is symmetric when the KB has this share of its facts both ways.
const SYMMETRIC_SHARE: f64 = 0.75;

/// A relation that a model learns.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Target {
    pub relation: String,
    pub symmetric: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Skipped {
    pub relation: String,
    pub aligned_facts: u64,
    /// Why, and what to do about it.
    pub reason: String,
}

impl fmt::Display for Skipped {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let plural = if self.aligned_facts == 1 { "" } else { "s" };
        write!(
            out,
            "{} ({} aligned fact{plural}): {}",
            self.relation, self.aligned_facts, self.reason
        )
    }
}

/// Sorts the KB's relations into those to learn and those to skip, both in the order of their names.
pub fn choose_targets(
    summary: &Summary,
    declared_symmetric: &[String],
) -> (Vec<Target>, Vec<Skipped>) {
    let mut by_size: Vec<&RelationSummary> = summary.relations.iter().collect();
    by_size.sort_by_key(|counts| std::cmp::Reverse(counts.pairs));
    let (mut targets, mut skipped) = (Vec::new(), Vec::new());
    for counts in by_size {
        let relation = counts.relation.clone();
        let reason = if counts.pairs < MIN_PAIRS {
            format!("too few of its pairs share a sentence; add facts or text until {MIN_PAIRS} do")
        } else if summary.pairs - counts.pairs < MIN_PAIRS {
            format!(
                "nearly every pair in the corpus holds it, so there are no negatives; add text in \
                 which {MIN_PAIRS} or more other pairs meet"
            )
        } else if targets.len() == MAX_TARGETS {
            format!(
                "only the {MAX_TARGETS} largest relations are learned; run it with a KB of fewer"
            )
        } else {
            let mirrored = counts.mirrored_facts as f64 >= SYMMETRIC_SHARE * counts.facts as f64;
            targets.push(Target {
                symmetric: mirrored || declared_symmetric.contains(&relation),
                relation,
            });
            continue;
        };
        skipped.push(Skipped { relation, aligned_facts: counts.aligned_facts, reason });
    }
    targets.sort_by(|a, b| a.relation.cmp(&b.relation));
    skipped.sort_by(|a, b| a.relation.cmp(&b.relation));
    (targets, skipped)
}

/// A fact about a pair.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Label {
    /// The relation's place among the targets.
    pub target: u16,
    /// Whether the pair's second entity is the subject.
    pub reversed: bool,
}

/// Looks pairs up in a KB.
pub struct Labeller<'a> {
    kb: &'a Kb,
    targets: &'a [Target],
    target_of_relation: Vec<Option<u16>>,
}

impl<'a> Labeller<'a> {
    pub fn new(kb: &'a Kb, targets: &'a [Target]) -> Self {
        let mut target_of_relation = vec![None; kb.relations().len()];
        for (target, index) in targets.iter().zip(0..) {
            if let Some(relation) = kb.relation_id(&target.relation) {
                target_of_relation[relation.index()] = Some(index);
            }
        }
        Self { kb, targets, target_of_relation }
    }

    /// Replaces `labels` with the pair's facts. A symmetric fact holds in both orders.
    pub fn label(&self, pair: Pair, labels: &mut Vec<Label>) {
        labels.clear();
        let [first, second] = pair.entities();
        for edge in self.kb.node(first).edges_to(second) {
            let Some(target) = self.target_of_relation[edge.role.relation.index()] else {
                continue;
            };
            labels.push(Label { target, reversed: edge.role.is_object });
            if self.targets[usize::from(target)].symmetric {
                labels.push(Label { target, reversed: !edge.role.is_object });
            }
        }
        labels.sort_unstable();
        labels.dedup();
    }
}
