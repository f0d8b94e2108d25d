//! Finds who thinks what of whom, by a lexicon and the order of the words.

mod acts;
mod author;
mod claims;
mod distance;
mod judgements;
mod stance;

use std::ops::Range;

use serde::{Deserialize, Serialize};

pub use author::{is_by_author, target_side};
pub use stance::Stance;

use crate::align::{Label, Targets};
use crate::base::literal_parts;
use crate::corpus::{PHRASE_KIND, Sentence};
use crate::extractor::{Claim, Context, Extractor, ExtractorKind, Hit, Reason};
use crate::factuality::Words;
use crate::features::Passage;
use crate::learn::sigmoid;
use crate::lexicon::{Expression, Lexicon, Use};
use crate::text::{Shape, WordClass, is_pronoun, tokens};

/// The relations of a negative and of a positive opinion.
pub const RELATIONS: [&str; 2] = ["opposes", "supports"];
/// A stance with lower log-odds tells the fusion nothing.
const WORTH_KEEPING: f32 = -5.0;
/// An author's opinion is published from these log-odds up, as a claim is.
pub const SURE_ENOUGH: f32 = 0.0;

/// With fewer facts, the fusion finds less than the lexicon does alone.
const FACTS_TO_OUTDO: u64 = 300;

/// The tokens of the two mentions.
struct Parties {
    holder: Range<usize>,
    target: Range<usize>,
}

#[derive(Serialize, Deserialize)]
pub struct Opinions {
    pub lexicon: Lexicon,
    /// The places of the [`RELATIONS`].
    targets: [u16; 2],
    /// For each, whether the KB has taught the fusion so well that the lexicon only advises it.
    is_outdone: [bool; 2],
}

impl Opinions {
    pub fn new(lexicon: Lexicon, targets: &Targets) -> Self {
        let targets = RELATIONS.map(|own| targets.place(own).expect("the guidance asserts it"));
        Self { lexicon, targets, is_outdone: [false; 2] }
    }

    /// `facts` gives the aligned facts that a relation was learned from.
    pub fn settle(&mut self, facts: impl Fn(usize) -> u64) {
        self.is_outdone = self.targets.map(|own| facts(own.into()) >= FACTS_TO_OUTDO);
    }

    /// None if it is no opinion.
    pub fn is_positive(&self, label: Label) -> Option<bool> {
        self.targets.iter().position(|&own| own == label.target).map(|place| place == 1)
    }

    pub fn opposite(&self, label: Label) -> Label {
        self.is_positive(label)
            .map_or(label, |is| Label { target: self.targets[usize::from(!is)], ..label })
    }

    /// The likeliest stance of the first mention, and that of the second.
    fn stances(&self, passage: &Passage) -> [Option<Stance>; 2] {
        if !passage.tokens.iter().any(|&own| self.lexicon.may_start(own)) {
            return [None, None];
        }
        let words = passage.words();
        let all = self.lexicon.expressions(words);
        let mut both = [0, 1].map(|side| {
            let [holder, target] = [side, 1 - side].map(|own| passage.mentions[own].clone());
            let parties = Some(Parties { holder, target }).filter(|own| {
                !all.is_empty() && can_hold(passage, side) && !own.target.is_empty()
            })?;
            let claim = claims::held(words, &parties);
            let acts = all.iter().filter_map(|own| acts::stance(words, &parties, own));
            let said =
                claim.as_ref().and_then(|own| claims::stance(words, &parties.target, own, &all));
            let stances = acts.chain(claims::naming(words, &parties, &all)).chain(said);
            let best = stances.max_by(|a, b| a.log_odds.total_cmp(&b.log_odds))?;
            let claim = claim.filter(|own| {
                words.tokens[own.tokens.start].start as usize <= best.expression.start
            });
            Some(best.with_claim(words, claim.as_ref())).filter(|own| own.log_odds > WORTH_KEEPING)
        });
        // One wording seldom holds both ways round.
        if let [Some(first), Some(second)] = &mut both {
            (if first.log_odds < second.log_odds { first } else { second }).log_odds -= 2.0;
        }
        both
    }

