//! A logistic model per relation, with a small hidden layer that the relations share.
//!
//! The hidden layer learns combinations, such as "a person, a place, and no birthplace yet".

use multiversion::multiversion;
use serde::{Deserialize, Serialize};

use super::inputs::{BIAS_ROW, Input};
use crate::dataset::{Examples, Loss, PairFactor, Propensities, Visit};
use crate::extractors::SCORE_FLOOR;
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

pub struct NetworkLearner {
    inputs: Adagrad,
    hidden: Adagrad,
    loss: Loss,
    activations: Activations,
    /// A buffer for the relations that a pair holds, and those that it does not.
    known: [Vec<usize>; 2],
}

/// The weights that a network starts with.
pub struct Start {
    pub rows: usize,
    /// The first so many inputs have random weights on the hidden units.
    pub random_rows: usize,
    /// Inputs that are passed on to a relation: the row, the relation, and the weight.
    pub passed: Vec<(usize, usize, f32)>,
}

impl NetworkLearner {
    pub fn new(start: &Start, propensities: &Propensities, seed: u64) -> Self {
        let width = propensities.targets().div_ceil(LANES);
        let mut inputs = Table::filled(start.rows, HIDDEN_BLOCKS + width, 0.0);
        let noise = |row: usize, column: usize| {
            let draw = |lane: usize| {
                hash::unit(hash::mix(hash::mix(seed, row as u64), (column * LANES + lane) as u64))
            };
            Block(std::array::from_fn(|lane| (draw(lane) as f32 * 2.0 - 1.0) * SPREAD))
        };
        for row in 0..start.random_rows {
            for column in 0..HIDDEN_BLOCKS {
                inputs[row][column] = noise(row, column);
            }
        }
        inputs[BIAS_ROW][HIDDEN_BLOCKS..].fill(Block::splat(SCORE_FLOOR));
        for &(row, target, weight) in &start.passed {
            inputs[row][HIDDEN_BLOCKS + target / LANES].0[target % LANES] = weight;
        }
        let hidden = Table::filled(HIDDEN_BLOCKS * LANES, width, 0.0);
        Self {
            inputs: Adagrad::new(inputs, DAMPING),
            hidden: Adagrad::new(hidden, DAMPING),
            loss: Loss::new(propensities, width, |column, lane| column * LANES + lane),
            activations: Activations::default(),
            known: Default::default(),
        }
    }

    /// One step on one order of the visited pair.
    pub fn visit(&mut self, inputs: &[Input], examples: Examples, visit: Visit, reversed: bool) {
        let mut known = std::mem::take(&mut self.known);
        let true_and_false = [&examples.labels[visit.bag], examples.negatives_in(visit)];
        for (targets, labels) in known.iter_mut().zip(true_and_false) {
            let in_order = labels.iter().filter(|label| label.reversed == reversed);
            targets.clear();
            targets.extend(in_order.map(|label| usize::from(label.target)));
        }
        let pair = examples.pair_factors(visit.bag)[usize::from(reversed)];
        self.learn(inputs, &known, pair, visit.weight, visit.decay);
        self.known = known;
    }

