//! The verdicts that stand, and what they do to a run's facts.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::mirrors::Key;
use super::{Answer, Estimate, Log, Mirrors, ReviewItem, RunnersUp, Verdict};
use crate::model::Feedback;
use crate::model::prediction::{Conflict, Fact, Objection};

/// A fact, its mirror and its inverse share their verdicts.
pub struct EffectiveVerdicts<'a> {
    mirrors: Mirrors,
    /// Those that were not undone, each with its place in the log, oldest first.
    by_fact: FxHashMap<Key, Vec<(usize, &'a Verdict)>>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Totals {
    pub right: u64,
    pub wrong: u64,
    pub unsure: u64,
    /// None until a random sample has been reviewed.
    pub sample: Option<Estimate>,
    #[serde(default)]
    pub runners_up: Option<RunnersUp>,
}

impl<'a> EffectiveVerdicts<'a> {
    pub fn of(log: &'a Log, mirrors: Mirrors) -> Self {
        let mut by_fact: FxHashMap<Key, Vec<_>> = FxHashMap::default();
        for (place, verdict) in log.verdicts.iter().enumerate() {
            let on_fact = by_fact.entry(mirrors.key(verdict.item.triple())).or_default();
            if verdict.answer == Answer::Undone {
                on_fact.pop();
            } else {
                on_fact.push((place, verdict));
            }
        }
        Self { mirrors, by_fact }
    }

    fn all_on(&self, triple: [&str; 3]) -> impl DoubleEndedIterator<Item = &'a Verdict> {
        self.by_fact
            .get(&self.mirrors.key(triple))
            .into_iter()
            .flatten()
            .map(|&(_, verdict)| verdict)
    }

    pub fn on(&self, triple: [&str; 3]) -> Option<&'a Verdict> {
        deciding(self.all_on(triple))
    }

    /// The last verdict that was given on this very item's fact, in its mode and for its run.
    pub fn on_item(&self, item: &ReviewItem) -> Option<&'a Verdict> {
        let is_alike = |verdict: &&Verdict| {
            (verdict.item.mode, &verdict.item.run_id) == (item.mode, &item.run_id)
        };
        self.all_on(item.triple()).rfind(is_alike)
    }

    /// Whether a sample from this run has had an answer on the fact.
    pub fn was_sampled(&self, triple: [&str; 3], run_id: &str) -> bool {
        self.all_on(triple)
            .any(|verdict| verdict.item.mode.is_sample() && verdict.item.run_id == run_id)
    }

    /// The verdict on each fact, in the order in which the facts were first reviewed.
    fn verdicts(&self) -> Vec<&'a Verdict> {
        let mut all: Vec<_> = self.by_fact.values().filter(|on_fact| !on_fact.is_empty()).collect();
        all.sort_unstable_by_key(|on_fact| on_fact[0].0);
        all.into_iter()
            .filter_map(|on_fact| deciding(on_fact.iter().map(|&(_, verdict)| verdict)))
            .collect()
    }

    /// Each fact that a random sample drew, with the answer that stands now.
    fn drawn(&self) -> Vec<(&'a ReviewItem, Answer)> {
        let mut drawn = Vec::new();
        for on_fact in self.by_fact.values() {
            let first = on_fact.iter().find(|(_, verdict)| verdict.item.mode.is_sample());
            let answer =
                deciding(on_fact.iter().map(|&(_, verdict)| verdict)).map(|verdict| verdict.answer);
            drawn.extend(
                first.zip(answer).map(|(&(place, first), answer)| (place, &first.item, answer)),
            );
        }
        drawn.sort_unstable_by_key(|&(place, ..)| place);
        drawn.into_iter().map(|(_, item, answer)| (item, answer)).collect()
    }

    pub fn totals(&self) -> Totals {
        let verdicts = self.verdicts();
        let [right, wrong, unsure] = [Answer::Right, Answer::Wrong, Answer::Unsure].map(|answer| {
            verdicts.iter().filter(|verdict| verdict.answer == answer).count() as u64
        });
        let drawn = self.drawn();
        Totals {
            right,
            wrong,
            unsure,
            sample: Estimate::of(&drawn),
            runners_up: RunnersUp::of(&drawn),
        }
    }

    pub fn feedback(&self) -> Feedback {
        let decided = |(item, answer): (&ReviewItem, Answer)| {
            (answer != Answer::Unsure)
                .then(|| (item.triple().map(String::from), answer == Answer::Right))
        };
        let verdicts = self.verdicts().into_iter().map(|verdict| (&verdict.item, verdict.answer));
        Feedback {
            verdicts: verdicts.filter_map(decided).collect(),
            sample: self.drawn().into_iter().filter_map(decided).collect(),
        }
    }

    /// Withholds the facts that are marked wrong, and accepts those that are marked right.
    pub fn apply(&self, facts: &mut [Fact]) {
        if self.by_fact.is_empty() {
            return;
        }
        for fact in facts {
            match self.on(fact.triple()).map(|verdict| verdict.answer) {
                Some(Answer::Right) => {
                    (fact.probability, fact.accepted, fact.reviewed, fact.conflict) =
                        (1.0, true, true, None);
                    fact.probability_range = None;
                }
                Some(Answer::Wrong) if !fact.reviewed => {
                    let conflict =
                        Conflict { objection: Objection::MarkedWrong, by_text: fact.probability };
                    fact.conflict = fact.accepted.then_some(conflict);
                    (fact.probability, fact.accepted, fact.reviewed) = (0.0, false, true);
                }
                _ => {}
            }
        }
    }

    /// The facts that are marked right, each with its mirror and the sentence that was reviewed.
    pub fn right_facts(&self) -> Vec<Fact> {
        let mut facts = Vec::new();
        for Verdict { item, .. } in
            self.verdicts().into_iter().filter(|verdict| verdict.answer == Answer::Right)
        {
            let ReviewItem { relation, subject, object, evidence, .. } = item.clone();
            let evidence = Vec::from_iter(evidence);
            let fact = Fact {
                relation,
                subject,
                object,
                evidence,
                probability: 1.0,
                accepted: true,
                reviewed: true,
                ..Fact::default()
            };
            facts.extend(self.mirrors.mirror(&fact));
            facts.push(fact);
        }
        facts
    }
}

/// The last right or wrong. A later "unsure" does not undo it.
fn deciding<'a>(verdicts: impl Iterator<Item = &'a Verdict>) -> Option<&'a Verdict> {
    verdicts.max_by_key(|verdict| verdict.answer != Answer::Unsure)
}
