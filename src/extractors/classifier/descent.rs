//! Logistic regression and the linear SVM, which differ only in their loss.

use multiversion::multiversion;

use super::encoding::{BIAS_ROW, Encoded};
use super::fold::Fold;
use super::penalty::shrink;
use super::place;
use super::pooling::Pool;
use crate::dataset::align::Label;
use crate::dataset::{Learner, Loss, PairFactor, Penalty, Visit};
use crate::extractors::SCORE_FLOOR;
use crate::ml::linear::{Adagrad, Block, Table, exp, prefetch};

const CODES_FETCHED_AHEAD: usize = 256;
const LEARNING_RATE: f32 = 0.1;
const DAMPING: f32 = 0.1;
/// A block with no larger gradient is left alone. Most are, which makes training fast.
const NEGLIGIBLE: f32 = 0.02;
/// The SVM's margins, on the scale of the log-odds that the later stages expect.
const FACT_MARGIN: f32 = 2.0;
const OTHER_MARGIN: f32 = SCORE_FLOOR + 1.0;

/// Goes on from `weights`, which hold the prior odds.
pub(super) fn descend(weights: Table, fold: Fold) -> Table {
    let Fold { codes, examples, schedule, settings, .. } = fold;
    let (mut learner, mut pool) = (Adagrad::new(weights, DAMPING), Pool::default());
    for epoch in 0..schedule.epochs() {
        for (visit, next) in schedule.visits(epoch, fold.held_out) {
            prefetch(&codes[next][..codes[next].len().min(CODES_FETCHED_AHEAD)]);
            let (codes, labels) =
                (&codes[visit.bag], [&examples.labels[visit.bag], examples.negatives_in(visit)]);
            let example = Example { codes, labels, pair: examples.pair_factors(visit.bag) };
            learn(&mut learner, example, visit, settings.learner, fold.loss, &mut pool);
        }
        if settings.penalty != Penalty::None {
            let decay = 1.0 - (epoch as f32 + 0.5) / schedule.epochs() as f32;
            learner.adjust(BIAS_ROW + 1, LEARNING_RATE * decay, |weights, steps| {
                shrink(settings, weights, steps)
            });
        }
        fold.progress.advance(1);
    }
    learner.weights
}

struct Example<'a> {
    codes: &'a [u32],
    /// The facts that are known to be true, and those that are known to be false.
    labels: [&'a [Label]; 2],
    /// In each of its orders.
    pair: [PairFactor; 2],
}

/// One step on one bag. The bag's odds are the sum of its sentences' odds over the root of their
/// number, so one clear sentence decides it, and each sentence learns by its share of that sum.
#[multiversion(targets("x86_64+avx2"))]
fn learn(
    learner: &mut Adagrad,
    example: Example,
    visit: Visit,
    kind: Learner,
    loss: &Loss,
    pool: &mut Pool,
) {
    let Example { codes, labels, pair } = example;
    let width = learner.weights.width();
    pool.clear(width);
    for sentence in Encoded::sentences(codes) {
        sentence.rows().for_each(|row| prefetch(&learner.weights[row]));
        for column in 0..width {
            pool.push(sentence.score(
                #[inline(always)]
                |row| *learner.weights.block(row, column),
            ));
        }
    }
    let rate = LEARNING_RATE * visit.decay;
    let root = (pool.column(0).len() as f32).sqrt();
    for column in 0..width {
        let best = pool.best(column);
        let support = pool.support(column, best);
        let [facts, negatives] = labels.map(|known| {
            let places = known.iter().map(|&label| place(label));
            places.filter(|&(block, _)| block == column).map(|(_, lane)| lane)
        });
        let error = if kind == Learner::Svm {
            hinge(best, facts)
                .zip(loss.levels(column), |slope, level| slope * f32::from(level > 0.0))
        } else {
            let chances =
                best.zip(support, |best, support| support / (support + root * exp(-best)));
            loss.gradient(column, chances, pair, facts, negatives)
        };
        let error = error.zip(support, |error, support| error * visit.weight / support);
        if !error.any(|error| error.abs() > NEGLIGIBLE) {
            continue;
        }
        for (sentence, scores) in Encoded::sentences(codes).zip(pool.column(column)) {
            let share = scores.zip(best, |score, best| exp(score - best));
            let gradient =
                error.zip(share, |error, share| error * share).swapped_if(sentence.reversed);
            if gradient.any(|slope| slope.abs() > NEGLIGIBLE) {
                sentence.rows().for_each(|row| learner.prefetch(row, column));
                learner.step(BIAS_ROW, column, gradient, rate);
                let gradient = gradient.map(|slope| slope * sentence.value);
                for (rows, crossed) in [(sentence.straight, false), (sentence.crossed, true)] {
                    let gradient = gradient.swapped_if(crossed);
                    for &row in rows {
                        learner.step(row as usize, column, gradient, rate);
                    }
                }
            }
        }
    }
}

/// The slope of the squared hinge loss at the best sentence's score.
#[inline(always)]
fn hinge(best: Block, facts: impl Iterator<Item = usize>) -> Block {
    let beyond = |distance: f32| (distance / (FACT_MARGIN - OTHER_MARGIN)).clamp(0.0, 1.0);
    let mut gradient = best.map(|score| beyond(score - OTHER_MARGIN));
    for lane in facts {
        gradient.0[lane] = -beyond(FACT_MARGIN - best.0[lane]);
    }
    gradient
}
