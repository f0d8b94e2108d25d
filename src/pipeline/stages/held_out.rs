//! Predicts the training pairs as if they were new.

use rayon::prelude::*;

use super::last_stage::LastStage;
use crate::evaluate::{Gold, Measuring, Middles, Trial};
use crate::extractors::BagInFold;
use crate::model::documents::DocumentSummary;
use crate::model::prediction::{Buffers, Fact, Scorer, Selection};
use crate::model::{Model, Training, TrainingData};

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
        || predict(model, training, data),
        || Gold::of_bags(bags, sampled, kb, &model.targets),
    );
    Trial::new(predictions, &gold, Some(&middles), measuring, METHOD.into())
}

/// The trial judges the pairs that share a sentence, so the documents' model is told of beside it.
pub fn with_note(trial: Trial, of_documents: Option<DocumentSummary>) -> Trial {
    match of_documents {
        Some(summary) => Trial { method: format!("{} {summary}", trial.method), ..trial },
        None => trial,
    }
}

/// Each pair is scored by the fold that never saw it, and judged by curves and thresholds that were
/// fitted to the other folds.
fn predict(
    model: &Model,
    training: &Training,
    TrainingData { bags, sampled, kb, .. }: TrainingData,
) -> Vec<Fact> {
    let scorers: Vec<Scorer> = training
        .fold_calibrations
        .iter()
        .map(|calibration| Scorer::new(model, kb).calibrated_by(calibration))
        .collect();
    let predict = |buffers: &mut Buffers, place: usize| {
        let (bag, found) = (bags.get(place), training.held_out.findings_of(place));
        let fold = model.fold_for(bag.pair);
        match fold.and_then(|fold| scorers.get(fold)) {
            Some(scorer) if !found.scores.is_empty() || !found.findings.is_empty() => {
                let scores = scorer.stack(BagInFold { bag, fold }, &found, buffers);
                scores.select(Selection::Blind).expect("only evidence needs an extractor to read")
            }
            _ => Vec::new(),
        }
    };
    let facts =
        (0..sampled).into_par_iter().map_init(Buffers::default, predict).flatten_iter().collect();
    LastStage::new(model, kb, Selection::Blind).settle_facts(facts)
}
