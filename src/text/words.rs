//! Questions about the tokens of a sentence, which pass over its mentions.

use std::ops::Range;

use super::english::cues::NEGATORS;
use super::tokens::{Shape, Token};

/// The most tokens that an aside between commas, dashes or brackets may have.
pub const MAX_ASIDE_TOKENS: usize = 30;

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
        if self.in_mention(index) { None } else { self.tokens.get(index).copied() }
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

    /// The place of the mark that closes the aside which a comma, a dash or a bracket opens here.
    pub fn aside_end(self, open: usize) -> Option<usize> {
        let mark = self.plain(open)?;
        let close = match mark.text(self.text) {
            "(" => ")",
            same @ ("," | "—" | "–") => same,
            _ => return None,
        };
        let closes =
            |&at: &usize| self.plain(at).is_some_and(|token| token.text(self.text) == close);
        (open + 1..self.tokens.len().min(open + MAX_ASIDE_TOKENS)).find(closes)
    }

    /// Whether "not" or "never" stands just before a word.
    pub fn is_negated(self, index: usize) -> bool {
        (1..=2).any(|places| self.before(index, places).is_some_and(|token| token.is_any(NEGATORS)))
    }

    /// The first place from `index` on that holds no adverb.
    pub fn past_adverbs(self, index: usize) -> usize {
        let is_adverb =
            |&index: &usize| self.plain(index).is_some_and(|token| token.is_adverb(self.text));
        index + (index..).take(3).take_while(is_adverb).count()
    }
}
