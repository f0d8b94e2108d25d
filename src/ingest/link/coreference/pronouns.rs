//! Finds the pronouns that can mean only one of a document's entities.

use std::ops::Range;

use super::Chains;
use crate::ingest::link::names::{capitalised_runs, looks_personal};
use crate::text::english::names::{is_impersonal, is_title};
use crate::text::english::phrases::{EMPTY_IT, MONTHS, PEOPLE, RELATIVES, WEEKDAYS};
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
        let is_stranger = |run: Range<usize>| match owners[run.end - 1] {
            None => {
                looks_personal(&tokens[run.clone()], self.text)
                    || is_title(tokens[run.start])
                    || may_be_first_name(tokens, run, self.text)
            }
            Some(other) => {
                other != referent
                    && self.referents[other].kind.is_empty()
                    && self.referents[other].pronoun.is_none()
                    && tokens[..run.start].last().is_some_and(|before| {
                        before.is_verb(self.text) || before.is_any(&["and", "with"])
                    })
                    && may_be_first_name(tokens, run, self.text)
            }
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
        // A page's subject keeps the pronoun beside what only locates or describes it.
        let is_rival = |at: usize| {
            let starts_mention = at == 0 || owners[at - 1] != owners[at];
            if !starts_mention
                || !owners[at].is_some_and(|other| other != referent && is_thing(other))
            {
                return false;
            }
            let end =
                (at..tokens.len()).find(|&next| owners[next] != owners[at]).unwrap_or(tokens.len());
            let is_modifier = tokens
                .get(end)
                .is_some_and(|next| next.is_content_word() && !next.is_verb(self.text));
            let is_part_of_place = |&before: &usize| {
                owners[before].is_some()
                    || tokens[before].shape == Shape::Capital
                    || tokens[before].is_any(&[",", "the", "and"])
                    || tokens[before].is_content_word() && !tokens[before].is_verb(self.text)
            };
            let governor = (0..at).rev().find(|before| !is_part_of_place(before));
            let is_place = governor.is_some_and(|governor| {
                tokens[governor]
                    .is_any(&["in", "of", "on", "near", "at", "from", "within", "between"])
            });
            Some(referent) != self.subject
                || tokens[at].shape == Shape::Capital && !is_modifier && !is_place
        };
        let is_alone = !(0..tokens.len()).any(is_rival);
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

/// A lone word with a capital may be a person, unless it stands where a place, a day or an adjective does.
fn may_be_first_name(tokens: &[Token], run: Range<usize>, text: &str) -> bool {
    let (name, next) = (tokens[run.start], tokens.get(run.end));
    let word = name.text(text);
    let is_name = run.len() == 1
        && name.class() == WordClass::Open
        && word.contains(char::is_lowercase)
        && !is_impersonal(name)
        && !MONTHS.contains(&word)
        && !WEEKDAYS.contains(&word);
    let is_modifier = next.is_some_and(|next| {
        next.is("-") || next.is_content_word() && !next.is_verb(text) && !next.is_adverb(text)
    });
    let is_placed = match tokens[..run.start].last() {
        None => next.is_some_and(|next| next.is("and")),
        Some(before) => !before.is_any(&[
            "the", "a", "an", "in", "at", "on", "from", "near", "into", "is", "was", ",", "(",
            "\"", "“", "-",
        ]),
    };
    is_name && is_placed && !is_modifier
}
