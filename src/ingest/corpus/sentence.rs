//! A sentence with two marked mentions: what every corpus format is read into.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::ingest::kb::{Kb, Type, Typed};

/// The type of a mention that is a noun phrase without a link.
pub const PHRASE_KIND: &str = "unlinked phrase";
/// Starts a phrase's id, so that a name never passes for the entity of that spelling.
pub const PHRASE_PREFIX: &str = "phrase:";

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

impl<T> Source<T> {
    #[inline]
    pub fn map<U>(self, mut convert: impl FnMut(T) -> U) -> Source<U> {
        let Self { file, line, document, url, title, date } = self;
        let [file, document, url, title, date] =
            [file, document, url, title, date].map(&mut convert);
        Source { file, line, document, url, title, date }
    }
}

impl Source<String> {
    pub fn borrowed(&self) -> Source<&str> {
        let Self { file, line, document, url, title, date } = self;
        Source { file, line: *line, document, url, title, date }
    }
}

impl<T> Mention<T> {
    pub fn bytes(&self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    /// The same mention in a text that has lost its first `origin` bytes.
    pub(super) fn counted_from(self, origin: usize) -> Self {
        Self { start: self.start - origin as u32, end: self.end - origin as u32, ..self }
    }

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
        Sentence {
            text: convert(self.text),
            offset: self.offset,
            mentions: self.mentions.map(|mention| mention.map(&mut convert)),
            tags: convert(self.tags),
            source: self.source.map(convert),
        }
    }
}

impl<'a> Mention<&'a str> {
    /// Takes the text that it lies in, and the other entity of its pair.
    pub fn typed(&self, text: &'a str, partner: &'a str) -> Typed<'a> {
        let kind = if self.kind == PHRASE_KIND { "" } else { self.kind };
        Typed { text: &text[self.bytes()], kind, entity: self.entity, partner }
    }
}

impl<'a> Sentence<&'a str> {
    pub fn typed(&self, side: usize) -> Typed<'a> {
        self.mentions[side].typed(self.text, self.mentions[1 - side].entity)
    }

    /// Whether nothing speaks against the subject's and the object's types. An empty list allows all.
    pub fn may_have(&self, types: &[Vec<Type>; 2], is_reversed: bool, kb: &Kb) -> bool {
        types.iter().zip([0, 1]).all(|(allowed, role)| {
            let mention = self.typed(role ^ usize::from(is_reversed));
            allowed.is_empty() || allowed.iter().any(|kind| kind.fits(mention, kb) != Some(false))
        })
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
}
