//! Finds who says what a sentence reports.

use std::ops::Range;

use crate::text::english::speech::names_source;
use crate::text::words::Words;
use crate::text::{Shape, WordClass};

const MAX_SPEAKER_TOKENS: usize = 6;

/// The tokens that name the speaker, if the sentence has them.
pub fn speaker(words: Words) -> Option<Range<usize>> {
    (0..words.tokens.len()).find_map(|index| {
        if words.is(index, &["according"]) {
            phrase_after(words, index + 2)
        } else if !words.plain(index).is_some_and(names_source) {
            None
        } else if words.is(index + 1, &["by"]) {
            phrase_after(words, index + 2)
        } else if words.follows(index, &[",", "\"", "”"]) {
            phrase_after(words, index + 1)
        } else {
            phrase_before(words, index)
        }
    })
}

fn is_nominal(words: Words, index: usize) -> bool {
    use WordClass::{Determiner, Open, Possessive};
    words.in_mention(index)
        || words.plain(index).is_some_and(|word| {
            matches!(word.class(), Open | Determiner | Possessive) && !words.is_verb(index)
                || word.is_any(&["'", "he", "she", "they"])
        })
}

fn phrase_after(words: Words, start: usize) -> Option<Range<usize>> {
    let length = (start..).take(MAX_SPEAKER_TOKENS).take_while(|&at| is_nominal(words, at)).count();
    (length > 0).then_some(start..start + length)
}

/// The subject of an active verb. In "X was said to", X says nothing.
fn phrase_before(words: Words, verb: usize) -> Option<Range<usize>> {
    let is_helper = |at: &usize| {
        words.is(*at, &["has", "have", "had"])
            || words.plain(*at).is_some_and(|w| w.is_adverb(words.text))
    };
    let end = verb - (0..verb).rev().take(3).take_while(is_helper).count();
    let length =
        (0..end).rev().take(MAX_SPEAKER_TOKENS).take_while(|&at| is_nominal(words, at)).count();
    // "The claims" and "X's alleged wife" have no verb.
    let last = words.tokens[..end].last()?;
    let is_noun = last.shape != Shape::Mark
        && !matches!(last.class(), WordClass::Determiner | WordClass::Possessive);
    (length > 0 && is_noun).then_some(end - length..end)
}
