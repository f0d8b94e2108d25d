//! Runs a network on both orders of a pair.

use super::features::{Feature, View, gather};
use crate::dataset::align::{Label, Targets};
use crate::ml::linear::LANES;
use crate::model::stacker::{Activations, Input, Network};

/// Lower log-odds say nothing of where decisions are made.
const LOWEST_SCORE: f32 = -3.0;

/// The log-odds of the pair that was scored last, and buffers for the next.
#[derive(Default)]
pub(super) struct PairScores {
    by_order: [Vec<f32>; 2],
    inputs: Vec<Input>,
    activations: Activations,
}

impl PairScores {
    pub fn score(
        &mut self,
        network: &Network,
        features: &[Feature],
        view: View,
        targets: &Targets,
    ) {
        for (reversed, scores) in [false, true].into_iter().zip(&mut self.by_order) {
            gather(features, view, reversed, &mut self.inputs);
            network.forward(&self.inputs, &mut self.activations);
            let outputs = self.activations.outputs();
            scores.clear();
            scores.extend(
                (0..targets.learned).map(|target| outputs[target / LANES].0[target % LANES]),
            );
        }
    }

    /// A fact and its equivalents stand or fall together.
    pub fn of(&self, label: Label, targets: &Targets) -> f32 {
        let scores = targets.equivalents(label).filter_map(|same| {
            self.by_order[usize::from(same.reversed)].get(usize::from(same.target))
        });
        let (sum, count) =
            scores.fold((0.0, 0.0), |(sum, count), score| (sum + score, count + 1.0));
        sum / count
    }

    /// Those from [`LOWEST_SCORE`] up.
    pub fn plausible(&self, targets: &Targets) -> Vec<(Label, f32)> {
        let mut labels = Vec::new();
        for (reversed, scores) in [false, true].into_iter().zip(&self.by_order) {
            for (_, target) in scores.iter().zip(0..).filter(|&(&score, _)| score > LOWEST_SCORE) {
                labels.extend(targets.equivalents(Label { target, reversed }));
            }
        }
        labels.retain(|label| usize::from(label.target) < targets.learned);
        labels.sort_unstable();
        labels.dedup();
        let scored = labels.into_iter().map(|label| (label, self.of(label, targets)));
        scored.filter(|&(_, score)| score > LOWEST_SCORE).collect()
    }
}
