//! Web pages: single ones, and those in a WARC or WET file or a tar archive.

use std::io::{self, BufRead, Read};

use super::http::{Body, Head, page_in};
use super::{Document, Linking, Source};
use crate::ingest::input::{Cutter, Format, Halt, MAX_RECORD_BYTES, decompress};
use crate::ingest::markup::{WebPage, decode_page, subject_at};
use crate::text::HOLE;

const MAX_HEADER_BYTES: u64 = 1 << 20;

#[derive(Default)]
pub(super) struct Fetched {
    /// Its place in its file, from 1.
    pub number: u64,
    pub name: String,
    url: String,
    date: String,
    content: Content,
    is_cut_short: bool,
    bytes: Vec<u8>,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Content {
    #[default]
    Html,
    /// An HTTP response with its head.
    Response,
    /// A page's text, as in a WET file.
    Text,
}

fn read_limited(stream: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    stream.take(MAX_RECORD_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn damaged(number: u64) -> impl Fn(io::Error) -> Halt {
    move |error| {
        Halt::at(number)(format!("the file is cut short or damaged in this record ({error})"))
    }
}

pub(super) fn cut_page(html: impl Read, pages: &mut Cutter<Fetched>) -> Result<(), Halt> {
    let bytes = read_limited(html).map_err(damaged(1))?;
    pages.emit(Fetched { number: 1, bytes, ..Fetched::default() }, 0)
}

/// Takes the HTML pages. A saved site also has pictures and scripts, so other members are passed over.
pub(super) fn cut_tar(archive: impl Read, pages: &mut Cutter<Fetched>) -> Result<(), Halt> {
    let (mut archive, mut found) = (tar::Archive::new(archive), 0);
    for (entry, number) in archive.entries().map_err(damaged(1))?.zip(1..) {
        let mut entry = entry.map_err(damaged(number))?;
        let name = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
        let bytes = decompress(io::Cursor::new(read_limited(&mut entry).map_err(damaged(number))?))
            .and_then(read_limited);
        let bytes = bytes.map_err(damaged(number))?;
        if Format::of(&bytes, &name) == Ok(Format::Html) {
            let size = bytes.len();
            pages.emit(Fetched { number, name, bytes, ..Fetched::default() }, size)?;
            found += 1;
        }
    }
    // Only the end of a packed archive shows whether it is whole.
    io::copy(&mut archive.into_inner(), &mut io::sink()).map_err(damaged(found.max(1)))?;
    if found == 0 {
        Err(Halt::at(1)(
            "only HTML pages are read from a tar archive, and it has none; unpack it, and give its folder",
        ))
    } else {
        Ok(())
    }
}

pub(super) fn cut_warc(mut warc: impl BufRead, pages: &mut Cutter<Fetched>) -> Result<(), Halt> {
    for number in 1.. {
        let (mut head, mut limited) = (Vec::new(), warc.by_ref().take(MAX_HEADER_BYTES));
        while !head.ends_with(b"\n\r\n")
            && !head.ends_with(b"\n\n")
            && limited.read_until(b'\n', &mut head).map_err(damaged(number))? > 0
        {
            head.truncate(if head.trim_ascii().is_empty() { 0 } else { head.len() });
        }
        if head.is_empty() {
            break;
        }
        let head = match Head::parse(&head) {
            Some(parsed) if head.starts_with(b"WARC/") => parsed,
            _ => {
                return Err(Halt::at(number)(
                    "this record has no WARC header; the file is cut short, or the length before it is false",
                ));
            }
        };
        let length: u64 = head
            .field("Content-Length")
            .parse()
            .map_err(|_| Halt::at(number)("this record has no length"))?;
        let content_type = head.field("Content-Type");
        let kind = match head.field("WARC-Type") {
            "response" if !content_type.starts_with("text/") => Some(Content::Response),
            "response" | "resource" | "conversion" if content_type.contains("html") => {
                Some(Content::Html)
            }
            "conversion" if content_type.starts_with("text/plain") => Some(Content::Text),
            _ => None,
        };
        let mut content = warc.by_ref().take(length);
        if let Some(kind) = kind {
            let url = head.field("WARC-Target-URI").trim_matches(['<', '>']).to_owned();
            let bytes = read_limited(&mut content).map_err(damaged(number))?;
            let (size, date) = (bytes.len(), head.field("WARC-Date").into());
            let is_cut_short = !head.field("WARC-Truncated").is_empty();
            pages.emit(
                Fetched {
                    number,
                    name: url.clone(),
                    url,
                    date,
                    content: kind,
                    is_cut_short,
                    bytes,
                },
                size,
            )?;
        }
        io::copy(&mut content, &mut io::sink()).map_err(damaged(number))?;
        if content.limit() > 0 {
            return Err(damaged(number)(io::ErrorKind::UnexpectedEof.into()));
        }
    }
    Ok(())
}

/// A page without any link to Wikipedia is linked like plain text.
pub(super) fn parse(fetched: &Fetched) -> Result<Option<Document>, String> {
    let body = match fetched.content {
        Content::Response => page_in(&fetched.bytes)?,
        Content::Html => Some(Body {
            content_type: String::new(),
            bytes: fetched.bytes.clone(),
            is_cut_short: false,
        }),
        Content::Text => Some(Body {
            content_type: "charset=utf-8".into(),
            bytes: fetched.bytes.clone(),
            is_cut_short: false,
        }),
    };
    let Some(body) = body else { return Ok(None) };
    if body.bytes.len().max(fetched.bytes.len()) > MAX_RECORD_BYTES {
        return Err(format!("the page is larger than the limit of {} MiB", MAX_RECORD_BYTES >> 20));
    }
    let (text, is_cut_short) =
        (decode_page(&body.bytes, &body.content_type), body.is_cut_short || fetched.is_cut_short);
    let source = Source {
        line: fetched.number,
        document: fetched.name.clone(),
        url: fetched.url.clone(),
        date: fetched.date.clone(),
        ..Source::default()
    };
    if fetched.content == Content::Text {
        let mut text = text.trim_end().to_owned();
        text.extend((is_cut_short && !text.ends_with(['.', '!', '?'])).then_some(HOLE));
        return Ok(Some(Document {
            text,
            subject: subject_at(&source.url),
            source,
            linking: Linking::None,
            ..Document::default()
        }));
    }
    let WebPage { prose, title, url } = WebPage::parse(&text, &fetched.url, is_cut_short);
    let page = Document::of_page(prose, subject_at(&url), Source { url, title, ..source });
    let linking = if page.mentions.is_empty() { Linking::None } else { Linking::Hyperlinks };
    Ok(Some(Document { linking, ..page }))
}
