//! Stands in for a parser: how unlikely a mention is to be a word's subject or object, in log-odds.

use std::ops::Range;

use crate::text::english::names::SHORT_TITLES;
use crate::text::english::opinion_grammar::{FOES, HARMS, LINKS, QUOTES};
use crate::text::english::phrases::RELATIVES;
use crate::text::english::speech::{is_believing, is_saying};
use crate::text::{MAX_ASIDE_TOKENS, Shape, Token, WordClass, Words};

/// Nothing is linked over more tokens, which keeps the work linear.
const MAX_GAP: usize = 40;
// What each thing costs that stands before a mention, or between it and the word. The more often it
// shows that another phrase has the role, the more it costs.
pub const OUT_OF_REACH: f32 = 9.0;
const SENTENCE_END: f32 = 2.5;
const OTHER_PARTY: f32 = 2.5;
const AFTER_PREPOSITION: f32 = 1.2;
const AFTER_VERB: f32 = 0.7;
const NEW_CLAUSE: f32 = 1.0;
const OTHER_NAME: f32 = 0.8;
const ASIDE: f32 = 0.2;
const WORD: f32 = 0.12;
/// "said that" and "but" open a clause that mostly keeps the subject.
const SAME_SUBJECT: f32 = 0.1;
const FUNCTION_WORD: f32 = 0.02;

/// The place after a mention's "'s", or after the "s" that a ragged link leaves.
pub fn past_ending(words: Words, end: usize) -> usize {
    let end = end + usize::from(words.is(end, &["'"]));
    end + usize::from(words.is(end, &["s"]))
}

fn ends_sentence(words: Words, at: usize) -> bool {
    words.is(at, &["?", "!", ";"]) || words.is_full_stop(at) && !words.follows(at, SHORT_TITLES)
}

/// The place after an aside that starts here, and that ends before `limit` and within the sentence.
pub fn past_aside(words: Words, start: usize, limit: usize) -> Option<usize> {
    let end = words.aside_end(start)?;
    (end < limit && !(start..end).any(|at| ends_sentence(words, at))).then_some(end + 1)
}

fn before_titles(words: Words, mention: &Range<usize>) -> usize {
    let is_title = |&at: &usize| {
        words.is_name(at) && !words.opens(at)
            || words.is(at, &["the", "and"])
                && words.is_name(at + 1)
                && (words.is(at, &["the"]) || at > 0 && words.is_name(at - 1))
    };
    mention.start - (0..mention.start).rev().take(5).take_while(is_title).count()
}

/// A mention after a preposition or a verb is mostly their object.
pub fn as_other_object(words: Words, mention: &Range<usize>) -> f32 {
    match words.before(before_titles(words, mention), 1) {
        Some(token)
            if token.class() == WordClass::Preposition
                && !token.is_any(&["as", "like", "including"]) =>
        {
            AFTER_PREPOSITION
        }
        Some(token)
            if token.is_verb(words.text)
                && token.has_content()
                && !is_saying(token)
                && !is_believing(token) =>
        {
            AFTER_VERB
        }
        _ => 0.0,
    }
}

