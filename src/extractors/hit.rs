//! What an extractor says of a sentence.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::dataset::align::Label;

/// Log-odds below this all mean "no".
pub const SCORE_FLOOR: f32 = -7.0;

/// What one sentence says of one possible fact.
#[derive(Clone, Copy, Debug)]
pub struct Hit {
    /// In the order of the text: `reversed` means that the later mention is the subject.
    pub label: Label,
    pub effect: Effect,
    /// Which of the extractor's rules or patterns it was.
    pub source: u32,
    /// Whether the cue is part of the wording that was matched, as in a rule for "does not support".
    pub spells_cue: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Effect {
    /// With these log-odds. At the floor or below, it can only lead to a claim.
    Supports(f32),
    Vetoes,
}

impl Hit {
    pub fn supporting(label: Label, score: f32, source: u32) -> Self {
        Self { label, effect: Effect::Supports(score), source, spells_cue: false }
    }

    pub fn score(self) -> f32 {
        match self.effect {
            Effect::Supports(score) => score,
            Effect::Vetoes => f32::MIN,
        }
    }
}

/// An extractor's own word for a fact, which the stacker cannot lower.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Claim {
    pub confidence: f64,
    /// The share of such true facts that the KB has, for a relation whose propensity is not measured.
    pub coverage: f64,
}

/// One thing that moved a score, in words, and by how many log-odds.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Reason {
    pub text: String,
    pub weight: f32,
}

impl Reason {
    /// Adds up those with the same text, and puts the strongest first.
    pub fn merged(reasons: impl Iterator<Item = Self>) -> Vec<Self> {
        let mut weights: BTreeMap<String, f32> = BTreeMap::new();
        for Self { text, weight } in reasons {
            *weights.entry(text).or_default() += weight;
        }
        let mut merged: Vec<Self> =
            weights.into_iter().map(|(text, weight)| Self { text, weight }).collect();
        merged.sort_by(|a, b| b.weight.abs().total_cmp(&a.weight.abs()));
        merged
    }
}

pub fn logit(probability: f64) -> f32 {
    let probability = probability.clamp(1e-4, 1.0 - 1e-3);
    libm::log(probability / (1.0 - probability)) as f32
}
