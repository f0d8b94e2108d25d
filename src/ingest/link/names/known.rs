//! Finds the gazetteer's names in a sentence, where they are no part of longer ones.

use std::ops::Range;

use super::shape::stands_alone;
use super::spans::SentenceNames;
use crate::ingest::link::gazetteer::{Case, Gazetteer, Match};
use crate::ingest::link::tagger::Span;
use crate::text::english::name_words::{NameWord, looks_like_demonym};
use crate::text::english::phrases::{BEFORE_VERBS, EMPTY_MODIFIERS, LIGHT_VERBS};
use crate::text::structure::is_nominal;
use crate::text::{Shape, Words, is_plural};

/// A name is a mention if it is a link in this share of the linked documents that have it.
const MIN_LINK_SHARE: f32 = 0.04;
/// From this share, one in lower case is a mention even beside another noun.
const SURE_LINK_SHARE: f32 = 0.6;
/// That share before any document is seen: for a name, and for one word in lower case.
const USUAL_SHARE: f32 = 0.5;
const USUAL_WORD_SHARE: f32 = 0.1;

impl SentenceNames<'_> {
    /// Each with its first token. `names` are those that the sentence is otherwise seen to have.
    pub(super) fn known<'g>(
        &self,
        gazetteer: &'g Gazetteer,
        names: &[Span],
    ) -> Vec<(usize, Match<'g>)> {
        let (mut known, mut found, mut start) = (Vec::new(), Vec::new(), 0);
        while start < self.tokens.len() {
            gazetteer.matches(self.tokens, start, self.text, self.words, &mut found);
            let fits = |found: &Match| self.is_mention(start..start + found.length, found, names);
            let Some(longest) = found.drain(..).find(fits) else {
                start += 1;
                continue;
            };
            let length = longest.length;
            known.push((start, longest));
            start += length;
        }
        known
    }

    fn is_mention(&self, span: Range<usize>, found: &Match, names: &[Span]) -> bool {
        let cuts =
            |at: usize| names.iter().any(|name| name.tokens.start < at && at < name.tokens.end);
        if cuts(span.start) || cuts(span.end) {
            return false;
        }
        // The KB's own names start from a higher share, since its facts need them whether people link them or not.
        let [seen, linked] = found.name.documents.map(|count| count as f32);
        let usual = if found.case == Case::Lower && span.len() == 1 && !found.name.is_in_kb {
            USUAL_WORD_SHARE
        } else {
            USUAL_SHARE
        };
        let share = (linked + usual) / (seen + 1.0);
        if found.case == Case::Lower {
            // "A stage actor" is an actor, but "a motor neuron" is no motor.
            let is_part = self.modifies_noun(span.end)
                || !found.name.is_in_kb && span.len() == 1 && self.follows_modifier(span.start);
            return share >= MIN_LINK_SHARE
                && !self.is_hyphenated(span.clone())
                && (!is_part || share >= SURE_LINK_SHARE);
        }
        let is_time = span.len() == 1
            && (!self.is_name_word(span.start)
                || self.lists(span.start).has(NameWord::Month) && !self.stands_as_name(span.start));
        let is_whole = names.iter().any(|name| name.tokens == span)
            || stands_alone(self.tokens, span, |token| self.words.is_common(token));
        (found.name.is_in_kb || share >= MIN_LINK_SHARE) && is_whole && !is_time
    }

    /// As "socialism" is in "anti-socialism".
    fn is_hyphenated(&self, span: Range<usize>) -> bool {
        let is_hyphen =
            |at: usize| self.is(at, &["-", "–"]) && self.is_glued(at) && self.is_glued(at + 1);
        is_hyphen(span.start.wrapping_sub(1))
            || is_hyphen(span.end) && !self.lists(span.end + 1).has(NameWord::Compound)
    }

    /// A noun or an adjective, as far as its form tells.
    fn is_nominal(&self, at: usize) -> bool {
        is_nominal(Words { text: self.text, tokens: self.tokens, mentions: &[] }, at)
            && !self.tokens[at].text(self.text).ends_with("ing")
    }

    fn modifies_noun(&self, end: usize) -> bool {
        self.is_nominal(end) && !is_plural(self.tokens[end - 1].text(self.text))
    }

    fn follows_modifier(&self, start: usize) -> bool {
        let Some(before) = start.checked_sub(1) else { return false };
        let word = self.tokens[before];
        let is_adjective = word.shape == Shape::Capital
            && word.has_content()
            && (before == 0 || looks_like_demonym(word, self.text));
        (self.is_nominal(before) || is_adjective)
            && !is_plural(word.text(self.text))
            && !word.is_any(EMPTY_MODIFIERS)
            && !word.is_any(LIGHT_VERBS)
            && !self.is(before.wrapping_sub(1), BEFORE_VERBS)
    }
}
