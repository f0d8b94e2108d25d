//! Opinions whose wording links the holder to the target, as "criticised" and "a fan of" do.

use std::ops::Range;

use super::Stance;
use super::claims::is_reporting;
use super::distance::{OUT_OF_REACH, as_object, as_other_object, as_subject, past_ending};
use super::parties::Parties;
use crate::opinions::lexicon::Expression;
use crate::text::english::opinion_grammar::{COPULAS, LINKS, OWNING, PASSIVE_HELPERS, RECEIVING};
use crate::text::english::opinion_words::OpinionUse;
use crate::text::{Shape, WordClass, Words, is_plural};

/// What an order of words costs that is less usual than "A praised B".
const INVERTED: f32 = 0.2;
/// What an attitude costs that nothing ties to the holder.
const UNOWNED: f32 = 1.3;

pub fn stance(words: Words, parties: &Parties, expression: &Expression) -> Option<Stance> {
    // Not to criticise is not to support.
    if expression.is_reversed() && expression.prior < 0.0 {
        return None;
    }
    let Parties { holder, target } = parties;
    let cost = match expression.usage {
        OpinionUse::Act | OpinionUse::Attitude => acting(words, holder, target, expression),
        OpinionUse::Reaction => acting(words, target, holder, expression)
            .min(affected(words, holder, target, expression)),
        OpinionUse::Partisan => belonging(words, holder, target, expression),
        OpinionUse::Unknown if is_reporting(words, expression.tokens.start) => return None,
        OpinionUse::Unknown
            if words.is_verb(expression.tokens.start)
                || words.follows(expression.tokens.start, &["to"])
                || expression.start == holder.end =>
        {
            0.5 + acting(words, holder, target, expression)
        }
        OpinionUse::Epithet | OpinionUse::Quality | OpinionUse::Deed | OpinionUse::Unknown => {
            return None;
        }
    };
    Some(Stance::of(words, expression, expression.value, cost, None))
}

fn before_adverbs(words: Words, place: usize) -> usize {
    let is_adverb = |&at: &usize| words.plain(at).is_some_and(|token| token.is_adverb(words.text));
    place - (0..place).rev().take(3).take_while(is_adverb).count()
}

fn is_passive(words: Words, expression: &Expression) -> bool {
    let verb = expression.tokens.start;
    expression.usage != OpinionUse::Attitude
        && words.is_verb(verb)
        && !(words.is(verb, &["opposed"]) && words.is(verb + 1, &["to"]))
        && (words.follows(before_adverbs(words, verb), PASSIVE_HELPERS)
            || words.is(expression.tokens.end, &["by", "of"]))
}

/// Whether it is a noun or an adjective, as "support" is in "their support".
fn is_nominal(words: Words, expression: &Expression) -> bool {
    let Range { start, end } = expression.tokens;
    let is_inflected =
        words.is_verb(start) || words.tokens[start].text(words.text).ends_with("ing");
    let has_article =
        words.before(before_adverbs(words, expression.start), 1).is_some_and(|token| {
            token.class() == WordClass::Determiner && !token.is_any(&["both", "all", "each", "no"])
                || token.class() == WordClass::Possessive
                    && (!token.is("s")
                        || !is_inflected && words.follows(expression.start - 1, &["'"]))
        });
    expression.usage == OpinionUse::Attitude
        || has_article
        || !is_inflected
            && end == start + 1
            && words.is(end, LINKS)
            && !words.follows(start, &["to"])
}

/// Nouns often have no holder in the sentence: "polls show support for B".
fn as_owner(words: Words, holder: &Range<usize>, expression: &Expression) -> f32 {
    let Range { start, end } = expression.tokens;
    let is_owning = |at: usize| {
        words.is(at, OWNING)
            || words.is(at, COPULAS)
            || at == holder.end && words.is(at, &["'", "s"])
    };
    match () {
        () if !is_nominal(words, expression) => 0.0,
        () if !words.is(end, LINKS) && end == start + 1 && !words.is(end, &["with", "in"]) => {
            OUT_OF_REACH
        }
        () if words.is(end, &["at"]) && expression.prior > 0.0 => OUT_OF_REACH,
        () if (holder.end.max(start.saturating_sub(4))..start).any(is_owning) => 0.0,
        () => UNOWNED,
    }
}

/// "Has the support of A"
fn is_of_holder(words: Words, expression: &Expression) -> bool {
    let start = if expression.is_reversed() { expression.tokens.start } else { expression.start };
    let has = words
        .before(start, 2)
        .is_some_and(|token| token.is_any(RECEIVING) || token.is_any(&["has", "have", "had"]));
    has && words.follows(start, &["the"]) && words.is(expression.tokens.end, &["of"])
}

