//! Naive Bayes over the features that a sentence has.

use super::encoding::{BIAS_ROW, Encoded};
use super::fold::Fold;
use super::penalty::shrink;
use super::place;
use crate::ml::linear::{Block, Table};

/// The facts that each feature is taken to have been seen with, and in proportion the other pairs.
const SMOOTHING: f32 = 0.3;
/// A sentence's features mostly repeat each other, so that their full sum would be far too sure.
const TEMPERING: f32 = 0.15;

/// Fills in `weights`, which hold the prior odds. A bag counts once, shared among its sentences.
pub(super) fn count(mut weights: Table, fold: Fold) -> Table {
    let Fold { codes, examples, schedule, settings, .. } = fold;
    let (rows, width) = (weights.rows().len(), weights.width());
    let (mut with_fact, mut with_any) = (Table::filled(rows, width, 0.0), vec![0.0; rows]);
    for (visit, _) in schedule.visits(0, fold.held_out) {
        let sentences = || Encoded::sentences(&codes[visit.bag]);
        let share = visit.weight / sentences().count() as f32;
        for sentence in sentences() {
            let sides = [
                (&[BIAS_ROW as u32][..], false),
                (sentence.straight, false),
                (sentence.crossed, true),
            ];
            for (rows, crossed) in sides {
                rows.iter().for_each(|&row| with_any[row as usize] += share);
                for label in &examples.labels[visit.bag] {
                    let (column, lane) = place(label.flipped(sentence.reversed != crossed));
                    rows.iter().for_each(|&row| with_fact[row as usize][column].0[lane] += share);
                }
            }
        }
    }
    for column in 0..width {
        let prior = with_fact[BIAS_ROW][column]
            .map(|facts| (facts + SMOOTHING) / (with_any[BIAS_ROW] - facts + SMOOTHING));
        for row in BIAS_ROW + 1..rows {
            let facts: Block = with_fact[row][column];
            let expected = facts.zip(prior, |facts, odds| (with_any[row] - facts) * odds);
            let [facts, expected] =
                [facts, expected].map(|block| block.map(|count| count + SMOOTHING));
            let ratios = facts.zip(expected, |facts, expected| libm::logf(facts / expected));
            // The log of a count has the variance of one over it.
            let variances = facts.map(f32::recip);
            weights[row][column] =
                shrink(settings, ratios, variances).map(|weight| weight * TEMPERING);
        }
    }
    fold.progress.advance(schedule.epochs() as u64);
    weights
}
