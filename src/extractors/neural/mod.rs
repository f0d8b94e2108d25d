//! The extractors that rest on a pretrained encoder.

mod cascade;
mod questions;
mod second_opinion;

use serde::{Deserialize, Serialize};

pub use cascade::{Opinion, Referral};
pub use questions::{QuestionSettings, Questions, SUBJECT_SLOT};
pub use second_opinion::Neural;

use crate::ml::encoder::{Pretrained, Tuning};

pub const DEFAULT_BUDGET: usize = 40_000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NeuralSettings {
    pub model: Pretrained,
    pub tuning: Tuning,
    /// The most sentences of the training sample that it reads.
    pub budget: usize,
}
