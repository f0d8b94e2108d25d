//! Splits text into words and marks, and hashes them without building strings.
//!
//! A word is a run of letters and digits, and every other mark stands alone. So raw and
//! pre-tokenised text give the same tokens, and a model trained on one reads the other.

/// The letters of a word that stand for all its forms. A prefix works in any language.
const STEM_CHARS: usize = 5;
/// How far back a token is looked for, in bytes per token.
const LOOKBACK_BYTES: usize = 24;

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
    pub shape: Shape,
}

pub fn tokens(text: &str) -> impl Iterator<Item = Token> {
    let mut rest = text.chars();
    std::iter::from_fn(move || {
        let first = rest.find(|c| !c.is_whitespace())?;
        let mut word = extend_hash(0xCBF2_9CE4_8422_2325, first);
        let (mut stem, mut length) = (word, 1);
        if joins_word(first) {
            let mut ahead = rest.clone();
            while let Some(next) = ahead.next().filter(|&c| joins_word(c)) {
                rest = ahead.clone();
                word = extend_hash(word, next);
                length += 1;
                if length <= STEM_CHARS {
                    stem = word;
                }
            }
        }
        Some(Token { word, stem, shape: shape_of(first) })
    })
}

/// Replaces `found` with the last `count` tokens of `text`, nearest to its end first.
pub fn tokens_before(text: &str, count: usize, found: &mut Vec<Token>) {
    let mut start = text.len().saturating_sub(count * LOOKBACK_BYTES);
    while !text.is_char_boundary(start) {
        start += 1;
    }
    found.clear();
    found.extend(tokens(&text[start..]));
    found.reverse();
    found.truncate(count);
}

#[inline]
fn extend_hash(hash: u64, c: char) -> u64 {
    let lower =
        if c.is_ascii() { c.to_ascii_lowercase() } else { c.to_lowercase().next().unwrap_or(c) };
    (hash ^ u64::from(lower)).wrapping_mul(0x0000_0100_0000_01B3)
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
    fn chinese_characters_stand_alone() {
        assert_eq!(words("生于北京"), words("生 于 北 京"));
    }
}
