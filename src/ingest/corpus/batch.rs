//! Many sentences with their analyses, in flat arrays.

use std::io;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::passage::Passage;
use super::section::PackedSection;
use super::stage::Excerpt;
use super::{Mention, Sentence};
use crate::text::{Analysis, Token, tokens_at};
use crate::util::packing::unpack;
use crate::util::{EntityId, Pair, hash};

/// A piece of a batch's text, or of its packed analyses.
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
    /// Sentences from which a reader had to drop words.
    #[serde(default)]
    pub damaged_sentences: u64,
}

impl LeftOut {
    pub fn plus(self, other: Self) -> Self {
        Self {
            distant_pairs: self.distant_pairs + other.distant_pairs,
            stray_mentions: self.stray_mentions + other.stray_mentions,
            damaged_sentences: self.damaged_sentences + other.damaged_sentences,
        }
    }
}

#[derive(Default, Serialize, Deserialize)]
pub struct Batch {
    text: String,
    sentences: Vec<Sentence<Span>>,
    keys: Vec<SentenceKey>,
    /// For each sentence, its place in `packed_analyses`.
    analyses: Vec<Span>,
    #[serde(with = "serde_bytes")]
    packed_analyses: Vec<u8>,
    /// For each sentence, the chance in percent that both its links are right.
    link_percents: Vec<u8>,
    excerpts: Vec<Excerpt>,
    sections: Vec<PackedSection>,
    /// The size of the excerpts and the sections.
    #[serde(skip)]
    further_bytes: usize,
    #[serde(skip)]
    pub left_out: LeftOut,
}

/// A batch as runs of version 1 have it.
#[derive(Deserialize)]
pub struct UnanalysedBatch {
    text: String,
    sentences: Vec<Sentence<Span>>,
    keys: Vec<SentenceKey>,
}

impl From<UnanalysedBatch> for Batch {
    fn from(UnanalysedBatch { text, sentences, keys }: UnanalysedBatch) -> Self {
        let mut batch = Self { link_percents: vec![100; keys.len()], keys, ..Self::default() };
        for sentence in &sentences {
            let mentions = sentence.mentions.each_ref().map(Mention::bytes);
            let packed =
                batch.store_analysis(&Analysis::around(resolve(&text, sentence.text), &mentions));
            batch.analyses.push(packed);
        }
        Self { text, sentences, ..batch }
    }
}

impl Batch {
    /// A packed batch does not know its file's name, so that a file can be renamed for free.
    pub fn unpack(bytes: &[u8], file_name: &str) -> io::Result<Self> {
        Ok(unpack::<Self>(bytes)?.in_file(file_name))
    }

    pub fn in_file(mut self, file_name: &str) -> Self {
        self.text.reserve_exact(file_name.len());
        let file = self.store(file_name);
        self.sentences.iter_mut().for_each(|sentence| sentence.source.file = file);
        self.excerpts.iter_mut().for_each(|excerpt| excerpt.source.file = file_name.into());
        self.sections.iter_mut().for_each(|section| section.file = file_name.into());
        self
    }

    /// Gives each sentence the tags that `columns` lays out for its mentions.
    pub fn with_tags(mut self, columns: impl Fn(&[Mention<&str>; 2]) -> String) -> Self {
        for index in 0..self.sentences.len() {
            let tags = columns(&self.sentence(index).mentions);
            self.sentences[index].tags = self.store(&tags);
        }
        self
    }

    /// About how many bytes it takes in memory.
    pub fn size(&self) -> usize {
        let per_sentence = size_of::<(Sentence<Span>, SentenceKey, Span)>();
        self.text.len()
            + self.packed_analyses.len()
            + self.further_bytes
            + per_sentence * self.keys.len()
    }

    pub fn is_empty(&self) -> bool {
        self.keys.is_empty() && self.excerpts.is_empty() && self.sections.is_empty()
    }

    /// Adds a sentence of another batch.
    pub fn copy(&mut self, other: &Self, index: usize) {
        let sentence = other.sentence(index).map(|text| self.store(text));
        let start = self.packed_analyses.len() as u32;
        self.packed_analyses.extend(other.packed_analysis(index));
        self.analyses.push(Span { start, end: self.packed_analyses.len() as u32 });
        self.sentences.push(sentence);
        self.keys.push(other.keys[index]);
        self.link_percents.push(other.link_percents[index]);
    }

