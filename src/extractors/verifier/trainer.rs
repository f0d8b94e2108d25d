//! Gives each relation its hypotheses, and starts those that have too few facts.

use std::sync::Arc;

use super::cold_start::ColdStart;
use super::selection::Selector;
use super::{RelationHypotheses, StoredVerifier, Verifier, given_hypotheses};
use crate::dataset::{Examples, VerifierSettings};
use crate::extractors::extractor::Extractor;
use crate::extractors::training::{Prepared, Trainer, TrainingInput};
use crate::ml::encoder::EncoderError;

/// Choosing hypotheses may take this part of the budget, on top of it.
const SELECTION_PART: usize = 4;
/// One relation's cold start reads no more than this part of the budget.
const COLD_START_PART: usize = 4;

struct VerifierTrainer<'a> {
    input: TrainingInput<'a>,
    settings: &'a VerifierSettings,
}

pub fn prepare(input: TrainingInput<'_>) -> Prepared<'_> {
    Ok(input
        .settings
        .verifier
        .as_ref()
        .map(|settings| Box::new(VerifierTrainer { input, settings }) as _))
}

impl Trainer for VerifierTrainer<'_> {
    fn train(
        self: Box<Self>,
        examples: Examples,
        earlier: &[Arc<dyn Extractor>],
    ) -> Result<Arc<dyn Extractor>, EncoderError> {
        let Self { input, settings: VerifierSettings { model, budget } } = *self;
        let TrainingInput { targets, settings, measured, workspace, .. } = input;
        let entailment = model.entailment_model()?;
        if let Some(folder) = workspace {
            entailment.keep_in(folder)?;
        }
        let mut relations = Vec::new();
        if targets.learned > 0 {
            let selector = Selector { input, examples, entailment: &*entailment };
            relations =
                selector.choose(&earlier[..earlier.len().min(1)], budget / SELECTION_PART)?;
        }
        relations.extend((targets.learned..targets.all.len()).map(|target| {
            let hypotheses = given_hypotheses(target, targets, &settings.schema);
            RelationHypotheses {
                is_given: !hypotheses.is_empty(),
                hypotheses,
                ..RelationHypotheses::default()
            }
        }));

        let has_says = |target: usize| {
            settings
                .schema
                .get(&targets.all[target].relation)
                .is_some_and(|declared| !declared.says.is_empty())
        };
        let is_cold = |&target: &usize| has_says(target) && measured.get(target) != Some(&true);
        let cold: Vec<usize> = (0..targets.all.len()).filter(is_cold).collect();
        let each_budget = budget / cold.len().max(COLD_START_PART);
        let mut cold_starts = Vec::new();
        for target in cold {
            let hypotheses = given_hypotheses(target, targets, &settings.schema);
            cold_starts.push(ColdStart::train(
                target as u16,
                &hypotheses,
                input,
                &*entailment,
                each_budget,
            )?);
        }
        Ok(Arc::new(Verifier {
            stored: StoredVerifier { model: model.clone(), relations, cold_starts },
            entailment,
        }))
    }
}
