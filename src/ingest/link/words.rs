//! What unlabelled text tells of each word.

use std::ops::Range;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::text::{Shape, Token, WordClass, tokens};
use crate::util::hash::mix;
use crate::util::packing::sorted;

#[derive(Default, Serialize, Deserialize)]
pub struct WordStats {
    /// How often each word is in lower case, and how often capitalised within a sentence.
    #[serde(serialize_with = "sorted")]
    cases: FxHashMap<u64, [u32; 2]>,
}

impl WordStats {
    pub fn of(texts: &[&str]) -> Self {
        let count = |mut stats: Self, text: &&str| {
            let mut is_within = false;
            for token in tokens(text) {
                if token.shape == Shape::Lower || token.shape == Shape::Capital && is_within {
                    stats.cases.entry(token.word).or_default()
                        [usize::from(token.shape == Shape::Capital)] += 1;
                }
                let ends_line = text
                    .as_bytes()
                    .get(token.end as usize)
                    .is_some_and(|byte| b"\r\n".contains(byte));
                is_within = !ends_line
                    && (token.shape != Shape::Mark || token.is_any(&[",", "(", "-", ";"]));
            }
            stats
        };

        texts
            .par_iter()
            .with_min_len(texts.len() / 8)
            .fold(Self::default, count)
            .reduce(Self::default, Self::plus)
    }

    pub fn plus(mut self, other: Self) -> Self {
        for (word, counts) in other.cases {
            let sums = self.cases.entry(word).or_default();
            *sums = [sums[0] + counts[0], sums[1] + counts[1]];
        }
        self
    }

    pub fn digest(&self) -> u64 {
        let of_word =
            |(&word, counts): (&u64, &[u32; 2])| mix(mix(word, counts[0].into()), counts[1].into());
        self.cases.iter().map(of_word).fold(0, |sum, digest| sum ^ digest)
    }

    pub fn cases(&self, token: Token) -> [u32; 2] {
        self.cases.get(&token.word).copied().unwrap_or_default()
    }

    /// Whether it is an ordinary word more often than a name.
    pub fn is_common(&self, token: Token) -> bool {
        let [lower, capitalised] = self.cases(token);
        lower > capitalised || token.class() != WordClass::Open
    }

    /// From 1 for a word of every other sentence, up for the rarer ones.
    pub fn rarity(&self, token: Token) -> f32 {
        let [lower, capitalised] = self.cases(token);
        libm::logf(1.0 + self.cases.len() as f32 / (1 + lower + capitalised) as f32)
    }
}

pub fn bytes_of(tokens: &[Token]) -> Range<usize> {
    tokens[0].start as usize..tokens[tokens.len() - 1].end as usize
}
