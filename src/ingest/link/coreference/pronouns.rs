//! Finds the pronouns that can mean only one of a document's entities.

use std::ops::Range;

use super::Chains;
use crate::ingest::link::names::{capitalised_runs, looks_personal};
use crate::text::english::given_names::{Gender, gender_of_word};
use crate::text::english::names::{is_impersonal, is_title};
use crate::text::english::phrases::{EMPTY_IT, MONTHS, PEOPLE, RELATIVES, WEEKDAYS};
use crate::text::{Shape, Token, WordClass};
use crate::util::literal_parts;

/// The chance of a pronoun that follows its referent, and of one that is taken for the page's subject.
const AFTER_ANTECEDENT: f32 = 0.96;
const FOR_SUBJECT: f32 = 0.93;

/// A pronoun looks back over no more tokens of its sentence, which keeps the work linear.
const MAX_REACH: usize = 100;

/// The tokens in which a pronoun's referent is looked for.
struct Stretches {
    /// The sentence before.
    before: Range<usize>,
    /// Its own sentence up to it.
    lead: Range<usize>,
}

impl Chains<'_> {
    pub(super) fn find_pronouns(&mut self, before: Range<usize>, sentence: Range<usize>) {
        let mut is_quoted = false;
        for at in sentence.clone() {
            let token = self.tokens.all[at];
            is_quoted |= token.is("\"") || token.is("“");
            if self.owners[at].is_some() {
                continue;
            }
            let stretches = Stretches {
                before: before.clone(),
                lead: sentence.start.max(at.saturating_sub(MAX_REACH))..at,
            };
            if token.is("it") && at == sentence.start {
                let is_empty = self.tokens.all[at..sentence.end]
                    .iter()
                    .take(6)
                    .any(|token| token.is_any(EMPTY_IT));
                let thing = self
                    .topic(before.clone())
                    .filter(|&referent| !is_empty && self.is_the_thing(referent, before.clone()));
                if let Some(referent) = thing {
                    self.mark(at..at + 1, referent, AFTER_ANTECEDENT);
                }
            } else if let Some(gender) = self.gender_of_pronoun(at).filter(|_| !is_quoted)
                && let Some((referent, chance)) = self.person_meant(stretches, gender)
            {
                (self.referents[referent].gender, self.referents[referent].has_pronoun) =
                    (Some(gender), true);
                self.mark(at..at + 1, referent, chance);
            }
        }
    }

    /// "Him" and the object "her" seldom mean whom the sentence is about, so they are left alone.
    fn gender_of_pronoun(&self, at: usize) -> Option<Gender> {
        let token = self.tokens.all[at];
        let precedes_noun = || {
            self.tokens
                .all
                .get(at + 1)
                .is_some_and(|next| next.is_content_word() && !next.is_adverb(self.text))
        };
        (token.is_any(&["he", "she", "his"]) || token.is("her") && precedes_noun())
            .then(|| gender_of_word(token))?
    }

    /// That of at least two in three of the document's pronouns.
    pub(super) fn usual_gender(&self) -> Option<Gender> {
        let count =
            |words: &[&str]| self.tokens.all.iter().filter(|token| token.is_any(words)).count();
        let (female, male) = (count(&["she", "her"]), count(&["he", "his", "him"]));
        [(Gender::Female, female, male), (Gender::Male, male, female)]
            .into_iter()
            .find(|&(_, these, others)| these > 2 * others)
            .map(|(gender, ..)| gender)
    }

    fn person_meant(
        &self,
        Stretches { before, lead }: Stretches,
        gender: Gender,
    ) -> Option<(usize, f32)> {
        let in_sentence = self.topic(lead.clone()).map(|referent| (referent, lead.start));
        let antecedent = in_sentence.or_else(|| Some((self.topic(before.clone())?, before.start)));
        if let Some((referent, from)) = antecedent
            && lead.end - from <= 2 * MAX_REACH
            && self.is_the_person(referent, from..lead.end, gender)
        {
            return Some((referent, AFTER_ANTECEDENT));
        }
        // A page about somebody goes back to them, unless another has become the topic.
        let subject = self.subject.filter(|&subject| {
            self.referents[subject].is_person && self.referents[subject].gender == Some(gender)
        })?;
        let is_named_here = in_sentence.is_some_and(|(topic, _)| topic == subject);
        let is_topic_of = |stretch: Range<usize>| {
            let verb = stretch
                .clone()
                .find(|&at| self.tokens.all[at].is_verb(self.text))
                .unwrap_or(stretch.end);
            !self.has_rival(subject, stretch.start..verb, gender)
        };
        (is_topic_of(lead) && (is_named_here || is_topic_of(before)))
            .then_some((subject, FOR_SUBJECT))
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

    fn may_be(&self, referent: usize, gender: Gender) -> bool {
        self.referents[referent].is_person
            && self.referents[referent].gender.is_none_or(|known| known == gender)
    }

    fn is_the_person(&self, referent: usize, stretch: Range<usize>, gender: Gender) -> bool {
        self.may_be(referent, gender)
            && !self.has_rival(referent, stretch.clone(), gender)
            && (self.referents[referent].has_pronoun
                || self.referents[referent].gender.is_some() && self.subject == Some(referent)
                || !self.brings_in_another(&self.tokens.all[stretch]))
    }

    /// Whether a stretch has somebody else whom "he" or "she" could mean.
    fn has_rival(&self, referent: usize, stretch: Range<usize>, gender: Gender) -> bool {
        let (tokens, owners) = (&self.tokens.all[stretch.clone()], &self.owners[stretch]);
        let is_stranger = |run: Range<usize>| match owners[run.end - 1] {
            None => {
                looks_personal(&tokens[run.clone()], self.text)
                    || is_title(tokens[run.start])
                    || may_be_first_name(tokens, run, self.text)
            }
            Some(other) => {
                other != referent
                    && self.referents[other].kind.is_empty()
                    && !self.referents[other].has_pronoun
                    && tokens[..run.start].last().is_some_and(|before| {
                        before.is_verb(self.text) || before.is_any(&["and", "with"])
                    })
                    && may_be_first_name(tokens, run, self.text)
            }
        };
        let is_unnamed_person = |&token: &Token| {
            (token.is_any(PEOPLE) || token.is_any(RELATIVES))
                && gender_of_word(token).is_none_or(|known| known == gender)
        };
        owners.iter().flatten().any(|&other| other != referent && self.may_be(other, gender))
            || tokens.iter().any(is_unnamed_person)
            || capitalised_runs(tokens, self.text).any(is_stranger)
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
