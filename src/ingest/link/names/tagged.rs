//! Makes a tagger's names whole and clean. It knows better what is a name, and worse where one ends.

use std::ops::Range;

use super::Kind;
use super::spans::SentenceNames;
use crate::ingest::link::tagger::Span;
use crate::text::Shape;
use crate::text::english::name_words::NameWord;

impl SentenceNames<'_> {
    pub(super) fn cleaned(&self, tagged: &[Span]) -> Vec<Span> {
        let by_shape = self.find();
        let mut names: Vec<Span> = Vec::new();
        for Span { tokens, kind } in tagged {
            let shaped = by_shape.iter().find(|name| name.contains(&(tokens.end - 1)));
            let mut name = match shaped {
                Some(shaped)
                    if shaped.start <= tokens.start && self.is_one_name(shaped, tagged) =>
                {
                    shaped.clone()
                }
                _ => self.without_marks(tokens.clone()),
            };
            if Kind::named(kind) == Kind::Person
                && let Some((_, start)) = self.title_within(name.clone())
            {
                name.start = start;
            }
            let has_word = self.tokens[name.clone()]
                .iter()
                .any(|token| token.shape != Shape::Mark && token.end - token.start > 1);
            if has_word && names.last().is_none_or(|earlier| earlier.tokens.end <= name.start) {
                names.push(Span { tokens: name, kind: kind.clone() });
            }
        }
        names
    }

    /// Whether the tagger takes a run for names of one kind from end to end, and parts them only at marks and small words.
    fn is_one_name(&self, run: &Range<usize>, tagged: &[Span]) -> bool {
        let inside: Vec<&Span> = tagged
            .iter()
            .filter(|span| span.tokens.start < run.end && run.start < span.tokens.end)
            .collect();
        let is_covered = |at: usize| {
            self.tokens[at].shape != Shape::Capital
                || self.tokens[at].end - self.tokens[at].start == 1
                || self.lists(at).has(NameWord::Generation)
                || self.lists(at).has(NameWord::LegalForm)
                || inside.iter().any(|span| span.tokens.contains(&at))
        };
        let is_joined = |two: &[&Span]| {
            let is_person = Kind::named(&two[0].kind) == Kind::Person;
            two[0].kind == two[1].kind
                && (is_person
                    || two[0].tokens.end < two[1].tokens.start
                    || self.is_glued(two[1].tokens.start))
        };
        run.clone().all(is_covered) && inside.windows(2).all(is_joined)
    }

    fn without_marks(&self, mut name: Range<usize>) -> Range<usize> {
        while name.len() > 1 && self.tokens[name.end - 1].shape == Shape::Mark {
            name.end -= 1;
        }
        while name.len() > 1 && self.tokens[name.start].shape == Shape::Mark {
            name.start += 1;
        }
        name
    }
}
