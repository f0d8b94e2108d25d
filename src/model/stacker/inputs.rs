//! Lays out what the stacker is told about an ordered pair.

use serde::{Deserialize, Serialize};

use super::network::Start;
use crate::dataset::features::{Hint, Sides, Vocabulary};
use crate::extractors::{SCORE_FLOOR, Score};
use crate::ml::linear::sigmoid;

pub const BIAS_ROW: usize = 0;
const SIZE_ROW: usize = 1;
const FIRST_SCORE_ROW: usize = 2;
/// A relation's best score, how sure that is, and its support, each for the same and the opposite order.
const ROWS_PER_TARGET: usize = 6;
const SURENESS_OFFSET: usize = 2;
const SUPPORT_OFFSET: usize = 4;
/// The log-odds that an input of 1 stands for.
const SCORE_UNIT: f32 = 4.0;
/// A text score below this gives one input, not three.
const PLAUSIBLE: f32 = -2.0;
/// More sentences than this add nothing, so that a big bag cannot win by its size.
const MAX_SENTENCES_COUNTED: f32 = 64.0;

#[derive(Clone, Copy)]
pub struct Input {
    pub row: usize,
    pub value: f32,
}

/// What is known of a bag. Its scores are all evidence, and its hints have been through [`Inputs::encode_hints`].
#[derive(Clone, Copy)]
pub struct Case<'a> {
    pub scores: &'a [Score],
    pub sentences: usize,
    pub hints: &'a [Hint],
}

#[derive(Serialize, Deserialize)]
pub struct InputLayout {
    pub targets: usize,
    pub extractors: usize,
    pub hints: Vocabulary,
}

impl InputLayout {
    pub fn rows(&self) -> usize {
        self.first_hint_row() + self.hints.rows()
    }

    /// The row of a relation's own score from the extractor with this place.
    pub fn score_row(&self, extractor: usize, target: usize) -> usize {
        FIRST_SCORE_ROW + (extractor * self.targets + target) * ROWS_PER_TARGET
    }

    pub fn first_hint_row(&self) -> usize {
        self.score_row(self.extractors, 0)
    }

    /// A network starts out passing on the mean of some extractors' scores, so that little data does little harm.
    pub fn start(&self, extractors: &[usize]) -> Start {
        let weight = SCORE_UNIT / extractors.len() as f32;
        let of_target = |target| {
            extractors
                .iter()
                .map(move |&extractor| (self.score_row(extractor, target), target, weight))
        };
        Start {
            rows: self.rows(),
            random_rows: self.score_row(self.extractors.min(1), 0),
            passed: (0..self.targets).flat_map(of_target).collect(),
        }
    }

    /// Turns the hints' features into rows, and drops those that training did not meet.
    pub fn encode_hints(&self, hints: &mut Vec<Hint>) {
        let first_row = self.first_hint_row() as u32;
        hints.retain_mut(|hint| match hint.features.map(|feature| self.hints.row(feature)) {
            [Some(forward), Some(backward)] => {
                hint.features = [first_row + forward, first_row + backward];
                true
            }
            _ => false,
        });
    }

    pub fn gather(&self, case: Case, shown: Sides, reversed: bool, inputs: &mut Vec<Input>) {
        inputs.clear();
        inputs.push(Input { row: BIAS_ROW, value: 1.0 });
        if case.sentences > 1 {
            inputs.push(Input { row: SIZE_ROW, value: damped(case.sentences as f32) });
        }
        for score in case.scores {
            let row = self.score_row(score.extractor.into(), score.label.target.into())
                + usize::from(score.label.reversed != reversed);
            inputs.push(Input { row, value: (score.best - SCORE_FLOOR) / SCORE_UNIT });
            if score.best > PLAUSIBLE {
                inputs.push(Input { row: row + SURENESS_OFFSET, value: sigmoid(score.best) });
                if score.support > 1.0 {
                    inputs.push(Input { row: row + SUPPORT_OFFSET, value: damped(score.support) });
                }
            }
        }
        let hints = case.hints.iter().filter(|hint| shown.contains(hint.about));
        inputs.extend(hints.map(|hint| Input {
            row: hint.features[usize::from(reversed)] as usize,
            value: hint.value,
        }));
    }
}

fn damped(sentences: f32) -> f32 {
    libm::logf(sentences.min(MAX_SENTENCES_COUNTED)) / 2.0
}
