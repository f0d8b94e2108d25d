//! Everything that was learned: how it is trained, and how it is stored.

mod feedback;
mod file;
mod labels;
mod pilot;
mod settings;
mod texts;
mod training;

use serde::{Deserialize, Serialize};

pub use feedback::Feedback;
pub use file::ModelError;
pub use settings::TrainingSettings;
pub use training::{Material, Training, Unseen, train};

use crate::align::Targets;
use crate::base::Pair;
use crate::calibrate::Calibration;
use crate::fuse::{Fusion, Panel};
use crate::rules::Rules;

#[derive(Serialize, Deserialize)]
pub struct Model {
    pub targets: Targets,
    pub panel: Panel,
    /// None if rules give all the relations.
    pub weighing: Option<Weighing>,
    pub beta: f64,
    seed: u64,
    folds: usize,
    /// The keys of the pairs that were trained on, sorted.
    trained_pairs: Vec<u64>,
}

/// Turns the extractors' scores for the learned relations into probabilities.
#[derive(Serialize, Deserialize)]
pub struct Weighing {
    pub fusion: Fusion,
    pub calibration: Calibration,
}

impl Model {
    /// The one fold that never saw a pair from training. No fold saw any other pair, so all may
    /// score it.
    pub fn fold_for(&self, pair: Pair) -> Option<usize> {
        self.trained_pairs
            .binary_search(&pair.key())
            .is_ok()
            .then(|| pair.fold(self.seed, self.folds))
    }

    pub fn rules(&self) -> Rules {
        self.panel.rules.as_ref().map(|own| own.rules.clone()).unwrap_or_default()
    }
}
