//! Many sentences in flat arrays, sharing one string.

use std::io;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::{Argument, Mention, PHRASE_KIND, PhraseFinder, Sentence};
use crate::text::Token;
use crate::util::packing::unpack;
use crate::util::{EntityId, Pair};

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
    pub linked: bool,
}

/// What good rows held that could not be used.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct LeftOut {
    /// Mention pairs that are too far apart.
    pub distant_pairs: u64,
    /// Mentions that lie in no one sentence.
    pub stray_mentions: u64,
}

impl LeftOut {
    pub fn plus(self, other: Self) -> Self {
        Self {
            distant_pairs: self.distant_pairs + other.distant_pairs,
            stray_mentions: self.stray_mentions + other.stray_mentions,
        }
    }
}

#[derive(Default, Serialize, Deserialize)]
pub struct Batch {
    text: String,
    sentences: Vec<Sentence<Span>>,
    keys: Vec<SentenceKey>,
    #[serde(skip)]
    pub left_out: LeftOut,
    #[serde(skip)]
    scratch: Vec<Token>,
}

impl Batch {
    /// A packed batch does not know its file's name, so that a file can be renamed for free.
    pub fn unpack(bytes: &[u8], file_name: &str) -> io::Result<Self> {
        let mut batch: Self = unpack(bytes)?;
        batch.text.reserve_exact(file_name.len());
        let file = batch.store(file_name);
        batch.sentences.iter_mut().for_each(|sentence| sentence.source.file = file);
        Ok(batch)
    }

    /// About how many bytes it takes in memory.
    pub fn size(&self) -> usize {
        self.text.len() + size_of_val(&self.sentences[..]) + size_of_val(&self.keys[..])
    }

    /// Adds a sentence from another batch.
    pub fn copy(&mut self, sentence: &Sentence<&str>, key: SentenceKey) {
        let sentence = sentence.map(|text| self.store(text));
        self.sentences.push(sentence);
        self.keys.push(key);
    }

    /// Keeps the first `count` sentences, and gives back spare memory.
    pub fn truncate(&mut self, count: usize) {
        self.sentences.truncate(count);
        self.keys.truncate(count);
        self.text.shrink_to_fit();
        self.sentences.shrink_to_fit();
        self.keys.shrink_to_fit();
    }

    pub fn keys(&self) -> &[SentenceKey] {
        &self.keys
    }

    /// The entities of the linked pairs, with repeats.
    pub fn entities(&self) -> impl Iterator<Item = EntityId> {
        self.keys.iter().filter(|key| key.linked).flat_map(|key| key.pair.entities())
    }

    #[inline]
    pub fn sentence(&self, index: usize) -> Sentence<&str> {
        self.sentences[index].map(|span| resolve(&self.text, span))
    }

    #[inline]
    pub(super) fn store(&mut self, text: &str) -> Span {
        if text.is_empty() {
            return Span::default();
        }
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
            let first = self.text.len() as u32 - start;
            self.text.push_str(part);
            first..first + part.len() as u32
        });
        (Span { start, end: self.text.len() as u32 }, ranges)
    }

    /// Adds a sentence once for each pair that `finder` makes of its phrases and its `links`.
    /// `place` cuts the sentence for two mentions, whose bytes count from the start of `text`.
    pub(super) fn push_phrases(
        &mut self,
        finder: &dyn PhraseFinder,
        text: Span,
        links: &[Mention<Span>],
        all_links_given: bool,
        place: impl Fn([Mention<Span>; 2]) -> Sentence<Span>,
    ) {
        let view = |span| resolve(&self.text, span);
        let shown: Vec<_> = links.iter().map(|link| link.map(view)).collect();
        for pair in finder.pairs(view(text), &shown, all_links_given) {
            let mentions = pair.map(|argument| match argument {
                Argument::Link(index) => links[index],
                Argument::Phrase { bytes, id } => Mention {
                    start: bytes.start,
                    end: bytes.end,
                    entity: self.store(&id),
                    kind: self.store(PHRASE_KIND),
                },
            });
            self.push(place(mentions));
        }
    }

    /// Adds a sentence, unless both its mentions are of one entity.
    pub(super) fn push(&mut self, sentence: Sentence<Span>) {
        let view = sentence.map(|span| resolve(&self.text, span));
        let [first, second] = view.mentions.map(|mention| EntityId::of(mention.entity));
        if first != second {
            let (pair, wording) = (Pair::new(first, second), view.wording(&mut self.scratch));
            self.keys.push(SentenceKey {
                pair,
                wording,
                reversed: first > second,
                linked: view.is_linked(),
            });
            self.sentences.push(sentence);
        }
    }
}

#[inline]
fn resolve(text: &str, span: Span) -> &str {
    &text[span.start as usize..span.end as usize]
}
