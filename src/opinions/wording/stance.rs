//! One reading of a sentence as an opinion, and how likely it is.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::ingest::corpus::Passage;
use crate::opinions::lexicon::Expression;
use crate::text::{Doubt, Words};

/// The log-odds of "A criticised B", whose verb has the usual score.
const PLAINEST: f32 = 2.0;
const USUAL_SCORE: f32 = 0.7;
/// What each step of the score under that costs, since a mild word often has another sense.
const MILDNESS: f32 = 4.0;
const UNKNOWN_STRENGTH: f32 = 0.5;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Stance {
    /// From -1 to 1.
    pub value: f32,
    pub log_odds: f32,
    /// Bytes of the sentence.
    pub expression: Range<usize>,
    /// With whether the holder denies it.
    pub claim: Option<(Range<usize>, bool)>,
}

fn bytes(words: Words, tokens: Range<usize>) -> Range<usize> {
    match &words.tokens[tokens] {
        [] => 0..0,
        all => all[0].start as usize..all[all.len() - 1].end as usize,
    }
}

fn cost_of(words: Words, doubt: Doubt, cue: usize) -> f32 {
    match doubt {
        // One who will oppose something does so already.
        Doubt::Planned if words.is(cue, &["will", "ll", "wo", "vowed", "pledged", "promised"]) => {
            0.4
        }
        Doubt::Planned | Doubt::Rumoured => 2.2,
        Doubt::Supposed if words.is(cue, &["would", "can", "ca"]) => 1.2,
        _ => 3.5,
    }
}

impl Stance {
    pub fn of(
        words: Words,
        leading: &Expression,
        value: f32,
        cost: f32,
        claim: Option<&ReportedClaim>,
    ) -> Self {
        let hedges =
            leading.hedges.iter().filter(|&&(_, cue)| claim.is_none_or(|claim| claim.verb != cue));
        let hedged: f32 = hedges.map(|&(doubt, cue)| cost_of(words, doubt, cue)).sum();
        let mildness = MILDNESS * (USUAL_SCORE - leading.sureness).max(0.0);
        let negated = if leading.is_reversed() { 0.4 } else { 0.0 };
        // "Didn't" starts before its "not".
        let is_short = leading.start > 0
            && words.is(leading.start, &["not"])
            && words.tokens[leading.start - 1].end == words.tokens[leading.start].start;
        Self {
            value,
            log_odds: PLAINEST - cost - hedged - mildness - negated,
            expression: bytes(words, leading.start - usize::from(is_short)..leading.tokens.end),
            claim: None,
        }
    }

    pub fn unworded(passage: &Passage, is_positive: bool) -> Self {
        let value = if is_positive { UNKNOWN_STRENGTH } else { -UNKNOWN_STRENGTH };
        Self {
            value,
            log_odds: 0.0,
            expression: bytes(passage.words(), passage.core()),
            claim: None,
        }
    }

    pub fn with_claim(self, words: Words, claim: Option<&ReportedClaim>) -> Self {
        Self {
            claim: claim.map(|claim| (bytes(words, claim.tokens.clone()), claim.is_denied(words))),
            ..self
        }
    }
}

pub struct ReportedClaim {
    pub tokens: Range<usize>,
    /// The verb of saying, whose own doubt is no doubt about the opinion.
    pub verb: usize,
    pub cost: f32,
}

impl ReportedClaim {
    pub fn is_denied(&self, words: Words) -> bool {
        words.is_negated(self.verb) != words.is(self.verb, &["denied", "denies", "doubts"])
    }
}
