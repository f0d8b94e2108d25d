//! What a screen sees of a text.

use std::sync::Arc;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

use crate::dataset::features::Vocabulary;
use crate::ml::encoder::{EncoderError, Pretrained, SentenceReader};
use crate::opinions::lexicon::{Lexicon, balance};
use crate::text::factuality::scopes;
use crate::text::{Shape, Token, Words, tokens_in, word_hash};
use crate::util::Progress;
use crate::util::hash::{self, mix};

/// How a screen reads a text.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct FeatureSettings {
    pub lexicon: Lexicon,
    pub stems: bool,
    encoder: Option<Pretrained>,
    #[serde(skip)]
    pub reader: Option<Arc<dyn SentenceReader>>,
}

impl FeatureSettings {
    pub fn new(
        lexicon: Lexicon,
        stems: bool,
        encoder: Option<Pretrained>,
    ) -> Result<Self, EncoderError> {
        let mut feature_settings = Self { lexicon, stems, encoder, reader: None };
        feature_settings.open().map(|()| feature_settings)
    }

    pub fn open(&mut self) -> Result<(), EncoderError> {
        self.reader = self.encoder.as_ref().map(Pretrained::sentence_reader).transpose()?;
        Ok(())
    }

    pub fn describe(
        &self,
        texts: &[&str],
        progress: &dyn Progress,
    ) -> Result<Vec<Described>, EncoderError> {
        let mut all: Vec<Described> =
            texts.par_iter().map(|text| Described::of(text, self)).collect();
        if let Some(reader) = &self.reader {
            all.iter_mut()
                .zip(reader.read(texts, progress)?)
                .for_each(|(described, more)| described.measures.extend(more));
        }
        Ok(all)
    }
}

/// The rest of a longer text is not read.
const MAX_TOKENS: usize = 2000;
const MAX_PIECE_LETTERS: usize = 24;
const PIECE_LETTERS: [usize; 3] = [3, 4, 5];
/// A word has many pieces, which together should not outweigh it.
const PIECE_VALUE: f32 = 0.35;
/// The measures that come before an encoder's.
pub const OWN_MEASURES: usize = 5;
const NEGATION_REACH: usize = 8;
/// A text's tone shows most in how it opens and closes.
const EDGE_TOKENS: usize = 3;
const COUNTED_MARKS: [&str; 7] = ["#", "@", "://", "!", "?", ".", ","];
const MAX_MARK_COUNT: usize = 4;

#[derive(Clone, Copy)]
enum Kind {
    Word = 1,
    Negated,
    AfterBut,
    Bigram,
    Shouted,
    Piece,
    Length,
    MarkCount,
    Opening,
    Closing,
}

pub struct Described {
    /// Numbers that every text has. The first is 1.
    pub measures: Vec<f32>,
    /// Sorted hashes. The lowest bit marks a piece of a word.
    pub features: Vec<u32>,
}

fn is_emoticon(chunk: &str) -> bool {
    let (eyes, mouths) =
        ([':', ';', '='], [')', '(', 'D', 'P', 'p', '/', '|', '*', ']', '[', 'o', 'O', '3']);
    chunk.len() <= 5
        && (chunk.starts_with(eyes) && chunk.ends_with(mouths)
            || matches!(chunk, "<3" | "</3" | "xD" | "XD" | "^_^" | "-_-" | "(:" | "):"))
}

/// The usual tokens, but an emoticon, a link or a user's name is one, and a hashtag is kept before its word.
fn tokens(text: &str) -> Vec<Token> {
    let (mut all, mut start) = (Vec::new(), 0);
    for spaced in text.split_inclusive(char::is_whitespace) {
        let chunk = spaced.trim_end();
        let whole = |word: u64, length: usize| Token {
            word,
            stem: word,
            start: start as u32,
            end: (start + length) as u32,
            shape: Shape::Mark,
        };
        if is_emoticon(chunk) {
            all.push(whole(hash::text(chunk), chunk.len()));
        } else if chunk.starts_with("http://") || chunk.starts_with("https://") {
            all.push(whole(word_hash("://"), chunk.len()));
        } else if chunk.len() > 1 && chunk.starts_with('@') {
            all.push(whole(word_hash("@"), chunk.len()));
        } else {
            let first = all.len();
            all.extend(tokens_in(text, start..start + chunk.len()).take(MAX_TOKENS));
            if let [mark, word, ..] = all[first..]
                && mark.is("#")
                && word.shape != Shape::Mark
            {
                all.insert(first + 1, whole(mix(mark.word, word.word), 1));
            }
        }
        start += spaced.len();
        if all.len() >= MAX_TOKENS {
            break;
        }
    }
    all
}

