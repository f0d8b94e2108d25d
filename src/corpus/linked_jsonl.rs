//! Linked JSON Lines: one document a line, with its mentions as offsets in code points.

use std::borrow::Cow;
use std::ops::Range;

use serde::Deserialize;
use serde_json::Value;

use super::batch::Span;
use super::{Batch, Mention, Sentence, Source};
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

pub(super) fn parse(block: &Block, batch: &mut Batch, rows: &mut Rows) {
    for line in block.lines() {
        rows.record(line, parse_document(line, batch));
    }
}

fn parse_document(line: Line, batch: &mut Batch) -> Result<(), String> {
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
        pair_up(&inside, sentence, text, &offsets, source, batch);
    }
    Ok(())
}

/// Adds a sentence once for each two of its mentions, whose offsets are still the document's.
fn pair_up(
    mentions: &[Mention<Span>],
    sentence: Range<usize>,
    document: Span,
    offsets: &Offsets,
    source: Source<Span>,
    batch: &mut Batch,
) {
    for (index, first) in mentions.iter().enumerate() {
        let following = &mentions[index + 1..];
        batch.left_out.distant_pairs += following.len().saturating_sub(MAX_MENTIONS_APART) as u64;
        for second in following.iter().take(MAX_MENTIONS_APART).filter(|m| m.start >= first.end) {
            let (start, end) = (first.start as usize, second.end as usize);
            if end - start > MAX_PAIR_SPAN {
                batch.left_out.distant_pairs += 1;
                continue;
            }
            let kept = sentence.start.max(start.saturating_sub(MAX_CONTEXT))
                ..sentence.end.min(end + MAX_CONTEXT);
            let bytes = offsets.bytes(kept.clone());
            let mentions = [first, second].map(|mention| {
                let own = offsets.bytes(mention.start as usize..mention.end as usize);
                let (start, end) =
                    ((own.start - bytes.start) as u32, (own.end - bytes.start) as u32);
                Mention { start, end, ..*mention }
            });
            let (text, offset) = (document.part(bytes), kept.start as u32);
            batch.push(Sentence { text, offset, mentions, tags: Span::default(), source });
        }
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
