//! When a fact held: its start, its end, and whether it is over.

mod reader;

use serde::{Deserialize, Serialize};

use super::Words;
use reader::Reader;

/// When a fact held. A date is a year, `2012-05` or `2012-05-31`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Period {
    pub start: Option<String>,
    pub end: Option<String>,
    /// Whether the text says that it is over. If not, it may be over all the same.
    pub ended: bool,
    /// The words that say so.
    pub cues: Vec<String>,
}

impl Period {
    /// The words must have two mentions.
    pub(crate) fn of(words: Words) -> Option<Self> {
        let [first, second] = words.mentions else { return None };
        let reader = Reader::new(words, first.clone(), second.clone());
        let found = [reader.dated(), reader.separation(), reader.former(), reader.ending()];
        found.into_iter().flatten().reduce(Self::completed_by)
    }

    /// Takes from another what this one leaves open.
    fn completed_by(mut self, other: Self) -> Self {
        let (start, end) = (self.start.clone().or(other.start), self.end.clone().or(other.end));
        let adds = start != self.start || end != self.end || other.ended && !self.ended;
        if !adds || !are_in_order(start.as_deref(), end.as_deref()) {
            return self;
        }
        self.cues.extend(other.cues);
        Self { start, end, ended: self.ended || other.ended, cues: self.cues }
    }

    /// Joins what two sentences say. A fact that may have begun again after its end is not over.
    pub(crate) fn beside(self, other: Self) -> Self {
        let resumes = |open: &Self, over: &Self| {
            let is_earlier = over.end.is_some() && open.start < over.end;
            over.ended && !open.ended && open.start.is_some() && !is_earlier
        };
        if resumes(&other, &self) {
            other
        } else if resumes(&self, &other) {
            self
        } else {
            self.completed_by(other)
        }
    }

    /// Whether the text puts two facts at different times.
    pub(crate) fn differ(one: Option<&Self>, other: Option<&Self>) -> bool {
        let unknown = Self::default();
        let [one, other] = [one, other].map(|period| period.unwrap_or(&unknown));
        let Some(starts) = one.start.as_ref().zip(other.start.as_ref()) else {
            return one.ended || other.ended;
        };
        let (earlier, later) =
            if starts.0 < starts.1 { (one, starts.1) } else { (other, starts.0) };
        !starts.0.starts_with(starts.1)
            && !starts.1.starts_with(starts.0)
            && are_in_order(earlier.end.as_deref(), Some(later))
    }

    /// Such as "from 1977 until 1980".
    pub(crate) fn in_words(&self) -> String {
        match (&self.start, &self.end) {
            (Some(start), Some(end)) => format!("from {start} until {end}"),
            (None, Some(end)) => format!("until {end}"),
            (Some(start), None) if self.ended => format!("from {start}, and is over"),
            (Some(start), None) => format!("from {start}"),
            (None, None) => "in the past".into(),
        }
    }
}

/// As far as both are known.
fn are_in_order(earlier: Option<&str>, later: Option<&str>) -> bool {
    earlier.zip(later).is_none_or(|(earlier, later)| earlier <= later || earlier.starts_with(later))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::Analysis;

    /// The mentions are in square brackets. The period is its start, its end and whether it is over.
    fn read(marked: &str) -> String {
        let parts: Vec<&str> = marked.split(['[', ']']).collect();
        let offset = |count: usize| parts[..count].concat().len();
        let text = parts.concat();
        let analysis = Analysis::of(&text, &[offset(1)..offset(2), offset(3)..offset(4)]);
        let Period { start, end, ended, cues } = Period::of(analysis.words()).unwrap_or_default();
        assert!(cues.iter().all(|cue| text.contains(cue)));
        format!(
            "{}|{}|{}",
            start.unwrap_or_default(),
            end.unwrap_or_default(),
            if ended { "over" } else { "" }
        )
    }

    #[test]
    fn periods_are_read_where_they_belong_to_the_link() {
        let mut wrong = Vec::new();
        for (sentence, expected) in
            include_str!("cases.tsv").lines().filter_map(|line| line.split_once('\t'))
        {
            if read(sentence) != expected {
                wrong.push(format!("{sentence} gives {}", read(sentence)));
            }
        }
        assert!(wrong.is_empty(), "{wrong:#?}");
    }

    #[test]
    fn a_fact_that_began_again_is_not_over() {
        let since = |year: &str| Period { start: Some(year.into()), ..Period::default() };
        let over = Period { ended: true, ..Period::default() };
        let until = Period { end: Some("1995".into()), ..over.clone() };
        assert_eq!(until.clone().beside(since("2010")), since("2010"));
        assert_eq!(since("2010").beside(over), since("2010"));
        assert_eq!(
            since("1990").beside(until.clone()),
            Period { start: Some("1990".into()), ..until }
        );
    }

    #[test]
    fn facts_differ_in_time_unless_they_overlap_or_nothing_is_known() {
        let period = |start: &str, end: &str| Period {
            start: Some(start.into()),
            end: Some(end.into()).filter(|_| !end.is_empty()),
            ended: !end.is_empty(),
            cues: Vec::new(),
        };
        let differ = |one: &Period, other: &Period| Period::differ(Some(one), Some(other));
        assert!(differ(&period("1990", "2000-05"), &period("2000", "")));
        assert!(differ(&period("2005", ""), &period("1990", "")));
        assert!(!differ(&period("1990", "2005"), &period("2000", "")));
        assert!(!differ(&period("1990", ""), &period("1990", "")));
        assert!(Period::differ(Some(&period("1990", "2000")), None));
        assert!(!Period::differ(Some(&period("1990", "")), None));
        assert!(!differ(&period("1990", ""), &period("1990-05", "")));
    }
}
