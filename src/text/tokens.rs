//! Splits text into words and marks, and hashes them without building strings.
//!
//! A word is a run of letters and digits, and every other mark stands alone. So raw and
//! pre-tokenised text give the same tokens, and a model trained on one reads the other.

use std::ops::Range;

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
    pub fn text(self, text: &str) -> &str {
        &text[self.start as usize..self.end as usize]
    }

    /// Whether it is this word, which is in lower-case ASCII.
    #[inline(always)]
    pub fn is(self, word: &str) -> bool {
        self.word == word_hash(word)
    }

    #[inline(always)]
    pub fn is_any(self, words: &[&str]) -> bool {
        words.iter().any(|word| self.is(word))
    }
}

/// The hash of a token that is in lower-case ASCII.
#[inline(always)]
pub const fn word_hash(word: &str) -> u64 {
    let (mut hash, mut index) = (EMPTY_HASH, 0);
    while index < word.len() {
        hash = (hash ^ word.as_bytes()[index] as u64).wrapping_mul(HASH_PRIME);
        index += 1;
    }
    hash
}

pub fn tokens(text: &str) -> impl Iterator<Item = Token> {
    tokens_in(text, 0..text.len())
}

/// The tokens of a part of a text, with their places in the whole.
pub fn tokens_in(text: &str, bytes: Range<usize>) -> impl Iterator<Item = Token> {
    let mut rest = text[bytes.clone()].chars();
    let place = move |rest: &std::str::Chars| (bytes.end - rest.as_str().len()) as u32;
    std::iter::from_fn(move || {
        let first = rest.find(|c| !c.is_whitespace())?;
        let start = place(&rest) - first.len_utf8() as u32;
        if let Some(after) = after_short_not(first, rest.as_str()) {
            rest = after.chars();
            let (end, shape) = (place(&rest), Shape::Lower);
            return Some(Token { word: NOT, stem: NOT, start, end, shape });
        }
        let mut word = extend_hash(EMPTY_HASH, first);
        let (mut stem, mut length) = (word, 1);
        if joins_word(first) {
            let mut ahead = rest.clone();
            while let Some(next) = ahead.next()
                && joins_word(next)
                && after_short_not(next, ahead.as_str()).is_none()
            {
                rest = ahead.clone();
                word = extend_hash(word, next);
                length += 1;
                if length <= STEM_CHARS {
                    stem = word;
                }
            }
        }
        Some(Token { word, stem, start, end: place(&rest), shape: shape_of(first) })
    })
}

/// "Didn't" and the pre-tokenised "did n't" both read as "did not".
#[inline]
fn after_short_not(first: char, rest: &str) -> Option<&str> {
    if first != 'n' {
        return None;
    }
    let after = rest.strip_prefix(['\'', '’'])?.strip_prefix('t')?;
    (!after.starts_with(joins_word)).then_some(after)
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

#[inline]
fn extend_hash(hash: u64, c: char) -> u64 {
    let lower = match c {
        _ if c.is_ascii() => c.to_ascii_lowercase(),
        '’' => '\'',
        _ => c.to_lowercase().next().unwrap_or(c),
    };
    (hash ^ u64::from(lower)).wrapping_mul(HASH_PRIME)
}

/// Chinese and Japanese are written without spaces, so each of their characters is a token.
#[inline]
fn joins_word(c: char) -> bool {
    c.is_ascii_alphanumeric()
        || !c.is_ascii() && c.is_alphanumeric() && !('\u{2E80}'..='\u{9FFF}').contains(&c)
}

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
