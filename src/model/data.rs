//! What a model is made from.

use super::feedback::Feedback;
use crate::dataset::align::Bags;
use crate::ingest::kb::Kb;

#[derive(Clone, Copy)]
pub struct TrainingData<'a> {
    pub bags: &'a Bags,
    /// The first so many are a fair sample. The others are there for their verdicts.
    pub sampled: usize,
    /// The bags with an unlinked phrase, which nothing is learned from.
    pub phrase_bags: &'a Bags,
    pub kb: &'a Kb,
    pub feedback: &'a Feedback,
}
