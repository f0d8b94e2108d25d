//! Tells a pair whose one mention only judges the other, and which therefore states no fact.

use super::Opinions;
use super::words::COPULAS;
use crate::corpus::{PHRASE_KIND, Sentence};
use crate::factuality::Words;
use crate::features::Passage;
use crate::lexicon::Use;
use crate::text::{Shape, WordClass, tokens};

const MIN_STRENGTH: f32 = 0.5;

impl Opinions {
    /// A quick test for [`Self::judging_word`].
    pub fn may_judge(&self, sentence: &Sentence<&str>) -> bool {
        let [_, first, _, second, _] = sentence.parts();
        tokens(first)
            .chain(tokens(second))
            .any(|own| own.shape == Shape::Lower && self.lexicon.may_start(own))
    }

    /// The word that makes one of the mentions a judgement of the other, as in "B is a fraud".
    pub fn judging_word<'a>(&self, passage: &Passage<'a>) -> Option<&'a str> {
        let words = passage.words();
        let is_judged = |&side: &usize| {
            let is_filler = |&at: &usize| {
                let token = words.tokens[at];
                token.class() == WordClass::Determiner
                    || token.is_adverb(words.text)
                    || self.lexicon.may_start(token)
            };
            let link = passage.middle().rev().find(|at| !is_filler(at));
            let is_predicate =
                link.is_some_and(|at| words.is(at, COPULAS) || words.is(at, &["as"]));
            passage.sentence.mentions[side].kind == PHRASE_KIND || side == 1 && is_predicate
        };
        let mut tokens = (0..2).filter(is_judged).flat_map(|side| passage.mentions[side].clone());
        let word = tokens.find(|&at| {
            let word = &words.tokens[at..=at];
            let alone = Words { text: words.text, tokens: word, mentions: &[] };
            word[0].shape == Shape::Lower
                && self.lexicon.may_start(word[0])
                && self.lexicon.expressions(alone).iter().any(|own| {
                    own.usage.judges() && own.usage != Use::Deed && own.prior.abs() >= MIN_STRENGTH
                })
        })?;
        Some(passage.text_of(word..word + 1))
    }
}
