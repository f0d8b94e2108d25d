//! Trains the classifiers of each fold on the other folds' bags.

use multiversion::multiversion;
use rayon::prelude::*;

use super::encoding::{BIAS_ROW, Encoded, encode};
use super::pooling::Pool;
use super::{Classifier, place, score, target_at};
use crate::align::{Bags, Label};
use crate::base::{Progress, Ragged, hash};
use crate::extractor::Hit;
use crate::features::{Passage, Vocabulary, features};
use crate::learn::{
    Adagrad, Block, Examples, HALF, LANES, Loss, PackedTable, Schedule, Table, Visit, exp, prefetch,
};

/// Training reads this many sentences of a bag. Scoring reads them all.
const MAX_SENTENCES: usize = 16;
const CODES_FETCHED_AHEAD: usize = 256;
const SENTENCES_FOR_VOCABULARY: usize = 4;
/// The vocabulary takes this many weights a fold, but no fewer rows than `MIN_ROWS`.
const WEIGHTS: usize = 6 << 20;
const MIN_ROWS: usize = 60_000;
const LEARNING_RATE: f32 = 0.1;
const DAMPING: f32 = 0.1;
/// A block with no larger gradient is left alone. Most are, which makes training fast.
const NEGLIGIBLE: f32 = 0.02;

/// The bags, encoded once for every model that is trained on them.
pub struct Trainer {
    targets: usize,
    vocabulary: Vocabulary,
    codes: Ragged<u32>,
}

/// The weights of each fold.
pub struct Fit(Vec<PackedTable>);

impl Trainer {
    pub fn new(bags: &Bags, targets: usize, schedule: &Schedule, progress: &dyn Progress) -> Self {
        progress.step("Finding features", bags.len() as u64);
        let max_rows = MIN_ROWS.max(WEIGHTS / (targets.div_ceil(HALF) * LANES));
        let vocabulary = select_features(bags, schedule, max_rows);
        let encode = |(): &mut (), bag, codes: &mut _| {
            let bag = bags.get(bag);
            for index in 0..bag.size().min(MAX_SENTENCES) {
                let features = features(&Passage::of(bag.sentence(index)));
                encode(&features, bag.is_reversed(index), &vocabulary, codes);
            }
        };
        Self { codes: Ragged::build(bags.len(), progress, encode), targets, vocabulary }
    }

    /// Advances `progress` once for each pass of each fold.
    pub fn fit(
        &self,
        examples: Examples,
        schedule: &Schedule,
        coverage: &[f64],
        progress: &dyn Progress,
    ) -> Fit {
        let width = self.targets.div_ceil(HALF);
        let loss = &Loss::new(coverage, width, target_at);
        let train_fold = |fold| {
            let mut weights = Table::filled(self.vocabulary.rows() + 1, width, 0.0);
            weights[BIAS_ROW].copy_from_slice(&prior_odds(examples, schedule, loss, fold, width));
            let (mut learner, mut pool) = (Adagrad::new(weights, DAMPING), Pool::default());
            for epoch in 0..schedule.epochs() {
                for (visit, next) in schedule.visits(epoch, fold) {
                    prefetch(&self.codes[next][..self.codes[next].len().min(CODES_FETCHED_AHEAD)]);
                    let (codes, labels) = (&self.codes[visit.bag], &examples.labels[visit.bag]);
                    learn(&mut learner, codes, labels, visit, loss, &mut pool);
                }
                progress.advance(1);
            }
            PackedTable::pack(&learner.weights)
        };
        Fit((0..examples.folds).into_par_iter().with_max_len(1).map(train_fold).collect())
    }

    /// Adds the hits of a bag's sentences, in the order of its pair, without reading them again.
    pub fn hits(&self, fit: &Fit, bag: usize, fold: usize, hits: &mut Vec<Hit>) {
        score(&fit.0[fold..=fold], self.targets, &self.codes[bag], hits);
    }

    pub fn finish(self, fit: Fit) -> Classifier {
        Classifier { targets: self.targets, vocabulary: self.vocabulary, folds: fit.0 }
    }
}

/// A feature counts once for each document, since the pairs of one document share its rare words.
fn select_features(bags: &Bags, schedule: &Schedule, max_rows: usize) -> Vocabulary {
    let sightings = schedule.sample().map(|bag| {
        let (bag, mut seen) = (bags.get(bag), Vec::new());
        for index in 0..bag.size().min(SENTENCES_FOR_VOCABULARY) {
            let sentence = bag.sentence(index);
            let document = Some(sentence.source.document).filter(|id| !id.is_empty());
            let source = hash::text(document.unwrap_or(sentence.text)) as u32;
            seen.extend(
                features(&Passage::of(sentence)).iter().map(|feature| (feature.key(), source)),
            );
        }
        seen
    });
    Vocabulary::select(sightings.flatten_iter(), 1, max_rows)
}

/// The log-odds of each relation among all pairs, which is where its bias starts.
fn prior_odds(
    examples: Examples,
    schedule: &Schedule,
    loss: &Loss,
    fold: usize,
    width: usize,
) -> Vec<Block> {
    let (mut facts, mut pairs) = (vec![Block::splat(0.5); width], 1.0);
    for (visit, _) in schedule.visits(0, fold) {
        pairs += f64::from(visit.weight);
        for &label in &examples.labels[visit.bag] {
            let (column, lane) = place(label);
            facts[column].0[lane] += 0.5;
            facts[column].0[lane ^ HALF] += 0.5;
        }
    }
    let odds = |facts: f32, coverage: f32| {
        let share = (facts / coverage / pairs as f32).min(0.5);
        libm::logf(share / (1.0 - share))
    };
    (0..width).map(|column| facts[column].zip(loss.coverage(column), odds)).collect()
}

/// One step on one bag. The bag's odds are the sum of its sentences' odds over the root of their
/// number, so one clear sentence decides it, and each sentence learns by its share of that sum.
#[multiversion(targets("x86_64+avx2"))]
fn learn(
    learner: &mut Adagrad,
    codes: &[u32],
    labels: &[Label],
    visit: Visit,
    loss: &Loss,
    pool: &mut Pool,
) {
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
    let rate = LEARNING_RATE * visit.pace;
    let root = (pool.column(0).len() as f32).sqrt();
    for column in 0..width {
        let best = pool.best(column);
        let support = pool.support(column, best);
        let chances = best.zip(support, |best, support| support / (support + root * exp(-best)));
        let facts = labels.iter().map(|&label| place(label)).filter(|&(own, _)| own == column);
        let error = loss.gradient(column, chances, facts.map(|(_, lane)| lane));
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
