//! Predicts the training pairs as if they were new.

use rayon::prelude::*;

use super::{Gold, Measuring, Middles, Trial};
use crate::model::prediction::{BagScores, Fact, Scorer, withhold_rivals};
use crate::model::{CrossValidation, Model, Training, TrainingData};

const BAGS_PER_TASK: usize = 2048;

const METHOD: &str = "Against the KB, split by pair. Each pair is scored by a model that never saw it. \
    A true fact that the KB lacks counts as an error.";

pub fn held_out_trial(
    model: &Model,
    training: &Training,
    data: TrainingData,
    measuring: Measuring,
) -> Trial {
    let (TrainingData { bags, sampled, kb, .. }, mut middles) = (data, Middles::default());
    middles.add_first(sampled, bags);
    let (predictions, gold) = rayon::join(
        || predict(model, &training.cross_validation, data),
        || Gold::of_bags(bags, sampled, kb, &model.targets),
    );
    Trial::new(predictions, &gold, Some(&middles), measuring, METHOD.into())
}

/// Each pair is scored by the fold that never saw it, and judged by curves and thresholds that were
/// fitted to the other folds.
fn predict(
    model: &Model,
    cross_validation: &CrossValidation,
    TrainingData { bags, sampled, kb, .. }: TrainingData,
) -> Vec<Fact> {
    let scorers: Vec<Scorer> = cross_validation
        .calibrations
        .iter()
        .map(|own| Scorer::new(model, kb).calibrated_by(own))
        .collect();
    let predict = |indexes: Vec<usize>| {
        let (mut bag_scores, mut facts) = (BagScores::default(), Vec::new());
        for index in indexes {
            let bag = bags.get(index);
            if let Some(scorer) = model.fold_for(bag.pair).and_then(|fold| scorers.get(fold)) {
                scorer.extract_again(
                    bag,
                    cross_validation.texts.of(index),
                    &mut bag_scores,
                    &mut facts,
                );
            }
        }
        facts
    };
    let all = (0..sampled).into_par_iter().chunks(BAGS_PER_TASK);
    let mut facts: Vec<Fact> = all.flat_map_iter(predict).collect();
    Fact::sort(&mut facts);
    withhold_rivals(&mut facts, &model.targets, kb);
    facts
}
