//! Weighs a bag's text scores against each other and against the KB's hints.

mod clashes;
mod held_out;
mod inputs;
mod network;
mod trainer;

use serde::{Deserialize, Serialize};

pub use held_out::{Bin, HeldOut, Histogram, VIEWS};
pub use trainer::train;

use crate::align::{Bag, Label, Target};
use crate::classifier::Score;
use crate::features::{Hint, Hinter, Sides};
use crate::learn::LANES;
use clashes::Clashes;
use inputs::{Case, Input, Inputs};
use network::{Activations, Network};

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
    inputs: Vec<Input>,
    activations: Activations,
}

impl Fused {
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
        bag: Bag,
        scores: &[Score],
        hinter: &Hinter,
        fold: Option<usize>,
        fused: &mut Fused,
    ) -> usize {
        let mut hints = std::mem::take(&mut fused.hints);
        hinter.hints(bag.pair, &mut hints);
        let known = Hint::sides(&hints);
        self.inputs.encode_hints(&mut hints);
        let folds = fold.map_or(&self.folds[..], |fold| &self.folds[fold..=fold]);
        self.score(folds, Case { scores, sentences: bag.size(), hints: &hints }, known, fused);
        fused.hints = hints;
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
    }
}
