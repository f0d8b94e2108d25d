//! Finds names and simple noun phrases that no link marks.

use std::ops::Range;

use super::english::forms::is_plural;
use super::english::names::PARTICLES;
use super::english::phrases::{BEFORE_VERBS, LIGHT_VERBS};
use super::words::Words;
use super::{Shape, Token, WordClass};

const MAX_NAME_TOKENS: usize = 12;

/// Whether the word has a capital letter anywhere, as "Tarn", "eBay" and "3M" do.
fn is_capitalised(token: Token, text: &str) -> bool {
    token.shape == Shape::Capital || token.text(text).contains(char::is_uppercase)
}

/// The length of the name that the tokens start with, which may be 0.
pub fn name_at(tokens: &[Token], text: &str) -> usize {
    let mut length = 0;
    for (index, &token) in tokens.iter().enumerate().take(MAX_NAME_TOKENS) {
        let after_initial = || tokens[index - 1].text(text).chars().count() <= 2;
        if is_capitalised(token, text) || token.shape == Shape::Number && index > 0 {
            length = index + 1;
        } else if index == 0
            || !(token.is_any(PARTICLES)
                || token.is_any(&["-", "&", "'"])
                || token.is("s") && tokens[index - 1].is("'")
                || token.is(".") && after_initial())
        {
            break;
        }
    }
    length
}

/// The length of the aside that the tokens start with, if a verb follows it, as in
/// ", who never drank, married" or "(1903–1988) wrote". Otherwise 0.
pub fn insertion_at(tokens: &[Token], text: &str) -> usize {
    let is_insertion = match tokens {
        [open, ..] if open.is("(") => true,
        [open, first, ..] => {
            open.is(",") && first.shape == Shape::Lower && !first.is_any(&["and", "or", "but"])
        }
        _ => false,
    };
    if !is_insertion {
        return 0;
    }
    let Some(end) = (Words { text, tokens, mentions: &[] }).aside_end(0) else { return 0 };
    let next = tokens[end + 1..].iter().find(|token| !token.is_adverb(text));
    if next.is_some_and(|verb| verb.is_verb(text)) { end + 1 } else { 0 }
}

/// Whether what stands before these tokens only describes them: "Bo's sister", "Tarn-based".
pub fn is_modifier(after: &[Token]) -> bool {
    match after {
        [mark, next, ..] if mark.is("'") => next.is("s"),
        [mark, next, ..] if mark.is("-") => mark.end == next.start && next.shape == Shape::Lower,
        _ => false,
    }
}

/// The names and the runs of nouns and adjectives among some tokens. `opens` tells whether they
/// start a sentence, where a capital letter says nothing.
pub fn noun_phrases(tokens: &[Token], text: &str, opens: bool) -> Vec<Range<usize>> {
    let is_nominal = |token: Token| {
        token.class() == WordClass::Open
            && token.shape != Shape::Number
            && !token.is_verb(text)
            && !token.is_adverb(text)
    };
    let (mut phrases, mut start) = (Vec::new(), 0);
    while start < tokens.len() {
        let is_first = opens && start == 0;
        let mut end = start;
        let follows_noun = phrases.last().is_some_and(|last: &Range<usize>| last.end == start);
        let takes_verb = follows_noun || start > 0 && tokens[start - 1].is_any(BEFORE_VERBS);
        let next_is_nominal = tokens.get(start + 1).is_some_and(|&next| is_nominal(next));
        let is_verb = tokens[start].shape == Shape::Lower
            && (takes_verb && next_is_nominal || tokens[start].is_any(LIGHT_VERBS));
        if !is_verb
            && (is_nominal(tokens[start]) || !is_first && tokens[start].shape == Shape::Capital)
        {
            end += name_at(&tokens[start..], text);
            // A plural ends its phrase, since what follows it is mostly a verb.
            let is_over = |end: usize| {
                end > start && {
                    let last = tokens[end - 1];
                    (last.shape == Shape::Lower || is_first && end == 1)
                        && is_plural(last.text(text))
                }
            };
            while let Some(&next) = tokens.get(end)
                && !is_over(end)
            {
                let joined = tokens.get(end + 1).is_some_and(|after| after.shape != Shape::Mark);
                if next.is("-") && end > start && joined {
                    end += 2;
                } else if next.shape == Shape::Lower
                    && is_nominal(next)
                    && !next.is_any(LIGHT_VERBS)
                {
                    end += 1;
                } else {
                    break;
                }
            }
        }
        if end > start {
            phrases.push(start..end);
        }
        start = end.max(start + 1);
    }
    phrases
}
