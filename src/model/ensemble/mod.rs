//! Weighs a bag's text scores against each other and against the KB's hints.

mod clashes;
mod consulting;
mod exclusions;
mod held_out;
mod idioms;
mod inputs;
mod network;
mod panel;
mod records;
mod screening;
mod trainer;

use serde::{Deserialize, Serialize};

pub use consulting::Consulted;
pub use exclusions::Exclusions;
pub use held_out::{Bin, HeldOut, Histogram};
pub use idioms::{Idioms, Wordings};
pub use panel::{Finding, Panel, Reading, Score};
pub use records::Records;
pub use trainer::{Text, Texts, Trained, train};

use crate::dataset::align::{Label, Target};
use crate::dataset::features::{Hint, Sides};
use crate::ml::linear::LANES;
use clashes::Clashes;
use inputs::{Case, Input, Inputs};
use network::{Activations, Network};

/// The log-odds of a fact that no sentence is evidence for, whatever the hints say.
pub const UNSTATED: f32 = -30.0;

#[derive(Serialize, Deserialize)]
pub struct Fusion {
    inputs: Inputs,
    folds: Vec<Network>,
    symmetric: Vec<bool>,
    pub clashes: Clashes,
}

/// The fused log-odds of the pair that was scored last, and buffers for the next.
#[derive(Default)]
pub struct Fused {
    scores: [Vec<f32>; 2],
    hints: Vec<Hint>,
    evidence: Vec<Score>,
    stated: Vec<f32>,
    inputs: Vec<Input>,
    activations: Activations,
}

impl Fused {
    /// The log-odds of a fact of a learned relation.
    pub fn score(&self, label: Label) -> Option<f32> {
        self.scores[usize::from(label.reversed)].get(usize::from(label.target)).copied()
    }

    /// Every possible fact of the pair with its log-odds.
    pub fn scores(&self) -> impl Iterator<Item = (Label, f32)> {
        [false, true].into_iter().flat_map(|reversed| {
            let scores = self.scores[usize::from(reversed)].iter().zip(0..);
            scores.map(move |(&score, target)| (Label { target, reversed }, score))
        })
    }
}

impl Fusion {
    fn new(inputs: Inputs, targets: &[Target]) -> Self {
        Self {
            inputs,
            folds: Vec::new(),
            clashes: Clashes::default(),
            symmetric: targets.iter().map(|target| target.symmetric).collect(),
        }
    }

    /// Scores a pair with one fold's model, or with the mean of them all.
    /// Returns the view that was taken: on how many of its entities there were hints.
    pub fn fuse(
        &self,
        scores: &[Score],
        sentences: usize,
        hints: &[Hint],
        fold: Option<usize>,
        fused: &mut Fused,
    ) -> usize {
        let (mut encoded, mut evidence) =
            (std::mem::take(&mut fused.hints), std::mem::take(&mut fused.evidence));
        encoded.clear();
        encoded.extend(hints);
        self.inputs.encode_hints(&mut encoded);
        evidence.clear();
        evidence.extend(scores.iter().filter(|own| own.is_evidence(self.inputs.targets)));
        // A model that learned no hint is calibrated without them only.
        let known = if self.inputs.hints.rows() > 0 { Hint::sides(hints) } else { Sides::NONE };
        let folds = fold.map_or(&self.folds[..], |fold| &self.folds[fold..=fold]);
        self.score(folds, Case { scores: &evidence, sentences, hints: &encoded }, known, fused);
        (fused.hints, fused.evidence) = (encoded, evidence);
        known.count()
    }

    fn score(&self, networks: &[Network], case: Case, shown: Sides, fused: &mut Fused) {
        for (reversed, sums) in [false, true].into_iter().zip(&mut fused.scores) {
            self.inputs.gather(case, shown, reversed, &mut fused.inputs);
            sums.clear();
            sums.resize(self.symmetric.len(), 0.0);
            for network in networks {
                network.forward(&fused.inputs, &mut fused.activations);
                for (sums, block) in sums.chunks_mut(LANES).zip(fused.activations.outputs()) {
                    for (sum, score) in sums.iter_mut().zip(block.0) {
                        *sum += score / networks.len() as f32;
                    }
                }
            }
        }
        // Both orders of a symmetric fact stand or fall together.
        let [forward, backward] = &mut fused.scores;
        for ((one, other), _) in
            forward.iter_mut().zip(backward).zip(&self.symmetric).filter(|(_, is)| **is)
        {
            *one = (*one + *other) / 2.0;
            *other = *one;
        }
        let Fused { scores, stated, .. } = fused;
        let place = |label: Label| (usize::from(label.reversed), usize::from(label.target));
        stated.clear();
        stated.extend(
            case.scores
                .iter()
                .map(|own| place(own.label))
                .map(|(order, target)| scores[order][target]),
        );
        scores.iter_mut().for_each(|all| all.fill(UNSTATED));
        for ((order, target), &score) in
            case.scores.iter().map(|own| place(own.label)).zip(&*stated)
        {
            scores[order][target] = score;
            scores[order ^ usize::from(self.symmetric[target])][target] = score;
        }
    }
}
