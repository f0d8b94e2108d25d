//! Finds the words that say what a mention is like: "B is a fraud", "that idiot B", "B lied".

use std::ops::Range;

use super::distance::{as_object, as_other_object, past_aside, past_ending};
use crate::opinions::lexicon::{Expression, balance, is_denial};
use crate::text::english::opinion_grammar::{COPULAS, FOES, HARMS, QUOTES, SPEAKERS};
use crate::text::english::opinion_words::OpinionUse;
use crate::text::english::phrases::RELATIVES;
use crate::text::{Shape, WordClass, Words};

const MAX_PREDICATE: usize = 14;

pub struct Judgement<'a> {
    pub value: f32,
    pub leading: &'a Expression,
}

impl<'a> Judgement<'a> {
    pub fn of(all: &[&'a Expression]) -> Option<Self> {
        balance(all.iter().copied()).map(|(value, leading)| Self { value, leading })
    }
}

/// Whether a word only describes the noun after it, as "fraud" does in "a fraud investigator".
fn is_modifier(words: Words, expression: &Expression) -> bool {
    let Some(next) = words.plain(expression.tokens.end) else { return false };
    let is_joined = next.is("-") && next.start == words.tokens[expression.tokens.end - 1].end;
    is_joined
        || words.follows(expression.tokens.start, &["-", "less"])
        || next.is("than")
        || match expression.usage {
            OpinionUse::Epithet => {
                expression.prior > 0.0 && next.is_any(&["of", "to"])
                    || next.is_content_word()
                        && !next.is_verb(words.text)
                        && !next.is_adverb(words.text)
            }
            // "Was killed in"
            OpinionUse::Unknown if words.is_verb(expression.tokens.start) => {
                next.shape != Shape::Mark && !next.is_any(&["and", "but"])
            }
            // "Best known", "a great deal"
            _ => {
                words.is_verb(expression.tokens.end) && next.has_content()
                    || next.is_any(&["deal", "many", "friend", "friends"])
            }
        }
}

/// The judging words of a predicate that starts here: "a clever but corrupt man".
pub fn predicate<'a>(words: Words, start: usize, all: &'a [Expression]) -> Vec<&'a Expression> {
    let (mut found, mut at, mut others) = (Vec::new(), start, 0);
    while let Some(token) = words.plain(at)
        && at < start + MAX_PREDICATE
        && others < 3
    {
        if let Ok(place) = all.binary_search_by_key(&at, |expression| expression.tokens.start)
            && all[place].usage.judges()
        {
            found.extend(Some(&all[place]).filter(|expression| !is_modifier(words, expression)));
            (at, others) = (all[place].tokens.end, 0);
            continue;
        }
        if is_denial(words, at) {
            at += 2;
            continue;
        }
        match token.class() {
            WordClass::Determiner | WordClass::Adverb | WordClass::Coordinator => {}
            _ if token.is_any(QUOTES)
                || token.is_any(&[",", "-", "but", "so", "one", "nothing"]) => {}
            _ if token.is_adverb(words.text)
                || token.is("of") && words.follows(at, &["one", "bit", "kind"]) => {}
            WordClass::Open
                if token.shape == Shape::Lower
                    && !words.is_verb(at)
                    && !token.text(words.text).ends_with("ing") =>
            {
                others += 1
            }
            _ => break,
        }
        at += 1;
    }
    found
}

/// The place after "B's service", which stands for B. A relative does not.
fn past_belonging(words: Words, target: &Range<usize>) -> Option<usize> {
    let start = past_ending(words, target.end);
    let is_noun = |&at: &usize| {
        words.plain(at).is_some_and(|token| {
            token.is_content_word()
                && !token.is_any(RELATIVES)
                && !token.is_any(FOES)
                && !token.is_any(HARMS)
        })
    };
    let end = start + (start..).take(2).take_while(is_noun).count();
    (start == target.end + 2 && end > start && words.is(end, COPULAS)).then_some(end)
}

/// What the sentence says that the mention is or does.
pub fn about<'a>(
    words: Words,
    target: &Range<usize>,
    all: &'a [Expression],
) -> Option<Judgement<'a>> {
    let is_owner = words.is(target.end, &["'"]);
    let after = if is_owner { target.end } else { past_ending(words, target.end) };
    let mut found = Vec::new();
    let aside = past_aside(words, after, words.tokens.len());
    let is_second_of_two = words.follows(target.start, &["and"])
        && (target.start.saturating_sub(8)..target.start).any(|at| words.is(at, &["between"]));
    let is_subject = as_other_object(words, target) == 0.0 && !is_second_of_two;
    if is_subject && words.is(after, &[","]) && words.is(after + 1, &["a", "an", "that"]) {
        found.extend(
            predicate(words, after + 1, all)
                .into_iter()
                .filter(|expression| aside.is_none_or(|end| expression.tokens.end < end)),
        );
    }
    let relative = (after..after + 2).find(|&at| words.is(at, &["who"]));
    if relative.is_some() || is_subject {
        let start = relative
            .map(|at| at + 1)
            .or(aside)
            .or_else(|| past_belonging(words, target))
            .unwrap_or(after);
        let is_helper = |&at: &usize| {
            words.is(at, COPULAS)
                || words.plain(at).is_some_and(|token| {
                    token.class() == WordClass::Auxiliary || token.is_adverb(words.text)
                })
        };
        let end = start + (start..).take(5).take_while(is_helper).count();
        if (start..end).any(|at| words.is(at, COPULAS)) {
            found.extend(
                predicate(words, end, all)
                    .into_iter()
                    .filter(|expression| expression.usage != OpinionUse::Deed),
            );
        } else {
            found.extend(all.iter().find(|expression| {
                expression.usage == OpinionUse::Deed && expression.tokens.start == end
            }));
        }
    }
    let is_attribute = |expression: &&Expression| {
        expression.tokens.end == target.start
            && matches!(expression.usage, OpinionUse::Epithet | OpinionUse::Quality)
            && words.follows(expression.start, &["the", "that", "this"])
            && expression.sureness > 0.6
            && words.plain(target.end).is_none_or(|next| {
                !next.is_content_word()
                    || words.is_verb(target.end)
                    || words.opens(expression.start - 1) && next.text(words.text).ends_with('s')
            })
    };
    found.extend(all.iter().find(is_attribute));
    Judgement::of(&found)
}

/// Whether it is the speaker's own act towards the target: "I admire B".
pub fn is_own_act(words: Words, target: &Range<usize>, expression: &Expression) -> bool {
    let is_helper = |&at: &usize| {
        words.is(at, &["'", "m", "re", "ve", "a", "an", "big"])
            || words.plain(at).is_some_and(|token| {
                token.class() == WordClass::Auxiliary || token.is_adverb(words.text)
            })
    };
    let start =
        expression.start - (0..expression.start).rev().take(5).take_while(is_helper).count();
    // "World War I"
    let is_numeral = start > 1 && words.is_name(start - 2) && !words.opens(start - 2);
    let is_passive = words.is(expression.tokens.end, &["by"]);
    (words.follows(start, SPEAKERS) && !is_numeral || words.is(expression.tokens.start, SPEAKERS))
        && expression.tokens.end <= target.start
        && as_object(words, expression.tokens.end, target) < 0.5
        && !(expression.is_reversed() && expression.prior < 0.0)
        && match expression.usage {
            OpinionUse::Act | OpinionUse::Attitude | OpinionUse::Partisan => !is_passive,
            OpinionUse::Reaction => words.is(expression.tokens.end, &["by", "with", "in", "at"]),
            _ => false,
        }
}
