//! Turns a web page's bytes into text, as a browser does.

use std::borrow::Cow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8};
use html5gum::{Token, Tokenizer};

use super::html::attribute;

/// A page declares its encoding within so many bytes.
const PREAMBLE_BYTES: usize = 4096;

/// `content_type` is the HTTP header, or empty. A bad byte costs only its own character.
pub fn decode_page<'a>(bytes: &'a [u8], content_type: &str) -> Cow<'a, str> {
    let declared = after_key(content_type, "charset")
        .or_else(|| declared_in(&bytes[..bytes.len().min(PREAMBLE_BYTES)]));
    declared.unwrap_or_else(|| guessed(bytes)).decode(bytes).0
}

fn after_key(text: &str, key: &str) -> Option<&'static Encoding> {
    let text = text.to_ascii_lowercase();
    let value = text.split_once(key)?.1.trim_start().strip_prefix('=')?;
    Encoding::for_label(
        value.split(['"', '\'', ';', ' ', '?']).find(|label| !label.is_empty())?.as_bytes(),
    )
}

fn declared_in(preamble: &[u8]) -> Option<&'static Encoding> {
    let declared = Tokenizer::new(preamble).flatten().find_map(|token| match token {
        Token::StartTag(tag) if *tag.name == b"meta" => {
            Encoding::for_label(attribute(&tag, "charset").as_bytes())
                .or_else(|| after_key(&attribute(&tag, "content"), "charset"))
        }
        Token::Comment(comment) if comment.starts_with(b"?xml") => {
            after_key(&String::from_utf8_lossy(&comment), "encoding")
        }
        _ => None,
    });
    // What could be read as ASCII is not in UTF-16, whatever it says.
    declared.map(Encoding::output_encoding)
}

fn guessed(bytes: &[u8]) -> &'static Encoding {
    // The detector is far slower than this check.
    if str::from_utf8(bytes).is_ok() {
        return UTF_8;
    }
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(bytes, false);
    detector.guess(None, Utf8Detection::Allow)
}
