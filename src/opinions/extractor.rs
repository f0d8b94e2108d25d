//! The lexicon as an extractor of the relations `supports` and `opposes`.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::lexicon::{Expression, Lexicon};
use super::wording::{Parties, Stance, acts, claims};
use crate::dataset::align::{Label, Targets};
use crate::extractors::{
    Claim, Extractor, HeldOutResults, Hit, Instance, Kind, Prepared, Reason, Support,
    TrainingInput, load_packed, untrained,
};
use crate::ingest::corpus::Passage;
use crate::ingest::kb::Kb;
use crate::ml::encoder::EncoderError;
use crate::ml::linear::sigmoid;
use crate::text::is_pronoun;
use crate::util::literal_parts;
use crate::util::packing::pack;

pub const KIND: Kind = Kind {
    is_selectable: false,
    is_handmade: true,
    follows_structure: true,
    ..Kind::new("opinions", load_packed::<OpinionExtractor>)
};

/// The relations of a negative and of a positive opinion.
pub const RELATIONS: [&str; 2] = ["opposes", "supports"];
/// What evidence says that it was found by.
pub(super) const SOURCE_NAME: &str = "lexicon";
/// A stance with lower log-odds tells the stacker nothing.
const WORTH_KEEPING: f32 = -5.0;

/// What the weaker direction loses, since one wording seldom holds both ways round.
const BOTH_WAYS: f32 = 2.0;
/// With fewer facts, the stacker finds less than the lexicon does alone.
const FACTS_TO_OUTDO: u64 = 300;

#[derive(Clone, Serialize, Deserialize)]
pub struct OpinionExtractor {
    pub lexicon: Lexicon,
    /// The places of the [`RELATIONS`].
    targets: [u16; 2],
    /// For each, whether the KB has taught the stacker so well that the lexicon only advises it.
    is_outdone: [bool; 2],
}

pub fn prepare(input: TrainingInput, lexicon: Option<&Lexicon>) -> Prepared<'static> {
    match lexicon {
        Some(lexicon) => untrained(OpinionExtractor::new(lexicon.clone(), input.targets)),
        None => Ok(None),
    }
}

impl OpinionExtractor {
    pub fn new(lexicon: Lexicon, targets: &Targets) -> Self {
        let targets =
            RELATIONS.map(|relation| targets.place(relation).expect("a lexicon makes it a target"));
        Self { lexicon, targets, is_outdone: [false; 2] }
    }

    /// None if it is no opinion.
    pub fn is_positive(&self, label: Label) -> Option<bool> {
        self.targets.iter().position(|&target| target == label.target).map(|place| place == 1)
    }

    /// None if it is no opinion.
    pub fn opposite(&self, label: Label) -> Option<Label> {
        Some(Label { target: self.targets[usize::from(!self.is_positive(label)?)], ..label })
    }

