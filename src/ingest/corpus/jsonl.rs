//! JSON Lines: one document a line, with any mentions as offsets in code points.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::document::Offsets;
use super::span_faults::check_unit;
use super::wiki_extractor::{clean, extracted_subject};
use super::{Document, Linking, MarkedMention, Source};
use crate::ingest::input::{Line, checked_id};
use crate::ingest::markup::subject_at;

const MAX_MENTIONS: usize = 100_000;

#[derive(Deserialize, Serialize)]
struct Json<T, Id> {
    #[serde(default)]
    id: Id,
    #[serde(skip_serializing_if = "Option::is_none")]
    url: Option<T>,
    #[serde(skip_serializing_if = "Option::is_none")]
    title: Option<T>,
    #[serde(skip_serializing_if = "Option::is_none")]
    date: Option<Id>,
    text: T,
    sentences: Option<Vec<(usize, usize)>>,
    mentions: Option<Vec<Link<T>>>,
}

#[derive(Deserialize, Serialize)]
struct Link<T> {
    start: usize,
    end: usize,
    entity: T,
    #[serde(rename = "type", skip_serializing_if = "Option::is_none")]
    kind: Option<T>,
    #[serde(rename = "link_probability", skip_serializing_if = "Option::is_none")]
    probability: Option<f32>,
}

/// Only a file that starts with some unlinked documents may have any.
pub(super) fn parse(line: Line, may_be_unlinked: bool) -> Result<Document, String> {
    let Json::<String, Value> { id, url, title, date, text, sentences, mentions } =
        line.json("a document")?;
    let linking = match &mentions {
        None if !may_be_unlinked => return Err("it has no field `mentions`, and the file starts with linked documents; keep the two kinds in two files".into()),
        Some(all) if all.len() > MAX_MENTIONS => return Err(format!("the document has more than the limit of {MAX_MENTIONS} mentions; split it")),
        Some(all) if !all.is_empty() || !may_be_unlinked => Linking::Given,
        _ => Linking::None,
    };
    let offsets = Offsets::of(&text);
    let mark = |Link { start, end, entity, kind, probability }: Link<String>| {
        let bytes = offsets.checked("mention", start, end)?;
        if start == end {
            return Err(format!("the mention at {start} is empty"));
        }
        let chance = probability.unwrap_or(1.0);
        if !(0.0..=1.0).contains(&chance) {
            return Err(format!("the mention at {start} has a probability outside 0 to 1"));
        }
        Ok(MarkedMention {
            bytes,
            entity: checked_id(&entity, "entity")?.into(),
            kind: kind.unwrap_or_default(),
            chance,
        })
    };
    let spans: Vec<Range<usize>> =
        mentions.iter().flatten().map(|link| link.start..link.end).collect();
    check_unit(&text, &offsets, &spans)?;
    let mentions = mentions.into_iter().flatten().map(mark).collect::<Result<_, _>>()?;
    let sentences = checked_sentences(sentences.unwrap_or_default(), &offsets)?;
    let [url, title] = [url, title].map(Option::unwrap_or_default);
    let extracted = extracted_subject(&url, &title);
    let is_extracted = extracted.is_some() && linking == Linking::None && sentences.is_empty();
    let subject = subject_at(&url).or(extracted);
    let (document, date) = (as_text(id), as_text(date.unwrap_or_default()));
    let source = Source { line: line.number, document, url, title, date, file: String::new() };
    let mut document =
        Document { text, mentions, sentences, subject, linking, source, ..Document::default() };
    if is_extracted {
        clean(&mut document);
    }
    document.sort_mentions();
    Ok(document)
}

fn checked_sentences(
    mut given: Vec<(usize, usize)>,
    offsets: &Offsets,
) -> Result<Vec<Range<usize>>, String> {
    given.sort_unstable();
    let bytes = given
        .iter()
        .map(|&(start, end)| offsets.checked("sentence", start, end))
        .collect::<Result<_, _>>()?;
    match given.windows(2).find(|two| two[0].1 > two[1].0) {
        Some([(a, b), (c, d)]) => Err(format!("the sentences {a}..{b} and {c}..{d} overlap")),
        _ => Ok(bytes),
    }
}

/// An id or a date, which people write as a string or as a number.
fn as_text(value: Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text,
        other => other.to_string(),
    }
}

impl Offsets {
    /// The bytes of a span that the input gives.
    pub(super) fn checked(
        &self,
        what: &str,
        start: usize,
        end: usize,
    ) -> Result<Range<usize>, String> {
        let length = self.length;
        if start > end {
            Err(format!("the {what} {start}..{end} ends before it starts"))
        } else if end > length {
            Err(format!(
                "the {what} {start}..{end} lies outside the text, which has {length} code points \
                 (offsets count code points, not bytes)"
            ))
        } else {
            Ok(self.bytes(start..end))
        }
    }
}

impl Document {
    /// As one line of linked JSON Lines. `fallback_id` is for a document that has none.
    pub fn write_json(&self, fallback_id: &str, out: &mut Vec<u8>) {
        let (offsets, source) = (Offsets::of(&self.text), &self.source);
        let span = |bytes: &Range<usize>| {
            let Range { start, end } = offsets.code_points(bytes.clone());
            (start, end)
        };
        let links = self.mentions.iter().map(|MarkedMention { bytes, entity, kind, chance }| {
            let (start, end) = span(bytes);
            let probability = (*chance < 1.0).then(|| (chance * 100.0).round() / 100.0);
            Link { start, end, entity: entity.as_str(), kind: given(kind), probability }
        });
        let json = Json {
            id: given(&source.document).unwrap_or(fallback_id),
            url: given(&source.url),
            title: given(&source.title),
            date: given(&source.date),
            text: self.text.as_str(),
            sentences: Some(self.sentences.iter().map(span).collect()),
            mentions: Some(links.collect()),
        };
        serde_json::to_writer(&mut *out, &json).expect("a vector takes anything");
        out.push(b'\n');
    }
}

fn given(text: &str) -> Option<&str> {
    Some(text).filter(|text| !text.is_empty())
}
