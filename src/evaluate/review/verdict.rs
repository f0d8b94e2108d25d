//! One reviewer's answer on one fact.

use serde::{Deserialize, Serialize};

use super::item::{Mode, ReviewItem};

/// Version 1 has no id, reviewer, KB or reason, and so reads as the verdicts of one nameless reviewer.
pub(super) const FORMAT_VERSION: u32 = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Answer {
    Right,
    Wrong,
    Unsure,
    /// Takes back the verdict that it names, or else its reviewer's last on the same fact.
    Undone,
}

/// Why a fact is wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Flaw {
    /// The sentence does not state the relation.
    Relation,
    /// It may, but a mention is linked to the wrong entity.
    Link,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Verdict {
    version: u32,
    /// Of the lines with one id, only the last counts.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub id: String,
    #[serde(default)]
    pub time: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub reviewer: String,
    #[serde(rename = "verdict")]
    pub answer: Answer,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<Flaw>,
    /// The id of the verdict that it takes back.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub undoes: String,
    #[serde(flatten)]
    pub item: ReviewItem,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub note: String,
    /// Where it stands in its file.
    #[serde(skip)]
    pub line: u64,
    /// The fact as the file spells it. The item has today's ids.
    #[serde(skip)]
    pub as_written: [String; 3],
}

impl Verdict {
    pub fn now(item: ReviewItem, answer: Answer, reviewer: String) -> Self {
        Self {
            version: FORMAT_VERSION,
            id: random_id(),
            time: format!("{:.0}", jiff::Timestamp::now()),
            reviewer,
            answer,
            reason: None,
            undoes: String::new(),
            as_written: item.triple().map(String::from),
            item,
            note: String::new(),
            line: 0,
        }
    }

    pub(super) fn is_decisive(&self) -> bool {
        matches!(self.answer, Answer::Right | Answer::Wrong)
    }

    /// Whether it was given to end a dispute, and so overrules all before it.
    pub(super) fn settles(&self) -> bool {
        self.item.mode == Mode::Disputed && self.is_decisive()
    }
}

pub fn random_id() -> String {
    format!("{:016x}", getrandom::u64().expect("the system has random numbers"))
}