pub fn as_subject(words: Words, mention: &Range<usize>, verb: usize) -> f32 {
    if verb > mention.end + MAX_GAP {
        return OUT_OF_REACH;
    }
    let (mut at, mut cost, mut has_verb) = (past_ending(words, mention.end), 0.0, false);
    // "A letter from X, who criticised": the relative clause is X's all the same.
    if !(at..at + 2).any(|at| words.is(at, &["who", "which"])) {
        let as_object = as_other_object(words, mention);
        // In "A praised X but criticised B", the subject is still A.
        let is_joined =
            (at..at + 2).any(|at| words.is(at, &["and", "but"]) && !words.is_name(at + 1));
        cost += if is_joined { 3.0 * as_object } else { as_object };
    }
    // In "A, who hates X, praised" and "X's brother praised", the subject is someone else.
    let ends_aside = words.is(at, &[","])
        && words.past_adverbs(at + 1) == verb
        && !words.follows(before_titles(words, mention), &[","])
        && (0..mention.start).rev().take(MAX_ASIDE_TOKENS).any(|at| words.is(at, &[","]));
    if ends_aside || words.is(at, RELATIVES) {
        cost += OTHER_PARTY;
    }
    while at < verb {
        if let Some(end) = past_aside(words, at, verb)
            && (!has_verb || words.is(at, &["("]))
        {
            (at, cost) = (end, cost + ASIDE);
            continue;
        }
        let token = words.tokens[at];
        let is_near_verb = at + 3 >= verb;
        cost += match token.class() {
            _ if ends_sentence(words, at) => SENTENCE_END,
            _ if words.is_name(at) && words.is_name(at - 1) && at > mention.end => 0.0,
            _ if words.is_name(at) && is_subject_of(words, at, verb) => {
                (if has_verb { 3.0 } else { 1.5 }) * OTHER_NAME
            }
            _ if words.is_name(at) => 0.4 * OTHER_NAME,
            WordClass::Auxiliary
            | WordClass::Adverb
            | WordClass::Determiner
            | WordClass::Possessive => FUNCTION_WORD,
            WordClass::Pronoun if token.is_any(&["he", "she", "i", "we"]) && has_verb => 0.0,
            WordClass::Relative if !has_verb && at <= mention.end + 2 => 0.0,
            WordClass::Relative
                if token.is("that") && words.before(at, 1).is_some_and(is_saying) =>
            {
                SAME_SUBJECT
            }
            WordClass::Subordinator if token.is("but") && is_near_verb => SAME_SUBJECT,
            WordClass::Relative | WordClass::Subordinator => {
                if is_near_verb {
                    1.5 * NEW_CLAUSE
                } else {
                    0.6 * NEW_CLAUSE
                }
            }
            WordClass::Mark if token.is_any(QUOTES) => 0.0,
            _ if token.is_adverb(words.text) => FUNCTION_WORD,
            WordClass::Preposition if !token.is_any(&["to", "for", "on"]) => 2.0 * WORD,
            _ => WORD,
        };
        has_verb |= words.is_verb(at) || words.plain(at).is_some_and(is_saying);
        at += 1;
    }
    cost
}

fn is_subject_of(words: Words, name: usize, verb: usize) -> bool {
    let next = words.past_adverbs(past_name(words, name));
    next >= verb || next + 1 == verb && !words.is(next, &["and", "but", "or"])
}

fn past_name(words: Words, start: usize) -> usize {
    start + (start..).take(MAX_GAP).take_while(|&at| words.is_name(at)).count()
}

pub fn as_object(words: Words, verb_end: usize, mention: &Range<usize>) -> f32 {
    if mention.start > verb_end + MAX_GAP {
        return OUT_OF_REACH;
    }
    let cost = |at: usize| {
        let token = words.tokens[at];
        match token.class() {
            _ if ends_sentence(words, at) => SENTENCE_END,
            _ if words.is(at, HARMS) => OTHER_PARTY,
            // A title, or else a name that is the object itself.
            _ if words.is_name(at) => match past_name(words, at) {
                end if end > at + 1 || words.is(end, &[".", "-"]) => 0.03,
                end if words.is(end, &["'", "and"])
                    || words.is(end, &[","]) && words.is_name(end + 1) =>
                {
                    0.4 * OTHER_NAME
                }
                _ => 1.7 * OTHER_NAME,
            },
            WordClass::Determiner | WordClass::Possessive => FUNCTION_WORD,
            WordClass::Preposition if at == verb_end && token.is_any(LINKS) => 0.05,
            WordClass::Preposition if token.is("of") => 0.15,
            WordClass::Preposition => 0.8,
            WordClass::Relative | WordClass::Subordinator => NEW_CLAUSE,
            WordClass::Pronoun => 1.0,
            WordClass::Mark if token.is_any(QUOTES) || token.is_any(&["-", "."]) => 0.0,
            WordClass::Mark => 0.3,
            _ if words.is_verb(at) => 0.6,
            _ if token.shape == Shape::Number => 0.05,
            _ => WORD,
        }
    };
    // "B's opponent", "the writer X", and "X, and B agreed".
    let after = past_ending(words, mention.end);
    let is_title = words.tokens[mention.start].shape == Shape::Lower
        && words.tokens[mention.clone()].iter().all(|token| token.is_content_word())
        && words.is_name(mention.end);
    let is_other = is_title
        || after > mention.end + 1 && words.is(after, FOES)
        || words.follows(mention.start, &["and"])
            && (words.is_verb(after)
                || words.follows(mention.start - 1, &[","])
                    && words.plain(after).is_some_and(Token::is_content_word));
    (verb_end..mention.start).map(cost).sum::<f32>() + if is_other { OTHER_PARTY } else { 0.0 }
}
