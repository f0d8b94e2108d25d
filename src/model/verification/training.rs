//! Verifies the training sample's candidates within the budget, and fits the anchor to them.

use std::ops::Range;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::anchor::{Anchor, Case, Row};
use super::{Candidate, Verification, verify};
use crate::dataset::align::Label;
use crate::extractors::verifier::Verifier;
use crate::ml::encoder::EncoderError;
use crate::model::held_out::HeldOutScores;
use crate::model::prediction::Scorer;
use crate::model::{Model, TrainingData};
use crate::util::{Progress, Ragged, chunk_ranges};

/// Below this, even a clear yes from the verifier gives no fact.
const LEAST_TRUTH: f64 = 0.1;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct VerificationSummary {
    pub model: String,
    /// Those of the training sample that it read.
    pub candidates: usize,
    pub least_truth: f64,
    /// The share of the true ones among them that the KB has.
    pub kb_coverage: f64,
}

/// `listed` are each bag's facts as training took them. Notes in `held_out` what the verifier said.
/// None if there is nothing to verify.
pub fn train(
    model: &Model,
    data: TrainingData,
    listed: &Ragged<Label>,
    held_out: &mut HeldOutScores,
    budget: usize,
    progress: &dyn Progress,
) -> Result<Option<(Verification, VerificationSummary)>, EncoderError> {
    let Some((_, verifier)) =
        model.ensemble.find::<Verifier>().filter(|_| model.stacking.is_some())
    else {
        return Ok(None);
    };
    let TrainingData { bags, sampled, kb, .. } = data;
    progress.step("Choosing candidates to verify", sampled as u64);
    let scorer = Scorer::new(model, kb);
    let of_chunk = |places: Range<usize>| {
        progress.advance(places.len() as u64);
        let places: Vec<usize> =
            places.filter(|&place| !held_out.scores[place].is_empty()).collect();
        let chunk: Vec<_> = places.iter().map(|&place| bags.get(place)).collect();
        let found = scorer
            .score(&chunk, |scores| Ok(scores.candidates_to_verify(verifier, LEAST_TRUTH)))?;
        let by_bag = places.into_iter().zip(found);
        Ok(by_bag
            .flat_map(|(place, all)| all.into_iter().map(move |candidate| (place, candidate)))
            .collect())
    };
    let chunks: Vec<Vec<(usize, Candidate)>> =
        chunk_ranges(sampled).map(of_chunk).collect::<Result<_, EncoderError>>()?;
    let mut candidates: Vec<(usize, Candidate)> = chunks.into_iter().flatten().collect();
    let least_truth =
        least_within(budget, candidates.iter().map(|(_, candidate)| candidate.truth).collect());
    candidates.retain(|(_, candidate)| candidate.truth >= least_truth);
    if candidates.is_empty() {
        return Ok(None);
    }

    let asked: Vec<_> =
        candidates.iter().map(|(place, candidate)| (bags.get(*place), candidate)).collect();
    let mut rows = Vec::new();
    for ((place, candidate), verified) in
        candidates.iter().zip(verify(verifier, &asked, kb, progress)?)
    {
        let case = Case::of(
            model,
            candidate.label,
            verified[0].log_odds,
            candidate.truth,
            candidate.propensity,
        );
        rows.push(Row { case, is_listed: listed[*place].contains(&candidate.label) });
        held_out.verified.entry(*place).or_default().extend(verified);
    }
    let anchor = Anchor::fit(&rows, &model.propensity.are_given());
    tracing::debug!(?anchor, least_truth, "fitted to the verifier");
    let summary = VerificationSummary {
        model: verifier.model_name().into(),
        candidates: rows.len(),
        least_truth,
        kb_coverage: anchor.coverage(&rows),
    };
    Ok(Some((Verification { least_truth, anchor }, summary)))
}

/// The chance of being true from which no more candidates are left than the budget.
pub fn least_within(budget: usize, mut truths: Vec<f64>) -> f64 {
    truths.sort_unstable_by(|a, b| b.total_cmp(a));
    truths.get(budget).map_or(LEAST_TRUTH, |first_left_out| first_left_out.next_up())
}
