//! A sentence with two marked mentions: what every corpus format is read into.

use serde::{Deserialize, Serialize};

use super::PHRASE_KIND;
use crate::ingest::kb::Typed;
use crate::text::{Token, tokens, tokens_before};
use crate::util::hash;

/// The tokens on each side of the mentions that must match for two sentences to be duplicates.
const DUPLICATE_CONTEXT: usize = 3;

/// `T` is how text is held: a `&str`, a `String`, or a place in a [`Batch`](super::Batch).
/// Text that the input does not give is empty.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sentence<T> {
    pub text: T,
    /// Where `text` starts in its document, in code points.
    pub offset: u32,
    /// In the order of the text.
    pub mentions: [Mention<T>; 2],
    /// The five parts as `word/TAG`, with tabs between them.
    pub tags: T,
    pub source: Source<T>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mention<T> {
    /// Bytes into the sentence's text.
    pub start: u32,
    pub end: u32,
    pub entity: T,
    pub kind: T,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Source<T> {
    pub file: T,
    pub line: u64,
    pub document: T,
    pub url: T,
    pub title: T,
    pub date: T,
}

impl<T> Mention<T> {
    #[inline]
    pub fn map<U>(self, mut convert: impl FnMut(T) -> U) -> Mention<U> {
        let Self { start, end, entity, kind } = self;
        Mention { start, end, entity: convert(entity), kind: convert(kind) }
    }
}

impl<T: Copy> Sentence<T> {
    /// The same sentence with its text held another way.
    #[inline]
    pub fn map<U>(&self, mut convert: impl FnMut(T) -> U) -> Sentence<U> {
        let Source { file, line, document, url, title, date } = self.source;
        Sentence {
            text: convert(self.text),
            offset: self.offset,
            mentions: self.mentions.map(|mention| mention.map(&mut convert)),
            tags: convert(self.tags),
            source: Source {
                file: convert(file),
                line,
                document: convert(document),
                url: convert(url),
                title: convert(title),
                date: convert(date),
            },
        }
    }
}

impl<'a> Sentence<&'a str> {
    pub fn typed(&self, side: usize) -> Typed<'a> {
        let Mention { start, end, entity, kind } = self.mentions[side];
        let text = &self.text[start as usize..end as usize];
        let kind = if kind == PHRASE_KIND { "" } else { kind };
        Typed { text, kind, entity, partner: self.mentions[1 - side].entity }
    }
}

impl<T: AsRef<str>> Sentence<T> {
    /// Whether both mentions are links, and neither is a phrase that a rule found.
    pub fn is_linked(&self) -> bool {
        self.mentions.iter().all(|mention| mention.kind.as_ref() != PHRASE_KIND)
    }

    /// The text before the first mention, that mention, the middle, the second mention, the rest.
    pub fn parts(&self) -> [&str; 5] {
        let text = self.text.as_ref();
        let [first, second] = &self.mentions;
        let cuts = [0, first.start, first.end, second.start, second.end, text.len() as u32];
        std::array::from_fn(|part| &text[cuts[part] as usize..cuts[part + 1] as usize])
    }

    /// A hash that copies of this sentence share, even when they start or end differently.
    pub(super) fn wording(&self, scratch: &mut Vec<Token>) -> u64 {
        let [left, first, middle, second, right] = self.parts();
        let add = |sum, token: Token| hash::mix(sum, token.word);
        tokens_before(left, DUPLICATE_CONTEXT, scratch);
        let mut sum = scratch.iter().copied().fold(0, add);
        for part in [first, middle, second] {
            sum = tokens(part).fold(hash::mix(sum, 0), add);
        }
        tokens(right).take(DUPLICATE_CONTEXT).fold(hash::mix(sum, 0), add)
    }
}
