//! What the bootstrapping found, for the report.

use serde::{Deserialize, Serialize};

use crate::extractors::Record;

/// What the patterns that are trusted by the end of a round find among held-out pairs.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Round {
    /// From all seeds.
    pub patterns: u64,
    pub pairs: u64,
    pub in_kb: u64,
    /// Pairs that the KB, or a surer pair, speaks against.
    pub conflicts: u64,
    pub precision: f64,
    pub recall: f64,
}

/// What was learned of one relation, for a person.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Learned {
    pub rounds: Vec<Round>,
    pub patterns: Vec<Listed>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Listed {
    pub pattern: String,
    pub example: String,
    pub confidence: f64,
    /// The round that found it, from 1.
    pub round: usize,
    /// The KB's facts that it matches, and all its pairs.
    pub support: u64,
    pub pairs: u64,
    /// What it found in each fold when the other folds' seeds gave it.
    pub held_out: Record,
    #[serde(skip)]
    pub source: usize,
}
