//! What the look of a name tells.

use std::ops::Range;

use crate::text::english::names::{is_impersonal, is_title};
use crate::text::{Shape, Token, WordClass, name_at};
use crate::util::hash::mix;

/// Such as "Ada Venn", "J. R. Rusk" or "Ludwig van Beethoven".
pub fn looks_personal(name: &[Token], text: &str) -> bool {
    let is_word = |own: &Token| {
        own.shape == Shape::Capital && own.class() == WordClass::Open && !is_impersonal(*own)
    };
    let is_part = |own: &Token| {
        is_word(own)
            || own.is_any(&[
                ".", "-", "'", "a", "i", "s", "van", "von", "de", "da", "di", "du", "der", "bin",
                "al",
            ])
    };
    let words = name.iter().filter(|own| is_word(own)).count();
    let is_surname = |own: &Token| is_word(own) && own.text(text).contains(char::is_lowercase);
    (2..=5).contains(&words)
        && name[0].shape == Shape::Capital
        && name.iter().all(is_part)
        && name.last().is_some_and(is_surname)
}

/// A hash of some tokens, whatever their case and spacing.
pub fn key_of(tokens: &[Token]) -> u64 {
    tokens.iter().fold(0, |key, own| mix(key, own.word))
}

/// Whether a capitalised stretch of a sentence is a whole name, and no part of a longer one.
/// `is_common` tells whether a word owes its capital to the start of the sentence.
pub fn stands_alone(
    sentence: &[Token],
    span: Range<usize>,
    is_common: impl Fn(Token) -> bool,
) -> bool {
    let at = |place: usize| sentence.get(place).copied();
    let is_capital = |place: usize| at(place).is_some_and(|own| own.shape == Shape::Capital);
    let before = span.start.wrapping_sub(1);
    let is_glue = |place: usize| at(place).is_some_and(|own| own.is("-") || own.is("&"));
    let is_initial =
        |place: usize| is_capital(place) && sentence[place].end - sentence[place].start == 1;
    let goes_back = match at(before) {
        Some(own) if own.shape == Shape::Capital => {
            !(is_title(own) || before == 0 && is_common(own) || own.is("the"))
        }
        Some(own) if own.is(".") => {
            is_initial(before.wrapping_sub(1))
                && !at(before.wrapping_sub(2)).is_some_and(|own| own.is("."))
        }
        Some(own) if own.is("of") => {
            is_capital(before.wrapping_sub(1))
                && is_impersonal(sentence[before - 1])
                && !sentence[before - 1].is_any(&["city", "state", "republic", "kingdom"])
        }
        _ => is_glue(before) && is_capital(before.wrapping_sub(1)),
    };
    let goes_on = is_capital(span.end) && !sentence[span.end].is("i")
        || is_glue(span.end) && is_capital(span.end + 1);
    !goes_back && !goes_on
}

/// The runs of capitalised words in a sentence.
pub fn capitalised_runs<'a>(
    sentence: &'a [Token],
    text: &'a str,
) -> impl Iterator<Item = Range<usize>> + 'a {
    let mut at = 0;
    std::iter::from_fn(move || {
        let is_start = |own: &Token| own.shape == Shape::Capital && own.class() == WordClass::Open;
        let start = at + sentence[at..].iter().position(is_start)?;
        let length = name_at(&sentence[start..], text).max(1);
        at = start
            + sentence[start..start + length]
                .iter()
                .position(|own| own.is_any(&["of", "the", "s"]) && own.shape == Shape::Lower)
                .unwrap_or(length);
        Some(start..at - usize::from(sentence[at - 1].is("'")))
    })
}

/// A title without its qualifier, and that qualifier: "Tarn (city)" and "Paris, Texas" have one.
pub fn unqualified(title: &str) -> (&str, &str) {
    let bracketed = title.strip_suffix(')').and_then(|own| own.rsplit_once(" ("));
    bracketed.or(title.split_once(", ")).unwrap_or((title, ""))
}
