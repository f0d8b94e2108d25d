//! A logistic model per relation, with a small hidden layer that the relations share.
//!
//! The hidden layer learns combinations, such as "a person, a place, and no birthplace yet".

use multiversion::multiversion;
use serde::{Deserialize, Serialize};

use super::inputs::{BIAS_ROW, Input, Inputs, SCORE_UNIT};
use crate::dataset::{Loss, PairFactor, Propensities, Visit};
use crate::extractors::{ExtractorKind, SCORE_FLOOR};
use crate::ml::linear::{Adagrad, Block, LANES, Table, sigmoid};
use crate::util::hash;

const HIDDEN_BLOCKS: usize = 2;
/// How far from zero the hidden units' weights start.
const SPREAD: f32 = 0.2;
const DAMPING: f32 = 1.0;
const DIRECT_RATE: f32 = 0.06;
const HIDDEN_RATE: f32 = 0.12;
/// A block with no larger error is left alone.
const NEGLIGIBLE: f32 = 0.005;

#[derive(Serialize, Deserialize)]
pub struct Network {
    /// For each input, its weights on the hidden units and then on the relations.
    inputs: Table,
    /// For each hidden unit, its weights on the relations.
    hidden: Table,
}

#[derive(Default)]
pub struct Activations {
    blocks: Vec<Block>,
    active: Vec<Input>,
}

impl Activations {
    pub fn outputs(&self) -> &[Block] {
        &self.blocks[HIDDEN_BLOCKS..]
    }
}

impl Network {
    pub fn forward(&self, inputs: &[Input], activations: &mut Activations) {
        forward(&self.inputs, &self.hidden, inputs, activations);
    }
}

pub struct Learner {
    inputs: Adagrad,
    hidden: Adagrad,
    loss: Loss,
    activations: Activations,
}

impl Learner {
    /// Starts out passing the first extractor's scores through, or their mean with the neural one's, so that
    /// little data does little harm.
    pub fn new(layout: &Inputs, propensities: &Propensities, seed: u64) -> Self {
        let width = layout.targets.div_ceil(LANES);
        let mut inputs = Table::filled(layout.rows(), HIDDEN_BLOCKS + width, 0.0);
        let noise = |row: usize, column: usize| {
            let draw = |lane: usize| {
                hash::unit(hash::mix(hash::mix(seed, row as u64), (column * LANES + lane) as u64))
            };
            Block(std::array::from_fn(|lane| (draw(lane) as f32 * 2.0 - 1.0) * SPREAD))
        };
        for row in 0..layout.score_row(1, 0) {
            for column in 0..HIDDEN_BLOCKS {
                inputs[row][column] = noise(row, column);
            }
        }
        inputs[BIAS_ROW][HIDDEN_BLOCKS..].fill(Block::splat(SCORE_FLOOR));
        let neural = layout.extractors.iter().position(|&own| own == ExtractorKind::Neural);
        let passed: Vec<usize> = [0].into_iter().chain(neural).collect();
        for (target, &extractor) in
            (0..layout.targets).flat_map(|target| passed.iter().map(move |own| (target, own)))
        {
            inputs[layout.score_row(extractor, target)][HIDDEN_BLOCKS + target / LANES].0
                [target % LANES] = SCORE_UNIT / passed.len() as f32;
        }
        let hidden = Table::filled(HIDDEN_BLOCKS * LANES, width, 0.0);
        Self {
            inputs: Adagrad::new(inputs, DAMPING),
            hidden: Adagrad::new(hidden, DAMPING),
            loss: Loss::new(propensities, width, |column, lane| column * LANES + lane),
            activations: Activations::default(),
        }
    }

    /// One step on an ordered pair that holds the first of `known` relations, and not the
    /// second.
    pub fn learn(
        &mut self,
        inputs: &[Input],
        known: &[Vec<usize>; 2],
        pair: PairFactor,
        visit: Visit,
    ) {
        forward(&self.inputs.weights, &self.hidden.weights, inputs, &mut self.activations);
        backward(self, inputs, known, pair, visit);
    }

    pub fn finish(self) -> Network {
        Network { inputs: self.inputs.weights, hidden: self.hidden.weights }
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn forward(weights: &Table, hidden: &Table, inputs: &[Input], activations: &mut Activations) {
    let Activations { blocks, active } = activations;
    blocks.clear();
    active.clear();
    for column in 0..weights.width() {
        let mut sum = Block::default();
        for input in inputs {
            sum = sum.add_scaled(*weights.block(input.row, column), input.value);
        }
        if column < HIDDEN_BLOCKS {
            for (row, &value) in (column * LANES..).zip(&sum.0) {
                if value > 0.0 {
                    active.push(Input { row, value });
                }
            }
        } else {
            for unit in active.iter() {
                sum = sum.add_scaled(*hidden.block(unit.row, column - HIDDEN_BLOCKS), unit.value);
            }
        }
        blocks.push(sum);
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn backward(
    learner: &mut Learner,
    inputs: &[Input],
    known: &[Vec<usize>; 2],
    pair: PairFactor,
    visit: Visit,
) {
    let Visit { weight, decay, .. } = visit;
    let Activations { blocks, active } = &mut learner.activations;
    let (hidden_gradient, outputs) = blocks.split_at_mut(HIDDEN_BLOCKS);
    hidden_gradient.fill(Block::default());
    let mut wrong = false;
    for (column, scores) in outputs.iter().enumerate() {
        let [facts, refuted] = known.each_ref().map(|own| {
            own.iter().filter(|&target| target / LANES == column).map(|target| target % LANES)
        });
        let error = learner
            .loss
            .gradient(column, scores.map(sigmoid), [pair; 2], facts, refuted)
            .map(|error| error * weight);
        if error.any(|error| error.abs() > NEGLIGIBLE) {
            wrong = true;
            for unit in active.iter() {
                let weights = learner.hidden.weights.block(unit.row, column);
                hidden_gradient[unit.row / LANES].0[unit.row % LANES] +=
                    weights.zip(error, |a, b| a * b).sum();
                learner.hidden.step(
                    unit.row,
                    column,
                    error.map(|error| error * unit.value),
                    HIDDEN_RATE * decay,
                );
            }
            for input in inputs {
                learner.inputs.step(
                    input.row,
                    HIDDEN_BLOCKS + column,
                    error.map(|error| error * input.value),
                    DIRECT_RATE * decay,
                );
            }
        }
    }
    if wrong {
        for (column, &hidden_gradient) in hidden_gradient.iter().enumerate() {
            for input in inputs {
                learner.inputs.step(
                    input.row,
                    column,
                    hidden_gradient.map(|hidden_gradient| hidden_gradient * input.value),
                    HIDDEN_RATE * decay,
                );
            }
        }
    }
}
