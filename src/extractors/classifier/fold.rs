//! What one fold's classifiers learn from.

use crate::dataset::{Examples, Loss, Schedule, TrainingSettings};
use crate::util::{Progress, Ragged};

/// What a learner makes one fold's weights from.
#[derive(Clone, Copy)]
pub struct Fold<'a> {
    pub held_out: usize,
    pub codes: &'a Ragged<u32>,
    pub examples: Examples<'a>,
    pub schedule: &'a Schedule,
    pub settings: &'a TrainingSettings,
    pub loss: &'a Loss,
    pub progress: &'a dyn Progress,
}
