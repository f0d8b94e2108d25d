//! Compares the facts of two runs.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::{BagStates, Entry, Ledger};
use crate::util::{EntityId, Pair};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ChangeKind {
    Added,
    Retracted,
    Rescored,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reason {
    NewText,
    TextGone,
    NowInKb,
    Reviewed,
    KbChanged,
    NewModel,
    NewThreshold,
    Rollback,
    PremiseGone,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Change {
    pub kind: ChangeKind,
    pub triple: [String; 3],
    /// The probability before and after. One is empty if the fact was not published then.
    pub probabilities: [String; 2],
    pub reason: Reason,
}

impl ChangeKind {
    /// How many facts were added, retracted and rescored.
    pub fn counts(changes: &[Change]) -> [u64; 3] {
        [Self::Added, Self::Retracted, Self::Rescored]
            .map(|kind| changes.iter().filter(|change| change.kind == kind).count() as u64)
    }
}

impl Reason {
    pub fn text(self) -> &'static str {
        match self {
            Self::NewText => "new text",
            Self::TextGone => "text gone",
            Self::NowInKb => "now in the KB",
            Self::Reviewed => "reviewed",
            Self::KbChanged => "KB changed",
            Self::NewModel => "new model",
            Self::NewThreshold => "new threshold",
            Self::Rollback => "rollback",
            Self::PremiseGone => "premise gone",
        }
    }
}

impl Change {
    pub fn triple(&self) -> [&str; 3] {
        self.triple.each_ref().map(String::as_str)
    }

    /// The change that a rollback makes in undoing this one.
    pub fn undone(self) -> Self {
        let kind = match self.kind {
            ChangeKind::Added => ChangeKind::Retracted,
            ChangeKind::Retracted => ChangeKind::Added,
            ChangeKind::Rescored => ChangeKind::Rescored,
        };
        let [before, after] = self.probabilities;
        Self { kind, probabilities: [after, before], reason: Reason::Rollback, ..self }
    }
}

/// The changes from the first run to the second, sorted. `settled` gives the reason for a
/// fact that the KB or a verdict decides, and `otherwise` is that for one whose text is the same.
pub fn compare(
    ledgers: [&Ledger; 2],
    states: [&BagStates; 2],
    otherwise: Reason,
    settled: impl Fn([&str; 3]) -> Option<Reason>,
) -> Vec<Change> {
    let mut facts: HashMap<[&str; 3], [Option<&Entry>; 2]> = HashMap::new();
    for (run, ledger) in ledgers.into_iter().enumerate() {
        for entry in &ledger.facts {
            facts.entry(entry.triple()).or_default()[run] = Some(entry);
        }
    }
    let is_gone = |premise: &[String; 3]| {
        let premise = premise.each_ref().map(String::as_str);
        let is_published = facts.get(&premise).is_some_and(|[_, after]| after.is_some());
        !is_published && settled(premise) != Some(Reason::NowInKb)
    };
    let change = |(&triple, &entries): (&[&str; 3], &[Option<&Entry>; 2])| {
        let kind = match entries {
            [None, _] => ChangeKind::Added,
            [_, None] => ChangeKind::Retracted,
            [Some(before), Some(after)] if before.probability != after.probability => {
                ChangeKind::Rescored
            }
            _ => return None,
        };
        let pair = Pair::new(EntityId::of(triple[1]), EntityId::of(triple[2]));
        let reason = match states.map(|states| states.get(pair)) {
            [_, None] => Reason::TextGone,
            [None, _] => Reason::NewText,
            [Some(before), Some(after)] if after.sentences < before.sentences => Reason::TextGone,
            [Some(before), Some(after)] if after.text != before.text => Reason::NewText,
            [Some(before), Some(after)]
                if after.hints != before.hints && otherwise != Reason::NewModel =>
            {
                Reason::KbChanged
            }
            _ => otherwise,
        };
        let has_lost_premise =
            matches!(entries, [Some(before), None] if before.premises.iter().any(is_gone));
        let reason =
            settled(triple).unwrap_or(if has_lost_premise { Reason::PremiseGone } else { reason });
        let probabilities =
            entries.map(|entry| entry.map(|entry| entry.probability.clone()).unwrap_or_default());
        Some(Change { kind, triple: triple.map(String::from), probabilities, reason })
    };
    let mut changes: Vec<Change> = facts.iter().filter_map(change).collect();
    changes.sort_unstable_by(|a, b| (a.kind, &a.triple).cmp(&(b.kind, &b.triple)));
    changes
}
