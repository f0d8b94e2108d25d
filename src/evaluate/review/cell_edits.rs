//! Tells a person's edit of a cell from what a spreadsheet does to it by itself.

use encoding_rs::WINDOWS_1252;
use unicode_normalization::UnicodeNormalization;

use crate::ingest::input::parse_truth;

const MONTHS: [&str; 12] =
    ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];

pub fn is_edited(written: &str, cell: &[u8]) -> bool {
    let Ok(cell) = str::from_utf8(cell) else {
        // It was saved in some older encoding, in which only the ASCII can be trusted.
        let ascii = |bytes: &[u8]| {
            Vec::from_iter(
                bytes
                    .iter()
                    .filter(|byte| byte.is_ascii_alphanumeric())
                    .map(u8::to_ascii_lowercase),
            )
        };
        return ascii(written.as_bytes()) != ascii(cell);
    };
    let [written, cell] = [written, cell].map(|text| text.trim().trim_start_matches('\''));
    let is_same_truth =
        parse_truth(written, "").is_ok() && parse_truth(written, "") == parse_truth(cell, "");
    !(is_same_text(written, cell)
        || is_same_truth
        || is_same_number(written, cell)
        || is_same_date(written, cell))
}

/// An encoding that lacks a letter gets a question mark or the nearest plain letter. UTF-8 that is opened
/// as another encoding gets several characters for each.
fn is_same_text(written: &str, cell: &str) -> bool {
    // Programs that tidy a table may swap one separator for another, also within a cell.
    let fold = |text: &str| {
        Vec::from_iter(
            text.to_lowercase().replace([';', '\t', '\u{a0}'], ",").replace(' ', ",").nfc(),
        )
    };
    let misread = WINDOWS_1252.decode_without_bom_handling(written.as_bytes()).0;
    let (expected, found) = (fold(written), fold(cell));
    let stands_for = |(&expected, &found): (&char, &char)| {
        expected == found
            || !expected.is_ascii() && matches!(found, '?' | char::REPLACEMENT_CHARACTER)
            || expected > '\u{ff}'
                && deunicode::deunicode_char(expected).is_some_and(|plain| plain.starts_with(found))
    };
    fold(&misread) == found
        || expected.len() == found.len() && expected.iter().zip(&found).all(stands_for)
}

/// "007" becomes "7", and a long number "1.23E+15".
fn is_same_number(written: &str, cell: &str) -> bool {
    let (Ok(expected), Ok(found)) = (written.parse::<f64>(), cell.replace(',', ".").parse::<f64>())
    else {
        return false;
    };
    let tolerance = if cell.contains(['E', 'e']) { 0.01 } else { 1e-14 };
    (expected - found).abs() <= tolerance * expected.abs()
}

/// "1952-03-11" becomes "3/11/52", and the gene "SEPT2" becomes "2-Sep".
fn is_same_date(written: &str, cell: &str) -> bool {
    let (Some(expected), Some(mut found)) = (date_parts(written), date_parts(cell)) else {
        return false;
    };
    // A date without a year gets this year, and one without a day the first.
    let may_be_completed = expected.len() == 2 && found.len() == 3;
    expected.len() >= 2
        && (expected.len() == found.len() || may_be_completed)
        && expected.iter().all(|part| {
            let place = found.iter().position(|other| other == part || *other == part % 100);
            place.map(|place| found.swap_remove(place)).is_some()
        })
}

/// Its numbers and months, if it has no other words.
fn date_parts(text: &str) -> Option<Vec<u32>> {
    let text = text.to_lowercase();
    let runs = text.as_bytes().chunk_by(|a, b| {
        (a.is_ascii_digit(), a.is_ascii_alphabetic())
            == (b.is_ascii_digit(), b.is_ascii_alphabetic())
    });
    let part = |run: &[u8]| {
        let month = MONTHS
            .iter()
            .zip(1..)
            .find(|(name, _)| run.starts_with(name.as_bytes()) && run.len() <= 5);
        month.map(|(_, number)| number).or_else(|| str::from_utf8(run).ok()?.parse().ok())
    };
    runs.filter(|run| run[0].is_ascii_alphanumeric()).map(part).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_a_spreadsheet_rewrites_is_no_edit_and_all_else_is() {
        for (written, rewritten, edited) in [
            ("Q1052", "q1052", "Q1053"),
            ("Zoë", "ZoÃ«", "Zoé"),
            ("José", "Jos?", "Jose"),
            ("Wałęsa", "Walesa", "Wajda"),
            ("007", "7", "8"),
            ("1234567890123456", "1,23E+15", "2,23E+15"),
            ("1952-03-11", "3/11/52", "3/12/52"),
            ("SEPT2", "2-Sep", "SEPT3"),
            ("true", "TRUE", "false"),
            ("-1", "'-1", "1"),
            ("Apollo_11", "apollo_11", "Apollo_13"),
        ] {
            assert!(!is_edited(written, rewritten.as_bytes()), "{rewritten}");
            assert!(is_edited(written, edited.as_bytes()), "{edited}");
        }
        assert!(!is_edited("Zoë_2", b"Zo\xeb_2") && is_edited("Zoë_2", b"Zo\xeb_3"));
    }
}
