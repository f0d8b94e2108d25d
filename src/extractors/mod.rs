//! What all extractors have in common.

pub mod classifier;
pub mod neural;
pub mod patterns;
pub mod rules;

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::dataset::align::Label;
use crate::ingest::corpus::Passage;
use crate::ingest::kb::Kb;
use crate::util::Pair;

/// Log-odds below this all mean "no".
pub const SCORE_FLOOR: f32 = -7.0;

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    clap::ValueEnum,
)]
#[serde(rename_all = "snake_case")]
pub enum ExtractorKind {
    Classifier,
    Patterns,
    Rules,
    #[value(skip)]
    Opinions,
    #[value(skip)]
    Neural,
    #[value(skip)]
    Questions,
}

impl ExtractorKind {
    pub const ALL: [Self; 6] = [
        Self::Classifier,
        Self::Patterns,
        Self::Rules,
        Self::Opinions,
        Self::Neural,
        Self::Questions,
    ];

    /// Whether it learns nothing, so that its claims hold for training pairs too.
    pub fn is_handmade(self) -> bool {
        matches!(self, Self::Rules | Self::Opinions)
    }

    /// Whether it scores by weights, and has no rules or patterns to name.
    pub fn is_statistical(self) -> bool {
        matches!(self, Self::Classifier | Self::Neural)
    }
}

impl fmt::Display for ExtractorKind {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(
            ["classifier", "patterns", "rules", "opinions", "neural", "questions"][*self as usize],
        )
    }
}

/// What a sentence is read with.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub kb: &'a Kb,
    /// The one fold that did not see the pair in training. None means that no fold saw it.
    pub fold: Option<usize>,
}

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
        let mut all: Vec<Self> = reasons.collect();
        all.sort_by(|a, b| a.text.cmp(&b.text));
        all.dedup_by(|later, kept| {
            later.text == kept.text && {
                kept.weight += later.weight;
                true
            }
        });
        all.sort_by(|a, b| b.weight.abs().total_cmp(&a.weight.abs()));
        all
    }
}

pub trait Extractor: Sync {
    fn kind(&self) -> ExtractorKind;

    /// Adds what a sentence says of any fact about its two mentions.
    fn read(&self, passage: &Passage, context: Context, hits: &mut Vec<Hit>);

    /// How many rules or patterns it has.
    fn sources(&self) -> usize {
        0
    }

    /// Names what gave a hit.
    fn source_name(&self, _passage: &Passage, _source: u32) -> String {
        self.kind().to_string()
    }

    /// Why it gave a hit, strongest first.
    fn reasons(&self, passage: &Passage, _context: Context, hit: Hit) -> Vec<Reason> {
        vec![Reason { text: self.source_name(passage, hit.source), weight: hit.score() }]
    }

    /// Its claim for a fact, given its hits with their sentences, by sentence.
    fn claim(&self, _hits: &mut dyn Iterator<Item = (u32, Hit)>) -> Option<Claim> {
        None
    }
}

pub fn logit(probability: f64) -> f32 {
    let probability = probability.clamp(1e-4, 1.0 - 1e-3);
    libm::log(probability / (1.0 - probability)) as f32
}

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

/// One ordered pair of the training sample that a rule matches.
#[derive(Clone, Copy)]
pub struct RuleMatch {
    pub rule: u32,
    pub pair: Pair,
    pub label: Label,
    pub in_kb: bool,
    /// Whether the other extractors miss it.
    pub is_alone: bool,
}
