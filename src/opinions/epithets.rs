//! Tells a pair whose one mention only judges the other, and which therefore states no fact.

use super::lexicon::Lexicon;
use crate::ingest::corpus::{PHRASE_KIND, Passage, Sentence};
use crate::text::english::opinion_grammar::COPULAS;
use crate::text::english::opinion_words::OpinionUse;
use crate::text::{Shape, WordClass, Words, is_plural, tokens};

const MIN_SURENESS: f32 = 0.5;

impl Lexicon {
    /// A quick test for [`Self::judging_word`].
    pub fn may_judge(&self, sentence: &Sentence<&str>) -> bool {
        let [_, first, _, second, _] = sentence.parts();
        tokens(first).chain(tokens(second)).any(|token| self.may_start(token))
    }

    /// The word that makes one of the mentions a judgement of the other, as in "B is a fraud" and
    /// "frauds such as B". In "convicted of fraud" it is none.
    pub fn judging_word<'a>(&self, passage: &Passage<'a>) -> Option<&'a str> {
        let words = passage.words();
        let is_filler = |&at: &usize| {
            let token = words.tokens[at];
            token.class() == WordClass::Determiner
                || token.is_adverb(words.text)
                || self.may_start(token)
        };
        let link = passage.middle().rev().find(|at| !is_filler(at));
        let has_copula = link.is_some_and(|at| words.is(at, COPULAS) || words.is(at, &["as"]));
        (0..2).find_map(|side| {
            let mention = passage.mentions[side].clone();
            let is_predicate = side == 1 && has_copula;
            let is_class = is_plural(passage.text_of(mention.clone()))
                && words
                    .before(mention.start, 1)
                    .is_none_or(|token| token.class() != WordClass::Preposition);
            let may_be_capital = is_class && words.opens(mention.start)
                || is_predicate && words.follows(mention.start, &["a", "an"]);
            let any_word_counts =
                is_predicate || passage.sentence.mentions[side].kind == PHRASE_KIND;
            let inside =
                Words { text: words.text, tokens: &words.tokens[mention.clone()], mentions: &[] };
            let found = self.expressions(inside, &[]).into_iter().find(|expression| {
                let fits = match expression.usage {
                    OpinionUse::Epithet => any_word_counts || is_class,
                    OpinionUse::Quality | OpinionUse::Unknown => any_word_counts,
                    _ => false,
                };
                fits && expression.sureness >= MIN_SURENESS
                    && (may_be_capital
                        || inside.tokens[expression.tokens.start].shape == Shape::Lower)
            })?;
            Some(
                passage
                    .text_of(mention.start + found.tokens.start..mention.start + found.tokens.end),
            )
        })
    }
}
