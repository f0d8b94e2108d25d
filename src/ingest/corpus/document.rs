//! A text with its mentions: what every corpus format is read into.

use std::ops::Range;

use super::Source;
use crate::ingest::markup::Prose;
use crate::text::{Token, tokens_in};
use crate::util::readable;

/// How far a document's mentions can be taken as they are.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Linking {
    /// They mark the one pair that it is about.
    Pair,
    /// Someone has linked it for this purpose.
    #[default]
    Given,
    /// They are the links of a page, which marks names and nothing else.
    Hyperlinks,
    /// The same, with only the words around each.
    Contexts,
    None,
}

#[derive(Clone, Debug, PartialEq)]
pub struct MarkedMention {
    pub bytes: Range<usize>,
    pub entity: String,
    /// Empty if it is not known.
    pub kind: String,
    /// That the entity is the one that is meant.
    pub chance: f32,
}

#[derive(Clone, Debug, Default)]
pub struct Document {
    pub text: String,
    /// Sorted. They may overlap.
    pub mentions: Vec<MarkedMention>,
    /// Bytes, in order. Empty until the text is split, unless the input gives them.
    pub sentences: Vec<Range<usize>>,
    /// The entity that the page is about.
    pub subject: Option<String>,
    pub linking: Linking,
    pub source: Source<String>,
    /// Where a part of a long text starts in it, in code points.
    pub offset: u32,
    /// Whether its lines are those of its file.
    pub has_own_lines: bool,
}

impl MarkedMention {
    pub fn new(bytes: Range<usize>, entity: &str, kind: &str) -> Self {
        Self { bytes, entity: entity.into(), kind: kind.into(), chance: 1.0 }
    }
}

impl Document {
    pub(super) fn of_page(prose: Prose, subject: Option<String>, source: Source<String>) -> Self {
        let mentions = prose.links.into_iter().map(|link| MarkedMention {
            bytes: link.bytes,
            entity: link.entity,
            kind: String::new(),
            chance: 1.0,
        });
        Self {
            text: prose.text,
            mentions: mentions.collect(),
            subject,
            source,
            linking: Linking::Hyperlinks,
            ..Self::default()
        }
    }

    pub(super) fn of_pair(text: String, mentions: Vec<MarkedMention>, line: u64) -> Self {
        let (sentences, source) =
            (Vec::from_iter(Some(0..text.len())), Source { line, ..Source::default() });
        let mut document =
            Self { text, mentions, sentences, source, linking: Linking::Pair, ..Self::default() };
        document.sort_mentions();
        document
    }

    /// That of the page's subject, or else the one that the file gives.
    pub fn title(&self) -> String {
        self.subject.as_deref().map_or_else(|| self.source.title.replace('_', " "), readable)
    }

    pub fn sort_mentions(&mut self) {
        self.mentions.sort_by(|a, b| {
            (a.bytes.start, a.bytes.end, &a.entity).cmp(&(b.bytes.start, b.bytes.end, &b.entity))
        });
    }

    pub fn split(&mut self) {
        if self.sentences.is_empty() {
            let mentions: Vec<_> =
                self.mentions.iter().map(|mention| mention.bytes.clone()).collect();
            self.sentences = crate::text::split_sentences(&self.text, &mentions);
        }
    }
}

/// The byte at which each code point starts, and the text's length after them. ASCII needs no table.
pub(super) struct Offsets {
    starts: Vec<u32>,
    pub length: usize,
}

impl Offsets {
    pub fn of(text: &str) -> Self {
        if text.is_ascii() {
            return Self { starts: Vec::new(), length: text.len() };
        }
        let starts: Vec<u32> =
            text.char_indices().map(|(byte, _)| byte as u32).chain([text.len() as u32]).collect();
        Self { length: starts.len() - 1, starts }
    }

    pub fn bytes(&self, code_points: Range<usize>) -> Range<usize> {
        let find = |code_point: usize| {
            self.starts.get(code_point).map_or(code_point, |&byte| byte as usize)
        };
        find(code_points.start)..find(code_points.end)
    }

    pub fn code_points(&self, bytes: Range<usize>) -> Range<usize> {
        let find = |byte| {
            if self.starts.is_empty() {
                byte
            } else {
                self.starts.partition_point(|&start| (start as usize) < byte)
            }
        };
        find(bytes.start)..find(bytes.end)
    }
}

/// A document's tokens, and where each of its sentences ends among them.
pub struct DocumentTokens {
    pub all: Vec<Token>,
    pub ends: Vec<usize>,
}

impl DocumentTokens {
    pub fn of(document: &Document) -> Self {
        let mut tokens =
            Self { all: Vec::with_capacity(document.text.len() / 4), ends: Vec::new() };
        for sentence in &document.sentences {
            tokens.all.extend(tokens_in(&document.text, sentence.clone()));
            tokens.ends.push(tokens.all.len());
        }
        tokens
    }

    /// Each with the place of its first token.
    pub fn sentences(&self) -> impl Iterator<Item = (usize, &[Token])> {
        let starts = [0].into_iter().chain(self.ends.iter().copied());
        starts.zip(&self.ends).map(|(start, &end)| (start, &self.all[start..end]))
    }

    /// For each token, the mention that it is in.
    pub fn owners(&self, mentions: &[MarkedMention]) -> Vec<Option<u32>> {
        let mut owners = vec![None; self.all.len()];
        for (mention, place) in mentions.iter().zip(0..) {
            owners[self.within(&mention.bytes)].fill(Some(place));
        }
        owners
    }

    /// The tokens that some bytes touch.
    pub fn within(&self, bytes: &Range<usize>) -> Range<usize> {
        let first = self.all.partition_point(|token| token.end as usize <= bytes.start);
        first
            ..first
                + self.all[first..]
                    .iter()
                    .take_while(|token| (token.start as usize) < bytes.end)
                    .count()
    }
}
