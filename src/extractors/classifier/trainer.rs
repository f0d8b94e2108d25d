//! Trains the classifiers of each fold on the other folds' bags.

use std::sync::Arc;

use rayon::prelude::*;

use super::encoding::{BIAS_ROW, encode};
use super::feature_choice::FeatureChoice;
use super::fold::Fold;
use super::{Classifier, bayes, descent, place, score, target_at};
use crate::dataset::features::{Vocabulary, features};
use crate::dataset::{Examples, Learner, Loss, Schedule, TrainingSettings};
use crate::extractors::extractor::Extractor;
use crate::extractors::training::{Draft, Prepared, Trainer, TrainingInput};
use crate::ml::encoder::EncoderError;
use crate::ml::linear::{Block, HALF, PackedTable, Table};
use crate::util::Ragged;

/// Training reads this many sentences of a bag. Scoring reads them all.
const MAX_SENTENCES: usize = 16;

/// The bags, encoded once for every model that is trained on them.
struct ClassifierTrainer<'a> {
    input: TrainingInput<'a>,
    schedule: Schedule,
    vocabulary: Vocabulary,
    codes: Ragged<u32>,
}

pub fn prepare(input: TrainingInput<'_>) -> Prepared<'_> {
    let TrainingInput { bags, targets, settings, progress, .. } = input;
    if targets.learned == 0 {
        return Ok(None);
    }
    progress.step("Finding features", bags.len() as u64);
    let schedule = Schedule::new(input.examples, input.negatives, input.epochs, |_| false);
    let has_gaps = input.given_coverage.iter().any(|&coverage| coverage != Some(1.0));
    let choice = FeatureChoice {
        without: &settings.without_features,
        min_documents: settings.min_feature_count,
        incomplete_kb: has_gaps.then_some(input.kb),
    };
    let vocabulary = choice.vocabulary(bags, &schedule, targets.learned);
    let codes = Ragged::build(bags.len(), progress, |bag, codes| {
        let bag = bags.get(bag);
        for index in 0..bag.size().min(MAX_SENTENCES) {
            encode(&features(&bag.passage(index)), bag.is_reversed(index), &vocabulary, codes);
        }
    });
    Ok(Some(Box::new(ClassifierTrainer { input, schedule, vocabulary, codes })))
}

impl Trainer for ClassifierTrainer<'_> {
    fn draft<'a>(&'a self, examples: Examples<'a>) -> Option<Draft<'a>> {
        let TrainingInput { targets, negatives, epochs, progress, .. } = self.input;
        let epochs = epochs.div_ceil(3);
        progress.step("Estimating the KB's coverage", (examples.folds * epochs) as u64);
        let schedule = Schedule::new(examples, negatives, epochs, |_| false);
        let folds = self.fit(examples, &schedule, &TrainingSettings::default());
        Some(Box::new(move |bag, scores| {
            let fold = examples.fold_of(bag);
            let mut hits = Vec::new();
            score(&folds[fold..=fold], targets.learned, &self.codes[bag], &mut hits);
            scores.extend(hits.iter().map(|hit| (hit.label, hit.score())));
        }))
    }

    fn train(
        self: Box<Self>,
        examples: Examples,
        _: &[Arc<dyn Extractor>],
    ) -> Result<Arc<dyn Extractor>, EncoderError> {
        let TrainingInput { targets, settings, epochs, progress, .. } = self.input;
        progress.step("Training the classifiers", (examples.folds * epochs) as u64);
        let folds = self.fit(examples, &self.schedule, settings);
        Ok(Arc::new(Classifier { targets: targets.learned, vocabulary: self.vocabulary, folds }))
    }
}

impl ClassifierTrainer<'_> {
    /// The weights of each fold. Advances the progress once for each pass of each.
    fn fit(
        &self,
        examples: Examples,
        schedule: &Schedule,
        settings: &TrainingSettings,
    ) -> Vec<PackedTable> {
        let TrainingInput { targets, progress, .. } = self.input;
        let width = targets.learned.div_ceil(HALF);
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
        (0..examples.folds).into_par_iter().with_max_len(1).map(train_fold).collect()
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
