//! The verdicts that stand, and what they do to a run's facts.

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::consensus::{Consensus, Status};
use super::estimate::{Estimate, RunnersUp};
use super::item::ReviewItem;
use super::mirrors::{Key, Mirrors};
use super::verdict::{Answer, Verdict};
use crate::model::Feedback;
use crate::model::prediction::{Conflict, Fact, Objection};

/// A fact, its mirror and its inverse share their verdicts.
pub struct EffectiveVerdicts<'a> {
    mirrors: Mirrors,
    by_fact: FxHashMap<Key, Consensus<'a>>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Totals {
    pub right: u64,
    pub wrong: u64,
    pub unsure: u64,
    #[serde(default)]
    pub disputed: u64,
    /// Those of the wrong ones that rest on a wrong link.
    #[serde(default)]
    pub mislinked: u64,
    /// The merges of names that have a verdict, which count in none of the above.
    #[serde(default)]
    pub merges: u64,
    /// None until a random sample has been reviewed.
    pub sample: Option<Estimate>,
    #[serde(default)]
    pub runners_up: Option<RunnersUp>,
}

impl<'a> EffectiveVerdicts<'a> {
    /// Takes the verdicts in the order of their file.
    pub fn of(verdicts: impl IntoIterator<Item = &'a Verdict>, mirrors: Mirrors) -> Self {
        let names_another =
            |verdict: &&Verdict| verdict.answer == Answer::Undone && !verdict.undoes.is_empty();
        let (undoing, others): (Vec<_>, Vec<_>) = verdicts.into_iter().partition(names_another);
        let undone: FxHashSet<&str> = undoing.iter().map(|verdict| &*verdict.undoes).collect();
        let mut by_fact: FxHashMap<Key, Consensus> = FxHashMap::default();
        for verdict in others.into_iter().filter(|verdict| !undone.contains(&*verdict.id)) {
            by_fact.entry(mirrors.key(verdict.item.triple())).or_default().add(verdict);
        }
        by_fact.retain(|_, consensus| !consensus.0.is_empty());
        Self { mirrors, by_fact }
    }

    pub fn on(&self, triple: [&str; 3]) -> Option<&Consensus<'a>> {
        self.by_fact.get(&self.mirrors.key(triple))
    }

    pub fn status(&self, triple: [&str; 3]) -> Option<Status> {
        self.on(triple).map(Consensus::status)
    }

    pub(super) fn has_key(&self, fact: Key) -> bool {
        self.by_fact.contains_key(&fact)
    }

    /// Whether a sample from this run has had an answer on the fact.
    pub(super) fn was_sampled(&self, triple: [&str; 3], run_id: &str) -> bool {
        let is_sampled =
            |verdict: &&Verdict| verdict.item.mode.is_sample() && verdict.item.run_id == run_id;
        self.on(triple).is_some_and(|consensus| consensus.0.iter().any(is_sampled))
    }

    /// In the order in which the facts were first reviewed.
    pub fn all(&self) -> Vec<&Consensus<'a>> {
        let mut all: Vec<_> = self.by_fact.values().collect();
        all.sort_unstable_by_key(|consensus| consensus.0[0].line);
        all
    }

    /// Each fact that a random sample drew, with the answer that stands now.
    fn drawn(&self) -> Vec<(&'a ReviewItem, Answer)> {
        let mut drawn = Vec::new();
        for consensus in self.by_fact.values() {
            let answer = match consensus.status() {
                Status::Right => Answer::Right,
                Status::Wrong => Answer::Wrong,
                Status::Unsure | Status::Disputed => Answer::Unsure,
            };
            let first = consensus.0.iter().find(|verdict| verdict.item.mode.is_sample());
            drawn.extend(first.map(|&first| (first, answer)));
        }
        drawn.sort_unstable_by_key(|(first, _)| first.line);
        drawn.into_iter().map(|(first, answer)| (&first.item, answer)).collect()
    }

    pub fn totals(&self) -> Totals {
        let drawn = self.drawn();
        let mut totals = Totals {
            sample: Estimate::of(&drawn),
            runners_up: RunnersUp::of(&drawn),
            ..Totals::default()
        };
        for consensus in self.by_fact.values() {
            match consensus.status() {
                Status::Right | Status::Wrong if consensus.last().item.is_merge() => {
                    totals.merges += 1
                }
                Status::Right => totals.right += 1,
                Status::Wrong => {
                    totals.wrong += 1;
                    totals.mislinked += u64::from(consensus.blames_link());
                }
                Status::Unsure => totals.unsure += 1,
                Status::Disputed => totals.disputed += 1,
            }
        }
        totals
    }

    /// A wrong link makes a fact false, so it counts in the sample. It says nothing of the wording.
    pub fn feedback(&self) -> Feedback {
        let mut feedback = Feedback::default();
        for consensus in self.all() {
            let is_right = match consensus.status() {
                Status::Right => true,
                Status::Wrong if !consensus.blames_link() => false,
                _ => continue,
            };
            feedback.verdicts.push((consensus.last().item.triple().map(String::from), is_right));
        }
        for (item, answer) in self.drawn() {
            if answer != Answer::Unsure {
                let sample = if item.inferred {
                    &mut feedback.inferred_sample
                } else {
                    &mut feedback.sample
                };
                sample.push((item.triple().map(String::from), answer == Answer::Right));
            }
        }
        feedback
    }

    /// Withholds the facts that are marked wrong or are disputed, and accepts those that are marked right.
    pub fn apply(&self, facts: &mut [Fact]) {
        if self.by_fact.is_empty() {
            return;
        }
        for fact in facts {
            let by_text = fact.probability;
            match self.status(fact.triple()) {
                Some(Status::Right) => {
                    (fact.probability, fact.accepted, fact.reviewed, fact.conflict) =
                        (1.0, true, true, None);
                    fact.probability_range = None;
                }
                Some(Status::Wrong) if !fact.reviewed => {
                    let conflict = Conflict { objection: Objection::MarkedWrong, by_text };
                    fact.conflict = fact.accepted.then_some(conflict);
                    (fact.probability, fact.accepted, fact.reviewed) = (0.0, false, true);
                }
                Some(Status::Disputed) => {
                    fact.accepted = false;
                    fact.conflict
                        .get_or_insert(Conflict { objection: Objection::Disputed, by_text });
                }
                _ => {}
            }
        }
    }

    /// The facts that have a status, each with the sentence that was reviewed.
    pub fn facts_that_are(&self, status: Status) -> Vec<Fact> {
        let fact = |consensus: &Consensus| {
            let ReviewItem { relation, subject, object, evidence, inferred, .. } =
                consensus.last().item.clone();
            Fact {
                relation,
                subject,
                object,
                inferred,
                evidence: Vec::from_iter(evidence),
                ..Fact::default()
            }
        };
        self.all().into_iter().filter(|consensus| consensus.status() == status).map(fact).collect()
    }

    /// The facts that are marked right, and their mirrors.
    pub fn right_facts(&self) -> Vec<Fact> {
        let mut facts = Vec::new();
        for fact in self.facts_that_are(Status::Right) {
            let fact = Fact { probability: 1.0, accepted: true, reviewed: true, ..fact };
            facts.extend(self.mirrors.mirror(&fact));
            facts.push(fact);
        }
        facts
    }
}