fn is_received(words: Words, expression: &Expression) -> bool {
    let start = expression.tokens.start;
    !words.is_verb(start)
        && (words.is(start, &["under"])
            || words.is(expression.tokens.end, &["from", "by"])
            || is_of_holder(words, expression)
            || (1..=2).any(|places| {
                words.before(start, places).is_some_and(|token| token.is_any(RECEIVING))
            }))
}

/// The cost of reading `doer` as the one who does it, and `done_to` as its object.
fn acting(
    words: Words,
    doer: &Range<usize>,
    done_to: &Range<usize>,
    expression: &Expression,
) -> f32 {
    let Range { start, end } = expression.tokens;
    let is_turned = is_passive(words, expression) || is_received(words, expression);
    let agent = |from: usize| {
        let by = (from..doer.start).take(8).find(|&at| {
            words.is(at, &["by", "from"]) || at == end && is_of_holder(words, expression)
        });
        by.map_or(OUT_OF_REACH, |by| 0.2 * (by - from) as f32 + as_object(words, by + 1, doer))
    };
    match [doer.end <= start, done_to.end <= start] {
        [true, false] if !is_turned => {
            as_subject(words, doer, start)
                + as_owner(words, doer, expression)
                + as_object(words, end, done_to)
        }
        [false, true]
            if is_turned && !words.follows(start, &["a", "an", "the"])
                || is_of_holder(words, expression) =>
        {
            INVERTED + as_subject(words, done_to, start) + agent(end)
        }
        // "Criticism of B by A"
        [false, false] if done_to.end < doer.start && !words.is_verb(start) => {
            0.5 + as_object(words, end, done_to) + 2.0 * agent(past_ending(words, done_to.end))
        }
        // "B won A's praise"
        [true, true]
            if done_to.end < doer.start
                && words.follows(doer.start, RECEIVING)
                && words.is(doer.end, &["'"])
                && past_ending(words, doer.end) == expression.start =>
        {
            INVERTED + as_subject(words, done_to, doer.start)
        }
        // "B, whom A praised"
        [true, true] if done_to.end < doer.start && !is_turned => {
            let mut between = past_ending(words, done_to.end)..doer.start;
            let is_relative = between.any(|at| words.is(at, &["whom", "which", "who"]));
            let has_no_object = words.tokens.get(end).is_none_or(|token| {
                matches!(token.class(), WordClass::Mark | WordClass::Preposition)
                    || words.is_verb(end)
            });
            let gap = 0.3 * (doer.start - done_to.end) as f32;
            if is_relative && has_no_object {
                gap + as_subject(words, doer, start)
            } else {
                OUT_OF_REACH
            }
        }
        _ => OUT_OF_REACH,
    }
}

/// "A is disappointed in B"
fn affected(
    words: Words,
    holder: &Range<usize>,
    target: &Range<usize>,
    expression: &Expression,
) -> f32 {
    let Range { start, end } = expression.tokens;
    if holder.end <= start && end < target.start && words.is(end, &["with", "in", "at", "by"]) {
        as_subject(words, holder, start) + as_object(words, end + 1, target)
    } else {
        OUT_OF_REACH
    }
}

/// "A, a critic of B", "A, a B critic", "B critic A" and "the anti-B A".
fn belonging(
    words: Words,
    holder: &Range<usize>,
    target: &Range<usize>,
    expression: &Expression,
) -> f32 {
    let Range { start, end } = expression.tokens;
    let is_prefix = words.tokens[end - 1].shape == Shape::Mark;
    let whole = match () {
        () if past_ending(words, target.end) == start && !is_prefix => target.start..end,
        () if is_prefix && target.start == end => start..target.end,
        () if end <= target.start && (words.is(end, &["of"]) || words.is(end - 1, &["of"])) => {
            start..target.end
        }
        () => return OUT_OF_REACH,
    };
    let inside = if end < target.start { as_object(words, end, target) } else { 0.0 };
    if holder.end <= whole.start {
        // In "A met a B critic", the critic is someone else.
        let describes = |at: usize| {
            words.is(at, COPULAS)
                || words.is(
                    at,
                    &[",", "-", "who", "a", "an", "the", "one", "of", "has", "have", "had", "as"],
                )
                || words.plain(at).is_some_and(|token| token.is_adverb(words.text))
                || at + 3 >= whole.start && words.tokens[at].has_content() && !words.is_verb(at)
        };
        let gap = past_ending(words, holder.end)..whole.start;
        let is_linked = gap.clone().any(|at| words.is(at, COPULAS) || words.is(at, &[","]));
        let others = gap.take(40).filter(|&at| !describes(at)).count() as f32;
        inside
            + others
            + if is_linked { 0.5 * as_other_object(words, holder) } else { UNOWNED + 1.0 }
    } else if whole.end <= holder.start && !is_plural(words.tokens[start].text(words.text)) {
        INVERTED
            + inside
            + (whole.end..holder.start)
                .take(9)
                .filter(|&at| !words.is_name(at) && !words.is(at, &[",", "."]))
                .count() as f32
    } else {
        OUT_OF_REACH
    }
}
