//! What the look of a name tells.

use std::ops::Range;

use crate::text::english::name_words::{NameWord, NameWords};
use crate::text::english::names::{is_impersonal, is_title};
use crate::text::{Shape, Token, WordClass, name_at};
use crate::util::hash::mix;

/// Such as "Ada Venn", "J. R. Rusk" or "Ludwig van Beethoven".
pub fn looks_personal(name: &[Token], text: &str) -> bool {
    let is_word = |token: &Token| {
        token.shape == Shape::Capital && token.class() == WordClass::Open && !is_impersonal(*token)
    };
    let is_part = |token: &Token| {
        is_word(token)
            || token.is_any(&[
                ".", "-", "'", "a", "i", "s", "van", "von", "de", "da", "di", "du", "der", "bin",
                "al",
            ])
    };
    let words = name.iter().filter(|token| is_word(token)).count();
    let is_surname =
        |token: &Token| is_word(token) && token.text(text).contains(char::is_lowercase);
    (2..=5).contains(&words)
        && name[0].shape == Shape::Capital
        && name.iter().all(is_part)
        && name.last().is_some_and(is_surname)
}

/// A hash of some tokens, whatever their case, spacing and full stops.
pub fn key_of(tokens: &[Token]) -> u64 {
    tokens.iter().fold(0, |key, &token| extend_key(key, token))
}

pub fn extend_key(key: u64, token: Token) -> u64 {
    if token.is(".") { key } else { mix(key, token.word) }
}

/// A firm's name without its "Inc.".
pub fn without_legal_form(name: &[Token]) -> &[Token] {
    let is_kept = |&token: &Token| {
        !token.is_any(&[",", "."]) && !NameWords::of(token).has(NameWord::LegalForm)
    };
    name.iter().rposition(is_kept).map_or(name, |last| &name[..=last])
}

pub fn is_initial(token: Token, text: &str) -> bool {
    token.shape == Shape::Capital && token.text(text).chars().nth(1).is_none()
}

/// Such as "UN".
pub fn is_in_capitals(token: Token, text: &str) -> bool {
    token.shape == Shape::Capital
        && token.end - token.start > 1
        && !token.text(text).contains(char::is_lowercase)
}

/// Such as "U.S".
pub fn is_dotted_acronym(name: &[Token], text: &str) -> bool {
    name.len() > 2 && name.iter().all(|&token| token.is(".") || is_initial(token, text))
}

/// The letters of a name such as "UN" or "U.N".
pub fn as_acronym(name: &[Token], text: &str) -> Option<String> {
    let is_acronym =
        matches!(name, &[word] if is_in_capitals(word, text)) || is_dotted_acronym(name, text);
    is_acronym
        .then(|| name.iter().filter(|token| !token.is(".")).map(|token| token.text(text)).collect())
}

/// The first letters of a name's capitalised words.
pub fn acronym_of(name: &[Token], text: &str) -> String {
    let words = name.iter().filter(|token| token.shape == Shape::Capital);
    words.filter_map(|token| token.text(text).chars().next()).collect()
}

/// Whether a capitalised stretch of a sentence is a whole name, and no part of a longer one.
/// `is_common` tells whether a word owes its capital to the start of the sentence.
pub fn stands_alone(
    sentence: &[Token],
    span: Range<usize>,
    is_common: impl Fn(Token) -> bool,
) -> bool {
    let at = |place: usize| sentence.get(place).copied();
    let is_capital = |place: usize| at(place).is_some_and(|token| token.shape == Shape::Capital);
    let before = span.start.wrapping_sub(1);
    let is_glue = |place: usize| at(place).is_some_and(|token| token.is("-") || token.is("&"));
    let is_initial =
        |place: usize| is_capital(place) && sentence[place].end - sentence[place].start == 1;
    let goes_back = match at(before) {
        Some(token) if token.shape == Shape::Capital => {
            !(is_title(token) || before == 0 && is_common(token) || token.is("the"))
        }
        Some(token) if token.is(".") => {
            is_initial(before.wrapping_sub(1))
                && !at(before.wrapping_sub(2)).is_some_and(|token| token.is("."))
        }
        Some(token) if token.is("of") => {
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
        let is_start =
            |token: &Token| token.shape == Shape::Capital && token.class() == WordClass::Open;
        let start = at + sentence[at..].iter().position(is_start)?;
        let length = name_at(&sentence[start..], text).max(1);
        at = start
            + sentence[start..start + length]
                .iter()
                .position(|token| token.is_any(&["of", "the", "s"]) && token.shape == Shape::Lower)
                .unwrap_or(length);
        Some(start..at - usize::from(sentence[at - 1].is("'")))
    })
}

/// A title without its qualifier, and that qualifier: "Tarn (city)" and "Paris, Texas" have one.
pub fn unqualified(title: &str) -> (&str, &str) {
    let bracketed = title.strip_suffix(')').and_then(|open| open.rsplit_once(" ("));
    bracketed.or(title.split_once(", ")).unwrap_or((title, ""))
}
