//! What the learners train on: bags, their labels, folds, negatives and features.

pub mod align;
pub mod features;
mod loss;
mod propensities;
mod schedule;
mod settings;

pub use loss::Loss;
pub use propensities::{PairFactor, Propensities, exposure, though_unlisted};
pub use schedule::{Examples, Schedule, Visit};
pub use settings::{
    Learner, NeuralSettings, Penalty, QuestionSettings, SHARE, TrainingSettings, VerifierSettings,
};
