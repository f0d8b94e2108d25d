//! Asks an entailment model whether a sentence implies a fact (Sainz et al. 2021).
//!
//! As an extractor it finds the relations that have `says` and too few facts. The learned relations'
//! candidates are put to it by `model/verification`, once the stacker has ranked them.

mod cold_start;
mod inference;
mod proposals;
mod selection;
mod trainer;

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::extractor::{Choice, Extractor, Instance, Kind, LoadError, Support};
use super::findings::Finding;
use super::hit::{Claim, Hit, logit};
use crate::dataset::align::{Bag, Label, Schema, Targets};
use crate::ingest::corpus::{Passage, Sentence};
use crate::ingest::kb::Kb;
use crate::ml::encoder::{Caching, EncoderError, EntailmentModel, Pretrained};
use crate::ml::linear::sigmoid;
use crate::util::packing::{pack, unpack};
use crate::util::{Progress, Silent};
use cold_start::{ColdStart, SENTENCES_PER_BAG};

pub use inference::{Hypothesis, OBJECT_SLOT, SUBJECT_SLOT};
pub use trainer::prepare;

pub const KIND: Kind = Kind {
    is_selectable: false,
    is_costly: true,
    is_stacked: false,
    ..Kind::new("verifier", load)
};

/// An entailment model is too sure of itself. In a relation without facts, its word counts for half at
/// these log-odds, and they count by this factor.
const EVEN_LOG_ODDS: f32 = 3.6;
const LOG_ODDS_FACTOR: f32 = 0.75;
const MAX_CONFIDENCE: f32 = 0.95;
/// A less sure sentence gives no hit.
const MIN_CONFIDENCE: f32 = 0.1;

/// What a relation is put to the verifier as.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct RelationHypotheses {
    /// A sentence that implies any of them states the fact.
    pub hypotheses: Vec<Hypothesis>,
    /// Whether they are from `says`.
    pub is_given: bool,
    /// The area under the ROC curve with which they tell the KB's facts from other candidates.
    pub separation: Option<f64>,
    /// Whether that is enough to verify the learned candidates by.
    pub is_trusted: bool,
}

#[derive(Serialize, Deserialize)]
struct StoredVerifier {
    model: Pretrained,
    /// For each target.
    relations: Vec<RelationHypotheses>,
    cold_starts: Vec<ColdStart>,
}

pub struct Verifier {
    stored: StoredVerifier,
    entailment: Arc<dyn EntailmentModel>,
}

fn load(bytes: &[u8]) -> Result<Arc<dyn Extractor>, LoadError> {
    let stored: StoredVerifier = unpack(bytes)?;
    let entailment = stored.model.entailment_model().map_err(LoadError::Encoder)?;
    Ok(Arc::new(Verifier { stored, entailment }))
}

/// Its own `says`, or that of its inverse.
fn given_hypotheses(target: usize, targets: &Targets, schema: &Schema) -> Vec<Hypothesis> {
    let says = |target: usize| {
        let declared = schema.get(&targets.all[target].relation);
        declared
            .into_iter()
            .flat_map(|declared| &declared.says)
            .map(|text| Hypothesis(text.clone()))
    };
    let direct: Vec<Hypothesis> = says(target).collect();
    match targets.all[target].inverse {
        Some(inverse) if direct.is_empty() => {
            says(inverse.into()).map(|hypothesis| hypothesis.inverted()).collect()
        }
        _ => direct,
    }
}

/// For each sentence, the log-odds of the hypothesis that it implies most surely. Labels are in the order of the text.
fn highest_log_odds<'a>(
    entailment: &dyn EntailmentModel,
    asked: impl Iterator<Item = (Sentence<&'a str>, Label, &'a [Hypothesis])>,
    kb: &Kb,
    progress: &dyn Progress,
) -> Result<Vec<f32>, EncoderError> {
    let (mut inferences, mut counts) = (Vec::new(), Vec::new());
    for (sentence, label, hypotheses) in asked {
        inferences
            .extend(hypotheses.iter().map(|hypothesis| hypothesis.about(&sentence, label, kb)));
        counts.push(hypotheses.len());
    }
    let mut log_odds = entailment.log_odds(&inferences, progress)?.into_iter();
    Ok(counts
        .into_iter()
        .map(|count| log_odds.by_ref().take(count).fold(f32::MIN, f32::max))
        .collect())
}

fn confidence(log_odds: f32) -> f32 {
    MAX_CONFIDENCE * sigmoid(LOG_ODDS_FACTOR * (log_odds - EVEN_LOG_ODDS))
}

impl Verifier {
    pub fn hypotheses_of(&self, target: u16) -> &RelationHypotheses {
        &self.stored.relations[usize::from(target)]
    }

    pub fn model_name(&self) -> &str {
        &self.stored.model.name
    }

    /// That each sentence implies its fact, whose label is in the order of the text.
    pub fn log_odds<'a>(
        &'a self,
        asked: impl Iterator<Item = (Sentence<&'a str>, Label)>,
        kb: &Kb,
        progress: &dyn Progress,
    ) -> Result<Vec<f32>, EncoderError> {
        let asked = asked.map(|(sentence, label)| {
            (sentence, label, &self.hypotheses_of(label.target).hypotheses[..])
        });
        highest_log_odds(&*self.entailment, asked, kb, progress)
    }
}

impl Extractor for Verifier {
    fn kind(&self) -> &'static Kind {
        &KIND
    }

    fn read(&self, batch: &[Instance], kb: &Kb) -> Result<Vec<Vec<Hit>>, EncoderError> {
        let mut asked = Vec::new();
        for (place, Instance { passage, .. }) in
            batch.iter().enumerate().filter(|(_, instance)| instance.passage.doubt().is_none())
        {
            for relation in &self.stored.cold_starts {
                asked.extend(
                    relation.worth_reading(passage, kb).into_iter().map(|label| (place, label)),
                );
            }
        }
        let sentences = asked.iter().map(|&(place, label)| (batch[place].passage.sentence, label));
        let mut hits: Vec<Vec<Hit>> = vec![Vec::new(); batch.len()];
        for (&(place, label), log_odds) in asked.iter().zip(self.log_odds(sentences, kb, &Silent)?)
        {
            let hit =
                Hit::supporting(label, logit(confidence(log_odds).into()), label.target.into());
            // The model often accepts a relation in both directions, and is surer of the right one.
            match hits[place].last_mut().filter(|earlier| earlier.label.target == label.target) {
                Some(earlier) if earlier.score() < hit.score() => *earlier = hit,
                None if confidence(log_odds) >= MIN_CONFIDENCE => hits[place].push(hit),
                _ => {}
            }
        }
        Ok(hits)
    }

    fn to_bytes(&self) -> Vec<u8> {
        pack(&self.stored)
    }

    fn choose(&self, bag: Bag, _: &[Finding]) -> Choice {
        let count =
            if self.stored.cold_starts.is_empty() { 0 } else { bag.size().min(SENTENCES_PER_BAG) };
        Choice { sentences: (0..count as u32).collect(), stand_ins: Vec::new() }
    }

    fn source_name(&self, _passage: &Passage, source: u32) -> String {
        let hypotheses =
            self.hypotheses_of(source as u16).hypotheses.iter().map(|hypothesis| &*hypothesis.0);
        format!("hypothesis {}", hypotheses.collect::<Vec<_>>().join(" | "))
    }

    fn claim(&self, support: Support) -> Option<Claim> {
        support.claim_of_best_hit()
    }

    fn cache(&self) -> Option<&dyn Caching> {
        Some(&*self.entailment)
    }
}
