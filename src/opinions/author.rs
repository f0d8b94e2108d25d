//! The opinions of a document's author. Each is read as a pair of its expression and its target.

use std::ops::Range;

use super::claims::is_reporting;
use super::distance::as_object;
use super::judgements::{self, Judgement};
use super::{Stance, WORTH_KEEPING};
use crate::dataset::align::Bag;
use crate::ingest::corpus::{Argument, Mention, PhraseFinder, Sentence};
use crate::opinions::lexicon::{Expression, Lexicon, Use};
use crate::text::factuality::Words;
use crate::text::{Shape, Token, WordClass, tokens, tokens_before, tokens_in};
use crate::util::{hash, literal_parts, packing::pack};

/// Stands for the author of whichever document a sentence is in.
const AUTHOR: &str = "phrase:(the author)";
const SPEAKERS: &[&str] = &["i", "we"];
const CONTEXT_TOKENS: usize = 60;
/// Reference works use the milder words without meaning to judge.
const UNATTRIBUTED: f32 = 1.05;

/// The side of the target, if the sentence's other mention stands for the author.
pub fn target_side(sentence: &Sentence<&str>) -> Option<usize> {
    sentence.mentions.iter().position(|own| own.entity == AUTHOR).map(|side| 1 - side)
}

pub fn is_by_author(bag: Bag) -> bool {
    !bag.is_linked() && target_side(&bag.sentence(0)).is_some()
}

/// Whether it is the speaker's own act towards the target: "I admire B".
pub fn is_own_act(words: Words, target: &Range<usize>, own: &Expression) -> bool {
    let is_helper = |&at: &usize| {
        words.is(at, &["'", "m", "re", "ve", "a", "an", "big"])
            || words
                .plain(at)
                .is_some_and(|own| own.class() == WordClass::Auxiliary || own.is_adverb(words.text))
    };
    let start = own.start - (0..own.start).rev().take(5).take_while(is_helper).count();
    // "World War I"
    let is_numeral = start > 1 && words.is_name(start - 2) && !words.opens(start - 2);
    let is_passive = words.is(own.tokens.end, &["by"]);
    (words.follows(start, SPEAKERS) && !is_numeral || words.is(own.tokens.start, SPEAKERS))
        && own.tokens.end <= target.start
        && as_object(words, own.tokens.end, target) < 0.5
        && !(own.is_reversed() && own.prior < 0.0)
        && match own.usage {
            Use::Act | Use::Attitude | Use::Partisan => !is_passive,
            Use::Reaction => words.is(own.tokens.end, &["by", "with", "in", "at"]),
            _ => false,
        }
}

/// Whether the sentence gives someone else's words.
fn is_reported(words: Words, target: &Range<usize>) -> bool {
    let count = |marks: &[&str], end: usize| (0..end).filter(|&at| words.is(at, marks)).count();
    let [before, all] = [target.start, words.tokens.len()].map(|end| count(&["\"", "“", "”"], end));
    let is_quoted = before % 2 == 1 || all % 2 == 1 || count(&["`", ":"], target.start) > 0;
    let reports = |at: usize| {
        (is_reporting(words, at)
            || words.is(
                at,
                &[
                    "quoted",
                    "commented",
                    "called",
                    "ruled",
                    "pointed",
                    "noted",
                    "opinion",
                    "view",
                    "felt",
                ],
            ))
            && !words.follows(at, &["i", "we", "my", "our"])
            && !(words.follows(at, &["not"])
                && words.before(at, 3).is_some_and(|own| own.is_any(SPEAKERS)))
    };
    // "That B is a fraud" hangs on some verb or noun, whose subject holds it.
    let is_embedded = (target.start.saturating_sub(3)..target.start).any(|at| {
        words.is(at, &["that"])
            && at > 0
            && !is_reporting(words, at - 1)
            && words.tokens[at - 1].has_content()
            && at + 1 == target.start
    });
    let is_for_other = words.is(0, &["for", "to"]) && words.is_name(1) && target.start > 1;
    is_quoted || is_embedded || is_for_other || (0..words.tokens.len()).any(reports)
}

/// The author's opinion of the mention at these bytes, and the bytes of its leading word.
pub fn stance(lexicon: &Lexicon, text: &str, target: Range<usize>) -> Option<(Stance, Range<u32>)> {
    let mut all: Vec<Token> = Vec::new();
    tokens_before(&text[..target.start], CONTEXT_TOKENS, &mut all);
    let start = all.len();
    all.extend(tokens_in(text, target.clone()));
    let target_tokens = start..all.len();
    all.extend(tokens_in(text, target.end..text.len()).take(CONTEXT_TOKENS));
    let target = &target_tokens;
    let words = Words { text, tokens: &all, mentions: std::slice::from_ref(target) };
    let expressions = lexicon.expressions(words);
    let own_act = expressions.iter().find(|own| is_own_act(words, target, own));
    let Judgement { value, leading } = own_act
        .and_then(|own| Judgement::of(&[own]))
        .or_else(|| judgements::about(words, target, &expressions))?;
    let is_name = all[target.clone()].iter().any(|own| own.shape == Shape::Capital)
        || !text.contains(char::is_uppercase);
    // "A great power" describes more than it judges.
    let next = [0, 1].map(|places| words.plain(leading.tokens.end + places));
    let describes = next[0].is_some_and(Token::has_content);
    let is_mild = own_act.is_none()
        && match leading.usage {
            Use::Unknown if describes => leading.sureness < 0.8,
            _ if leading.sureness < 0.6 => next[0].is_some_and(|own| own.shape != Shape::Mark),
            _ => {
                describes
                    && (0.0..0.8).contains(&leading.value)
                    && next[1].is_some_and(|own| own.shape != Shape::Mark)
            }
        };
    let doubts = 1 + u8::from(!is_name) + u8::from(is_mild);
    let cost = UNATTRIBUTED * f32::from(doubts - u8::from(own_act.is_some()));
    let bytes = all[leading.tokens.start].start..all[leading.tokens.end - 1].end;
    (!is_reported(words, target)).then(|| (Stance::of(words, leading, value, cost, None), bytes))
}

impl PhraseFinder for Lexicon {
    fn fingerprint(&self) -> String {
        format!("opinions {:016x}", hash::bytes(&pack(self)))
    }

    fn pairs(&self, text: &str, links: &[Mention<&str>], _: bool) -> Vec<[Argument; 2]> {
        if links.is_empty() {
            return Vec::new();
        }
        let all: Vec<Token> = tokens(text).collect();
        let has_speaker = || all.iter().any(|own| own.is_any(SPEAKERS));
        let mut uses = self.uses(&all, text).peekable();
        if uses.peek().is_none() || !uses.any(Use::judges) && !has_speaker() {
            return Vec::new();
        }
        let pair = |(place, link): (usize, &Mention<&str>)| {
            let (_, bytes) =
                stance(self, text, link.start as usize..link.end as usize).filter(|own| {
                    own.0.log_odds > WORTH_KEEPING && literal_parts(link.entity).is_none()
                })?;
            let is_first = bytes.start < link.start;
            let mut pair = [Argument::Link(place), Argument::Phrase { bytes, id: AUTHOR.into() }];
            pair.rotate_left(is_first.into());
            Some(pair)
        };
        links.iter().enumerate().filter_map(pair).collect()
    }
}
