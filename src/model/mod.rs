//! Everything that was learned: how it is trained, and how it is stored.

pub mod calibration;
mod coverage;
pub mod ensemble;
mod feedback;
mod guidance;
mod labels;
mod migration;
pub mod prediction;
pub mod propensity;
mod settings;
mod stored;
mod texts;
mod training;

use std::path::Path;

pub use feedback::Feedback;
pub use guidance::Guidance;
pub use settings::TrainingSettings;
pub use training::{Material, Training, Unseen, train};

use crate::dataset::align::Targets;
use crate::ml::encoder::EncoderError;
use crate::model::calibration::Calibration;
use crate::model::ensemble::{Exclusions, Fusion, Panel};
use crate::model::propensity::Propensity;
use crate::util::Pair;
use crate::util::versioned::{FileError, Versioned};

pub struct Model {
    pub targets: Targets,
    pub panel: Panel,
    /// None if rules give all the relations.
    pub weighing: Option<Weighing>,
    pub propensity: Propensity,
    pub exclusions: Exclusions,
    pub beta: f64,
    seed: u64,
    folds: usize,
    /// The keys of the pairs that were trained on, sorted.
    trained_pairs: Vec<u64>,
}

/// Turns the extractors' scores for the learned relations into probabilities.
pub struct Weighing {
    pub fusion: Fusion,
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
        model.panel.open_encoders()?;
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
    pub fn guidance(&self) -> Guidance {
        let rules = self.panel.rules.as_ref().map(|own| own.rules.clone()).unwrap_or_default();
        let lexicon = self.panel.opinions.as_ref().map(|own| own.lexicon.clone());
        Guidance { rules, lexicon, ..Guidance::default() }
    }

    /// Whether a relation is published as opinions, and not as facts.
    pub fn is_opinion(&self, relation: &str) -> bool {
        self.panel.opinions.is_some() && crate::opinions::RELATIONS.contains(&relation)
    }
}
