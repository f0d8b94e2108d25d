//! Sentence classifiers, which tell the subjective, the ironic or whatever a table teaches them.

mod active;
mod bootstrap;
mod classifier;
mod error;
mod features;
mod output;
mod scores;
mod table;
mod trainer;

pub use active::{ActiveScreen, ActiveScreens, ScreenOutcome};
pub use bootstrap::bootstrap;
pub use classifier::{Screen, Weights};
pub use error::ScreenError;
pub use features::FeatureSettings;
pub use output::ScreenOutput;
pub use scores::Scores;
pub use table::{Row, read_rows};
pub use trainer::{Trained, train};
