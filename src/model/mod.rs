//! Everything that was learned: how it is trained, and how it is stored.

pub mod calibration;
mod coverage;
pub mod ensemble;
mod exclusions;
mod feedback;
mod labels;
mod migration;
pub mod prediction;
pub mod propensity;
mod resources;
mod settings;
pub mod stacker;
mod stored;
mod texts;
mod training;

use std::path::Path;

use crate::dataset::align::Targets;
use crate::ml::encoder::EncoderError;
use crate::model::calibration::Calibration;
use crate::model::ensemble::Ensemble;
use crate::model::propensity::Propensity;
use crate::util::Pair;
use crate::util::versioned::{FileError, Versioned};
use exclusions::Exclusions;
use stacker::Stacker;

pub use feedback::Feedback;
pub use resources::Resources;
pub use settings::TrainingSettings;
pub use training::{CrossValidation, Training, TrainingData, train};

pub struct Model {
    pub targets: Targets,
    pub ensemble: Ensemble,
    /// None if rules give all the relations.
    pub stacking: Option<Stacking>,
    pub propensity: Propensity,
    pub exclusions: Exclusions,
    pub beta: f64,
    seed: u64,
    folds: usize,
    /// The keys of the pairs that were trained on, sorted.
    trained_pairs: Vec<u64>,
}

/// Turns the extractors' scores for the learned relations into probabilities.
pub struct Stacking {
    pub stacker: Stacker,
    pub calibration: Calibration,
}

#[derive(Debug, thiserror::Error)]
pub enum ModelError {
    #[error(transparent)]
    File(#[from] FileError),
    #[error(transparent)]
    Encoder(#[from] EncoderError),
}

impl Model {
    pub fn load(path: &Path) -> Result<Self, ModelError> {
        Self::opened(Self::read(path))
    }

    /// `path` is for messages.
    pub fn load_bytes(bytes: &[u8], path: &Path) -> Result<Self, ModelError> {
        Self::opened(Self::from_bytes(bytes, path))
    }

    fn opened(stored: Result<Self, FileError>) -> Result<Self, ModelError> {
        let mut model = stored?;
        model.ensemble.open_encoders()?;
        Ok(model)
    }

    /// The one fold that never saw a pair from training. No fold saw any other pair, so all may
    /// score it.
    pub fn fold_for(&self, pair: Pair) -> Option<usize> {
        self.trained_pairs
            .binary_search(&pair.key())
            .is_ok()
            .then(|| pair.fold(self.seed, self.folds))
    }

    /// What reading a corpus for it needs.
    pub fn resources(&self) -> Resources {
        let rules = self.ensemble.rules.as_ref().map(|own| own.rules.clone()).unwrap_or_default();
        let lexicon = self.ensemble.opinions.as_ref().map(|own| own.lexicon.clone());
        Resources { rules, lexicon, ..Resources::default() }
    }

    /// Whether a relation is published as opinions, and not as facts.
    pub fn is_opinion(&self, relation: &str) -> bool {
        self.ensemble.opinions.is_some() && crate::opinions::RELATIONS.contains(&relation)
    }
}
