//! Has the verifier read the stacker's best candidates, and weighs what it says.

mod anchor;
mod training;

use serde::{Deserialize, Serialize};

use crate::dataset::align::{Bag, Label};
use crate::extractors::Verified;
use crate::extractors::verifier::Verifier;
use crate::ingest::kb::Kb;
use crate::ml::encoder::EncoderError;
use crate::util::Progress;

pub use anchor::{Anchor, Case};
pub use training::{VerificationSummary, least_within, train};

/// If a fact's clearest sentence gets lower log-odds, its next one is read too.
const CLEARLY_IMPLIED: f32 = 2.0;

#[derive(Serialize, Deserialize)]
pub struct Verification {
    /// A candidate with a lower chance of being true is not read.
    pub least_truth: f64,
    pub anchor: Anchor,
}

/// A possible fact before it is verified.
pub struct Candidate {
    /// As in [`Verified`].
    pub label: Label,
    pub truth: f64,
    pub propensity: f64,
    pub is_listed: bool,
    /// Its clearest sentence, and the next one with another text.
    pub sentences: (u32, Option<u32>),
}

/// For each candidate, what the verifier says of its sentences, the clearest first.
pub fn verify(
    verifier: &Verifier,
    candidates: &[(Bag, &Candidate)],
    kb: &Kb,
    progress: &dyn Progress,
) -> Result<Vec<Vec<Verified>>, EncoderError> {
    let mut results: Vec<Vec<Verified>> = vec![Vec::new(); candidates.len()];
    let mut asked: Vec<(usize, u32)> =
        candidates.iter().map(|(_, candidate)| candidate.sentences.0).enumerate().collect();
    for step in ["Verifying candidates", "Verifying their next sentences"] {
        progress.step(step, asked.len() as u64);
        let sentences = asked.iter().map(|&(place, sentence)| {
            let (bag, candidate) = candidates[place];
            (
                bag.sentence(sentence as usize),
                candidate.label.flipped(bag.is_reversed(sentence as usize)),
            )
        });
        let all_log_odds = verifier.log_odds(sentences, kb, progress)?;
        let mut next = Vec::new();
        for ((place, sentence), log_odds) in asked.into_iter().zip(all_log_odds) {
            let candidate = candidates[place].1;
            results[place].push(Verified { label: candidate.label, sentence, log_odds });
            results[place].sort_by(|a, b| b.log_odds.total_cmp(&a.log_odds));
            next.extend(
                candidate
                    .sentences
                    .1
                    .filter(|_| log_odds < CLEARLY_IMPLIED)
                    .map(|sentence| (place, sentence)),
            );
        }
        asked = next;
    }
    Ok(results)
}
