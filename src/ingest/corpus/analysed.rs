//! A document whose sentences are analysed, once for all its pairs and for every stage.

use std::borrow::Cow;
use std::ops::Range;

use super::document::{Document, DocumentTokens, Offsets};
use super::sentence::{Mention, Source};
use crate::text::{Analysis, HOLE, Token};

/// The code points of a sentence that are kept on each side of the mentions in question. A sentence
/// that is no longer is never cut, so one analysis serves all its pairs.
pub(super) const MAX_CONTEXT: usize = 500;

pub struct AnalysedDocument<'a> {
    pub sentences: Vec<AnalysedSentence<'a>>,
    /// The entity that the page is about.
    pub subject: Option<&'a str>,
    /// A row of pair TSV marks two mentions, whatever others its sentence has.
    pub is_one_pair: bool,
    /// The mentions that lie in no one sentence.
    pub(super) stray_mentions: usize,
    /// Those with a hole, which are left out.
    pub(super) damaged_sentences: usize,
}

pub struct AnalysedSentence<'a> {
    /// Its mentions are the `links`.
    pub analysis: Analysis<'a>,
    /// Sorted. They may overlap.
    pub links: Vec<Mention<&'a str>>,
    /// That each of those is right.
    pub(super) link_chances: Vec<f32>,
    /// Where it starts in its document, in code points.
    pub offset: u32,
    pub source: Source<&'a str>,
    /// As in [`Sentence`](super::Sentence).
    pub tags: &'a str,
    pub(super) code_points: Offsets,
}

/// One link of a sentence, with the part of the sentence that is kept around it.
pub struct LinkContext<'a> {
    pub analysis: Cow<'a, Analysis<'a>>,
    pub link: Mention<&'a str>,
    /// Where the part starts in its document, in code points.
    pub offset: u32,
}

impl<'a> AnalysedDocument<'a> {
    /// The document must be split. It has `tokens` if linking has needed them.
    pub fn of(document: &'a Document, tokens: Option<DocumentTokens>) -> Self {
        let tokens = tokens.unwrap_or_else(|| DocumentTokens::of(document));
        let mut source = document.source.borrowed();
        let mut offset = document.offset;
        let mut counted_until = 0;
        let (mut placed, mut damaged_sentences) = (0, 0);
        let mut mentions = document.mentions.iter().peekable();
        let mut sentences = Vec::with_capacity(document.sentences.len());
        for (bytes, (_, tokens)) in document.sentences.iter().zip(tokens.sentences()) {
            let passed = &document.text[counted_until..bytes.start];
            offset = offset.saturating_add(passed.chars().count() as u32);
            if document.has_own_lines {
                source.line += passed.matches('\n').count() as u64;
            }
            counted_until = bytes.start;

            let (mut links, mut link_chances) = (Vec::new(), Vec::new());
            while let Some(mention) = mentions.next_if(|mention| mention.bytes.start < bytes.end) {
                if bytes.start <= mention.bytes.start && mention.bytes.end <= bytes.end {
                    link_chances.push(mention.chance);
                    links.push(Mention {
                        start: (mention.bytes.start - bytes.start) as u32,
                        end: (mention.bytes.end - bytes.start) as u32,
                        entity: mention.entity.as_str(),
                        kind: mention.kind.as_str(),
                    });
                }
            }
            let origin = bytes.start as u32;
            let in_sentence = |token: &Token| Token {
                start: token.start - origin,
                end: token.end - origin,
                ..*token
            };
            let text = &document.text[bytes.clone()];
            placed += links.len();
            if text.contains(HOLE) {
                damaged_sentences += usize::from(text.contains(char::is_alphanumeric));
                continue;
            }
            let tokens = tokens.iter().map(in_sentence).collect();
            sentences.push(AnalysedSentence {
                analysis: Analysis::of_tokens(text, tokens, &bytes_of(&links)),
                code_points: Offsets::of(text),
                links,
                link_chances,
                offset,
                source,
                tags: "",
            });
        }

        Self {
            sentences,
            subject: document.subject.as_deref(),
            is_one_pair: false,
            stray_mentions: document.mentions.len() - placed,
            damaged_sentences,
        }
    }

    pub fn of_sentence(sentence: AnalysedSentence<'a>, is_one_pair: bool) -> Self {
        let is_damaged = sentence.text().contains(HOLE);
        let sentences = if is_damaged { Vec::new() } else { vec![sentence] };
        Self { is_one_pair, damaged_sentences: is_damaged.into(), ..Self::of_sentences(sentences) }
    }

    pub(super) fn of_sentences(sentences: Vec<AnalysedSentence<'a>>) -> Self {
        Self {
            sentences,
            subject: None,
            is_one_pair: false,
            stray_mentions: 0,
            damaged_sentences: 0,
        }
    }
}

fn bytes_of(links: &[Mention<&str>]) -> Vec<Range<usize>> {
    links.iter().map(Mention::bytes).collect()
}

impl<'a> AnalysedSentence<'a> {
    /// One that is a whole document.
    pub fn new(text: &'a str, links: Vec<Mention<&'a str>>, tags: &'a str, line: u64) -> Self {
        Self {
            analysis: Analysis::of(text, &bytes_of(&links)),
            code_points: Offsets::of(text),
            link_chances: vec![1.0; links.len()],
            links,
            offset: 0,
            source: Source { line, ..Source::default() },
            tags,
        }
    }

    pub fn text(&self) -> &'a str {
        self.analysis.text
    }

    pub(super) fn is_short(&self) -> bool {
        self.code_points.length <= MAX_CONTEXT
    }

    /// The bytes that are kept around some bytes, and where they start in the document.
    pub(super) fn kept_around(&self, bytes: Range<usize>) -> (Range<usize>, u32) {
        let Range { start, end } = self.code_points.code_points(bytes);
        let kept =
            start.saturating_sub(MAX_CONTEXT)..self.code_points.length.min(end + MAX_CONTEXT);
        let offset = self.offset.saturating_add(kept.start as u32);
        (self.code_points.bytes(kept), offset)
    }

    pub fn context_of(&'a self, link: Mention<&'a str>) -> LinkContext<'a> {
        if self.is_short() {
            return LinkContext {
                analysis: Cow::Borrowed(&self.analysis),
                link,
                offset: self.offset,
            };
        }
        let (kept, offset) = self.kept_around(link.bytes());
        let link = link.counted_from(kept.start);
        let analysis = Analysis::around(&self.text()[kept], &[link.bytes()]);
        LinkContext { analysis: Cow::Owned(analysis), link, offset }
    }
}
