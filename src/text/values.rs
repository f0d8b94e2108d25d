//! Finds dates and numbers, and spells them as typed literals.

use std::ops::Range;

use super::english::forms::is_plural;
use super::english::phrases::{AMOUNTS, BEFORE_YEARS, MONTHS, NUMBERED, SCALES, UNITS};
use super::{Shape, Token};
use crate::util::literal_id;

/// Four digits in this range are a year, unless the words around them show an amount.
const YEARS: Range<u32> = 1000..2100;
pub const DATE_KIND: &str = "DATE";
pub const NUMBER_KIND: &str = "NUMBER";

pub struct Value {
    pub tokens: Range<usize>,
    pub id: String,
    pub kind: &'static str,
}

/// A year, with its month and its day as far as they are given. None if there is no such day.
pub fn date_id(year: u32, month: Option<u32>, day: Option<u32>) -> Option<String> {
    let part = |number: Option<u32>| i8::try_from(number.unwrap_or(1)).ok();
    jiff::civil::Date::new(
        year.try_into().ok().filter(|&year| year > 0)?,
        part(month)?,
        part(day)?,
    )
    .ok()?;
    Some(match (month, day) {
        (Some(month), Some(day)) => literal_id(&format!("{year:04}-{month:02}-{day:02}"), "date"),
        (Some(month), None) => literal_id(&format!("{year:04}-{month:02}"), "gYearMonth"),
        (None, _) => literal_id(&format!("{year:04}"), "gYear"),
    })
}

/// Takes digits with a sign and a decimal point, and multiplies them by ten to the `power`.
pub fn number_id(digits: &str, power: usize) -> Option<String> {
    let (sign, digits) =
        digits.strip_prefix('-').map_or(("", digits.trim_start_matches('+')), |rest| ("-", rest));
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let all = format!("{whole}{fraction:0<power$}");
    (!digits.is_empty() && all.len() <= 40 && all.bytes().all(|byte| byte.is_ascii_digit()))
        .then_some(())?;
    let (whole, fraction) = all.split_at(whole.len() + power);
    let (whole, fraction) = (whole.trim_start_matches('0'), fraction.trim_end_matches('0'));
    Some(if fraction.is_empty() {
        literal_id(&format!("{sign}{whole:0>1}"), "integer")
    } else {
        literal_id(&format!("{sign}{whole:0>1}.{fraction}"), "decimal")
    })
}

/// How a language writes its numbers.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum DecimalMark {
    #[default]
    Point,
    Comma,
}

impl DecimalMark {
    pub fn of(language: &str) -> Self {
        const WITH_POINT: &[&str] = &[
            "en", "simple", "zh", "ja", "ko", "he", "hi", "th", "ms", "tl", "ta", "te", "bn", "ur",
            "ga", "cy", "mt", "sw", "sco",
        ];
        if WITH_POINT.contains(&language) { Self::Point } else { Self::Comma }
    }
}

/// In the order of the text. A date such as 3/4/1990, which can be read two ways, gives nothing.
pub fn values(tokens: &[Token], text: &str, decimal_mark: DecimalMark) -> Vec<Value> {
    let (reader, mut found, mut at) = (Reader { tokens, text, decimal_mark }, Vec::new(), 0);
    while let Some(next) = tokens[at..].iter().position(|token| token.shape == Shape::Number) {
        let first = at + next;
        let value = reader.date(first, at).or_else(|| reader.number(first));
        at = value.as_ref().map_or(first + 1, |value| value.tokens.end);
        found.extend(value.filter(|value| !reader.is_before_era(value.tokens.end)));
    }
    found
}

struct Reader<'a> {
    tokens: &'a [Token],
    text: &'a str,
    decimal_mark: DecimalMark,
}

