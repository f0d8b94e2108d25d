//! Linked JSON Lines: one document a line, with its mentions as offsets in code points.

use std::borrow::Cow;
use std::ops::Range;

use serde::Deserialize;
use serde_json::Value;

use super::batch::Span;
use super::{Batch, Mention, PhraseFinder, Sentence, Source};
use crate::input::{Block, Line, Rows, checked_id};
use crate::text::split_sentences;

const MAX_MENTIONS: usize = 100_000;
// These limits keep the cost of a sentence in proportion to its length.
/// A mention is paired with this many of the mentions that follow it.
const MAX_MENTIONS_APART: usize = 40;
/// The code points from the start of one mention to the end of the other.
const MAX_PAIR_SPAN: usize = 4000;
/// The code points of a sentence that are kept on each side of a pair.
const MAX_CONTEXT: usize = 500;

#[derive(Deserialize)]
struct Document<'a> {
    #[serde(default)]
    id: Value,
    #[serde(borrow)]
    text: Cow<'a, str>,
    sentences: Option<Vec<(usize, usize)>>,
    #[serde(borrow)]
    mentions: Vec<Link<'a>>,
    url: Option<String>,
    title: Option<String>,
    #[serde(default)]
    date: Value,
}

#[derive(Deserialize)]
struct Link<'a> {
    start: usize,
    end: usize,
    #[serde(borrow)]
    entity: Cow<'a, str>,
    #[serde(rename = "type")]
    kind: Option<String>,
}

pub(super) fn parse(
    block: &Block,
    phrases: Option<&dyn PhraseFinder>,
    batch: &mut Batch,
    rows: &mut Rows,
) {
    for line in block.lines() {
        rows.record(line, parse_document(line, phrases, batch));
    }
}

fn parse_document(
    line: Line,
    phrases: Option<&dyn PhraseFinder>,
    batch: &mut Batch,
) -> Result<(), String> {
    let mut document: Document = serde_json::from_str(line.text()?).map_err(|error| {
        format!("not a linked document: {error}").replace(" at line 1 column ", " at column ")
    })?;
    if document.mentions.len() > MAX_MENTIONS {
        return Err(format!(
            "the document has more than the limit of {MAX_MENTIONS} mentions; split it"
        ));
    }
    let offsets = Offsets::of(&document.text);
    for link in &document.mentions {
        offsets.check("mention", link.start, link.end)?;
        checked_id(&link.entity, "entity")?;
        if link.start == link.end {
            return Err(format!("the mention at {} is empty", link.start));
        }
    }
    document.mentions.sort_by(|a, b| (a.start, a.end, &a.entity).cmp(&(b.start, b.end, &b.entity)));
    let sentences = document.sentence_ranges(&offsets)?;

    let text = batch.store(&document.text);
    let source = Source {
        document: batch.store(&plain(&document.id)),
        url: batch.store(document.url.as_deref().unwrap_or_default()),
        title: batch.store(document.title.as_deref().unwrap_or_default()),
        date: batch.store(&plain(&document.date)),
        line: line.number,
        file: Span::default(),
    };
    batch.left_out.stray_mentions += document.mentions.len() as u64;
    let mut links = document.mentions.iter().peekable();
    for sentence in sentences {
        let mut inside = Vec::new();
        while let Some(link) = links.next_if(|link| link.start < sentence.end) {
            if sentence.start <= link.start && link.end <= sentence.end {
                let entity = batch.store(link.entity.trim());
                let kind = batch.store(link.kind.as_deref().unwrap_or_default());
                inside.push(Mention {
                    start: link.start as u32,
                    end: link.end as u32,
                    entity,
                    kind,
                });
            }
        }
        batch.left_out.stray_mentions -= inside.len() as u64;
        let cutter = Cutter { sentence, document: text, offsets: &offsets, source };
        pair_up(&inside, &cutter, batch);
        if let Some(finder) = phrases {
            pair_with_phrases(finder, &inside, &cutter, batch);
        }
    }
    Ok(())
}

