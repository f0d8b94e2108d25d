//! Everything that was learned: how it is trained, how it is stored, and how it predicts.

mod argument_kinds;
pub mod calibration;
mod coverage;
mod data;
pub mod documents;
mod ensemble;
mod exclusions;
mod feedback;
mod held_out;
mod labels;
mod nested_places;
pub mod prediction;
pub mod propensity;
pub mod stacker;
pub mod stored;
mod training;
pub mod verification;
mod wording_check;

use serde::{Deserialize, Serialize};

use crate::dataset::align::Targets;
use crate::model::calibration::Calibration;
use crate::model::propensity::Propensity;
use crate::util::Pair;
use documents::DocumentModel;
use stacker::Stacker;
use verification::Verification;

pub use argument_kinds::ArgumentKinds;
pub use data::TrainingData;
pub use ensemble::{Ensemble, SentenceFilter};
pub use exclusions::Exclusions;
pub use feedback::Feedback;
pub use training::{Components, Training, train};

pub struct Model {
    pub targets: Targets,
    pub ensemble: Ensemble,
    /// None if rules give all the relations.
    pub stacking: Option<Stacking>,
    pub propensity: Propensity,
    /// None without a verifier, or if nothing is learned.
    pub verification: Option<Verification>,
    /// None if nothing is inferred from whole documents.
    pub documents: Option<DocumentModel>,
    pub exclusions: Exclusions,
    pub argument_kinds: ArgumentKinds,
    /// Packed, since only reading plain text needs it. None if all its corpus came with links.
    pub name_finder: Option<Vec<u8>>,
    pub beta: f64,
    pub trained_on: TrainedOn,
}

/// What tells the fold that held each training pair out.
#[derive(Default, Serialize, Deserialize)]
pub struct TrainedOn {
    pub seed: u64,
    pub folds: usize,
    /// Their keys, sorted.
    pub pairs: Vec<u64>,
}

/// Turns the extractors' scores for the learned relations into probabilities.
pub struct Stacking {
    pub stacker: Stacker,
    pub calibration: Calibration,
}

impl Model {
    /// The one fold that never saw a pair from training. No fold saw any other pair, so all may
    /// score it.
    pub fn fold_for(&self, pair: Pair) -> Option<usize> {
        let TrainedOn { seed, folds, pairs } = &self.trained_on;
        pairs.binary_search(&pair.key()).is_ok().then(|| pair.fold(*seed, *folds))
    }

    /// Whether an extractor keeps a relation for another output than the facts, as for opinions.
    pub fn is_reserved(&self, target: u16) -> bool {
        self.ensemble
            .extractors
            .iter()
            .any(|extractor| extractor.reserved_targets().contains(&target))
    }

    pub fn reserves(&self, relation: &str) -> bool {
        self.targets.place(relation).is_some_and(|target| self.is_reserved(target))
    }
}