impl Reader<'_> {
    fn word(&self, at: usize) -> &str {
        self.tokens.get(at).map_or("", |token| token.text(self.text))
    }

    /// Whether a token follows the one before it without a space.
    fn is_joined(&self, at: usize) -> bool {
        at > 0 && self.tokens.get(at).is_some_and(|token| token.start == self.tokens[at - 1].end)
    }

    fn digits(&self, at: usize, lengths: Range<usize>) -> Option<u32> {
        Some(self.word(at)).filter(|word| lengths.contains(&word.len()))?.parse().ok()
    }

    fn day(&self, at: usize) -> Option<u32> {
        let word = self.word(at);
        let digits = ["st", "nd", "rd", "th"]
            .into_iter()
            .find_map(|ending| word.strip_suffix(ending))
            .unwrap_or(word);
        digits.parse().ok().filter(|day| (1..=31).contains(day))
    }

    fn month(&self, at: usize) -> Option<u32> {
        let word = self.word(at);
        let is_it = |name: &&str| {
            let is_short = word.len() == 3 || word.eq_ignore_ascii_case("sept");
            let start = if is_short { name.get(..word.len()).unwrap_or(name) } else { name };
            word.starts_with(char::is_uppercase) && start.eq_ignore_ascii_case(word)
        };
        MONTHS.iter().position(is_it).map(|index| index as u32 + 1)
    }

    fn past(&self, at: usize, word: &str) -> usize {
        at + usize::from(self.word(at) == word)
    }

    /// Whether "BC" follows here, or after the end of a range that starts here: "1180 to 1150 B.C."
    fn is_before_era(&self, end: usize) -> bool {
        let is_era = |at: usize| {
            ["BC", "BCE", "bc", "bce", "BP"].contains(&self.word(at))
                || [0, 1, 2].map(|step| self.word(at + step)) == ["B", ".", "C"]
        };
        let is_joint =
            |at: usize| ["–", "-", "—", "/", "to", "and", "or", "until"].contains(&self.word(at));
        let is_part_of_date = |&at: &usize| {
            self.tokens.get(at).is_some_and(|token| {
                token.shape == Shape::Number
                    || token.is_any(&["c", "ca", ".", ",", "about", "around", "of"])
            }) || self.month(at).is_some()
        };
        is_era(end)
            || is_joint(end)
                && is_era(end + 1 + (end + 1..).take(6).take_while(is_part_of_date).count())
    }

    /// Whether four digits that could be a year count, measure or name something.
    fn is_amount(&self, at: usize) -> bool {
        let is = |at: usize, words: &[&str]| {
            self.tokens.get(at).is_some_and(|token| token.is_any(words))
        };
        let (before, after) = (at.wrapping_sub(1), self.word(at + 1));
        let is_counted =
            after.len() > 3 && after.starts_with(char::is_lowercase) && is_plural(after)
                || is(at + 1, UNITS);
        let follows_other_word = self.tokens.get(before).is_some_and(|token| {
            token.is_content_word()
                && !token.is_any(BEFORE_YEARS)
                && !token.is_verb(self.text)
                && !token.is_adverb(self.text)
        });
        // "Employed 1950 new workers", but not "founded 1950 in Tarn".
        let is_object = self
            .tokens
            .get(before)
            .is_some_and(|token| token.is_verb(self.text) && !token.is("born"))
            && self.tokens.get(at + 1).is_some_and(|token| token.is_content_word());
        (is_counted || after == "of")
            && !is(before, &["in", "the", "his", "her", "its", "their", "s", "a"])
            || follows_other_word
                && !self.tokens.get(at + 1).is_some_and(|token| token.has_content())
            || is_object
            || is(before, &["$", "€", "£", "than"])
            || is(before, NUMBERED)
            || is(before, &["."]) && is(before.wrapping_sub(1), NUMBERED)
            || is(before, &["of"]) && is(before.wrapping_sub(1), AMOUNTS)
    }

    /// `first` is its first number, and no token before `free` may be taken.
    fn date(&self, first: usize, free: usize) -> Option<Value> {
        let date = |tokens, year, month, day| {
            Some(Value { tokens, id: date_id(year, Some(month), day)?, kind: DATE_KIND })
        };
        let has_stop =
            self.word(first.wrapping_sub(1)) == "." && self.word(first.wrapping_sub(2)).len() <= 4;
        let before = first.checked_sub(1 + usize::from(has_stop)).filter(|&at| at >= free);
        let month_before = before.and_then(|at| Some((at, self.month(at)?)));
        let day_first = || {
            let month = self.past(self.past(first + 1, "of"), "-");
            let year = [".", ",", "-"].into_iter().fold(month + 1, |at, mark| self.past(at, mark));
            date(
                first..year + 1,
                self.digits(year, 3..5)?,
                self.month(month)?,
                Some(self.day(first)?),
            )
        };
        let month_first = || {
            let ((start, month), year) = (month_before?, self.past(first + 1, ","));
            date(start..year + 1, self.digits(year, 3..5)?, month, Some(self.day(first)?))
        };
        let iso = || {
            ([1, 3].map(|step| self.word(first + step)) == ["-"; 2]).then_some(())?;
            date(
                first..first + 5,
                self.digits(first, 4..5)?,
                self.digits(first + 2, 2..3)?,
                Some(self.digits(first + 4, 2..3)?),
            )
        };
        let in_digits = || {
            let (mark, [one, other]) =
                (self.word(first + 1), [0, 2].map(|step| self.digits(first + step, 1..3)));
            let (month, day) = (one.min(other)?, one.max(other)?);
            (["/", ".", "-"].contains(&mark)
                && self.word(first + 3) == mark
                && (day > 12 || day == month))
                .then_some(())?;
            date(first..first + 5, self.digits(first + 4, 4..5)?, month, Some(day))
        };
        let without_day =
            || date(month_before?.0..first + 1, self.digits(first, 4..5)?, month_before?.1, None);
        day_first().or_else(month_first).or_else(iso).or_else(in_digits).or_else(without_day)
    }

    fn number(&self, first: usize) -> Option<Value> {
        let (mut digits, mut end) = (self.word(first).to_owned(), first + 1);
        let goes_on = |end: usize, mark: &str| {
            self.word(end) == mark && self.is_joined(end) && self.is_joined(end + 1)
        };
        let [decimal, thousands] = match self.decimal_mark {
            DecimalMark::Point => [".", ","],
            DecimalMark::Comma => [",", "."],
        };
        let may_have_groups = digits.len() <= 3 && !digits.starts_with('0');
        while may_have_groups && goes_on(end, thousands) && self.digits(end + 1, 3..4).is_some() {
            digits += self.word(end + 1);
            end += 2;
        }
        let is_spaced = |at: usize| {
            self.text[self.tokens[at - 1].end as usize..self.tokens[at].start as usize]
                .chars()
                .eq([' '])
                || self.text[self.tokens[at - 1].end as usize..]
                    .starts_with(['\u{a0}', '\u{202f}', '\u{2009}'])
        };
        while may_have_groups && self.digits(end, 3..4).is_some() && is_spaced(end) {
            digits += self.word(end);
            end += 1;
        }
        if goes_on(end, decimal) && self.tokens[end + 1].shape == Shape::Number {
            digits = format!("{digits}.{}", self.word(end + 1));
            end += 2;
        }
        let (before, after) = (first.wrapping_sub(1), self.word(end));
        let is_piece = self.is_joined(first)
            && !"([\"“$€£–—".contains(self.word(before))
            && self.digits(first.wrapping_sub(2), 4..5).is_none()
            || ["/", ":", ".", ",", "^"].iter().any(|mark| goes_on(end, mark))
            || digits.len() > 1 && digits.starts_with('0') && !digits.contains('.')
            || self.month(before).or(self.month(end)).is_some();
        let power = SCALES.iter().find(|&&(word, _)| word == after).map(|&(_, power)| power);
        let year = self.digits(first, 4..5).filter(|year| {
            YEARS.contains(year) && end == first + 1 && power.is_none() && !self.is_amount(first)
        });
        // The second half of "1861–65" is no number.
        let ends_range =
            self.is_joined(first) && self.digits(first.wrapping_sub(2), 4..5).is_some();
        // As in "Apollo 11".
        let ends_name =
            first > 1 && end == first + 1 && self.tokens[before].shape == Shape::Capital;
        match year {
            _ if is_piece => None,
            Some(year) => {
                Some(Value { tokens: first..end, id: date_id(year, None, None)?, kind: DATE_KIND })
            }
            None if ends_range || ends_name => None,
            None => Some(Value {
                tokens: first..end + usize::from(power.is_some()),
                id: number_id(&digits, power.unwrap_or(0))?,
                kind: NUMBER_KIND,
            }),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::tokens;
    use crate::util::literal_parts;

    #[test]
    fn dates_and_numbers_get_one_spelling() {
        for (text, expected) in [
            ("born 11 March 1952, or March 11, 1952", "1952-03-11 1952-03-11"),
            (
                "the 11th of March, 1952; Sept. 3rd 1901; 1952-03-11",
                "1952-03-11 1901-09-03 1952-03-11",
            ),
            ("in May 1990 (1809–1865), in 1861–65", "1990-05 1809 1865 1861"),
            ("5,457,429 people, 1.50 m, $2.5 million, 007", "5457429 1.5 2500000"),
            (
                "on 3/4/1990, at 10:30, a B-52, on May 3, on Apollo 11, in 44 BC, v1.2.3, the 1990s, ٣",
                "",
            ),
            ("30 February 1990", "1990-02"),
            (
                "MARCH 11, 1952; 11-Mar-1952; 25/12/1990; 12/25/1990; 25.12.1990; 1200–1100 BC",
                "1952-03-11 1952-03-11 1990-12-25 1990-12-25 1990-12-25",
            ),
        ] {
            let found = values(&tokens(text).collect::<Vec<_>>(), text, DecimalMark::Point);
            let found: Vec<&str> =
                found.iter().map(|value| literal_parts(&value.id).unwrap().0).collect();
            assert_eq!(found.join(" "), expected, "{text}");
        }
        for text in ["1500 troops", "$1500", "1500 of them"] {
            assert_eq!(
                values(&tokens(text).collect::<Vec<_>>(), text, DecimalMark::Point)[0].kind,
                NUMBER_KIND
            );
        }
    }
}
