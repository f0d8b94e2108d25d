//! Tells what an English sentence asserts from what it negates, asks, supposes, plans or hears.
//!
//! A *cue* is a word such as "never" or "rumoured", and its *scope* is the words that it governs.

mod cues;
mod lexicon;
mod link;
mod scopes;
mod speaker;

use std::ops::Range;

use serde::{Deserialize, Serialize};

pub use link::{LinkDoubt, find_link_doubt};
pub use scopes::{Scope, scopes};
pub use speaker::speaker;

use crate::text::{Shape, Token};

/// The way in which a sentence stops short of asserting something.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Doubt {
    Negated,
    Denied,
    Rumoured,
    Supposed,
    Planned,
    Questioned,
    /// Said of a mention's relative.
    Displaced,
    /// One mention is a judgement of the other.
    Subjective,
    /// A screen sets the sentence aside.
    Screened,
}

impl Doubt {
    /// Those that a cue casts.
    pub const OF_CUES: [Self; 7] = [
        Self::Negated,
        Self::Denied,
        Self::Rumoured,
        Self::Supposed,
        Self::Planned,
        Self::Questioned,
        Self::Displaced,
    ];

    pub fn name(self) -> &'static str {
        [
            "negated",
            "denied",
            "rumoured",
            "supposed",
            "planned",
            "questioned",
            "displaced",
            "subjective",
            "screened",
        ][self as usize]
    }

    /// Whether it says that the opposite holds.
    pub fn reverses(self) -> bool {
        matches!(self, Self::Negated | Self::Denied)
    }
}

/// A sentence as tokens. A word inside one of its mentions is no cue and ends no scope.
#[derive(Clone, Copy)]
pub struct Words<'a> {
    pub text: &'a str,
    pub tokens: &'a [Token],
    pub mentions: &'a [Range<usize>],
}

impl Words<'_> {
    pub fn in_mention(self, index: usize) -> bool {
        self.mentions.iter().any(|mention| mention.contains(&index))
    }

    /// The token at a place, unless it is part of a mention.
    pub fn plain(self, index: usize) -> Option<Token> {
        self.tokens.get(index).copied().filter(|_| !self.in_mention(index))
    }

    pub fn is(self, index: usize, words: &[&str]) -> bool {
        self.plain(index).is_some_and(|token| token.is_any(words))
    }

    /// The token so many places before another.
    pub fn before(self, index: usize, places: usize) -> Option<Token> {
        self.plain(index.checked_sub(places)?)
    }

    pub fn follows(self, index: usize, words: &[&str]) -> bool {
        self.before(index, 1).is_some_and(|token| token.is_any(words))
    }

    /// After an article, as in "the attached draft", a participle is none.
    pub fn is_verb(self, index: usize) -> bool {
        self.plain(index).is_some_and(|token| token.is_verb(self.text))
            && !self.follows(index, &["a", "an", "the", "-", "as", "his", "its", "their"])
    }

    pub fn is_name(self, index: usize) -> bool {
        self.in_mention(index)
            || self.tokens.get(index).is_some_and(|token| token.shape == Shape::Capital)
    }

    /// Whether only quotes and brackets stand between the token and the start of a sentence.
    pub fn opens(self, index: usize) -> bool {
        self.before(index, 1).map_or(index == 0, |mark| {
            mark.shape == Shape::Mark && !mark.is_any(&[",", "-", "&", "'"])
        })
    }

    /// Whether it is a full stop, and not the mark of an initial or a title. The context of a row
    /// of pair TSV may hold several sentences.
    pub fn is_full_stop(self, index: usize) -> bool {
        let is_short = |word: Token| word.shape == Shape::Capital && word.end - word.start <= 2;
        self.is(index, &["."]) && !self.before(index, 1).is_some_and(is_short)
    }

    /// The first place from `index` on that holds no adverb.
    pub fn past_adverbs(self, index: usize) -> usize {
        let is_adverb = |&index: &usize| self.plain(index).is_some_and(|t| t.is_adverb(self.text));
        index + (index..).take(3).take_while(is_adverb).count()
    }
}
