//! Text without markup, and WikiExtractor's output.

use std::io::{BufRead, Read};

use super::wiki_extractor::{clean, extracted_subject, header_fields};
use super::{Document, Linking, Source};
use crate::ingest::input::{Cutter, Halt, Line, MAX_RECORD_BYTES, Rows};

/// A longer text is cut at its next empty line, and at four times this at any line's end.
const PART_BYTES: usize = 256 << 10;

#[derive(Default)]
pub(super) struct Part {
    bytes: Vec<u8>,
    line: u64,
    offset: u32,
    /// The `<doc>` line of its article.
    header: String,
}

/// `has_headers` means that each article stands between `<doc>` and `</doc>`.
pub(super) fn cut(
    mut text: impl BufRead,
    has_headers: bool,
    parts: &mut Cutter<Part>,
) -> Result<(), Halt> {
    let (mut part, mut line) = (Part { line: 1, ..Part::default() }, Vec::new());
    for number in 1.. {
        line.clear();
        let limited = text.by_ref().take(MAX_RECORD_BYTES as u64).read_until(b'\n', &mut line);
        let length = limited.map_err(|error| {
            Halt::at(number)(format!("the file is cut short or damaged ({error})"))
        })?;
        let (opens, closes) = (
            has_headers && line.starts_with(b"<doc "),
            has_headers && line.trim_ascii() == b"</doc>",
        );
        if length == MAX_RECORD_BYTES {
            return Err(Halt::at(number)(format!(
                "the line is longer than the limit of {} MiB",
                MAX_RECORD_BYTES >> 20
            )));
        } else if length == 0 && !part.header.is_empty() {
            return Err(Halt::at(number)("the file is cut short: it ends within a <doc>"));
        } else if !opens && !closes {
            part.bytes.extend(&line);
        }
        let size = part.bytes.len();
        if length == 0
            || opens
            || closes
            || size > PART_BYTES * if line.trim_ascii().is_empty() { 1 } else { 4 }
        {
            let mut next = Part { line: number + 1, ..Part::default() };
            if opens {
                next.header = String::from_utf8_lossy(&line).into();
            } else if !closes {
                let code_points = part.bytes.iter().filter(|&&byte| byte & 0xC0 != 0x80).count();
                (next.header, next.offset) =
                    (part.header.clone(), part.offset.saturating_add(code_points as u32));
            }
            parts.emit(std::mem::replace(&mut part, next), size)?;
        }
        if length == 0 {
            break;
        }
    }
    Ok(())
}

/// Each line is a row. One that is not UTF-8 is set aside, and an empty line takes its place.
pub(super) fn parse(part: Part, rows: &mut Rows) -> Option<Document> {
    let mut text = String::with_capacity(part.bytes.len());
    for (bytes, number) in part.bytes.split_inclusive(|&byte| byte == b'\n').zip(part.line..) {
        let line = Line { number, bytes };
        let read = line.text();
        text += read.as_deref().unwrap_or("\n");
        if !bytes.trim_ascii().is_empty() {
            rows.record(line, read.map(drop));
        }
    }
    let [id, url, title] = header_fields(&part.header);
    let subject = extracted_subject(&url, &title);
    let source = Source { line: part.line, document: id, url, title, ..Source::default() };
    let mut document = Document {
        text,
        subject,
        source,
        offset: part.offset,
        linking: Linking::None,
        has_own_lines: true,
        ..Document::default()
    };
    if !part.header.is_empty() {
        clean(&mut document);
    }
    Some(document).filter(|document| !document.text.trim().is_empty())
}
