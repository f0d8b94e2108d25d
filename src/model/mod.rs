//! Everything that was learned: how it is trained, and how it is stored.

mod file;
mod settings;
mod training;

use serde::{Deserialize, Serialize};

pub use file::ModelError;
pub use settings::TrainingSettings;
pub use training::{Training, train};

use crate::align::Target;
use crate::base::Pair;
use crate::calibrate::Calibration;
use crate::classifier::Classifier;
use crate::fuse::Fusion;

#[derive(Serialize, Deserialize)]
pub struct Model {
    pub targets: Vec<Target>,
    pub classifier: Classifier,
    pub fusion: Fusion,
    pub calibration: Calibration,
    seed: u64,
    folds: usize,
    /// The keys of the pairs that were trained on, sorted.
    trained_pairs: Vec<u64>,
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
}
