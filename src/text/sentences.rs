//! Finds sentences by Unicode's rules, and mends the breaks that those get wrong in prose.

use std::ops::Range;

use unicode_segmentation::UnicodeSegmentation;

use super::english::names::is_abbreviation;
use super::english::phrases::{BEFORE_NUMBERS, MONTHS, TIME_ZONES, WEEKDAYS};

/// Stands where a reader has dropped something that carried words. A sentence with one is no evidence.
pub const HOLE: char = '\u{fffc}';

/// The bytes of a full line in wrapped text, and how much longer than it the next may be.
const WIDTHS: Range<usize> = 45..130;
const WIDTH_SLACK: usize = 4;

/// The byte ranges of the sentences, without the white space around them. No sentence ends inside
/// one of the `mentions`, which are sorted by their start.
pub fn split_sentences(text: &str, mentions: &[Range<usize>]) -> Vec<Range<usize>> {
    let mut sentences = Vec::new();
    let mut mentions = mentions.iter().peekable();
    let (mut start, mut covered_until) = (0, 0);
    for (offset, piece) in text.split_sentence_bound_indices() {
        let end = offset + piece.len();
        while let Some(mention) = mentions.next_if(|mention| mention.start < end) {
            covered_until = covered_until.max(mention.end);
        }
        if end < text.len()
            && (covered_until > end || runs_on(piece, &text[end..]) || is_wrapped(text, end))
        {
            continue;
        }
        let sentence = text[start..end].trim_start();
        if !sentence.is_empty() {
            let first = end - sentence.len();
            sentences.push(first..first + sentence.trim_end().len());
        }
        start = end;
    }
    sentences
}

fn runs_on(piece: &str, following: &str) -> bool {
    let words = piece.trim_end();
    match words.strip_suffix('.') {
        Some(before) => {
            let last = before.rsplit(|c: char| !c.is_alphanumeric()).next().unwrap_or_default();
            let is_initial = last.chars().count() == 1 && last.starts_with(char::is_uppercase);
            let next = following.split(|c: char| !c.is_alphanumeric()).next().unwrap_or_default();
            let is_date = next.starts_with(|c: char| c.is_ascii_digit())
                && (is_short_month(last) || BEFORE_NUMBERS.contains(&last));
            let is_time = [" a.m", " p.m"].iter().any(|end| {
                before.ends_with(end)
                    || before
                        .strip_suffix(&end[1..])
                        .is_some_and(|time| time.ends_with(|c: char| c.is_ascii_digit()))
            }) && follows_time(next);
            !piece.ends_with('\n') && (is_initial || is_abbreviation(last) || is_date || is_time)
        }
        // A line that was wrapped in mid-sentence.
        None => {
            let last = words.rsplit(char::is_whitespace).next().unwrap_or_default();
            let unfinished = last.ends_with(',') || last.chars().all(char::is_lowercase);
            let continued = following.starts_with(char::is_lowercase);
            !words.is_empty() && !following.starts_with(['\n', '\r']) && (unfinished || continued)
        }
    }
}

fn is_short_month(word: &str) -> bool {
    (3..=4).contains(&word.len())
        && MONTHS.iter().any(|month| month.len() > word.len() && month.starts_with(word))
}

/// A day, a month or a time zone, as in "6 p.m. Friday".
fn follows_time(word: &str) -> bool {
    let is_zone =
        (2..=4).contains(&word.len()) && word.bytes().all(|byte| byte.is_ascii_uppercase());
    is_zone
        || WEEKDAYS.iter().chain(&MONTHS).any(|name| word.len() >= 3 && name.starts_with(word))
        || TIME_ZONES.contains(&word)
}

/// Whether a line of a paragraph ends here only because the next word did not fit.
fn is_wrapped(text: &str, end: usize) -> bool {
    let (before, after) = text.as_bytes().split_at(end);
    let Some(before) = before.strip_suffix(b"\n") else { return false };
    let line = before[before.len().saturating_sub(WIDTHS.end)..]
        .rsplit(|&byte| byte == b'\n')
        .next()
        .unwrap_or_default()
        .trim_ascii();
    let mut lines = after[..after.len().min(3 * WIDTHS.end)]
        .split(|&byte| byte == b'\n')
        .map(<[u8]>::trim_ascii)
        .take_while(|line| !line.is_empty());
    let Some(next) = lines.next().filter(|line| !b"-*#|".contains(&line[0])) else { return false };
    let word = next.iter().take_while(|&&byte| byte != b' ').count();
    let has_stop =
        |line: &[u8]| line.ends_with(b".") || line.windows(2).any(|bytes| bytes == b". ");
    WIDTHS.contains(&line.len())
        && line.last().is_some_and(|byte| !b".!?:\"".contains(byte))
        && line.len() + word + WIDTH_SLACK >= next.len()
        && [next].into_iter().chain(lines).any(has_stop)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn split<'a>(text: &'a str, mentions: &[Range<usize>]) -> Vec<&'a str> {
        split_sentences(text, mentions).into_iter().map(|range| &text[range]).collect()
    }

    #[test]
    fn titles_and_initials_do_not_end_a_sentence() {
        assert_eq!(
            split("Dr. Venn met J. R. Rusk. They left!  ", &[]),
            ["Dr. Venn met J. R. Rusk.", "They left!"]
        );
    }

    #[test]
    fn a_mention_is_never_cut() {
        assert_eq!(split("Ada saw Help! The Film twice. Bo did not.", &[0..3, 8..22]).len(), 2);
    }

    #[test]
    fn a_full_line_goes_on_and_a_list_of_headlines_does_not() {
        let wrapped = "Her friend was born in a small house by the river on 11\r\nMarch 1952, and later on he went to live with dear old Tom\r\nReed.";
        assert_eq!(split(wrapped, &[]), [wrapped]);
        let headlines = "Quillworks Buys Ink Maker in Largest Deal of the Year\nTarn Opens Its New Harbour After Years of Long Delay\n";
        assert_eq!(split(headlines, &[]).len(), 2);
    }

    #[test]
    fn wrapped_lines_join_and_headings_do_not() {
        assert_eq!(
            split("Early Life\nAda was born in\nTarn and\nlived there.\n\nnext part", &[]),
            ["Early Life", "Ada was born in\nTarn and\nlived there.", "next part"]
        );
    }
}
