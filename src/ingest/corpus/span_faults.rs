//! Finds offsets that count in another way than in code points with an exclusive end.

use std::ops::Range;

use super::Document;
use super::document::Offsets;

/// Scripts without spaces have no edges of words to go by.
fn is_letter(c: char) -> bool {
    c.is_alphanumeric() && c < '\u{0e00}'
}

fn is_within_word(text: &str, byte: usize) -> bool {
    text[..byte].ends_with(is_letter) && text[byte..].starts_with(is_letter)
}

fn is_whole(text: &str, bytes: Range<usize>) -> bool {
    text.get(bytes.clone())
        .is_some_and(|name| name.trim().len() == name.len() && name.contains(char::is_alphanumeric))
        && !is_within_word(text, bytes.start)
        && !is_within_word(text, bytes.end)
}

/// Fails if a span starts off a word's edge, and all would be whole words in bytes or in UTF-16 units.
pub fn check_unit(text: &str, offsets: &Offsets, spans: &[Range<usize>]) -> Result<(), String> {
    let starts_badly = |span: &Range<usize>| {
        span.start < span.end && span.end <= offsets.length && {
            let start = offsets.bytes(span.clone()).start;
            start != span.start
                && (is_within_word(text, start) || text[start..].starts_with(char::is_whitespace))
        }
    };
    let Some(bad) = spans.iter().find(|span| starts_badly(span)) else { return Ok(()) };
    let of_units =
        text.char_indices().flat_map(|(byte, c)| std::iter::repeat_n(byte, c.len_utf16()));
    let of_units: Vec<usize> = of_units.chain([text.len()]).collect();
    let in_units = |span: &Range<usize>| Some(*of_units.get(span.start)?..*of_units.get(span.end)?);
    let unit = if spans.iter().all(|span| is_whole(text, span.clone())) {
        "bytes"
    } else if spans.iter().all(|span| in_units(span).is_some_and(|bytes| is_whole(text, bytes))) {
        "UTF-16 units, as Java and JavaScript do"
    } else {
        return Ok(());
    };
    Err(format!(
        "the mention {bad:?} cuts a word; the offsets seem to count {unit}, and must count code points"
    ))
}

/// Counts the mentions of many documents, since a single one may well leave out the "s" of a plural.
#[derive(Default)]
pub struct EndCounts {
    mentions: usize,
    one_short: usize,
}

impl EndCounts {
    pub fn add(&mut self, Document { text, mentions, .. }: &Document) {
        for end in mentions.iter().map(|mention| mention.bytes.end) {
            let next = text[end..].chars().next().map_or(0, char::len_utf8);
            self.mentions += 1;
            self.one_short +=
                usize::from(is_within_word(text, end) && !is_within_word(text, end + next));
        }
    }

    pub fn are_inclusive(&self) -> bool {
        self.one_short >= 2 && self.one_short * 3 > self.mentions * 2
    }
}
