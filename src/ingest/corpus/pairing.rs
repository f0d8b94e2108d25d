//! Makes a document's sentences into pairs.

use std::ops::Range;

use super::batch::Span;
use super::document::Offsets;
use super::{Batch, Document, Mention, PhraseFinder, Sentence, Source};
use crate::text::{DATE_KIND, NUMBER_KIND};

// These limits keep the cost of a sentence in proportion to its length.
/// A mention is paired with this many of the mentions that follow it.
const MAX_MENTIONS_APART: usize = 40;
/// The code points from the start of one mention to the end of the other.
const MAX_PAIR_SPAN: usize = 4000;
/// The code points of a sentence that are kept on each side of a pair.
const MAX_CONTEXT: usize = 500;

impl Batch {
    pub(super) fn add(&mut self, document: &Document, phrases: Option<&dyn PhraseFinder>) {
        let (offsets, text) = (Offsets::of(&document.text), self.store(&document.text));
        let Source { document: id, url, title, date, line, .. } = &document.source;
        let [id, url, title, date] = [id, url, title, date].map(|own| self.store(own));
        let mut source =
            Source { document: id, url, title, date, line: *line, file: Span::default() };
        self.left_out.stray_mentions += document.mentions.len() as u64;
        let (mut links, mut counted) = (document.mentions.iter().peekable(), 0);
        for sentence in &document.sentences {
            if document.has_own_lines {
                source.line += document.text[counted..sentence.start].matches('\n').count() as u64;
                counted = sentence.start;
            }
            let (mut inside, mut is_value) = (Vec::new(), Vec::new());
            while let Some(link) = links.next_if(|link| link.bytes.start < sentence.end) {
                if sentence.start <= link.bytes.start && link.bytes.end <= sentence.end {
                    let Range { start, end } = offsets.code_points(link.bytes.clone());
                    let (entity, kind) = (self.store(&link.entity), self.store(&link.kind));
                    inside.push(Mention { start: start as u32, end: end as u32, entity, kind });
                    is_value.push(
                        link.entity.starts_with('"')
                            && [DATE_KIND, NUMBER_KIND].contains(&link.kind.as_str()),
                    );
                }
            }
            self.left_out.stray_mentions -= inside.len() as u64;
            let sentence = offsets.code_points(sentence.clone());
            let cutter = Cutter {
                sentence,
                document: text,
                offsets: &offsets,
                source,
                origin: document.offset,
            };
            pair_up(&inside, &is_value, &cutter, self);
            if let Some(finder) = phrases {
                pair_with_phrases(finder, &inside, &cutter, self);
            }
        }
    }
}

/// Adds a sentence once for each two of its mentions, whose offsets are still the document's. Two
/// dates or numbers are no pair.
fn pair_up(mentions: &[Mention<Span>], is_value: &[bool], cutter: &Cutter, batch: &mut Batch) {
    for (index, first) in mentions.iter().enumerate() {
        let following = &mentions[index + 1..];
        batch.left_out.distant_pairs += following.len().saturating_sub(MAX_MENTIONS_APART) as u64;
        for (second, &is_other_value) in
            following.iter().zip(&is_value[index + 1..]).take(MAX_MENTIONS_APART)
        {
            if second.start < first.end || is_value[index] && is_other_value {
                continue;
            } else if (second.end - first.start) as usize > MAX_PAIR_SPAN {
                batch.left_out.distant_pairs += 1;
            } else {
                batch.push(cutter.cut([*first, *second]));
            }
        }
    }
}

fn pair_with_phrases(
    finder: &dyn PhraseFinder,
    mentions: &[Mention<Span>],
    cutter: &Cutter,
    batch: &mut Batch,
) {
    let bytes = cutter.offsets.bytes(cutter.sentence.clone());
    let links: Vec<_> =
        mentions.iter().map(|&link| cutter.in_bytes_from(bytes.start, link)).collect();
    let in_document = |mention: Mention<Span>| {
        let own = bytes.start + mention.start as usize..bytes.start + mention.end as usize;
        let own = cutter.offsets.code_points(own);
        Mention { start: own.start as u32, end: own.end as u32, ..mention }
    };
    let text = cutter.document.part(bytes.clone());
    batch.push_phrases(finder, text, &links, true, |pair| cutter.cut(pair.map(in_document)));
}

/// Cuts a sentence, given in code points, down to what lies around a pair.
struct Cutter<'a> {
    sentence: Range<usize>,
    document: Span,
    offsets: &'a Offsets,
    source: Source<Span>,
    origin: u32,
}

impl Cutter<'_> {
    fn cut(&self, pair: [Mention<Span>; 2]) -> Sentence<Span> {
        let kept = self.sentence.start.max((pair[0].start as usize).saturating_sub(MAX_CONTEXT))
            ..self.sentence.end.min(pair[1].end as usize + MAX_CONTEXT);
        let bytes = self.offsets.bytes(kept.clone());
        Sentence {
            mentions: pair.map(|mention| self.in_bytes_from(bytes.start, mention)),
            text: self.document.part(bytes),
            offset: self.origin.saturating_add(kept.start as u32),
            tags: Span::default(),
            source: self.source,
        }
    }

    fn in_bytes_from(&self, origin: usize, mention: Mention<Span>) -> Mention<Span> {
        let own = self.offsets.bytes(mention.start as usize..mention.end as usize);
        Mention { start: (own.start - origin) as u32, end: (own.end - origin) as u32, ..mention }
    }
}
