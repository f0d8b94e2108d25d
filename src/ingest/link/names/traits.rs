//! What the words beside a name say of which namesake is meant.

use std::ops::Range;

use super::spans::SentenceNames;
use crate::text::Shape;
use crate::text::english::name_words::NameWord;

/// A birth's year is looked for so many tokens after a name.
const MAX_REACH: usize = 30;

impl SentenceNames<'_> {
    /// A person's year of birth, or the year of a work: "Ada Venn (born 5 May 1903)", "the 1953 film Tarn".
    pub(super) fn year_of(&self, span: Range<usize>) -> Option<u16> {
        let (before, after) = (span.start.wrapping_sub(1), span.end);
        if self.lists(before).has(NameWord::Work) {
            return (0..before).rev().take(3).find_map(|at| self.year_at(at));
        }
        if self.is(after, &["was"]) && self.is(after + 1, &["born"]) {
            let is_in_clause = |&at: &usize| !self.is(at, &["and", "to", ";", "("]);
            return (after + 2..self.tokens.len())
                .take(MAX_REACH / 2)
                .take_while(is_in_clause)
                .find_map(|at| self.year_at(at));
        }
        // Honours may stand between a name and its bracket.
        let is_honour = |&at: &usize| {
            self.is(at, &[",", "."])
                || self.tokens[at].shape == Shape::Capital
                    && self.tokens[at].end - self.tokens[at].start <= 4
        };
        let open = (after..self.tokens.len())
            .take(6)
            .find(|at| !is_honour(at))
            .filter(|&at| self.is(at, &["("]))?;
        let inside =
            (open + 1..self.tokens.len()).take(MAX_REACH).take_while(|&at| !self.is(at, &[")"]));
        let (at, year) = inside.clone().find_map(|at| Some((at, self.year_at(at)?)))?;
        let is_birth = inside.take(at - open).any(|at| self.is(at, &["born", "b"]));
        // Bare years, as in "(1990–1995)", may as well be those of a marriage or an office.
        let has_day = (open + 1..at).any(|at| self.lists(at).has(NameWord::Month));
        let is_life = has_day && self.is(at + 1, &["-", "–", "—"]);
        let is_work =
            at == open + 1 && (self.is(at + 1, &[")"]) || self.lists(at + 1).has(NameWord::Work));
        (is_birth || is_life || is_work).then_some(year)
    }

    fn year_at(&self, at: usize) -> Option<u16> {
        let digits = Some(self.tokens[at].text(self.text)).filter(|word| word.len() == 4)?;
        digits.parse().ok().filter(|year| (1000..2100).contains(year))
    }
}
