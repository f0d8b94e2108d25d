//! Infers the facts that a document gives and no one sentence states.
//!
//! The sentences of a section are scored as usual, which gives a graph of its entities. A second model
//! then scores the pairs of that graph.

mod calibration;
mod candidates;
mod derivation;
mod features;
mod gate;
mod graph;
mod labels;
mod scores;
mod summary;
mod trainer;
mod verification;

use serde::{Deserialize, Serialize};

use super::propensity::Correction;
use super::stacker::Network;
use crate::dataset::features::Vocabulary;
use calibration::DocumentCalibration;
use gate::Gate;

pub use candidates::DocumentScorer;
pub use summary::DocumentSummary;
pub use trainer::train;

#[derive(Serialize, Deserialize)]
pub struct DocumentModel {
    gate: Gate,
    vocabulary: Vocabulary,
    /// Each pair is scored by the network of its fold, which has never seen it.
    folds: Vec<Network>,
    calibration: DocumentCalibration,
    /// A candidate with a lower chance of being true is not put to the verifier.
    least_verified: f64,
    correction: Option<Correction>,
}
