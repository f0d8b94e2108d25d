//! One logistic classifier per relation, over the wording of a bag's sentences.
//!
//! The weights of all relations for one feature lie side by side. Each block holds eight relations:
//! first with the earlier mention as the subject, then with the later one.

mod encoding;
mod pooling;
mod trainer;

use multiversion::multiversion;
use serde::{Deserialize, Serialize};

pub use trainer::Trainer;

use crate::align::{Bag, Label};
use crate::features::{Vocabulary, Wording};
use crate::learn::{Block, HALF, PackedTable};
use encoding::{Encoded, encode_bag};
use pooling::Pool;

/// Log-odds below this all mean "no", and are left out of a reading.
pub const SCORE_FLOOR: f32 = -7.0;

#[derive(Serialize, Deserialize)]
pub struct Classifier {
    targets: usize,
    vocabulary: Vocabulary,
    folds: Vec<PackedTable>,
}

/// What a bag's text says of one possible fact.
#[derive(Clone, Copy, Debug)]
pub struct Score {
    pub label: Label,
    /// The log-odds that its clearest sentence gives.
    pub best: f32,
    /// How many sentences of that strength the whole bag is worth.
    pub support: f32,
}

/// The scores of the bag that was read last, and buffers for the next.
#[derive(Default)]
pub struct Reading {
    pub scores: Vec<Score>,
    wording: Wording,
    codes: Vec<u32>,
    pool: Pool,
}

impl Classifier {
    /// Scores a bag with one fold's model, or with the mean of them all.
    pub fn read(&self, bag: Bag, fold: Option<usize>, reading: &mut Reading) {
        reading.codes.clear();
        encode_bag(bag, &self.vocabulary, &mut reading.wording, &mut reading.codes);
        let folds = fold.map_or(&self.folds[..], |fold| &self.folds[fold..=fold]);
        score_bag(folds, self.targets, &reading.codes, &mut reading.pool, &mut reading.scores);
    }
}

impl Reading {
    /// The log-odds that each sentence gives a fact.
    pub fn sentence_scores(&self, label: Label) -> impl Iterator<Item = f32> {
        let (column, lane) = place(label);
        self.pool.column(column).map(move |block| block.0[lane])
    }
}

/// The block and the lane that hold a fact's score.
fn place(label: Label) -> (usize, usize) {
    let target = usize::from(label.target);
    (target / HALF, target % HALF + HALF * usize::from(label.reversed))
}

fn target_at(column: usize, lane: usize) -> usize {
    column * HALF + lane % HALF
}

#[multiversion(targets("x86_64+avx2"))]
fn score_bag(
    folds: &[PackedTable],
    targets: usize,
    codes: &[u32],
    pool: &mut Pool,
    scores: &mut Vec<Score>,
) {
    let width = folds[0].width();
    pool.clear(width);
    for sentence in Encoded::sentences(codes) {
        for weights in folds {
            sentence.rows().for_each(|row| weights.prefetch(row));
        }
        for column in 0..width {
            let mut sum = Block::default();
            for weights in folds {
                let score = sentence.score(
                    #[inline(always)]
                    |row| weights.block(row, column),
                );
                sum = sum.add_scaled(score, 1.0 / folds.len() as f32);
            }
            pool.push(sum);
        }
    }
    scores.clear();
    for column in 0..width {
        let best = pool.best(column);
        let support = pool.support(column, best);
        for (lane, (best, support)) in best.0.into_iter().zip(support.0).enumerate() {
            let target = target_at(column, lane);
            if best > SCORE_FLOOR && target < targets {
                let label = Label { target: target as u16, reversed: lane >= HALF };
                scores.push(Score { label, best, support });
            }
        }
    }
}
