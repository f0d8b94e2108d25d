//! Words that grade or join other words, and have no polarity themselves.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use crate::text::english::opinion_words::DEGREES;
use crate::text::{Shape, Token, word_hash};

pub static DEGREE: LazyLock<FxHashMap<u64, f32>> = LazyLock::new(|| {
    let each = |&(factor, words): &(f32, &'static str)| {
        words.split_whitespace().map(move |word| (word_hash(word), factor))
    };
    DEGREES.iter().flat_map(each).collect()
});

/// Such a word has its work in the sentence, whatever a lexicon says of it.
pub fn is_grammar(word: Token) -> bool {
    word.shape == Shape::Lower && !word.has_content() || DEGREE.contains_key(&word.word)
}