    /// Keeps the first `count` sentences, and gives back spare memory.
    pub fn truncate(&mut self, count: usize) {
        self.sentences.truncate(count);
        self.keys.truncate(count);
        self.analyses.truncate(count);
        self.link_percents.truncate(count);
        self.text.shrink_to_fit();
        self.sentences.shrink_to_fit();
        self.keys.shrink_to_fit();
        self.analyses.shrink_to_fit();
        self.packed_analyses.shrink_to_fit();
    }

    pub fn keys(&self) -> &[SentenceKey] {
        &self.keys
    }

    pub fn excerpts(&self) -> &[Excerpt] {
        &self.excerpts
    }

    pub fn sections(&self) -> &[PackedSection] {
        &self.sections
    }

    /// The entities of the linked pairs, with repeats.
    pub fn entities(&self) -> impl Iterator<Item = EntityId> {
        self.keys.iter().filter(|key| key.linked).flat_map(|key| key.pair.entities())
    }

    #[inline]
    pub fn sentence(&self, index: usize) -> Sentence<&str> {
        self.sentences[index].map(|span| resolve(&self.text, span))
    }

    pub fn passage(&self, index: usize) -> Passage<'_> {
        let sentence = self.sentence(index);
        let (tokens, scopes) = Analysis::unpack(sentence.text, self.packed_analysis(index));
        let mut passage = Passage::new(sentence, tokens, scopes);
        passage.is_guessed = self.link_percents[index] < 100;
        passage
    }

    /// The chance that both links of a sentence are right.
    pub fn link_chance(&self, index: usize) -> f64 {
        f64::from(self.link_percents[index]) / 100.0
    }

    fn packed_analysis(&self, index: usize) -> &[u8] {
        let Span { start, end } = self.analyses[index];
        &self.packed_analyses[start as usize..end as usize]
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

    pub(super) fn store_analysis(&mut self, analysis: &Analysis) -> Span {
        let start = self.packed_analyses.len() as u32;
        analysis.pack(&mut self.packed_analyses);
        Span { start, end: self.packed_analyses.len() as u32 }
    }

    pub fn push_excerpt(&mut self, excerpt: Excerpt) {
        self.further_bytes += excerpt.size();
        self.excerpts.push(excerpt);
    }

    pub fn push_section(&mut self, section: PackedSection) {
        self.further_bytes += section.size();
        self.sections.push(section);
    }

    /// Adds a sentence, unless both its mentions are of one entity. `tokens` are those of its `analysis`.
    pub(super) fn push(
        &mut self,
        sentence: Sentence<Span>,
        tokens: &[Token],
        analysis: Span,
        link_chance: f32,
    ) {
        let view = sentence.map(|span| resolve(&self.text, span));
        let [first, second] = view.mentions.map(|mention| EntityId::of(mention.entity));
        if first != second {
            self.keys.push(SentenceKey {
                pair: Pair::new(first, second),
                wording: wording(tokens, &view.mentions),
                reversed: first > second,
                linked: view.is_linked(),
            });
            self.sentences.push(sentence);
            self.analyses.push(analysis);
            self.link_percents.push((100.0 * link_chance).round() as u8);
        }
    }
}

/// A hash that copies of a sentence share, even when they start or end differently.
fn wording(tokens: &[Token], mentions: &[Mention<&str>; 2]) -> u64 {
    /// The tokens on each side of the mentions that must match.
    const CONTEXT: usize = 3;

    let [first, second] = mentions.each_ref().map(|mention| tokens_at(tokens, mention.bytes()));
    let left = &tokens[first.start.saturating_sub(CONTEXT)..first.start];
    let right = second.end..tokens.len().min(second.end + CONTEXT);
    let add = |sum: u64, token: &Token| hash::mix(sum, token.word);
    let middle = first.end..second.start;
    let parts = [first, middle, second, right];
    parts.into_iter().fold(left.iter().fold(0, add), |sum, part| {
        tokens[part].iter().fold(hash::mix(sum, 0), add)
    })
}

#[inline]
fn resolve(text: &str, span: Span) -> &str {
    &text[span.start as usize..span.end as usize]
}
