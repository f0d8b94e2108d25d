//! Pair TSV: `entity_1 entity_2 left mention_1 middle mention_2 right`, and optionally the five
//! texts again as `word/TAG`.

use std::ops::Range;

use super::analysed::{AnalysedDocument, AnalysedSentence};
use super::stage::DocumentStage;
use super::{Annotator, Batch, Document, MarkedMention, Mention};
use crate::ingest::input::{Block, Line, Rows, checked_id, quoted};

const PLAIN_COLUMNS: usize = 7;
const TAGGED_COLUMNS: usize = 12;

/// A row whose columns are sound.
pub(super) struct Row<'a> {
    entities: [&'a str; 2],
    parts: [&'a str; 5],
    tags: &'a str,
    line: u64,
}

pub(super) fn each_row(block: &Block, rows: &mut Rows, mut take: impl FnMut(Row)) {
    for line in block.lines() {
        let unquoted = without_quotes(line);
        let bare = Line { bytes: unquoted.as_ref().map_or(line.bytes, String::as_bytes), ..line };
        if !is_header(bare.bytes) {
            rows.record(line, parse_row(bare).map(&mut take));
        }
    }
}

/// Some programs quote every cell. Otherwise a quote is part of the text.
fn without_quotes(line: Line) -> Option<String> {
    if !line.bytes.starts_with(b"\"") {
        return None;
    }
    let cells = line
        .text()
        .ok()?
        .split('\t')
        .map(|cell| if cell.is_empty() { Some(cell) } else { quoted(cell) });
    Some(cells.collect::<Option<Vec<_>>>()?.join("\t").replace("\"\"", "\""))
}

/// The format has no header, but a table that went through a data frame gains one.
fn is_header(line: &[u8]) -> bool {
    const START: &[u8] = b"entity_1\tentity_2\t";
    line.get(..START.len()).is_some_and(|start| start.eq_ignore_ascii_case(START))
}

fn parse_row(line: Line<'_>) -> Result<Row<'_>, String> {
    let row = line.text()?;
    // Editors drop the tabs of empty columns at the end of a line, and spreadsheets add some.
    let mut columns = [""; TAGGED_COLUMNS];
    let (mut count, mut filled, mut start, mut tags_start) = (0, 0, 0, row.len());
    for end in memchr::memchr_iter(b'\t', row.as_bytes()).chain([row.len()]) {
        let column = row[start..end].trim();
        if count == PLAIN_COLUMNS {
            tags_start = start;
        }
        if let Some(slot) = columns.get_mut(count) {
            *slot = column;
        }
        count += 1;
        filled = if column.is_empty() { filled } else { count };
        start = end + 1;
    }
    let tagged = filled > PLAIN_COLUMNS;
    let tags_fit =
        columns[PLAIN_COLUMNS..].iter().all(|tags| tags.is_empty() || tags.contains('/'));
    if count < PLAIN_COLUMNS || tagged && (count < TAGGED_COLUMNS || filled > TAGGED_COLUMNS) {
        return Err(format!("expected {PLAIN_COLUMNS} or {TAGGED_COLUMNS} columns, found {count}"));
    } else if !tags_fit {
        return Err("columns 8 to 12 are not word/TAG; does the text hold a tab?".into());
    }
    let [entity_1, entity_2, left, mention_1, middle, mention_2, right, ..] = columns;
    let entities = [checked_id(entity_1, "first entity")?, checked_id(entity_2, "second entity")?];
    if mention_1.is_empty() || mention_2.is_empty() {
        return Err("a mention is empty".into());
    }
    let (parts, tags) =
        ([left, mention_1, middle, mention_2, right], if tagged { &row[tags_start..] } else { "" });
    Ok(Row { entities, parts, tags, line: line.number })
}

impl Row<'_> {
    /// The parts with spaces between them, and the bytes of the two mentions.
    fn joined(&self) -> (String, [Range<usize>; 2]) {
        let mut text = String::with_capacity(self.parts.iter().map(|part| part.len() + 1).sum());
        let [_, first, _, second, _] = self.parts.map(|part| {
            if !part.is_empty() && !text.is_empty() {
                text.push(' ');
            }
            text.push_str(part);
            text.len() - part.len()..text.len()
        });
        (text, [first, second])
    }

    /// Makes no [`Document`], since a large corpus is many millions of rows.
    pub fn add_to(
        self,
        batch: &mut Batch,
        annotator: &dyn Annotator,
        stages: &[Box<dyn DocumentStage>],
    ) {
        let (text, mentions) = self.joined();
        let link = |(bytes, entity): (Range<usize>, _)| Mention {
            start: bytes.start as u32,
            end: bytes.end as u32,
            entity: annotator.resolve(entity),
            kind: "",
        };
        let links = mentions.into_iter().zip(self.entities).map(link).collect();
        let sentence = AnalysedSentence::new(&text, links, self.tags, self.line);
        batch.add(&AnalysedDocument::of_sentence(sentence, true), stages);
    }

    pub fn into_document(self) -> Document {
        let (text, mentions) = self.joined();
        let mark = |(bytes, entity)| MarkedMention::new(bytes, entity, "");
        Document::of_pair(
            text,
            mentions.into_iter().zip(self.entities).map(mark).collect(),
            self.line,
        )
    }
}
