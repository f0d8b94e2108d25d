//! What became of each reviewed fact in a run.

use std::fmt;
use std::io::{self, Write};

use serde::{Deserialize, Serialize};

use super::consensus::Status;
use crate::ingest::kb::{Kb, Labels};
use crate::util::inert_cell;

const LISTED: usize = 100;
const NAMED_IN_WARNING: usize = 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Applied,
    NowInKb,
    Unmatched,
    OtherKb,
}

/// Why a verdict matches nothing.
pub enum Mismatch {
    UnknownRelation { nearest: Option<String> },
    Unmentioned(String),
    NoSentence,
    Swapped,
}

impl fmt::Display for Mismatch {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::UnknownRelation { nearest: None } => write!(out, "there is no such relation"),
            Self::UnknownRelation { nearest: Some(name) } => {
                write!(out, "there is no such relation; did you mean {name}?")
            }
            Self::Unmentioned(id) => write!(out, "no pair in the corpus has the id {id}"),
            Self::NoSentence => write!(out, "no sentence mentions both"),
            Self::Swapped => write!(out, "its subject and its object seem to be swapped"),
        }
    }
}

/// One reviewed fact.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Entry {
    /// That of its last verdict in the file.
    pub line: u64,
    pub verdict: Status,
    /// Relation, subject and object, as they are spelled today.
    pub triple: [String; 3],
    pub outcome: Outcome,
    /// Why it matches nothing, who disputes it, or whose KB it is.
    pub detail: String,
}

impl Entry {
    pub fn triple(&self) -> [&str; 3] {
        self.triple.each_ref().map(String::as_str)
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Accounting {
    pub applied: u64,
    pub now_in_kb: u64,
    pub unmatched: u64,
    pub of_other_kbs: u64,
    /// The first of those that match nothing, are disputed, or are marked wrong and yet in the KB.
    pub to_look_at: Vec<Entry>,
}

impl Accounting {
    pub fn of(entries: &[Entry]) -> Self {
        let count =
            |outcome| entries.iter().filter(|entry| entry.outcome == outcome).count() as u64;
        let needs_a_look = |entry: &&Entry| {
            matches!(
                (entry.outcome, entry.verdict),
                (Outcome::Unmatched, _)
                    | (Outcome::Applied, Status::Disputed)
                    | (Outcome::NowInKb, Status::Wrong)
            )
        };
        Self {
            applied: count(Outcome::Applied),
            now_in_kb: count(Outcome::NowInKb),
            unmatched: count(Outcome::Unmatched),
            of_other_kbs: count(Outcome::OtherKb),
            to_look_at: entries.iter().filter(needs_a_look).take(LISTED).cloned().collect(),
        }
    }

    pub fn add_labels(&self, kb: &Kb, labels: &mut Labels) {
        for id in self.to_look_at.iter().flat_map(|entry| &entry.triple[1..]) {
            labels.add_entity(kb, id, None);
        }
    }

    pub fn warning(&self, labels: &Labels) -> Option<String> {
        if self.to_look_at.is_empty() {
            return None;
        }
        let mut warning = String::from("some verdicts need a look:");
        for entry in self.to_look_at.iter().take(NAMED_IN_WARNING) {
            let Entry { line, verdict, detail, .. } = entry;
            let trouble = match entry.outcome {
                Outcome::Unmatched => {
                    format!("is marked {}, and matches nothing: {detail}", verdict.name())
                }
                Outcome::NowInKb => "is marked wrong, and the KB has it".into(),
                _ => format!("is disputed, and so held back: {detail}"),
            };
            warning += &format!("\n  line {line}: {} {trouble}", labels.fact(entry.triple()));
        }
        if self.to_look_at.len() > NAMED_IN_WARNING {
            warning += "\n  and more, which a run's verdicts.tsv lists";
        }
        Some(warning)
    }
}

pub fn write_entries(entries: &[Entry], out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "line\tverdict\trelation\tsubject\tobject\toutcome\tdetail")?;
    entries.iter().try_for_each(|Entry { line, verdict, triple, outcome, detail }| {
        let outcome = match outcome {
            Outcome::Applied => "applied",
            Outcome::NowInKb => "now in the KB",
            Outcome::Unmatched => "matches nothing",
            Outcome::OtherKb => "another KB's",
        };
        let detail = inert_cell(detail);
        writeln!(out, "{line}\t{}\t{}\t{outcome}\t{detail}", verdict.name(), triple.join("\t"))
    })
}
