//! Many sentences in flat arrays, sharing one string.

use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Sentence, Source};
use crate::base::{EntityId, Pair};
use crate::text::Token;

/// A piece of a batch's text.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct Span {
    start: u32,
    end: u32,
}

impl Span {
    /// The part of this span at the given bytes from its start.
    pub fn part(self, bytes: Range<usize>) -> Span {
        Span { start: self.start + bytes.start as u32, end: self.start + bytes.end as u32 }
    }
}

/// What sentences are grouped and told apart by.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct SentenceKey {
    pub pair: Pair,
    pub wording: u64,
    /// Whether the text names the pair's second entity first.
    pub reversed: bool,
}

pub struct Batch {
    text: String,
    file: Span,
    sentences: Vec<Sentence<Span>>,
    keys: Vec<SentenceKey>,
    /// Mention pairs that were left out for being too far apart.
    pub distant_pairs: u64,
    scratch: Vec<Token>,
}

impl Batch {
    pub(super) fn new(file: Arc<str>, text_bytes: usize) -> Self {
        let mut batch = Self {
            text: String::with_capacity(text_bytes + file.len()),
            file: Span::default(),
            sentences: Vec::new(),
            keys: Vec::new(),
            distant_pairs: 0,
            scratch: Vec::new(),
        };
        batch.file = batch.store(&file);
        batch
    }

    pub fn keys(&self) -> &[SentenceKey] {
        &self.keys
    }

    #[inline]
    pub fn sentence(&self, index: usize) -> Sentence<&str> {
        self.sentences[index].map(|span| resolve(&self.text, span))
    }

    pub(super) fn store(&mut self, text: &str) -> Span {
        let start = self.text.len() as u32;
        self.text.push_str(text);
        Span { start, end: self.text.len() as u32 }
    }

    /// Stores the parts with `separator` between those that are not empty. Returns the whole, and
    /// the bytes of each part within it.
    pub(super) fn store_joined<const N: usize>(
        &mut self,
        parts: [&str; N],
        separator: char,
    ) -> (Span, [Range<u32>; N]) {
        let start = self.text.len() as u32;
        let ranges = parts.map(|part| {
            if !part.is_empty() && self.text.len() as u32 > start {
                self.text.push(separator);
            }
            let span = self.store(part);
            span.start - start..span.end - start
        });
        (Span { start, end: self.text.len() as u32 }, ranges)
    }

    pub(super) fn source(&self, line: u64) -> Source<Span> {
        Source { file: self.file, line, ..Source::default() }
    }

    /// Adds a sentence, unless both its mentions are of one entity.
    pub(super) fn push(&mut self, sentence: Sentence<Span>) {
        let view = sentence.map(|span| resolve(&self.text, span));
        let [first, second] = view.mentions.map(|mention| EntityId::of(mention.entity));
        if first != second {
            let (pair, wording) = (Pair::new(first, second), view.wording(&mut self.scratch));
            self.keys.push(SentenceKey { pair, wording, reversed: first > second });
            self.sentences.push(sentence);
        }
    }
}

#[inline]
fn resolve(text: &str, span: Span) -> &str {
    &text[span.start as usize..span.end as usize]
}
