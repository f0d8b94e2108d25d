//! Splits text into words and marks, and hashes them without building strings.
//!
//! A word is a run of letters and digits, and every other mark stands alone. So raw and
//! pre-tokenised text give the same tokens, and a model trained on one reads the other.

use std::ops::Range;

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// The letters of a word that stand for all its forms. A prefix works in any language.
pub const STEM_CHARS: usize = 5;
/// How far back a token is looked for, in bytes per token.
const LOOKBACK_BYTES: usize = 24;
const EMPTY_HASH: u64 = 0xCBF2_9CE4_8422_2325;
const HASH_PRIME: u64 = 0x0000_0100_0000_01B3;
const NOT: u64 = word_hash("not");

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    Lower = 1,
    Capital,
    Number,
    Mark,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token {
    /// A hash of the token in lower case.
    pub word: u64,
    /// A hash of its first letters in lower case.
    pub stem: u64,
    /// Bytes into the text.
    pub start: u32,
    pub end: u32,
    pub shape: Shape,
}

impl Token {
    /// The token of a known length that follows the byte `from` and any white space.
    #[inline]
    pub(super) fn after(text: &str, from: usize, length: usize) -> Self {
        let bytes = text.as_bytes();
        let start = from + usize::from(bytes[from] == b' ');
        let letters = &bytes[start..start + length];
        let (mut word, mut stem) = (EMPTY_HASH, EMPTY_HASH);
        // Nearly all tokens are one mark, or plain letters and digits, after one space or none.
        let mut is_plain = letters[0].is_ascii_graphic()
            && !(length > 2 && matches!(letters[1], b'\'' | b'`' | b' '));
        for (place, letter) in letters.iter().enumerate() {
            is_plain &= letter.is_ascii();
            word = (word ^ u64::from(letter.to_ascii_lowercase())).wrapping_mul(HASH_PRIME);
            stem = if place < STEM_CHARS { word } else { stem };
        }
        if is_plain {
            let (end, shape) = ((start + length) as u32, shape_of(letters[0].into()));
            return Self { word, stem, start: start as u32, end, shape };
        }
        let mut start = text.len() - text[from..].trim_start().len();
        next_token(&text[..start + length], &mut start).expect("a token is not empty")
    }

    pub fn text(self, text: &str) -> &str {
        &text[self.start as usize..self.end as usize]
    }

    /// Whether it is this word, which is in lower case.
    #[inline(always)]
    pub fn is(self, word: &str) -> bool {
        self.word == word_hash(word)
    }

    #[inline(always)]
    pub fn is_any(self, words: &[&str]) -> bool {
        words.iter().any(|word| self.is(word))
    }
}

/// The hash of a token that is in lower case.
#[inline(always)]
pub const fn word_hash(word: &str) -> u64 {
    let (bytes, mut hash, mut index) = (word.as_bytes(), EMPTY_HASH, 0);
    while index < bytes.len() {
        // A constant function cannot call `chars`, so UTF-8 is decoded here.
        let length = bytes[index].leading_ones();
        let mut character = (bytes[index] & (0x7F >> length)) as u64;
        index += 1;
        while length > 0 && index < bytes.len() && bytes[index].leading_ones() == 1 {
            character = character << 6 | (bytes[index] & 0x3F) as u64;
            index += 1;
        }
        hash = (hash ^ character).wrapping_mul(HASH_PRIME);
    }
    hash
}

pub fn tokens(text: &str) -> impl Iterator<Item = Token> {
    tokens_in(text, 0..text.len())
}

/// The tokens of a part of a text, with their places in the whole.
#[inline]
pub fn tokens_in(text: &str, bytes: Range<usize>) -> impl Iterator<Item = Token> {
    let (text, mut at) = (&text[..bytes.end], bytes.start);
    std::iter::from_fn(move || next_token(text, &mut at))
}

#[inline(always)]
fn next_token(text: &str, at: &mut usize) -> Option<Token> {
    let mut first = char_at(text, *at)?;
    while first.is_whitespace() {
        *at += first.len_utf8();
        first = char_at(text, *at)?;
    }
    let start = *at as u32;
    if let Some(length) = short_not(text, *at) {
        *at += length;
        return Some(Token { word: NOT, stem: NOT, start, end: *at as u32, shape: Shape::Lower });
    }
    let mut word = extend_hash(EMPTY_HASH, first);
    let (mut stem, mut length, mut end) = (word, 1, *at + first.len_utf8());
    if joins_word(first) {
        while let Some(next) = char_at(text, end)
            && joins_word(next)
            && short_not(text, end).is_none()
        {
            (word, length, end) = (extend_hash(word, next), length + 1, end + next.len_utf8());
            stem = if length <= STEM_CHARS { word } else { stem };
        }
    }
    if matches!(text.as_bytes().get(end), Some(0xCC | 0xCD)) && joins_word(first) {
        (word, stem, end) = composed(text, *at);
    }
    *at = end;
    Some(Token { word, stem, start, end: end as u32, shape: shape_of(first) })
}

