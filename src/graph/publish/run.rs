//! Everything that one run publishes.

use super::Iris;
use crate::evaluate::Decisions;
use crate::evaluate::review::Entry;
use crate::graph::history::{BagStates, Change, Ledger};
use crate::graph::report::Report;
use crate::ingest::corpus::Batch;
use crate::ingest::input::FileSummary;
use crate::ingest::kb::Kb;
use crate::ingest::link::NewEntity;
use crate::model::prediction::Fact;
use crate::opinions::Opinion;

pub struct RunContents<'a> {
    pub facts: &'a [Fact],
    pub opinions: &'a [Opinion],
    /// The facts that an objection holds back.
    pub conflicts: &'a [Fact],
    /// The best of the other candidates.
    pub runners_up: &'a [Fact],
    /// Those behind all these facts.
    pub sentences: &'a [Batch],
    /// Those of the candidates and the opinions, and those that earlier runs kept.
    pub new_entities: &'a [NewEntity],
    /// The doubtful merges of names that bear on the candidates.
    pub merges: &'a [Fact],
    pub kb: &'a Kb,
    pub model: &'a [u8],
    pub report: &'a Report,
    /// As JSON and as HTML.
    pub report_files: [&'a str; 2],
    pub held_out: &'a Decisions,
    pub files: &'a [&'a FileSummary],
    pub iris: &'a Iris,
    pub states: &'a BagStates,
    pub verdicts: &'a [Entry],
    pub changes: &'a [Change],
    pub ledger: &'a Ledger,
    /// The facts of the run before, and how it spelled their IRIs.
    pub before: (&'a Ledger, &'a Iris),
}
