//! Weighs a bag's text scores against each other and against the KB's hints.

mod histograms;
mod inputs;
mod network;
mod soft_exclusions;
mod trainer;

use serde::{Deserialize, Serialize};

use crate::dataset::align::Label;
use crate::dataset::features::{Hint, Sides};
use crate::extractors::Score;
use crate::ml::linear::LANES;
use inputs::Case;

pub use histograms::{Bin, Histogram, ScoreHistograms};
pub use inputs::{BIAS_ROW, Input, InputLayout};
pub use network::{Activations, Network, NetworkLearner, Start};
pub use soft_exclusions::SoftExclusions;
pub use trainer::train;

/// The log-odds of a fact that no sentence is evidence for, whatever the hints say.
pub const UNSTATED: f32 = -30.0;

#[derive(Serialize, Deserialize)]
pub struct Stacker {
    pub inputs: InputLayout,
    pub folds: Vec<Network>,
    /// For each learned relation.
    pub symmetric: Vec<bool>,
    pub soft_exclusions: SoftExclusions,
}

/// The combined log-odds of the pair that was scored last, and buffers for the next.
#[derive(Default)]
pub struct StackedScores {
    scores: [Vec<f32>; 2],
    hints: Vec<Hint>,
    evidence: Vec<Score>,
    stated: Vec<f32>,
    inputs: Vec<Input>,
    activations: Activations,
}

impl StackedScores {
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

impl Stacker {
    /// Scores a pair with one fold's model, or with the mean of them all.
    /// Returns the view that was taken: on how many of its entities there were hints.
    pub fn score_bag(
        &self,
        scores: &[Score],
        sentences: usize,
        hints: &[Hint],
        fold: Option<usize>,
        stacked: &mut StackedScores,
    ) -> usize {
        let (mut encoded, mut evidence) =
            (std::mem::take(&mut stacked.hints), std::mem::take(&mut stacked.evidence));
        encoded.clear();
        encoded.extend(hints);
        self.inputs.encode_hints(&mut encoded);
        evidence.clear();
        let stacked_scores =
            scores.iter().filter(|score| usize::from(score.extractor) < self.inputs.extractors);
        evidence.extend(stacked_scores.filter(|score| score.is_evidence(self.inputs.targets)));
        // A model that learned no hint is calibrated without them only.
        let known = if self.inputs.hints.rows() > 0 { Hint::sides(hints) } else { Sides::NONE };
        let folds = fold.map_or(&self.folds[..], |fold| &self.folds[fold..=fold]);
        self.score(folds, Case { scores: &evidence, sentences, hints: &encoded }, known, stacked);
        (stacked.hints, stacked.evidence) = (encoded, evidence);
        known.count()
    }

    fn score(&self, networks: &[Network], case: Case, shown: Sides, stacked: &mut StackedScores) {
        for (reversed, sums) in [false, true].into_iter().zip(&mut stacked.scores) {
            self.inputs.gather(case, shown, reversed, &mut stacked.inputs);
            sums.clear();
            sums.resize(self.symmetric.len(), 0.0);
            for network in networks {
                network.forward(&stacked.inputs, &mut stacked.activations);
                for (sums, block) in sums.chunks_mut(LANES).zip(stacked.activations.outputs()) {
                    for (sum, score) in sums.iter_mut().zip(block.0) {
                        *sum += score / networks.len() as f32;
                    }
                }
            }
        }
        // Both orders of a symmetric fact stand or fall together.
        let [forward, backward] = &mut stacked.scores;
        for ((one, other), _) in
            forward.iter_mut().zip(backward).zip(&self.symmetric).filter(|(_, is)| **is)
        {
            *one = (*one + *other) / 2.0;
            *other = *one;
        }
        let StackedScores { scores, stated, .. } = stacked;
        let place = |label: Label| (usize::from(label.reversed), usize::from(label.target));
        stated.clear();
        stated.extend(
            case.scores
                .iter()
                .map(|score| place(score.label))
                .map(|(order, target)| scores[order][target]),
        );
        scores.iter_mut().for_each(|all| all.fill(UNSTATED));
        for ((order, target), &score) in
            case.scores.iter().map(|score| place(score.label)).zip(&*stated)
        {
            scores[order][target] = score;
            scores[order ^ usize::from(self.symmetric[target])][target] = score;
        }
    }
}
