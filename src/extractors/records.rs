//! What an extractor's rules or patterns did on the held-out pairs.

use serde::{Deserialize, Serialize};

use crate::dataset::align::Label;
use crate::util::Pair;

/// What one rule or pattern did on the training sample. It counts ordered pairs.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Record {
    pub pairs: u64,
    /// Those whose fact the KB has.
    pub in_kb: u64,
    /// Those for which another rule or pattern asserts the fact too.
    pub overlap: u64,
    /// Those that a veto strikes, or that the KB relates only in other ways.
    pub conflicts: u64,
}

/// One ordered pair of the training sample that a handmade rule matches.
#[derive(Clone, Copy)]
pub struct RuleMatch {
    pub rule: u32,
    pub pair: Pair,
    pub label: Label,
    pub in_kb: bool,
    /// Whether the other extractors miss it.
    pub is_alone: bool,
}

/// Those of one extractor.
#[derive(Default)]
pub struct Records {
    pub by_source: Vec<Record>,
    /// Sorted by rule, and the same for any number of threads.
    pub matches: Vec<RuleMatch>,
}

/// What an extractor's claims are calibrated by.
pub struct HeldOutResults<'a> {
    pub records: &'a Records,
    /// That of a match's fact, if its relation's coverage is measured or given.
    pub propensity: &'a dyn Fn(&RuleMatch) -> Option<f64>,
    /// For each learned relation, how many facts the stacker has learned it from. Without signal, none.
    pub learned_facts: &'a [u64],
}
