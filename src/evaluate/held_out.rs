//! Predicts the training pairs as if they were new.

use rayon::prelude::*;

use super::{Gold, Measuring, Middles, Trial};
use crate::model::prediction::{Fact, Hearing, Judge, withhold_rivals};
use crate::model::{Material, Model, Training, Unseen};

const BAGS_PER_TASK: usize = 2048;

const METHOD: &str = "Against the KB, split by pair. Each pair is scored by a model that never saw it. \
    A true fact that the KB lacks counts as an error.";

pub fn held_out_trial(
    model: &Model,
    training: &Training,
    material: Material,
    measuring: Measuring,
) -> Trial {
    let (Material { bags, sampled, kb, .. }, mut middles) = (material, Middles::default());
    middles.add_first(sampled, bags);
    let (predictions, gold) = rayon::join(
        || predict(model, &training.unseen, material),
        || Gold::of_bags(bags, sampled, kb, &model.targets),
    );
    Trial::new(predictions, &gold, Some(&middles), measuring, METHOD.into())
}

/// Each pair is scored by the fold that never saw it, and judged by curves and thresholds that were
/// fitted to the other folds.
fn predict(
    model: &Model,
    unseen: &Unseen,
    Material { bags, sampled, kb, .. }: Material,
) -> Vec<Fact> {
    let judges: Vec<Judge> =
        unseen.calibrations.iter().map(|own| Judge::new(model, kb).calibrated_by(own)).collect();
    let predict = |indexes: Vec<usize>| {
        let (mut hearing, mut facts) = (Hearing::default(), Vec::new());
        for index in indexes {
            let bag = bags.get(index);
            if let Some(judge) = model.fold_for(bag.pair).and_then(|fold| judges.get(fold)) {
                judge.extract_again(bag, unseen.texts.of(index), &mut hearing, &mut facts);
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