impl Described {
    pub fn of(text: &str, feature_settings: &FeatureSettings) -> Self {
        let tokens = tokens(text);
        let words = Words { text, tokens: &tokens, mentions: &[] };
        let mut negated = vec![false; tokens.len()];
        let scopes = scopes(words);
        for scope in scopes.iter().filter(|scope| scope.doubt.reverses()) {
            scope.reach().take(NEGATION_REACH).for_each(|at| negated[at] = true);
        }
        let after_but = tokens.iter().rposition(|token| token.is("but")).map_or(0, |at| at + 1);
        let (mut features, mut before) = (Vec::new(), 0);
        let mut add = |kind: Kind, value: u64| {
            features.push(
                (mix(kind as u64, value) as u32) << 1 | u32::from(matches!(kind, Kind::Piece)),
            );
        };
        let is_quiet = text.contains(char::is_lowercase);
        for (at, token) in tokens.iter().enumerate() {
            let (key, written) =
                (if feature_settings.stems { token.stem } else { token.word }, token.text(text));
            add(if negated[at] { Kind::Negated } else { Kind::Word }, key);
            add(Kind::Bigram, mix(std::mem::replace(&mut before, key), key));
            if at >= after_but {
                add(Kind::AfterBut, mix(negated[at].into(), key));
            }
            if is_quiet && written.len() > 2 && written.chars().all(char::is_uppercase) {
                [0, key].into_iter().for_each(|word| add(Kind::Shouted, word));
            }
            if token.shape != Shape::Mark && written.len() > 3 {
                let letters = written.nfc().flat_map(char::to_lowercase).take(MAX_PIECE_LETTERS);
                let letters: Vec<char> = [' '].into_iter().chain(letters).chain([' ']).collect();
                for piece in PIECE_LETTERS.into_iter().flat_map(|length| letters.windows(length)) {
                    add(
                        Kind::Piece,
                        piece
                            .iter()
                            .fold(negated[at].into(), |sum, &character| mix(sum, character.into())),
                    );
                }
            }
        }
        add(Kind::Bigram, mix(before, 0));
        tokens.iter().take(EDGE_TOKENS).for_each(|token| add(Kind::Opening, token.word));
        tokens.iter().rev().take(EDGE_TOKENS).for_each(|token| add(Kind::Closing, token.word));
        for mark in COUNTED_MARKS {
            let count = tokens.iter().filter(|token| token.is(mark)).take(MAX_MARK_COUNT).count();
            add(Kind::MarkCount, mix(word_hash(mark), count as u64));
        }
        add(Kind::Length, (tokens.len() / 4).min(12) as u64);
        features.sort_unstable();
        features.dedup();
        let all = feature_settings.lexicon.expressions(words, &scopes);
        let sum = |sign: f32| {
            all.iter().map(|expression| (expression.value * sign).max(0.0)).sum::<f32>().sqrt()
        };
        let overall = balance(all.iter()).map_or(0.0, |(score, _)| score);
        let last = all.last().map_or(0.0, |expression| expression.value);
        let measures: [f32; OWN_MEASURES] = [1.0, sum(1.0), sum(-1.0), overall, last];
        Self { measures: measures.into(), features }
    }

    /// The rows of weights that it takes, each with its value.
    pub fn inputs<'a>(
        &'a self,
        vocabulary: &'a Vocabulary,
    ) -> impl Iterator<Item = (usize, f32)> + 'a {
        let known = self.features.iter().filter_map(|&feature| {
            Some((
                self.measures.len() + vocabulary.row(feature)? as usize,
                if feature & 1 == 1 { PIECE_VALUE } else { 1.0 },
            ))
        });
        self.measures.iter().copied().enumerate().chain(known)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn emoticons_hashtags_capitals_and_negation_tell_texts_apart() {
        let features = |text| Described::of(text, &FeatureSettings::default()).features;
        let has_more =
            |text, other| features(text).iter().any(|feature| !features(other).contains(feature));
        for [one, other] in [
            ["ok :-)", "ok : - )"],
            ["#fun", "# fun"],
            ["so GREAT", "so great"],
            ["not much fun", "not much , much fun"],
        ] {
            assert!(has_more(one, other), "{one}");
        }
        assert_eq!(
            features("Great @ada https://a.example/1"),
            features("great @bo http://b.example")
        );
    }
}
