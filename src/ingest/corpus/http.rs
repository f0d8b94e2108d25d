//! The heads and bodies of the HTTP responses in a crawl, as servers really send them.

use std::io::Read;

use httparse::{EMPTY_HEADER, ParserConfig, Response, Status, parse_chunk_size};

use crate::ingest::input::{MAX_RECORD_BYTES, decompress};

const MAX_HEADERS: usize = 200;

/// The fields under the first line of a response or of a WARC record.
pub struct Head {
    fields: Vec<(String, String)>,
    length: usize,
}

impl Head {
    pub fn parse(bytes: &[u8]) -> Option<Self> {
        // The parser knows only HTTP/1, so it gets another first line.
        const FIRST_LINE: &[u8] = b"HTTP/1.1 200 OK\n";
        let start = memchr::memchr(b'\n', bytes)? + 1;
        let is_end = |&at: &usize| {
            bytes[at + 1..].starts_with(b"\n") || bytes[at + 1..].starts_with(b"\r\n")
        };
        let end = memchr::memchr_iter(b'\n', bytes).find(is_end)?;
        let head = [FIRST_LINE, &bytes[start..bytes.len().min(end + 3)]].concat();
        let mut headers = [EMPTY_HEADER; MAX_HEADERS];
        let mut response = Response::new(&mut headers);
        let parsed = ParserConfig::default()
            .allow_obsolete_multiline_headers_in_responses(true)
            .allow_spaces_after_header_name_in_responses(true)
            .ignore_invalid_headers_in_responses(true)
            .parse_response(&mut response, &head);
        let Ok(Status::Complete(length)) = parsed else { return None };
        let fields = response.headers.iter().map(|header| {
            (header.name.into(), String::from_utf8_lossy(header.value).trim().into())
        });
        Some(Self { fields: fields.collect(), length: length - FIRST_LINE.len() + start })
    }

    /// Empty if it has no such field.
    pub fn field(&self, name: &str) -> &str {
        self.fields
            .iter()
            .find(|(field, _)| field.eq_ignore_ascii_case(name))
            .map_or("", |(_, value)| value)
    }
}

pub struct Body {
    pub content_type: String,
    pub bytes: Vec<u8>,
    pub is_cut_short: bool,
}

/// None if the response is no web page.
pub fn page_in(response: &[u8]) -> Result<Option<Body>, String> {
    let head = match Head::parse(response) {
        Some(head) if response.starts_with(b"HTTP/") => head,
        _ => return Err("its HTTP head cannot be read".into()),
    };
    let status = response.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty()).nth(1);
    let field = |name| head.field(name).to_ascii_lowercase();
    let content_type = field("Content-Type");
    if status != Some(b"200") || !content_type.is_empty() && !content_type.contains("html") {
        return Ok(None);
    }
    let sent = &response[head.length..];
    // Some crawlers join the chunks and keep the header.
    let chunks =
        if field("Transfer-Encoding").contains("chunked") { joined_chunks(sent) } else { None };
    let (sent, has_all_chunks) =
        chunks.as_ref().map_or((sent, true), |(joined, is_whole)| (joined, *is_whole));
    let unpacked: Box<dyn Read> = match (field("Content-Encoding").as_str(), sent) {
        // Others unpack the body and keep the header.
        (_, [b'<', ..]) => Box::new(sent),
        ("br", _) => Box::new(brotli_decompressor::Decompressor::new(sent, 1 << 12)),
        ("deflate", [0x78, ..]) => Box::new(flate2::read::ZlibDecoder::new(sent)),
        ("deflate", _) => Box::new(flate2::read::DeflateDecoder::new(sent)),
        _ => decompress(sent).map_err(|error| error.to_string())?,
    };
    let mut bytes = Vec::new();
    match unpacked.take(MAX_RECORD_BYTES as u64 + 1).read_to_end(&mut bytes) {
        Err(error) if bytes.is_empty() => Err(format!("its body cannot be unpacked: {error}")),
        read => {
            Ok(Some(Body { content_type, bytes, is_cut_short: read.is_err() || !has_all_chunks }))
        }
    }
}

/// Also tells whether the last chunk came. None if the body has no chunks.
fn joined_chunks(mut rest: &[u8]) -> Option<(Vec<u8>, bool)> {
    let mut body = Vec::new();
    while let Ok(Status::Complete((start, size))) = parse_chunk_size(rest) {
        if size == 0 {
            return Some((body, true));
        }
        let (chunk, after) = rest[start..].split_at(size.min((rest.len() - start) as u64) as usize);
        body.extend(chunk);
        rest = after.get(2..).unwrap_or_default();
    }
    (!body.is_empty()).then_some((body, false))
}