/// The hashes and the end of a word whose accents are written apart from their letters.
#[cold]
fn composed(text: &str, start: usize) -> (u64, u64, usize) {
    let written =
        text[start..].split(|c| !joins_word(c) && !is_combining_mark(c)).next().unwrap_or_default();
    let hash = |letters: usize| written.nfc().take(letters).fold(EMPTY_HASH, extend_hash);
    (hash(usize::MAX), hash(STEM_CHARS), start + written.len())
}

#[inline(always)]
fn char_at(text: &str, at: usize) -> Option<char> {
    let byte = *text.as_bytes().get(at)?;
    if byte.is_ascii() { Some(byte.into()) } else { text[at..].chars().next() }
}

/// The length of an "n't", so that "didn't" and the pre-tokenised "did n't" and "didn ' t" all read as "did not".
#[inline(always)]
fn short_not(text: &str, at: usize) -> Option<usize> {
    match text.as_bytes()[at..] {
        [b'n', b'\'' | b'`' | 0xC2 | 0xCA | 0xE2, ..]
        | [b'n', b' ', b'\'' | b'`' | 0xC2 | 0xCA | 0xE2, ..] => {}
        _ => return None,
    }
    let rest = &text[at + 1..];
    let rest =
        rest.strip_prefix(' ').unwrap_or(rest).strip_prefix(['\'', '’', '‘', '`', '´', 'ʼ'])?;
    let rest = rest.strip_prefix(' ').unwrap_or(rest).strip_prefix('t')?;
    (!rest.starts_with(joins_word)).then_some(text.len() - rest.len() - at)
}

/// Replaces `found` with the last `count` tokens of `text`, in their order.
pub fn tokens_before(text: &str, count: usize, found: &mut Vec<Token>) {
    let mut start = text.len().saturating_sub(count * LOOKBACK_BYTES);
    while !text.is_char_boundary(start) {
        start += 1;
    }
    found.clear();
    found.extend(tokens_in(text, start..text.len()));
    found.drain(..found.len().saturating_sub(count));
}

#[inline(always)]
fn extend_hash(hash: u64, c: char) -> u64 {
    let lower = match c {
        _ if c.is_ascii() => c.to_ascii_lowercase(),
        '’' | '‘' | '´' | 'ʼ' => '\'',
        _ => c.to_lowercase().next().unwrap_or(c),
    };
    (hash ^ u64::from(lower)).wrapping_mul(HASH_PRIME)
}

/// Chinese and Japanese are written without spaces, so each of their characters is a token.
#[inline(always)]
fn joins_word(c: char) -> bool {
    c.is_ascii_alphanumeric()
        || !c.is_ascii()
            && c.is_alphanumeric()
            && c != 'ʼ'
            && !('\u{2E80}'..='\u{9FFF}').contains(&c)
}

#[inline(always)]
fn shape_of(first: char) -> Shape {
    match first {
        c if c.is_uppercase() => Shape::Capital,
        c if c.is_alphabetic() => Shape::Lower,
        c if c.is_numeric() => Shape::Number,
        _ => Shape::Mark,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn words(text: &str) -> Vec<u64> {
        tokens(text).map(|token| token.word).collect()
    }

    #[test]
    fn spacing_and_case_do_not_change_the_words() {
        assert_eq!(words("Zoë's (ÉCOLE), 1903."), words("zoë 's ( école ) , 1903 ."));
        assert_eq!(words("Zoë's (ÉCOLE), 1903.").len(), 9);
        assert_eq!(words("Zoe\u{308} E\u{301}cole"), words("Zoë École"));
    }

    #[test]
    fn a_word_is_known_by_its_hash_in_any_script() {
        for word in ["tarn", "née", "–", "“", "北", "𝒶"] {
            assert_eq!(words(word), [word_hash(word)], "{word}");
        }
    }

    #[test]
    fn forms_of_a_word_share_a_stem() {
        let [founded, founder, fought] = tokens("founded founder fought").collect::<Vec<_>>()[..]
        else {
            panic!("three tokens");
        };
        assert_eq!(founded.stem, founder.stem);
        assert_ne!(founded.word, founder.word);
        assert_ne!(founded.stem, fought.stem);
    }

    #[test]
    fn a_short_not_is_a_word_of_its_own() {
        for spelling in ["didn't wed", "didn’t wed", "did n't wed"] {
            assert_eq!(words(spelling), words("did not wed"));
        }
        let text = "Zoë didn’t, n'tor";
        let pieces: Vec<&str> = tokens(text).map(|token| token.text(text)).collect();
        assert_eq!(pieces, ["Zoë", "did", "n’t", ",", "n", "'", "tor"]);
    }

    #[test]
    fn chinese_characters_stand_alone() {
        assert_eq!(words("生于北京"), words("生 于 北 京"));
    }
}
