//! Finds who thinks what of whom, by a lexicon and the order of the words.

mod acts;
mod author;
mod claims;
mod distance;
mod epithets;
mod judgements;
pub mod lexicon;
pub mod screen;
mod stance;
mod words;

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::dataset::align::{Label, Targets};
use crate::extractors::{Claim, Context, Extractor, ExtractorKind, Hit, Reason};
use crate::ingest::corpus::{Passage, Sentence};
use crate::ml::linear::sigmoid;
use crate::opinions::lexicon::{Expression, Lexicon};
use crate::text::is_pronoun;
use crate::util::literal_parts;

pub use author::{is_by_author, target_side};
pub use stance::Stance;

/// The relations of a negative and of a positive opinion.
pub const RELATIONS: [&str; 2] = ["opposes", "supports"];
/// A stance with lower log-odds tells the stacker nothing.
const WORTH_KEEPING: f32 = -5.0;
/// An author's opinion is published from these log-odds up, as a claim is.
pub const SURE_ENOUGH: f32 = 0.0;

/// What the weaker direction loses, since one wording seldom holds both ways round.
const BOTH_WAYS: f32 = 2.0;
/// With fewer facts, the stacker finds less than the lexicon does alone.
const FACTS_TO_OUTDO: u64 = 300;

/// The tokens of the two mentions.
struct Parties {
    holder: Range<usize>,
    target: Range<usize>,
}

impl Parties {
    fn of(passage: &Passage, holder_side: usize) -> Self {
        let [holder, target] =
            [holder_side, 1 - holder_side].map(|own| passage.mentions[own].clone());
        Self { holder, target }
    }
}

#[derive(Serialize, Deserialize)]
pub struct Opinions {
    pub lexicon: Lexicon,
    /// The places of the [`RELATIONS`].
    targets: [u16; 2],
    /// For each, whether the KB has taught the stacker so well that the lexicon only advises it.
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
        let words = passage.words();
        let all = self.lexicon.expressions(words);
        if all.is_empty() {
            return [None, None];
        }
        let mut both = [0, 1].map(|side| {
            let parties = can_hold(passage, side).then(|| Parties::of(passage, side))?;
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
        if let [Some(first), Some(second)] = &mut both {
            (if first.log_odds < second.log_odds { first } else { second }).log_odds -= BOTH_WAYS;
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
            let parties = Parties::of(passage, holder_side);
            let claim = claims::held(words, &parties);
            let is_near =
                |own: &&Expression| (first.end..second.end + 4).contains(&own.tokens.start);
            let all = self.lexicon.expressions(words);
            let near = all.iter().filter(is_near).filter(|own| agrees(own.value));
            let found = near.min_by_key(|own| own.tokens.start.abs_diff(parties.target.start));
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
}

/// A common noun holds no opinions, and a date is no party to one.
fn can_hold(passage: &Passage, side: usize) -> bool {
    let (name, text) = (passage.sentence.parts()[1 + 2 * side], passage.sentence.text);
    let is_common = name.starts_with(char::is_lowercase)
        && !name.contains(char::is_uppercase)
        && text.contains(char::is_uppercase);
    (!is_common || is_pronoun(name))
        && passage.mentions.iter().all(|own| !own.is_empty())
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
