//! Cuts a run of capitalised words into its names, as in "Quill CEO Ada Venn OBE".

use std::ops::Range;

use super::shape::is_in_capitals;
use super::spans::SentenceNames;
use crate::text::Shape;
use crate::text::english::name_words::NameWord;
use crate::text::english::names::is_impersonal;

const MAX_HONOUR_LETTERS: u32 = 4;

impl SentenceNames<'_> {
    pub(super) fn split(&self, run: Range<usize>, names: &mut Vec<Range<usize>>) {
        if let Some((title, start)) = self.title_within(run.clone()) {
            self.add_owner(run.start..title, names);
            names.push(self.without_honours(start..run.end));
        } else if let Some(start) = self.person_within(run.clone()) {
            self.add_owner(run.start..start, names);
            names.push(self.without_honours(start..run.end));
        } else if self.is_office(run.clone()) {
            self.add_owner(run, names);
        } else if run.len() > 1 || self.stands_as_name(run.start) {
            names.push(if self.is_given_name(run.start) { self.without_honours(run) } else { run });
        }
    }

    /// The last title that a person's name follows, and where that name starts.
    pub(super) fn title_within(&self, run: Range<usize>) -> Option<(usize, usize)> {
        let title = (run.start..run.end - 1).rev().find(|&at| {
            self.lists(at).has(NameWord::Title) && self.tokens[at].shape == Shape::Capital
        })?;
        let start = title + 1 + usize::from(self.is(title + 1, &["."]));
        if start >= run.end || self.tokens[start].shape != Shape::Capital {
            return None;
        }
        let is_surname = title > run.start && self.is_given_name(title - 1)
            || self.lists(start).has(NameWord::Generation) && !self.is(start + 1, &["."]);
        let head = (start..run.end).find(|&at| self.is(at, &["of"])).unwrap_or(run.end) - 1;
        // "General Electric", "Prince Edward Island"
        let is_thing = self.lists(head).is_sure_head()
            || self.lists(start).is_sure_head()
            || self.lists(head).has(NameWord::Title)
                && !self.lists(head).has(NameWord::AlsoSurname)
            || !self.lists(title).has(NameWord::Courtesy)
                && self.is_common(start)
                && (is_impersonal(self.tokens[start])
                    || head > start && self.is_common(head)
                    || self.is(title, &["general", "executive", "major", "chief"]));
        (!is_surname && !is_thing).then_some((title, start))
    }

    /// Where a person's name starts after another name, as in "the founder of Quill Ada Venn".
    fn person_within(&self, run: Range<usize>) -> Option<usize> {
        let start = (run.start + 1..run.end - 1).find(|&at| self.is_given_name(at))?;
        let is_plain = (start - 1..start + 2).all(|at| self.tokens[at].shape == Shape::Capital);
        let is_owner = self.is(run.start.wrapping_sub(1), &["of"])
            && self.lists(run.start.wrapping_sub(2)).has(NameWord::Title);
        (is_plain
            && !self.is_given_name(run.start)
            && !self.lists(run.end - 1).is_sure_head()
            && (is_owner || self.describes(start - 1) && run.start > 0))
            .then_some(start)
    }

    /// Such as "Tarn Mayor", and unlike "Stephen King".
    fn is_office(&self, run: Range<usize>) -> bool {
        let last = self.lists(run.end - 1);
        last.has(NameWord::Title)
            && (run.len() == 1
                || !self.is_given_name(run.start)
                    && (!last.has(NameWord::AlsoSurname) || self.is_common(run.end - 2)))
    }

    /// Adds what stands before a title or a person, if that is a name.
    fn add_owner(&self, mut words: Range<usize>, names: &mut Vec<Range<usize>>) {
        while let Some(last) = words.clone().last()
            && (self.tokens[last].shape != Shape::Capital
                || self.lists(last).has(NameWord::Title)
                || self.lists(last).has(NameWord::TitleModifier))
        {
            words.end -= 1;
        }
        let is_name = match words.len() {
            0 => false,
            1 => self.stands_as_name(words.start) && !self.is_common(words.start),
            _ => words.clone().any(|at| {
                !self.is_common(at) || self.lists(at).is_head() || is_impersonal(self.tokens[at])
            }),
        };
        names.extend(is_name.then_some(words));
    }

    /// Whether one word is a name, unlike "the University" or "June".
    pub(super) fn stands_as_name(&self, at: usize) -> bool {
        let (token, lists) = (self.tokens[at], self.lists(at));
        let is_generic = lists.is_sure_head()
            || lists.has(NameWord::Title)
            || lists.has(NameWord::PlaceOpener)
            || lists.has(NameWord::Generation);
        let is_month = lists.has(NameWord::Month)
            && !self
                .lists(at.wrapping_sub(1 + usize::from(self.is(at.wrapping_sub(1), &[","]))))
                .has(NameWord::Relative);
        token.text(self.text).chars().nth(1).is_some() && !is_generic && !is_month
    }

    pub(super) fn without_honours(&self, mut name: Range<usize>) -> Range<usize> {
        let is_honour = |at: usize| {
            let token = self.tokens[at];
            is_in_capitals(token, self.text)
                && token.end - token.start <= MAX_HONOUR_LETTERS
                && !self.lists(at).has(NameWord::Generation)
                && self.tokens[at - 1].shape == Shape::Capital
        };
        while name.len() > 2
            && is_honour(name.end - 1)
            && !is_in_capitals(self.tokens[name.start], self.text)
        {
            name.end -= 1;
        }
        name
    }
}
