//! Text without markup, and WikiExtractor's output.

use std::io::{BufRead, Read};

use html5gum::{Token, Tokenizer};

use super::{Document, Linking, MarkedMention, Source};
use crate::ingest::input::{Cutter, Halt, Line, MAX_RECORD_BYTES, Rows};
use crate::ingest::markup::{entity_at, has_markup};
use crate::util::Article;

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
    let [id, url, title] = attributes(&part.header, ["id", "url", "title"]);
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
        take_links(&mut document);
        blank_markup(&mut document);
    }
    Some(document).filter(|document| !document.text.trim().is_empty())
}

/// WikiExtractor leaves scraps of tables and links. Their sentences become spaces, which keeps the offsets.
fn blank_markup(document: &mut Document) {
    document.split();
    let Document { text, sentences, mentions, .. } = document;
    let (mut clean, mut read) = (String::with_capacity(text.len()), 0);
    // A blank can be shorter in bytes than what it stands for, so later places move up.
    let mut cuts = Vec::new();
    sentences.retain_mut(|range| {
        clean += &text[read..range.start];
        let (sentence, start) = (&text[range.clone()], clean.len());
        let is_sound = !has_markup(sentence);
        if is_sound {
            clean += sentence;
        } else {
            clean.extend(sentence.chars().map(|c| if c == '\n' { c } else { ' ' }));
        }
        cuts.push((range.end, is_sound.then_some(range.start - start)));
        (read, *range) = (range.end, start..clean.len());
        is_sound
    });
    mentions.retain_mut(|MarkedMention { bytes, .. }| {
        let shift = cuts
            .get(cuts.partition_point(|&(cut_at, _)| cut_at <= bytes.start))
            .and_then(|&(_, shift)| shift);
        shift.inspect(|shift| *bytes = bytes.start - shift..bytes.end - shift).is_some()
    });
    *text = clean + &text[read..];
}

/// WikiExtractor's URLs give a page's number, and not its title.
pub(super) fn extracted_subject(url: &str, title: &str) -> Option<String> {
    let site = Article::at(&format!("{}/wiki/X", url.split_once("/wiki?curid=")?.0))?;
    Article::titled(&site.language, title).map(Article::id)
}

fn attributes<const N: usize>(tag: &str, names: [&str; N]) -> [String; N] {
    let tag = Tokenizer::new(tag)
        .flatten()
        .find_map(|token| if let Token::StartTag(tag) = token { Some(tag) } else { None });
    names.map(|name| {
        let value = tag.as_ref().and_then(|tag| tag.attributes.get(name.as_bytes()));
        value.map(|value| String::from_utf8_lossy(value).into()).unwrap_or_default()
    })
}

/// With `--links`, WikiExtractor leaves `<a href="Title">` in the text, escaped or not.
fn take_links(document: &mut Document) {
    if !document.text.contains("a href=\"") {
        return;
    }
    let marked = std::mem::take(&mut document.text)
        .replace("&lt;a href=", "<a href=")
        .replace("\"&gt;", "\">")
        .replace("&lt;/a&gt;", "</a>");
    let language = document
        .subject
        .as_deref()
        .and_then(Article::at)
        .map_or("en".into(), |article| article.language);
    for (place, piece) in marked.split("<a href=\"").enumerate() {
        let link = match piece.split_once("\">") {
            Some((target, rest)) if place > 0 => {
                rest.split_once("</a>").map(|(anchor, rest)| (target, anchor, rest))
            }
            _ => None,
        };
        let Some((target, anchor, rest)) = link else {
            document.text += piece;
            continue;
        };
        let start = document.text.len() + anchor.len() - anchor.trim_start().len();
        let entity = entity_at(&format!("//{language}.wikipedia.org/wiki/{target}"))
            .filter(|address| !anchor.trim().is_empty() && !address.starts_with("Http"));
        document.mentions.extend(
            entity
                .map(|entity| MarkedMention::new(start..start + anchor.trim().len(), &entity, "")),
        );
        document.text.extend([anchor, rest]);
    }
    document.linking = Linking::Hyperlinks;
}