    /// One step on an ordered pair that holds the first of `known` relations, and not the
    /// second.
    fn learn(
        &mut self,
        inputs: &[Input],
        known: &[Vec<usize>; 2],
        pair: PairFactor,
        weight: f32,
        decay: f32,
    ) {
        forward(&self.inputs.weights, &self.hidden.weights, inputs, &mut self.activations);
        backward(self, inputs, known, pair, weight, decay);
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
    learner: &mut NetworkLearner,
    inputs: &[Input],
    known: &[Vec<usize>; 2],
    pair: PairFactor,
    weight: f32,
    decay: f32,
) {
    let Activations { blocks, active } = &mut learner.activations;
    let (hidden_gradient, outputs) = blocks.split_at_mut(HIDDEN_BLOCKS);
    hidden_gradient.fill(Block::default());
    let mut wrong = false;
    for (column, scores) in outputs.iter().enumerate() {
        let [facts, refuted] = known.each_ref().map(|targets| {
            targets.iter().filter(|&target| target / LANES == column).map(|target| target % LANES)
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::dataset::features::Vocabulary;
    use crate::model::stacker::InputLayout;

    const TARGETS: usize = 3;
    const PROPENSITY: f64 = 0.6;

    /// The likelihood that [`backward`] descends, written out. The KB has the first relation,
    /// contradicts the second, and is silent on the third.
    fn loss(weights: &Table, hidden: &Table, inputs: &[Input]) -> f64 {
        let mut activations = Activations::default();
        forward(weights, hidden, inputs, &mut activations);
        let truth = activations.outputs()[0].0.map(|score| 1.0 / (1.0 + f64::from(-score).exp()));
        -(truth[0].ln() + (1.0 - truth[1]).ln() + (1.0 - PROPENSITY * truth[2]).ln())
    }

    #[test]
    fn each_step_follows_the_numerical_gradient_of_the_loss() {
        let layout =
            InputLayout { targets: TARGETS, extractors: 1, hints: Vocabulary::from(Vec::new()) };
        let mut propensities = Propensities::complete(TARGETS);
        propensities.levels.fill(PROPENSITY);
        let mut learner = NetworkLearner::new(&layout.start(&[0]), &propensities, 1);
        // Hidden weights start at zero, which would hide any error in passing the gradient back.
        for (unit, lane) in
            (0..HIDDEN_BLOCKS * LANES).flat_map(|unit| (0..TARGETS).map(move |lane| (unit, lane)))
        {
            learner.hidden.weights[unit][0].0[lane] =
                hash::unit(hash::mix(unit as u64, lane as u64)) as f32 - 0.5;
        }
        let inputs = [
            (BIAS_ROW, 1.0),
            (layout.score_row(0, 0), 1.5),
            (layout.score_row(0, 1), 1.75),
            (layout.score_row(0, 2), 2.0),
        ]
        .map(|(row, value)| Input { row, value });
        let before = [learner.inputs.weights.clone(), learner.hidden.weights.clone()];
        let pair = propensities.pair_factors(0, false)[0];
        learner.learn(&inputs, &[vec![0], vec![1]], pair, 1.0, 1.0);

        let mut checked = 0;
        let after = [&learner.inputs.weights, &learner.hidden.weights];
        let rows =
            [Vec::from_iter(inputs.map(|input| input.row)), (0..HIDDEN_BLOCKS * LANES).collect()];
        for (table, row) in
            (0..2).flat_map(|table| rows[table].iter().map(move |&row| (table, row)))
        {
            for (column, lane) in (0..before[table].width())
                .flat_map(|column| (0..LANES).map(move |lane| (column, lane)))
            {
                let nudged = |by: f32| {
                    let mut tables = before.clone();
                    tables[table][row][column].0[lane] += by;
                    loss(&tables[0], &tables[1], &inputs)
                };
                let slope = (nudged(1e-3) - nudged(-1e-3)) / 2e-3;
                let is_direct = table == 0 && column >= HIDDEN_BLOCKS;
                let rate = f64::from(if is_direct { DIRECT_RATE } else { HIDDEN_RATE });
                // AdaGrad's first step.
                let expected = -rate * slope / (f64::from(DAMPING) + slope * slope).sqrt();
                let step = f64::from(
                    after[table][row][column].0[lane] - before[table][row][column].0[lane],
                );
                // The step size is exact to 6%.
                assert!(
                    (step - expected).abs() < 0.06 * expected.abs() + 2e-4,
                    "{table} {row} {column} {lane}: {step}, not {expected}"
                );
                checked += usize::from(expected.abs() > 5e-3);
            }
        }
        assert!(checked > 50, "only {checked} weights moved");
    }
}
