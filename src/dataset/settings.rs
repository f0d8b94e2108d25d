//! The settings that decide what is learned. A run stores them, and trains again when they change.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use clap::ValueEnum;
use serde::{Deserialize, Serialize};

use super::align::Schema;
use super::features::FeatureGroup;
use crate::ml::encoder::{Pretrained, Tuning};
use crate::util::settings::{enum_items, settings};

pub const SHARE: RangeInclusive<f64> = 0.001..=1.0;

settings! {
    /// What a user can choose about training.
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    #[serde(default)]
    pub struct TrainingSettings {
        /// Chooses the folds and samples.
        pub seed: u64 = 0, flag = General "N";
        /// Choose thresholds for this F-score; below 1 favours precision.
        pub beta: f64 = 0.5, flag = Training "B", check = 0.01..=100.0;
        /// The share of the true stated facts that the KB has; 1 takes its labels as the truth.
        /// Unset, it is estimated.
        pub kb_coverage: Option<f64> = None, flag = Training "C", check = SHARE;
        /// The share of the unrelated pairs that each pass trains on. Unset, it follows the
        /// corpus's size.
        pub negative_rate: Option<f64> = None, flag = Training "R", check = SHARE;
        /// The folds for cross-fitting. Unset, they follow the corpus's size.
        pub folds: Option<usize> = None, check = 2..=20;
        /// The classifier's passes. Unset, they follow the corpus's size.
        pub epochs: Option<usize> = None, check = 1..=100;
        /// A larger corpus is sampled by pair, down to this many sentences.
        pub training_sentences: usize = 1_000_000, check = 100..=100_000_000;
        /// Keep to the facts that one sentence states, and infer none from whole documents.
        pub stated_only: bool = false, flag = Training "";
        /// How the classifier learns.
        pub(crate) learner: Learner = Learner::Logistic, flag = Training "LEARNER";
        /// The penalty on the classifier's weights.
        pub(crate) penalty: Penalty = Penalty::None, flag = Training "PENALTY";
        /// How much that penalty weighs against the loss of one pair.
        pub(crate) penalty_strength: f64 = 0.1, flag = Training "S", check = 0.0..=1000.0;
        /// The documents that a feature must be in.
        pub min_feature_count: usize = 1, flag = Training "N", check = 1..=1_000_000;
        /// The feature groups to leave out, with commas between them.
        pub(crate) without_features: Vec<FeatureGroup> = Vec::new(), flag = Training "NAMES";
    }
    with {
        /// The coverage of single relations, by name.
        pub(crate) relation_coverage: BTreeMap<String, f64>,
        pub(crate) schema: Schema,
        /// In the order of the registry.
        pub(crate) extractors: Vec<String>,
        /// The extractor that an ablation leaves out.
        #[serde(skip)]
        pub(crate) ablated: Option<String>,
        pub(crate) neural: Option<NeuralSettings>,
        pub(crate) verifier: Option<VerifierSettings>,
        /// None unless the schema has a question.
        pub(crate) questions: Option<QuestionSettings>,
    }
}

impl TrainingSettings {
    /// Whether some relation is put in words.
    pub(crate) fn has_says(&self) -> bool {
        self.schema.values().any(|declared| !declared.says.is_empty())
    }

    /// Whether the setting `extractors` names this one.
    pub(crate) fn selects(&self, extractor: &str) -> bool {
        self.extractors.iter().any(|name| name == extractor)
            && self.ablated.as_deref() != Some(extractor)
    }

    /// A small corpus has few labels to spare, and can afford more folds.
    pub(crate) fn folds_for(&self, sentences: usize) -> usize {
        self.folds.unwrap_or(match sentences {
            0..=20_000 => 16,
            20_001..=150_000 => 8,
            _ => 6,
        })
    }

    /// A small corpus needs more passes to take as many steps.
    pub(crate) fn epochs_for(&self, sentences: usize) -> usize {
        self.epochs
            .unwrap_or_else(|| ((1000.0 / (sentences as f64).sqrt()).round() as usize).clamp(3, 30))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ValueEnum)]
#[serde(rename_all = "snake_case")]
#[value(rename_all = "snake_case")]
pub enum Learner {
    Logistic,
    Svm,
    #[value(alias = "naive-bayes")]
    NaiveBayes,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum Penalty {
    /// Only the few passes and the shrinking steps hold the weights back
    None,
    L1,
    L2,
}

enum_items!(Learner, Penalty, FeatureGroup);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NeuralSettings {
    pub model: Pretrained,
    pub tuning: Tuning,
    /// The most sentences of the training sample that it reads.
    pub budget: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct VerifierSettings {
    pub model: Pretrained,
    /// The most candidates of the training sample that it reads.
    pub budget: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct QuestionSettings {
    pub model: Pretrained,
    /// A less sure answer is none.
    pub threshold: f64,
}