    /// The words behind an opinion that some extractor found. Where the lexicon has no such word, those
    /// between the mentions stand for it.
    pub fn wording(&self, passage: &Passage, holder_side: usize, is_positive: bool) -> Stance {
        let agrees = |value: f32| (value > 0.0) == is_positive;
        let own = self.stances(passage)[holder_side].take();
        own.filter(|own| agrees(own.value)).unwrap_or_else(|| {
            let (words, [first, second]) = (passage.words(), &passage.mentions);
            let [holder, target] =
                [holder_side, 1 - holder_side].map(|own| passage.mentions[own].clone());
            let claim = claims::held(words, &Parties { holder, target: target.clone() });
            let is_near =
                |own: &&Expression| (first.end..second.end + 4).contains(&own.tokens.start);
            let all = self.lexicon.expressions(words);
            let near = all.iter().filter(is_near).filter(|own| agrees(own.value));
            let found = near.min_by_key(|own| own.tokens.start.abs_diff(target.start));
            let stance = found.map(|own| Stance::of(words, own, own.value, 0.0, None));
            stance
                .unwrap_or_else(|| Stance::unworded(passage, is_positive))
                .with_claim(words, claim.as_ref())
        })
    }

    /// The stance in a sentence of a bag that [`is_by_author`].
    pub fn of_author(&self, sentence: &Sentence<&str>) -> Option<Stance> {
        let target = sentence.mentions[target_side(sentence)?];
        author::stance(&self.lexicon, sentence.text, target.start as usize..target.end as usize)
            .map(|own| own.0)
    }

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
                link.is_some_and(|at| words.is(at, judgements::COPULAS) || words.is(at, &["as"]));
            passage.sentence.mentions[side].kind == PHRASE_KIND || side == 1 && is_predicate
        };
        let mut tokens = (0..2).filter(is_judged).flat_map(|side| passage.mentions[side].clone());
        let word = tokens.find(|&at| {
            let word = &words.tokens[at..=at];
            let alone = Words { text: words.text, tokens: word, mentions: &[] };
            word[0].shape == Shape::Lower
                && self.lexicon.may_start(word[0])
                && self.lexicon.expressions(alone).iter().any(|own| {
                    own.usage.judges() && own.usage != Use::Deed && own.prior.abs() >= 0.5
                })
        })?;
        Some(passage.text_of(word..word + 1))
    }
}

/// A common noun holds no opinions, and a date is no party to one.
fn can_hold(passage: &Passage, side: usize) -> bool {
    let (name, text) = (passage.sentence.parts()[1 + 2 * side], passage.sentence.text);
    let is_name = name.contains(char::is_uppercase) || !text.contains(char::is_uppercase);
    (is_name || is_pronoun(name) || !name.starts_with(char::is_lowercase) && !name.is_empty())
        && passage.sentence.mentions.iter().all(|own| literal_parts(own.entity).is_none())
}

impl Extractor for Opinions {
    fn kind(&self) -> ExtractorKind {
        ExtractorKind::Opinions
    }

    fn read(&self, passage: &Passage, _: Context, hits: &mut Vec<Hit>) {
        for (stance, reversed) in self.stances(passage).into_iter().zip([false, true]) {
            hits.extend(stance.map(|own| {
                let label = Label { target: self.targets[usize::from(own.value > 0.0)], reversed };
                // It has weighed the cues itself.
                Hit { spells_cue: true, ..Hit::supporting(label, own.log_odds, 0) }
            }));
        }
    }

    fn source_name(&self, _: &Passage, _: u32) -> String {
        "lexicon".into()
    }

    fn reasons(&self, passage: &Passage, _: Context, hit: Hit) -> Vec<Reason> {
        let stance = self.stances(passage)[usize::from(hit.label.reversed)].take();
        let words = stance.map_or("", |own| &passage.sentence.text[own.expression]);
        vec![Reason { text: format!("the expression \"{words}\""), weight: hit.score() }]
    }

    fn claim(&self, hits: &mut dyn Iterator<Item = (u32, Hit)>) -> Option<Claim> {
        let claims = |hit: &Hit| {
            self.is_positive(hit.label).is_some_and(|is| !self.is_outdone[usize::from(is)])
        };
        let best = hits.map(|own| own.1).filter(claims).map(Hit::score).reduce(f32::max)?;
        Some(Claim { confidence: sigmoid(best).into(), coverage: 0.0 })
    }
}