    /// The likeliest stance of the first mention, and that of the second.
    fn stances(&self, passage: &Passage) -> [Option<Stance>; 2] {
        let words = passage.words();
        let all = self.lexicon.expressions(words, &passage.scopes);
        if all.is_empty() {
            return [None, None];
        }
        let mut both = [0, 1].map(|side| {
            let parties = can_hold(passage, side).then(|| Parties::of(passage, side))?;
            let claim = claims::held(words, &parties);
            let acts =
                all.iter().filter_map(|expression| acts::stance(words, &parties, expression));
            let said = claim
                .as_ref()
                .and_then(|claim| claims::stance(words, &parties.target, claim, &all));
            let stances = acts.chain(claims::naming(words, &parties, &all)).chain(said);
            let best = stances.max_by(|a, b| a.log_odds.total_cmp(&b.log_odds))?;
            let claim = claim.filter(|claim| {
                words.tokens[claim.tokens.start].start as usize <= best.expression.start
            });
            Some(best.with_claim(words, claim.as_ref()))
                .filter(|stance| stance.log_odds > WORTH_KEEPING)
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
        let held = self.stances(passage)[holder_side].take();
        held.filter(|stance| agrees(stance.value)).unwrap_or_else(|| {
            let (words, [first, second]) = (passage.words(), &passage.mentions);
            let parties = Parties::of(passage, holder_side);
            let claim = claims::held(words, &parties);
            let is_near = |expression: &&Expression| {
                (first.end..second.end + 4).contains(&expression.tokens.start)
            };
            let all = self.lexicon.expressions(words, &passage.scopes);
            let near = all.iter().filter(is_near).filter(|expression| agrees(expression.value));
            let found = near
                .min_by_key(|expression| expression.tokens.start.abs_diff(parties.target.start));
            let stance =
                found.map(|expression| Stance::of(words, expression, expression.value, 0.0, None));
            stance
                .unwrap_or_else(|| Stance::unworded(passage, is_positive))
                .with_claim(words, claim.as_ref())
        })
    }
}

/// A common noun holds no opinions, and a date is no party to one.
fn can_hold(passage: &Passage, side: usize) -> bool {
    let (name, text) = (passage.sentence.parts()[1 + 2 * side], passage.sentence.text);
    let is_common = name.starts_with(char::is_lowercase)
        && !name.contains(char::is_uppercase)
        && text.contains(char::is_uppercase);
    (!is_common || is_pronoun(name))
        && passage.mentions.iter().all(|mention| !mention.is_empty())
        && passage.sentence.mentions.iter().all(|mention| literal_parts(mention.entity).is_none())
}

impl Extractor for OpinionExtractor {
    fn kind(&self) -> &'static Kind {
        &KIND
    }

    fn read(&self, batch: &[Instance], _: &Kb) -> Result<Vec<Vec<Hit>>, EncoderError> {
        let hit = |(stance, reversed): (Option<Stance>, bool)| {
            let Stance { value, log_odds, .. } = stance?;
            let label = Label { target: self.targets[usize::from(value > 0.0)], reversed };
            // It has weighed the cues itself.
            Some(Hit { spells_cue: true, ..Hit::supporting(label, log_odds, 0) })
        };
        let hits = |instance: &Instance| {
            self.stances(&instance.passage).into_iter().zip([false, true]).filter_map(hit).collect()
        };
        Ok(batch.iter().map(hits).collect())
    }

    fn to_bytes(&self) -> Vec<u8> {
        pack(self)
    }

    fn source_name(&self, _: &Passage, _: u32) -> String {
        SOURCE_NAME.into()
    }

    fn reasons(&self, Instance { passage, .. }: &Instance, hit: Hit) -> Vec<Reason> {
        let stance = self.stances(passage)[usize::from(hit.label.reversed)].take();
        let words = stance.map_or("", |stance| &passage.sentence.text[stance.expression]);
        vec![Reason { text: format!("the expression \"{words}\""), weight: hit.score() }]
    }

    fn claim(&self, support: Support) -> Option<Claim> {
        let hits = support.findings.iter().map(|finding| finding.hit);
        let claims = |hit: &Hit| {
            self.is_positive(hit.label)
                .is_some_and(|is_positive| !self.is_outdone[usize::from(is_positive)])
        };
        let best = hits.filter(claims).map(Hit::score).reduce(f32::max)?;
        Some(Claim { confidence: sigmoid(best).into(), coverage: 0.0 })
    }

    fn calibrated(&self, results: &HeldOutResults) -> Option<Arc<dyn Extractor>> {
        let facts =
            |target: u16| results.learned_facts.get(usize::from(target)).copied().unwrap_or(0);
        let is_outdone = self.targets.map(|target| facts(target) >= FACTS_TO_OUTDO);
        Some(Arc::new(Self { is_outdone, ..self.clone() }))
    }

    fn reserved_targets(&self) -> &[u16] {
        &self.targets
    }
}
