//! A sample of a corpus's sentences, as numbered words.

use std::collections::BTreeMap;
use std::ops::Range;

use super::graph::Names;
use crate::text::english::opinion_words::DEGREE_WORDS;
use crate::text::{Shape, Token, WordClass, tokens};
use crate::util::hash;

const MAX_SENTENCES: usize = 500_000;
const MAX_SENTENCE_LETTERS: usize = 2000;

/// The distinct sentences with the lowest hashes, so that their order does not matter. Those about
/// the target come first.
#[derive(Default)]
pub struct Sample(BTreeMap<(bool, u64), String>);

impl Sample {
    pub fn add(&mut self, sentence: &str, is_about_target: bool) {
        let end = sentence.char_indices().nth(MAX_SENTENCE_LETTERS).map(|(end, _)| end);
        let sentence = &sentence[..end.unwrap_or(sentence.len())];
        self.insert((!is_about_target, hash::text(sentence)), sentence.into());
    }

    pub fn merge(&mut self, other: Self) {
        other.0.into_iter().for_each(|(key, spelling)| self.insert(key, spelling));
    }

    fn insert(&mut self, key: (bool, u64), sentence: String) {
        self.0.insert(key, sentence);
        if self.0.len() > MAX_SENTENCES {
            self.0.pop_last();
        }
    }

    pub fn about_target(&self) -> usize {
        self.0.range(..(true, 0)).count()
    }

    pub fn sentences(&self) -> impl Iterator<Item = &str> {
        self.0.values().map(String::as_str)
    }
}

#[derive(Clone, Copy)]
pub struct Word {
    pub token: Token,
    pub count: u32,
    in_lower_case: u32,
    /// How often it follows "very" or the like.
    pub graded: u32,
    is_spelled_out: bool,
}

impl Word {
    /// Whether it could be a word of opinion: no name, no function word, and no misprint.
    pub fn is_candidate(&self) -> bool {
        self.is_spelled_out && self.count > 1 && 2 * self.in_lower_case >= self.count
    }
}

pub struct Text {
    /// By the places of their names.
    pub words: Vec<Word>,
    all: Vec<u32>,
    bounds: Vec<Range<usize>>,
}

impl Text {
    pub fn of(sample: &Sample, names: &mut Names) -> Self {
        let (mut words, mut all, mut bounds) = (Vec::<Word>::new(), Vec::new(), Vec::new());
        for sentence in sample.sentences() {
            let (start, mut before) = (all.len(), None::<Token>);
            for token in tokens(sentence) {
                let name = token.text(sentence).to_lowercase();
                let place = names.add(&name);
                if place as usize == words.len() {
                    let is_open = matches!(token.class(), WordClass::Open | WordClass::Past);
                    let is_spelled_out =
                        is_open && name.len() > 2 && name.chars().all(char::is_alphabetic);
                    words.push(Word {
                        token,
                        count: 0,
                        in_lower_case: 0,
                        graded: 0,
                        is_spelled_out,
                    });
                }
                let word = &mut words[place as usize];
                word.count += 1;
                word.in_lower_case += u32::from(
                    token.shape == Shape::Lower || before.is_none() && word.in_lower_case > 0,
                );
                word.graded += u32::from(before.is_some_and(|token| token.is_any(DEGREE_WORDS)));
                all.push(place);
                before = Some(token);
            }
            bounds.push(start..all.len());
        }
        Self { words, all, bounds }
    }

    pub fn sentences(&self) -> impl Iterator<Item = &[u32]> {
        self.bounds.iter().map(|bounds| &self.all[bounds.clone()])
    }

    pub fn word(&self, place: u32) -> &Word {
        &self.words[place as usize]
    }

    pub fn is(&self, place: Option<&u32>, words: &[&str]) -> bool {
        place.is_some_and(|&place| self.word(place).token.is_any(words))
    }
}
