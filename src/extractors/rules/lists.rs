//! How far a slot reaches around its mention: over an article, an insertion, or the rest of a list.
//!
//! Pair TSV marks two mentions only, so a list's other items are known by their look.

use std::ops::Range;

use crate::text::{Shape, Token, Words, insertion_at, noun_phrases};

/// Places between tokens, as bits that count from the start of a part.
pub type Places = u128;

const OPENERS: &[&str] = &["the", "a", "an", "\"", "“"];
const CLOSERS: &[&str] = &["\"", "”"];

pub struct Extent {
    /// Where the slot may start, in the part before the mention.
    pub starts: Places,
    /// Where it may end, in the part after it.
    pub ends: Places,
}

/// For the mention that lies between two parts.
pub fn extent(words: Words, [before, after]: [Range<usize>; 2], is_list: bool) -> Extent {
    let [left, right] = [&before, &after].map(|part| &words.tokens[part.clone()]);
    let mut extent =
        Extent { starts: with_openers(left, left.len()), ends: with_closers(right, 0) };
    extent.ends |= 1 << insertion_at(right, words.text);
    if !is_list || before.end == after.start {
        return extent;
    }
    let is_name = |item: &[Token]| {
        item.iter().all(|token| token.shape != Shape::Lower)
            || item.last().is_some_and(|last| last.shape != Shape::Lower)
    };
    let mention_is_name = is_name(&words.tokens[before.end..after.start]);
    let items = |part: &[Token], opens: bool| {
        let mut all = noun_phrases(part, words.text, opens);
        all.retain(|item| {
            is_name(&part[item.clone()]) == mention_is_name || opens && item.start == 0
        });
        all
    };
    // A list needs its "and": "born in Tarn, France" has none.
    let mut is_joined = false;
    if separator(right, past_item(right, words.text, 0)).is_some() {
        let mut end = 0;
        for item in items(right, false) {
            let Some((next, joins)) = separator(right, past_item(right, words.text, end)) else {
                break;
            };
            if item.start < next {
                continue;
            } else if with_openers(right, item.start) & 1 << next == 0 {
                break;
            }
            (end, is_joined) = (item.end, is_joined || joins);
            extent.ends |= with_closers(right, end);
        }
    }
    let (mut starts, mut start, mut is_last) = (extent.starts, left.len(), None);
    if left.iter().rev().take(3).any(|token| token.is_any(&[",", "and", "or", "&", "as"])) {
        for item in items(left, before.start == 0).into_iter().rev() {
            match separator(left, past_item(left, words.text, item.end)) {
                Some((next, joins)) if with_openers(left, start) & 1 << next != 0 => {
                    start = item.start;
                    starts |= with_openers(left, start);
                    is_last = is_last.or(Some(joins));
                }
                _ if left[item.end..start].iter().any(|token| token.is(")")) => {}
                _ => break,
            }
        }
    }
    // In "Ada founded Quill and Bo founded Ink", Bo starts a clause.
    let has_verb = |tokens: &[Token]| tokens.iter().any(|token| token.is_verb(words.text));
    let clause =
        words.tokens[..before.start + start].rsplit(|token| token.is_any(&[",", ";"])).next();
    let is_subject = has_verb(&right[..right.len().min(1)]) && clause.is_some_and(has_verb);
    if (is_joined || is_last == Some(true)) && !is_subject {
        extent.starts = starts;
    }
    extent
}

fn with_openers(tokens: &[Token], start: usize) -> Places {
    let count =
        tokens[..start].iter().rev().take(2).take_while(|token| token.is_any(OPENERS)).count();
    (start - count..=start).fold(0, |places, place| places | 1 << place)
}

fn with_closers(tokens: &[Token], end: usize) -> Places {
    let is_quoted = tokens.get(end).is_some_and(|token| token.is_any(CLOSERS));
    1 << end | 1 << (end + usize::from(is_quoted))
}

/// The place after an item's closing quote and what it has in brackets.
fn past_item(tokens: &[Token], text: &str, end: usize) -> usize {
    let end = with_closers(tokens, end).ilog2() as usize;
    let words = Words { text, tokens, mentions: &[] };
    if words.is(end, &["("]) { words.aside_end(end).map_or(end, |close| close + 1) } else { end }
}

/// The place after the separator that starts here, and whether it has a word such as "and".
fn separator(tokens: &[Token], start: usize) -> Option<(usize, bool)> {
    let word = start + usize::from(tokens.get(start)?.is(","));
    match tokens[word..] {
        [first, ..] if first.is_any(&["and", "or", "&"]) => Some((word + 1, true)),
        [first, well, last, ..] if first.is("as") && well.is("well") && last.is("as") => {
            Some((word + 3, true))
        }
        _ => (word > start).then_some((word, false)),
    }
}
