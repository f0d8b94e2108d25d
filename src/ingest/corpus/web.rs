//! Web pages: single ones, and those in a WARC file or a tar archive.

use std::io::{self, BufRead, Read};

use httparse::{EMPTY_HEADER, Header, Response, Status, parse_chunk_size, parse_headers};

use super::{Document, Linking, Source};
use crate::ingest::input::{Cutter, Format, Halt, MAX_RECORD_BYTES, decompress};
use crate::ingest::markup::{WebPage, entity_at};

const MAX_HEADERS: usize = 200;
const MAX_HEADER_BYTES: u64 = 1 << 20;

#[derive(Default)]
pub(super) struct Fetched {
    /// Its place in its file, from 1.
    pub number: u64,
    pub name: String,
    url: String,
    date: String,
    /// Whether the bytes start with an HTTP response's head.
    is_response: bool,
    bytes: Vec<u8>,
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

fn header<'a>(headers: &[Header<'a>], name: &str) -> &'a str {
    let found = headers.iter().find(|header| header.name.eq_ignore_ascii_case(name));
    found.and_then(|header| str::from_utf8(header.value).ok()).unwrap_or_default().trim()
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
        let mut headers = [EMPTY_HEADER; MAX_HEADERS];
        let fields = head
            .strip_prefix(b"WARC/")
            .and_then(|rest| rest.splitn(2, |&byte| byte == b'\n').nth(1));
        let Some(Ok(Status::Complete((_, headers)))) =
            fields.map(|fields| parse_headers(fields, &mut headers))
        else {
            return Err(Halt::at(number)(
                "this record has no WARC header; the file is cut short, or the length before it is false",
            ));
        };
        let length: u64 = header(headers, "Content-Length")
            .parse()
            .map_err(|_| Halt::at(number)("this record has no length"))?;
        let (kind, content_type) = (header(headers, "WARC-Type"), header(headers, "Content-Type"));
        let is_response = kind == "response" && !content_type.starts_with("text/");
        let mut content = warc.by_ref().take(length);
        if is_response || ["response", "resource"].contains(&kind) && content_type.contains("html")
        {
            let url = header(headers, "WARC-Target-URI").trim_matches(['<', '>']).to_owned();
            let (date, bytes) = (
                header(headers, "WARC-Date").into(),
                read_limited(&mut content).map_err(damaged(number))?,
            );
            let size = bytes.len();
            pages
                .emit(Fetched { number, name: url.clone(), url, date, is_response, bytes }, size)?;
        }
        io::copy(&mut content, &mut io::sink()).map_err(damaged(number))?;
        if content.limit() > 0 {
            return Err(damaged(number)(io::ErrorKind::UnexpectedEof.into()));
        }
    }
    Ok(())
}

/// The content type and the body, if the response is a page.
fn unwrap_response(bytes: &[u8]) -> Result<Option<(String, Vec<u8>)>, String> {
    let mut headers = [EMPTY_HEADER; MAX_HEADERS];
    let mut response = Response::new(&mut headers);
    let Ok(Status::Complete(start)) = response.parse(bytes) else {
        return Err("its HTTP head cannot be read".into());
    };
    let (field, mut body) =
        (|name| header(response.headers, name).to_ascii_lowercase(), bytes[start..].to_vec());
    let content_type = field("Content-Type");
    if response.code != Some(200) || !content_type.is_empty() && !content_type.contains("html") {
        return Ok(None);
    } else if field("Transfer-Encoding").contains("chunked") {
        // Some crawlers join the chunks and keep the header.
        body = joined_chunks(&body).unwrap_or(body);
    }
    match field("Content-Encoding").as_str() {
        "br" | "deflate" => {
            Err(format!("its encoding {} is not supported", field("Content-Encoding")))
        }
        _ => decompress(&body[..])
            .and_then(read_limited)
            .map(|body| Some((content_type, body)))
            .map_err(|error| format!("its body cannot be unpacked: {error}")),
    }
}

fn joined_chunks(mut rest: &[u8]) -> Option<Vec<u8>> {
    let mut body = Vec::new();
    while let Ok(Status::Complete((start, size))) = parse_chunk_size(rest) {
        let (chunk, after) = rest[start..].split_at_checked(size.try_into().ok()?)?;
        if size == 0 {
            return Some(body);
        }
        body.extend(chunk);
        rest = after.get(2..)?;
    }
    None
}

/// A page without any link to Wikipedia is linked like plain text.
pub(super) fn parse(fetched: &Fetched) -> Result<Option<Document>, String> {
    let unwrapped = if fetched.is_response {
        unwrap_response(&fetched.bytes)?
    } else {
        Some((String::new(), fetched.bytes.clone()))
    };
    let Some((content_type, html)) = unwrapped else { return Ok(None) };
    if html.len().max(fetched.bytes.len()) > MAX_RECORD_BYTES {
        return Err(format!("the page is larger than the limit of {} MiB", MAX_RECORD_BYTES >> 20));
    }
    let WebPage { prose, title, url } = WebPage::parse(&html, &fetched.url, &content_type)?;
    let (subject, document, date) = (entity_at(&url), fetched.name.clone(), fetched.date.clone());
    let page = Document::of_page(
        prose,
        subject,
        Source { line: fetched.number, document, url, title, date, file: String::new() },
    );
    Ok(Some(Document {
        linking: if page.mentions.is_empty() { Linking::None } else { Linking::Hyperlinks },
        ..page
    }))
}
