//! Finds the pronouns that can mean only one of a document's entities.

use std::ops::Range;

use super::Chains;
use crate::ingest::link::names::{capitalised_runs, looks_personal};
use crate::text::english::names::is_title;
use crate::text::english::phrases::{EMPTY_IT, PEOPLE, RELATIVES};
use crate::text::{Shape, Token, WordClass};
use crate::util::literal_parts;

impl Chains<'_> {
    pub(super) fn find_pronouns(&mut self, before: Range<usize>, sentence: Range<usize>) {
        for at in sentence.clone() {
            let token = self.tokens.all[at];
            let is_personal = token.is("he") || token.is("she");
            if self.owners[at].is_some() || !(is_personal || token.is("it") && at == sentence.start)
            {
                continue;
            }
            let sentence_topic =
                self.topic(sentence.start..at).map(|referent| (referent, sentence.start));
            let Some((referent, from)) = sentence_topic
                .or(self.topic(before.clone()).map(|referent| (referent, before.start)))
            else {
                continue;
            };
            let is_clear = if is_personal {
                let is_quoted = self.tokens.all[sentence.start..at]
                    .iter()
                    .any(|token| token.is("\"") || token.is("“"));
                !is_quoted && self.is_the_person(referent, from..at, token.word)
            } else {
                let is_empty = self.tokens.all[at..sentence.end]
                    .iter()
                    .take(6)
                    .any(|token| token.is_any(EMPTY_IT));
                !is_empty && self.is_the_thing(referent, before.clone())
            };
            if is_clear {
                self.referents[referent].pronoun = Some(token.word);
                self.mark(at..at + 1, referent);
            }
        }
    }

    /// Whom or what a stretch of text is about: its first name, if no verb comes before that.
    fn topic(&self, stretch: Range<usize>) -> Option<usize> {
        let all = &self.tokens.all;
        let is_fronted =
            |at: usize| at > stretch.start && all[at - 1].class() == WordClass::Preposition;
        let mut at = stretch.start;
        while at < stretch.end && !all[at].is_verb(self.text) {
            let end = (at..stretch.end)
                .find(|&next| self.owners[next] != self.owners[at] || self.owners[next].is_none())
                .unwrap_or(stretch.end)
                .max(at + 1);
            if self.owners[at].is_some() && !is_fronted(at) {
                let is_possessor = all.get(end).is_some_and(|token| token.is("'"));
                return if is_possessor { None } else { self.owners[at] };
            }
            at = end;
        }
        None
    }

    /// Whether a stretch has nobody else whom "he" or "she" could mean.
    fn is_the_person(&self, referent: usize, stretch: Range<usize>, pronoun: u64) -> bool {
        let (tokens, owners) = (&self.tokens.all[stretch.clone()], &self.owners[stretch]);
        let fits = |candidate: usize| {
            self.referents[candidate].is_person
                && self.referents[candidate].pronoun.is_none_or(|used| used == pronoun)
        };
        let is_stranger = |run: Range<usize>| {
            owners[run.end - 1].is_none()
                && (looks_personal(&tokens[run.clone()], self.text) || is_title(tokens[run.start]))
        };
        fits(referent)
            && !owners.iter().flatten().any(|&other| other != referent && fits(other))
            && !tokens.iter().any(|token| token.is_any(PEOPLE) || token.is_any(RELATIVES))
            && !capitalised_runs(tokens, self.text).any(is_stranger)
            && (self.referents[referent].pronoun.is_some() || !self.brings_in_another(tokens))
    }

    fn is_the_thing(&self, referent: usize, stretch: Range<usize>) -> bool {
        let (tokens, owners) = (&self.tokens.all[stretch.clone()], &self.owners[stretch]);
        let is_thing = |candidate: usize| {
            !self.referents[candidate].is_person
                && literal_parts(&self.referents[candidate].id).is_none()
        };
        let is_alone = Some(referent) == self.subject
            || !owners.iter().flatten().any(|&other| other != referent && is_thing(other));
        let is_named = tokens
            .iter()
            .zip(owners)
            .any(|(token, owner)| *owner == Some(referent) && token.shape == Shape::Capital);
        is_thing(referent) && is_alone && is_named && !self.brings_in_another(tokens)
    }

    /// As "married a poet" does, and "is a poet" does not.
    fn brings_in_another(&self, tokens: &[Token]) -> bool {
        tokens.windows(2).any(|two| {
            two[1].is_any(&["a", "an"])
                && two[0].is_verb(self.text)
                && !two[0].is_any(&["is", "was", "be", "been", "became", "remained"])
        })
    }
}
