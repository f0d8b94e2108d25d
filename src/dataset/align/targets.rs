//! Chooses the relations that can be learned, and labels pairs with them.

use std::collections::BTreeSet;
use std::fmt;

use serde::{Deserialize, Serialize};

use super::schema::{Target, describe};
use super::{RelationSummary, Schema, Summary};
use crate::ingest::kb::Kb;
use crate::util::Pair;

/// The relations with the most aligned facts are learned, up to this many.
const MAX_TARGETS: usize = 512;
/// A relation needs this many pairs that hold it, and as many that do not.
pub const MIN_PAIRS: u64 = 5;

#[derive(Clone, Serialize, Deserialize)]
pub struct Targets {
    /// First those that are learned, and then those that only a rule, a question, `says` or an inverse gives.
    pub all: Vec<Target>,
    pub learned: usize,
}

impl Targets {
    pub fn place(&self, relation: &str) -> Option<u16> {
        self.all.iter().position(|target| target.relation == relation).map(|place| place as u16)
    }

    pub fn of(&self, label: Label) -> &Target {
        &self.all[usize::from(label.target)]
    }

    /// The labels that are the same fact: itself, its mirror if it is symmetric, and its inverse.
    pub fn equivalents(&self, label: Label) -> impl Iterator<Item = Label> + use<> {
        let Target { symmetric, inverse, .. } = *self.of(label);
        let mirrored = |target| Label { target, ..label }.flipped(true);
        [Some(label), symmetric.then(|| mirrored(label.target)), inverse.map(mirrored)]
            .into_iter()
            .flatten()
    }

    /// The one that stands for a fact and its equivalents.
    pub fn least_equivalent(&self, label: Label) -> Label {
        self.equivalents(label).min().unwrap_or(label)
    }

    /// Whether the KB has a fact, its mirror or its inverse.
    pub fn is_in_kb(&self, [relation, subject, object]: [&str; 3], kb: &Kb) -> bool {
        let labels = self
            .place(relation)
            .into_iter()
            .flat_map(|target| self.equivalents(Label { target, reversed: false }));
        kb.has_triple([relation, subject, object])
            || labels.into_iter().any(|label| {
                let [subject, object] = label.arrange([subject, object]);
                kb.has_triple([&self.of(label).relation, subject, object])
            })
    }

    /// Whether some of a pair's facts is not the same fact as `label`.
    pub fn has_other_fact(&self, facts: &[Label], label: Label) -> bool {
        facts.iter().any(|&fact| self.equivalents(label).all(|same| same != fact))
    }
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

/// Sorts the KB's relations into those to learn and those to skip, and adds those that rules or the schema give.
pub fn choose_targets(
    summary: &Summary,
    kb: &Kb,
    schema: &Schema,
    asserted: &[&str],
) -> (Targets, Vec<Skipped>) {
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
            targets.push(relation);
            continue;
        };
        skipped.push(Skipped { relation, aligned_facts: counts.aligned_facts, reason });
    }
    targets.sort();
    let mut others: BTreeSet<String> = asserted.iter().map(|&name| name.into()).collect();
    others.extend(
        schema
            .iter()
            .filter(|&(_, declared)| declared.question.is_some() || !declared.says.is_empty())
            .map(|(name, _)| name.clone()),
    );
    for (name, inverse) in
        schema.iter().filter_map(|(name, declared)| Some((name, declared.inverse.as_ref()?)))
    {
        if [name, inverse].iter().any(|&name| targets.contains(name) || others.contains(name)) {
            others.extend([name, inverse].map(String::clone));
        }
    }
    others.retain(|name| !targets.contains(name));
    skipped.retain(|skipped| !others.contains(&skipped.relation));
    skipped.sort_by(|a, b| a.relation.cmp(&b.relation));
    let learned = targets.len();
    targets.extend(others);
    (Targets { all: describe(&targets, kb, schema), learned }, skipped)
}

/// A fact about a pair.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Label {
    /// The relation's place among the targets.
    pub target: u16,
    /// Whether the pair's second entity is the subject.
    pub reversed: bool,
}

impl Label {
    /// The same relation with subject and object exchanged, if `flip` is set.
    pub fn flipped(self, flip: bool) -> Self {
        Self { reversed: self.reversed != flip, ..self }
    }

    /// The subject and the object, of two things in the pair's order.
    pub fn arrange<T>(self, [first, second]: [T; 2]) -> [T; 2] {
        if self.reversed { [second, first] } else { [first, second] }
    }
}

/// Looks pairs up in a KB.
pub struct Labeller<'a> {
    kb: &'a Kb,
    targets: &'a Targets,
    target_of_relation: Vec<Option<u16>>,
}

impl<'a> Labeller<'a> {
    pub fn new(kb: &'a Kb, targets: &'a Targets) -> Self {
        let mut target_of_relation = vec![None; kb.relations().len()];
        for (target, index) in targets.all.iter().zip(0..) {
            if let Some(relation) = kb.relation_id(&target.relation) {
                target_of_relation[relation.index()] = Some(index);
            }
        }
        Self { kb, targets, target_of_relation }
    }

    /// Replaces `labels` with the pair's facts. A fact brings its equivalents.
    pub fn label(&self, pair: Pair, labels: &mut Vec<Label>) {
        labels.clear();
        let [first, second] = pair.entities();
        for edge in self.kb.node(first).edges_to(second) {
            let Some(target) = self.target_of_relation[edge.role.relation.index()] else {
                continue;
            };
            labels
                .extend(self.targets.equivalents(Label { target, reversed: edge.role.is_object }));
        }
        labels.sort_unstable();
        labels.dedup();
    }
}
