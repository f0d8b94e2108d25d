//! PubTator's abstracts as documents.

use super::document::Offsets;
use super::{Document, MarkedMention, Source};
use crate::ingest::input::pubtator::{Abstract, Entry};
use crate::ingest::input::{Rows, checked_id};
use crate::text::split_sentences;

/// Each line is a row. None if the abstract has no title.
pub fn parse(lines: &Abstract, rows: &mut Rows) -> Option<Document> {
    let (mut document, mut offsets) = (Document::default(), Offsets::of(""));
    for line in lines.lines() {
        let add = |entry: Entry| {
            match entry {
                Entry::Title { id, text } => {
                    document.source = Source {
                        line: line.number,
                        document: id.into(),
                        title: text.into(),
                        ..Source::default()
                    };
                    document.text = text.into();
                    offsets = Offsets::of(&document.text);
                }
                _ if document.source.line == 0 => return Err("it comes before any title".into()),
                Entry::Text(text) => {
                    document.text.extend([" ", text]);
                    offsets = Offsets::of(&document.text);
                }
                Entry::Mention { start, end, name, kind, concepts } => {
                    // Some releases count bytes, and the name tells.
                    let spans = [offsets.checked("mention", start, end).ok(), Some(start..end)];
                    let bytes = spans.into_iter().flatten().find(|bytes| {
                        !name.is_empty() && document.text.get(bytes.clone()) == Some(name)
                    });
                    let bytes = bytes.ok_or_else(|| {
                        format!("the text does not have {name:?} at {start}..{end}")
                    })?;
                    for id in concepts
                        .split(['|', ';', ','])
                        .filter(|id| !["", "-", "-1", "None"].contains(&id.trim()))
                    {
                        document.mentions.push(MarkedMention::new(
                            bytes.clone(),
                            checked_id(id, "concept")?,
                            kind,
                        ));
                    }
                }
                Entry::Relation(_) => {}
            }
            Ok(())
        };
        rows.record(line, line.text().and_then(Entry::of).and_then(add));
    }
    document.sort_mentions();
    // A title is a sentence of its own, even without a full stop.
    let title_end = document.source.title.len();
    for part in [0..title_end, title_end..document.text.len()] {
        let inside = document
            .mentions
            .iter()
            .map(|mention| &mention.bytes)
            .filter(|bytes| part.contains(&bytes.start));
        let mentions: Vec<_> =
            inside.map(|bytes| bytes.start - part.start..bytes.end - part.start).collect();
        let sentences = split_sentences(&document.text[part.clone()], &mentions);
        document
            .sentences
            .extend(sentences.iter().map(|bytes| part.start + bytes.start..part.start + bytes.end));
    }
    (document.source.line > 0).then_some(document)
}