/// Adds a sentence once for each two of its mentions, whose offsets are still the document's.
fn pair_up(mentions: &[Mention<Span>], cutter: &Cutter, batch: &mut Batch) {
    for (index, first) in mentions.iter().enumerate() {
        let following = &mentions[index + 1..];
        batch.left_out.distant_pairs += following.len().saturating_sub(MAX_MENTIONS_APART) as u64;
        for second in following.iter().take(MAX_MENTIONS_APART).filter(|m| m.start >= first.end) {
            if (second.end - first.start) as usize > MAX_PAIR_SPAN {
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
}

impl Cutter<'_> {
    fn cut(&self, pair: [Mention<Span>; 2]) -> Sentence<Span> {
        let kept = self.sentence.start.max((pair[0].start as usize).saturating_sub(MAX_CONTEXT))
            ..self.sentence.end.min(pair[1].end as usize + MAX_CONTEXT);
        let bytes = self.offsets.bytes(kept.clone());
        Sentence {
            mentions: pair.map(|mention| self.in_bytes_from(bytes.start, mention)),
            text: self.document.part(bytes),
            offset: kept.start as u32,
            tags: Span::default(),
            source: self.source,
        }
    }

    fn in_bytes_from(&self, origin: usize, mention: Mention<Span>) -> Mention<Span> {
        let own = self.offsets.bytes(mention.start as usize..mention.end as usize);
        Mention { start: (own.start - origin) as u32, end: (own.end - origin) as u32, ..mention }
    }
}

impl Document<'_> {
    /// The sentences in code points, in order.
    fn sentence_ranges(&self, offsets: &Offsets) -> Result<Vec<Range<usize>>, String> {
        let Some(given) = self.sentences.as_ref().filter(|given| !given.is_empty()) else {
            let mentions: Vec<_> =
                self.mentions.iter().map(|m| offsets.bytes(m.start..m.end)).collect();
            let found = split_sentences(&self.text, &mentions);
            return Ok(found.into_iter().map(|bytes| offsets.code_points(bytes)).collect());
        };
        let mut sentences = Vec::new();
        for &(start, end) in given {
            offsets.check("sentence", start, end)?;
            sentences.push(start..end);
        }
        sentences.sort_unstable_by_key(|range| (range.start, range.end));
        match sentences.windows(2).find(|two| two[0].end > two[1].start) {
            Some(two) => Err(format!("the sentences {:?} and {:?} overlap", two[0], two[1])),
            None => Ok(sentences),
        }
    }
}

/// An id or a date, which people write as a string or as a number.
fn plain(value: &Value) -> Cow<'_, str> {
    match value {
        Value::Null => "".into(),
        Value::String(text) => text.into(),
        other => other.to_string().into(),
    }
}

/// The byte at which each code point starts, and the text's length after them.
struct Offsets(Vec<u32>);

impl Offsets {
    fn of(text: &str) -> Self {
        Self(text.char_indices().map(|(byte, _)| byte as u32).chain([text.len() as u32]).collect())
    }

    fn check(&self, what: &str, start: usize, end: usize) -> Result<(), String> {
        let length = self.0.len() - 1;
        if start > end {
            Err(format!("the {what} {start}..{end} ends before it starts"))
        } else if end > length {
            Err(format!(
                "the {what} {start}..{end} lies outside the text, which has {length} code points \
                 (offsets count code points, not bytes)"
            ))
        } else {
            Ok(())
        }
    }

    fn bytes(&self, code_points: Range<usize>) -> Range<usize> {
        self.0[code_points.start] as usize..self.0[code_points.end] as usize
    }

    fn code_points(&self, bytes: Range<usize>) -> Range<usize> {
        let find = |byte| self.0.partition_point(|&start| (start as usize) < byte);
        find(bytes.start)..find(bytes.end)
    }
}
