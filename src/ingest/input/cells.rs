//! Numbers and truth values as spreadsheets write them.

/// The words of English, German, French, Spanish, Italian and Dutch spreadsheets, and people's own.
const TRUE: [&str; 12] =
    ["true", "1", "yes", "y", "t", "right", "correct", "wahr", "vrai", "verdadero", "vero", "waar"];
const FALSE: [&str; 11] =
    ["false", "0", "no", "n", "f", "wrong", "incorrect", "falsch", "faux", "falso", "onwaar"];

/// Takes a decimal comma and a per cent sign, so it is for numbers that have no thousands.
pub fn parse_number(cell: &str) -> Option<f64> {
    let (digits, scale) = cell.strip_suffix('%').map_or((cell, 1.0), |rest| (rest, 100.0));
    digits.trim().replace(',', ".").parse::<f64>().ok().map(|number| number / scale)
}

pub fn parse_truth(cell: &str, what: &str) -> Result<bool, String> {
    let is_among = |words: &[&str], number: f64| {
        words.iter().any(|word| word.eq_ignore_ascii_case(cell))
            || parse_number(cell) == Some(number)
    };
    match [is_among(&TRUE, 1.0), is_among(&FALSE, 0.0)] {
        [false, false] => Err(format!("{what} must be true or false, not {cell:?}")),
        [is_true, _] => Ok(is_true),
    }
}
