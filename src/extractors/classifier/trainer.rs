//! Trains the classifiers of each fold on the other folds' bags.

use rayon::prelude::*;

use super::encoding::{BIAS_ROW, encode};
use super::{
    Classifier, ClassifierSettings, FeatureChoice, Learner, bayes, descent, place, score, target_at,
};
use crate::dataset::Schedule;
use crate::dataset::align::Bags;
use crate::dataset::features::{Vocabulary, features};
use crate::dataset::{Examples, Loss};
use crate::extractors::Hit;
use crate::ingest::corpus::Passage;
use crate::ml::linear::{Block, HALF, PackedTable, Table};
use crate::util::{Progress, Ragged};

/// Training reads this many sentences of a bag. Scoring reads them all.
const MAX_SENTENCES: usize = 16;

/// The bags, encoded once for every model that is trained on them.
pub struct Trainer {
    targets: usize,
    vocabulary: Vocabulary,
    codes: Ragged<u32>,
}

/// The weights of each fold.
pub struct Fit(Vec<PackedTable>);

/// What a learner makes one fold's weights from.
#[derive(Clone, Copy)]
pub(super) struct Fold<'a> {
    pub held_out: usize,
    pub codes: &'a Ragged<u32>,
    pub examples: Examples<'a>,
    pub schedule: &'a Schedule,
    pub settings: &'a ClassifierSettings,
    pub loss: &'a Loss,
    pub progress: &'a dyn Progress,
}

impl Trainer {
    pub fn new(
        bags: &Bags,
        targets: usize,
        schedule: &Schedule,
        choice: FeatureChoice,
        progress: &dyn Progress,
    ) -> Self {
        progress.step("Finding features", bags.len() as u64);
        let vocabulary = choice.vocabulary(bags, schedule, targets);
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
        settings: &ClassifierSettings,
        progress: &dyn Progress,
    ) -> Fit {
        let width = self.targets.div_ceil(HALF);
        let loss = &Loss::new(examples.propensities, width, target_at);
        let train_fold = |held_out| {
            let fold =
                Fold { held_out, codes: &self.codes, examples, schedule, settings, loss, progress };
            let mut weights = Table::filled(self.vocabulary.rows() + 1, width, 0.0);
            weights[BIAS_ROW].copy_from_slice(&prior_odds(fold, width));
            PackedTable::pack(&match settings.learner {
                Learner::Logistic | Learner::Svm => descent::descend(weights, fold),
                Learner::NaiveBayes => bayes::count(weights, fold),
            })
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

/// The log-odds of each relation among all pairs, which is where its bias starts.
fn prior_odds(Fold { held_out, examples, schedule, loss, .. }: Fold, width: usize) -> Vec<Block> {
    let (mut facts, mut pairs) = (vec![Block::splat(0.5); width], 1.0);
    for (visit, _) in schedule.visits(0, held_out) {
        pairs += f64::from(visit.weight);
        for &label in &examples.labels[visit.bag] {
            let (column, lane) = place(label);
            facts[column].0[lane] += 0.5;
            facts[column].0[lane ^ HALF] += 0.5;
        }
    }
    let odds = |facts: f32, level: f32| {
        let share = (facts / level / pairs as f32).min(0.5);
        libm::logf(share / (1.0 - share))
    };
    (0..width).map(|column| facts[column].zip(loss.levels(column), odds)).collect()
}
