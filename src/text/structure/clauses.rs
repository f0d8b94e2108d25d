//! The verbs and the clause boundaries near a phrase.

use std::ops::Range;

use crate::text::english::structure::COPULAS;
use crate::text::{Shape, WordClass, Words};

/// No search goes over more tokens, which keeps the work linear.
pub const MAX_REACH: usize = 24;

/// How the stretch between two mentions is built. Each count stops at 2.
#[derive(Clone, Copy, Default)]
pub struct MiddleShape {
    pub verbs: u8,
    /// Relative and subordinate clauses that open in it.
    pub clauses: u8,
    /// Other names, which the verbs may be about.
    pub names: u8,
    pub has_sentence_end: bool,
}

impl MiddleShape {
    pub fn of(words: Words, middle: Range<usize>) -> Self {
        let mut shape = Self::default();
        let count = |counted: &mut u8| *counted = (*counted + 1).min(2);
        for at in middle.take(2 * MAX_REACH) {
            let token = words.tokens[at];
            match token.shape {
                Shape::Capital if !words.is_name(at.wrapping_sub(1)) => count(&mut shape.names),
                Shape::Mark => shape.has_sentence_end |= token.is(";") || words.is_full_stop(at),
                Shape::Lower => match token.class() {
                    WordClass::Relative | WordClass::Subordinator => count(&mut shape.clauses),
                    WordClass::Open | WordClass::Past if words.is_verb(at) => {
                        count(&mut shape.verbs)
                    }
                    _ => {}
                },
                Shape::Capital | Shape::Number => {}
            }
        }
        shape
    }
}

impl Words<'_> {
    pub(super) fn class_at(self, at: usize) -> Option<WordClass> {
        self.plain(at).map(|token| token.class())
    }

    /// A verb with a meaning of its own, unlike "is" or "became".
    pub(super) fn is_full_verb(self, at: usize) -> bool {
        self.is_verb(at) && self.tokens[at].is_content_word() && !self.is(at, COPULAS)
    }

    pub(super) fn is_gerund(self, at: usize) -> bool {
        self.plain(at)
            .is_some_and(|token| token.is_content_word() && token.text(self.text).ends_with("ing"))
    }

    /// The first word from here on that is no auxiliary and no adverb.
    pub(super) fn past_auxiliaries(self, mut at: usize) -> usize {
        for _ in 0..3 {
            at = self.past_adverbs(at);
            at += usize::from(self.class_at(at) == Some(WordClass::Auxiliary));
        }
        at
    }

    /// The place of the nearest word before `at` that is no adverb, and no auxiliary if those are skipped.
    pub(super) fn word_before(self, at: usize, skips_auxiliaries: bool) -> Option<usize> {
        let is_skipped = |at: usize| {
            self.plain(at).is_some_and(|token| {
                token.is_adverb(self.text)
                    || skips_auxiliaries && token.class() == WordClass::Auxiliary
            })
        };
        (0..at).rev().take(5).find(|&at| !is_skipped(at))
    }

    /// Whether the clause has had its main verb before this place. One after "who" is not the main verb.
    pub(super) fn has_verb_before(self, end: usize) -> bool {
        for at in (0..end).rev().take(MAX_REACH) {
            let Some(token) = self.plain(at) else { continue };
            let opens_clause = token.class() == WordClass::Subordinator
                || token.is_any(&[";", ":", "\"", "“"])
                || token.is("that") && self.is_verb(at.wrapping_sub(1))
                || self.is_full_stop(at);
            if opens_clause {
                return false;
            } else if self.is_verb(at) && !self.is_in_relative(at) {
                return true;
            }
        }
        false
    }

    /// Whether a verb is the first of a relative clause.
    pub(super) fn is_in_relative(self, verb: usize) -> bool {
        self.word_before(verb, true).is_some_and(|at| self.is(at, &["who", "which", "that"]))
    }
}
