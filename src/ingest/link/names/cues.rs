//! What a name's own words and those beside it say of its kind, before anything is learned.

use std::ops::Range;

use super::kind::Kind::{Organisation, Other, Person, Place};
use super::kind::KindScores;
use super::shape::{
    is_dotted_acronym, is_in_capitals, is_initial, looks_personal, without_legal_form,
};
use super::spans::SentenceNames;
use crate::ingest::corpus::DocumentTokens;
use crate::text::english::name_words::{NameWord, NameWords, looks_like_demonym};
use crate::text::english::places::is_well_known_place;
use crate::text::{Shape, Token};

// The log-odds that a cue is worth.
const DECISIVE: f32 = 5.0;
const STRONG: f32 = 3.0;
const FAIR: f32 = 1.5;
const WEAK: f32 = 0.7;
/// "In Tarn, Lomia" makes a place of a name that follows within so many tokens.
const PLACE_CHAIN_TOKENS: usize = 8;

impl SentenceNames<'_> {
    pub(super) fn spelling_cues(&self, span: Range<usize>) -> KindScores {
        let (name, mut scores) = (&self.tokens[span.clone()], KindScores::default());
        if is_well_known_place(name) {
            return KindScores::of(Place, DECISIVE + STRONG);
        }
        let head =
            span.clone().skip(1).find(|&at| self.is(at, &["of", "for", "on"])).unwrap_or(span.end)
                - 1;
        let lists = self.lists(head);
        let head_weight = if lists.has(NameWord::AlsoSurname) { FAIR + WEAK } else { DECISIVE };
        for (list, kind) in [
            (NameWord::OrganisationHead, Organisation),
            (NameWord::PlaceHead, Place),
            (NameWord::OtherHead, Other),
        ] {
            if lists.has(list) && name.len() > 1 {
                scores.add(kind, head_weight);
            }
        }
        if without_legal_form(name).len() < name.len() || name.iter().any(|token| token.is("&")) {
            scores.add(Organisation, DECISIVE);
        }
        if name.len() == 1 || is_dotted_acronym(name, self.text) {
            // A lone surname mostly follows the full name, and is then no name of its own.
            scores.add(Person, if self.is_given_name(head) { FAIR } else { -FAIR });
            if is_in_capitals(name[0], self.text) || name.len() > 1 {
                scores.add(Organisation, STRONG);
            } else if looks_like_demonym(name[0], self.text) && !self.is_given_name(head) {
                scores.add(Other, FAIR + WEAK);
            } else if ["shire", "land", "ia", "burg", "ville", "stan", "ton"]
                .iter()
                .any(|ending| name[0].text(self.text).ends_with(ending))
            {
                scores.add(Place, WEAK);
            }
            return scores;
        }
        let has_initial = |two: &[Token]| is_initial(two[0], self.text) && two[1].is(".");
        let is_personal = looks_personal(name, self.text);
        if self.is_given_name(span.start) {
            scores.add(Person, STRONG);
        }
        if lists.has(NameWord::Nobility) && head + 1 < span.end {
            scores.add(Person, DECISIVE + STRONG);
        }
        if is_personal && name.windows(2).any(has_initial) || self.is(span.end - 1, &["jr", "sr"]) {
            scores.add(Person, STRONG);
        }
        if self.lists(span.start).has(NameWord::PlaceOpener) {
            scores.add(Place, FAIR + WEAK);
        }
        if span.clone().all(|at| self.is_common(at)) {
            scores.add(Person, -STRONG);
            scores.add(Place, -WEAK);
        } else if is_personal
            && !span.clone().any(|at| self.is_common(at) && self.tokens[at].shape == Shape::Capital)
        {
            scores.add(Person, FAIR);
        }
        scores
    }

    pub(super) fn context_cues(&self, span: Range<usize>) -> KindScores {
        let (before, after, mut scores) =
            (span.start.wrapping_sub(1), span.end, KindScores::default());
        let two_before = before.wrapping_sub(1);
        if self.title_before(span.start).is_some() || self.follows_relative(span.start) {
            scores.add(Person, DECISIVE);
        } else if self.is(before, &["the", "a", "an"]) {
            scores.add(Person, -STRONG);
            scores.add(Place, -WEAK);
        } else if self.is(before, &["of"]) && self.lists(two_before).has(NameWord::Settlement) {
            scores.add(Place, STRONG);
        } else if self.lists(before).has(NameWord::Work) {
            scores.add(Other, STRONG);
        } else if self.is(before, &["at"]) {
            scores.add(Person, -FAIR);
        } else if self.follows_in(span.clone()) {
            scores.add(Place, FAIR + WEAK);
            scores.add(Person, -FAIR);
        }
        let is_modifier = self.tokens.get(after).is_some_and(|next| {
            next.shape == Shape::Capital || next.is_content_word() && !next.is_verb(self.text)
        });
        if span.len() == 1 && is_modifier && self.is(before, &["a", "an"]) {
            scores.add(Other, FAIR);
        }
        let next_word = after + usize::from(self.is(after, &[",", "("]));
        if self.is(next_word, &["who", "born", "née"]) {
            scores.add(Person, STRONG);
        } else if self.lists(after).has(NameWord::Speech)
            || self.is(before, &["said", "says"])
            || self.is(after, &["married", "died", "graduated"])
            || self.is(after, &["was"]) && self.is(after + 1, &["born"])
        {
            scores.add(Person, FAIR + WEAK);
            scores.add(Place, -FAIR);
        }
        let is_dated = self.is(after, &["("])
            && self.is(after + 2, &[")"])
            && self.tokens[after + 1].shape == Shape::Number;
        if is_dated || self.is(before, &["\"", "“"]) && self.is(next_word, &["\"", "”"]) {
            scores.add(Other, STRONG);
        }
        scores
    }

    /// The title that stands right before a name.
    pub(super) fn title_before(&self, start: usize) -> Option<usize> {
        let has_stop = self.is(start.wrapping_sub(1), &["."]);
        let at = start.checked_sub(1 + usize::from(has_stop))?;
        let lists = NameWords::of(self.tokens[at]);
        // In lower case, "general" and "major" are mostly adjectives.
        let is_adjective = self.tokens[at].shape == Shape::Lower
            && self
                .is(at, &["general", "major", "chief", "principal", "executive", "miss", "count"]);
        (lists.has(NameWord::Title)
            && !is_adjective
            && (!has_stop || lists.has(NameWord::Abbreviation)))
        .then_some(at)
    }

    /// As in "his wife, Beatrice".
    pub(super) fn follows_relative(&self, start: usize) -> bool {
        let at = start.wrapping_sub(1 + usize::from(self.is(start.wrapping_sub(1), &[","])));
        self.lists(at).has(NameWord::Relative)
            && (at + 1 == start || !self.tokens[at].is_verb(self.text))
            || self.is(at, &["to"])
                && self.is(at.wrapping_sub(1), &["married", "marriage", "engaged"])
    }

    fn follows_in(&self, span: Range<usize>) -> bool {
        let is_chained = self.is(span.start.wrapping_sub(1), &[","]);
        // In "In Tarn, Ada left", the name after the comma is the subject.
        if is_chained
            && self.tokens.get(span.end).is_some_and(|next| {
                next.is_verb(self.text) || next.is("'") || next.is_adverb(self.text)
            })
        {
            return false;
        }
        let reach = if is_chained { PLACE_CHAIN_TOKENS } else { 1 };
        let is_chain =
            |&at: &usize| at > 0 && self.tokens[at].shape == Shape::Capital || self.is(at, &[","]);
        let governor = (0..span.start).rev().take(reach).find(|at| !is_chain(at));
        governor.is_some_and(|at| self.is(at, &["in", "near"])) && !self.is(span.end, &["'"])
    }
}

/// Whether a page with this title is about a person. It is if it says "he" or "she" more than "it".
pub fn is_about_person(title: &[Token], title_text: &str, tokens: &DocumentTokens) -> bool {
    const LEAD_TOKENS: usize = 40;
    let count = |word: &str| {
        tokens
            .sentences()
            .filter(|(_, sentence)| sentence.first().is_some_and(|token| token.is(word)))
            .count()
    };
    let [he, she, it] = ["he", "she", "it"].map(count);
    let is_born = tokens.all.iter().take(LEAD_TOKENS).any(|token| token.is("born"));
    (he.max(she) > it || is_born) && (title.len() == 1 || looks_personal(title, title_text))
}
