//! Applies a model to bags, and keeps the facts that the KB lacks.

mod fact;
mod tsv;

use serde::{Deserialize, Serialize};

pub use fact::{Evidence, Fact};
pub use tsv::write_tsv;

use crate::align::{Bag, Label, Labeller};
use crate::calibrate::Question;
use crate::classifier::Reading;
use crate::features::Hinter;
use crate::fuse::Fused;
use crate::kb::Kb;
use crate::model::Model;

const EVIDENCE_PER_FACT: usize = 3;
/// A further sentence is evidence if its log-odds are at least this, or close to the best one's.
const CLEAR_SENTENCE: f32 = 0.0;
const CLOSE_TO_BEST: f32 = 1.0;

/// Which candidates to return.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum Selection {
    /// The accepted facts by text and hints, and any others from a probability up. No evidence.
    Candidates { min_probability: Option<f64> },
    /// The facts to publish, with their evidence. That the KB lacks them counts against them.
    NewFacts,
}

/// Applies one model, with one KB's hints, to any bags.
pub struct Extractor<'a> {
    model: &'a Model,
    hinter: Hinter<'a>,
    labeller: Labeller<'a>,
    selection: Selection,
}

/// Buffers that one thread keeps from bag to bag.
#[derive(Default)]
pub struct Buffers {
    reading: Reading,
    fused: Fused,
    known: Vec<Label>,
}

impl<'a> Extractor<'a> {
    pub fn new(model: &'a Model, kb: &'a Kb, selection: Selection) -> Self {
        Self {
            model,
            hinter: Hinter::new(kb),
            labeller: Labeller::new(kb, &model.targets),
            selection,
        }
    }

    /// Adds a bag's facts to `facts`.
    pub fn extract(&self, bag: Bag, buffers: &mut Buffers, facts: &mut Vec<Fact>) {
        let (model, Buffers { reading, fused, known }) = (self.model, buffers);
        let (question, min_probability) = match self.selection {
            Selection::Candidates { min_probability } => (Question::IsTrue, min_probability),
            Selection::NewFacts => (Question::IsTrueThoughMissing, None),
        };
        let fold = model.fold_for(bag.pair);
        model.classifier.read(bag, fold, reading);
        let view = model.fusion.fuse(bag, &reading.scores, &self.hinter, fold, fused);
        self.labeller.label(bag.pair, known);
        for (label, score) in fused.scores().filter(|(label, _)| !known.contains(label)) {
            let target = usize::from(label.target);
            let scale = model.calibration.scale(view, target);
            let factor = model.fusion.clashes.factor(known, label);
            let probability = scale.discounted_probability(score.into(), factor, question);
            let accepted = scale.accepts(probability, question);
            if !accepted && min_probability.is_none_or(|least| probability < least) {
                continue;
            }
            let evidence = match self.selection {
                Selection::NewFacts => {
                    evidence(bag, reading, label, model.targets[target].symmetric)
                }
                Selection::Candidates { .. } => Vec::new(),
            };
            let [subject, object] = [label.reversed, !label.reversed]
                .map(|second| bag.names()[usize::from(second)].into());
            let relation = model.targets[target].relation.clone();
            facts.push(Fact { relation, subject, object, probability, accepted, evidence });
        }
    }
}

/// The sentences that state a fact most clearly, best first.
fn evidence(bag: Bag, reading: &Reading, label: Label, symmetric: bool) -> Vec<Evidence> {
    let mirrored =
        reading.sentence_scores(Label { reversed: label.reversed != symmetric, ..label });
    let scores =
        reading.sentence_scores(label).zip(mirrored).map(|(one, other)| (one + other) / 2.0);
    let mut ranked: Vec<(usize, f32)> = scores.enumerate().collect();
    ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
    let enough = CLEAR_SENTENCE.min(ranked[0].1 - CLOSE_TO_BEST);
    let mut chosen: Vec<Evidence> = Vec::new();
    for (index, _) in ranked.into_iter().take_while(|&(_, score)| score >= enough) {
        // A sentence that names an entity twice is in the bag twice.
        let sentence = bag.sentence(index);
        if chosen.iter().all(|earlier| earlier.text != sentence.text) {
            chosen.push(Evidence::of(&sentence, bag.is_reversed(index) == label.reversed));
        }
        if chosen.len() == EVIDENCE_PER_FACT {
            break;
        }
    }
    chosen
}
