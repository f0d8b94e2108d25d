//! Scores one partition. This is all that runs on a cluster's workers, besides reading.

use serde::{Deserialize, Serialize};

use crate::align::{Bag, Bags, Tally};
use crate::corpus::Batch;
use crate::encoder::EncoderError;
use crate::extract::{Fact, Hearing, Judge, Opinion, Selection};
use crate::history::{BagState, BagStates};
use crate::kb::Kb;
use crate::model::Model;

pub struct Scoring<'a> {
    pub model: &'a Model,
    pub kb: &'a Kb,
    pub selection: Selection,
    /// The bags that this same model has scored before.
    pub earlier: &'a BagStates,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Scored {
    pub facts: Vec<Fact>,
    /// Only a run finds them.
    pub opinions: Vec<Opinion>,
    /// Those behind the facts of a run, for explaining them later.
    pub sentences: Vec<Batch>,
    pub tally: Tally,
    pub states: BagStates,
    /// The bags that were scored, and not passed over.
    pub bags_scored: u64,
}

impl Scoring<'_> {
    /// Passes over the bags that gave nothing before and have not changed. Those that gave a fact
    /// are scored again, since their evidence may have moved to another line.
    pub fn score(&self, batches: Vec<Batch>) -> Result<Scored, EncoderError> {
        let bags = Bags::group(batches);
        let wanted =
            bags.iter().filter(|&own| !self.earlier.gave_nothing(BagState::of(own, self.kb)));
        let (judge, mut hearing) =
            (Judge::new(self.model, self.kb).prepared_for(wanted)?, Hearing::default());
        let mut scored = Scored { tally: Tally::of(&bags, self.kb), ..Scored::default() };
        let mut sentences = Batch::default();
        for bag in bags.iter() {
            let (mut state, before) = (BagState::of(bag, self.kb), scored.facts.len());
            if !self.earlier.gave_nothing(state) {
                judge.extract(bag, self.selection, &mut hearing, &mut scored.facts);
                scored.bags_scored += u64::from(bag.is_linked());
                state.fruitful = scored.facts.len() > before;
                if state.fruitful && matches!(self.selection, Selection::NewFacts) {
                    keep_sentences(bag, &scored.facts[before..], &mut sentences);
                }
                if matches!(self.selection, Selection::NewFacts) {
                    let before = scored.opinions.len();
                    judge.opinions(bag, &mut hearing, &mut scored.opinions);
                    state.fruitful |= scored.opinions.len() > before;
                }
            }
            scored.states.0.push(state);
        }
        scored.sentences.extend(Some(sentences).filter(|own| !own.keys().is_empty()));
        Ok(scored)
    }
}

/// The facts' evidence, and the bag's first few sentences.
fn keep_sentences(bag: Bag, facts: &[Fact], batch: &mut Batch) {
    const FIRST: usize = 20;
    let is_evidence =
        |text: &str| facts.iter().flat_map(|own| &own.evidence).any(|own| own.text == text);
    bag.copy_to(
        batch,
        (0..bag.size()).filter(|&index| index < FIRST || is_evidence(bag.sentence(index).text)),
    );
}

impl Scored {
    /// Adds the partition that comes next.
    pub fn add(&mut self, next: Self) {
        self.facts.extend(next.facts);
        self.opinions.extend(next.opinions);
        self.sentences.extend(next.sentences);
        self.tally.add(next.tally);
        self.states.0.extend(next.states.0);
        self.bags_scored += next.bags_scored;
    }
}
