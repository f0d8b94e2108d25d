//! What a user can choose about the classifier.

use clap::ValueEnum;
use serde::{Deserialize, Serialize};

use crate::ml::linear::Block;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ValueEnum)]
#[serde(rename_all = "snake_case")]
#[value(rename_all = "snake_case")]
pub enum Learner {
    #[default]
    Logistic,
    Svm,
    #[value(alias = "naive-bayes")]
    NaiveBayes,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum Penalty {
    /// Only the few passes and the shrinking steps hold the weights back
    #[default]
    None,
    L1,
    L2,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ClassifierSettings {
    pub learner: Learner,
    pub penalty: Penalty,
    /// The penalty's weight against the loss of one pair.
    pub penalty_strength: f64,
    /// A feature must be in this many documents.
    pub min_feature_count: usize,
}

impl Default for ClassifierSettings {
    fn default() -> Self {
        Self {
            learner: Learner::default(),
            penalty: Penalty::default(),
            penalty_strength: 0.1,
            min_feature_count: 1,
        }
    }
}

impl ClassifierSettings {
    /// The penalty's proximal step. Each weight has its own step size.
    pub(super) fn shrink(&self, weights: Block, steps: Block) -> Block {
        let penalties = steps.map(|step| step * self.penalty_strength as f32);
        match self.penalty {
            Penalty::None => weights,
            Penalty::L1 => {
                weights.zip(penalties, |own, penalty| (own.abs() - penalty).max(0.0).copysign(own))
            }
            Penalty::L2 => weights.zip(penalties, |own, penalty| own / (1.0 + penalty)),
        }
    }
}
