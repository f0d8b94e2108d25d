//! Rewrites the wiki markup on which the parser would lose words.

use memchr::memmem;

use super::WikiPage;
use crate::text::HOLE;

/// A tag is no longer than this, so that each `<` costs little.
const MAX_TAG_BYTES: usize = 2000;
const MAX_FORMULA_BYTES: usize = 20;
const MEDIA: [&str; 10] =
    [".jpg", ".jpeg", ".png", ".svg", ".gif", ".tif", ".ogg", ".ogv", ".webm", ".pdf"];

/// The parser drops the words before `<nowiki>` and `<math>`, takes any `<` for a tag, and knows only the
/// English names of files and categories.
pub fn parsable(page: &WikiPage) -> String {
    let (mut parsable, mut rest) = (String::with_capacity(page.text.len()), page.text.as_str());
    // An element that is never closed is sought only once.
    let mut unclosed = Vec::new();
    while let Some(start) = memchr::memchr2(b'<', b'[', rest.as_bytes()) {
        parsable += &rest[..start];
        rest = &rest[start..];
        let length = if rest.starts_with('[') {
            rewrite_link(rest, page, &mut parsable)
        } else if rest.starts_with("<!--") {
            let length = rest.find("-->").map_or(rest.len(), |end| end + "-->".len());
            parsable += &rest[..length];
            length
        } else {
            rewrite_tag(rest, &mut unclosed, &mut parsable)
        };
        rest = &rest[length..];
    }
    parsable + rest
}

/// Each of these returns the bytes that it has taken.
fn rewrite_link(link: &str, page: &WikiPage, parsable: &mut String) -> usize {
    let Some(inside) = link.strip_prefix("[[") else {
        parsable.push('[');
        return 1;
    };
    *parsable += "[[";
    let target = inside.split(['|', ']', '[', '\n']).next().unwrap_or_default();
    let Some((prefix, name)) = target.split_once(':').filter(|(prefix, _)| !prefix.is_empty())
    else {
        return 2;
    };
    let (lower_prefix, name) = (prefix.trim().to_lowercase(), name.trim().to_lowercase());
    let key =
        page.namespaces.iter().find(|(name, _)| *name == lower_prefix).map(|(_, key)| key.as_str());
    *parsable += match key {
        Some("6") => "File",
        Some("14") => "Category",
        Some(_) if !target.contains(": ") => "Help",
        _ if MEDIA.iter().any(|extension| name.ends_with(extension)) => "File",
        _ => prefix,
    };
    2 + prefix.len()
}

fn rewrite_tag(text: &str, unclosed: &mut Vec<String>, parsable: &mut String) -> usize {
    let Some((name, length)) = tag_at(text) else {
        *parsable += "&lt;";
        return 1;
    };
    if !["nowiki", "math"].contains(&name.as_str()) {
        *parsable += &text[..length];
        return length;
    }
    // An empty comment keeps the markup on its two sides apart.
    *parsable += "<!---->";
    if text[..length].ends_with("/>") || text.starts_with("</") || unclosed.contains(&name) {
        return length;
    }
    let closes = |&at: &usize| {
        text[at..].get(2..2 + name.len()).is_some_and(|word| word.eq_ignore_ascii_case(&name))
    };
    let Some(end) = memmem::find_iter(text.as_bytes(), b"</").find(closes) else {
        unclosed.push(name);
        return length;
    };
    let content = &text[length..end];
    if name == "math"
        && (content.len() > MAX_FORMULA_BYTES || content.contains(['\\', '{', '^', '_']))
    {
        parsable.push(HOLE);
    } else {
        for c in content.chars() {
            match c {
                '[' | ']' | '{' | '}' | '|' | '=' | '\'' | '<' | '*' | ':' => {
                    *parsable += &format!("&#{};", u32::from(c));
                }
                _ => parsable.push(c),
            }
        }
    }
    end
}

/// The name and the length of the tag that a text starts with. "a<b in Tarn" has none.
fn tag_at(text: &str) -> Option<(String, usize)> {
    let bytes = &text.as_bytes()[1..text.len().min(MAX_TAG_BYTES)];
    let end = memchr::memchr2(b'>', b'<', bytes).filter(|&end| bytes[end] == b'>')?;
    let inside = text[1..=end].trim_start_matches('/');
    let (name, attributes) =
        inside.split_at(inside.find(|c: char| !c.is_ascii_alphanumeric()).unwrap_or(inside.len()));
    let name = name.to_ascii_lowercase();
    let has_attributes = attributes.starts_with(char::is_whitespace)
        && (attributes.contains('=') && !attributes.contains("[[")
            || ["ref", "references", "br", "gallery"].contains(&name.as_str()));
    let is_tag = name.starts_with(|c: char| c.is_ascii_alphabetic())
        && (has_attributes
            || attributes.trim_matches(|c: char| c.is_whitespace() || c == '/').is_empty());
    is_tag.then_some((name, end + 2))
}
