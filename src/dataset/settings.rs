//! What a user can choose about training. `None` lets the data decide.

use std::collections::BTreeMap;

use clap::ValueEnum;
use serde::{Deserialize, Serialize};

use crate::dataset::align::Schema;
use crate::dataset::features::FeatureGroup;
use crate::ml::encoder::{Pretrained, Tuning};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct TrainingSettings {
    pub seed: u64,
    pub beta: f64,
    pub kb_coverage: Option<f64>,
    /// The coverage of single relations, by name.
    pub relation_coverage: BTreeMap<String, f64>,
    pub negative_rate: Option<f64>,
    pub folds: Option<usize>,
    pub epochs: Option<usize>,
    /// A larger corpus is sampled by pair, down to this many sentences.
    pub training_sentences: usize,
    /// Sorted.
    pub extractors: Vec<String>,
    /// The one that an ablation leaves out.
    #[serde(skip)]
    pub ablated: Option<String>,
    #[serde(flatten)]
    pub classifier: ClassifierSettings,
    /// Sorted.
    pub without_features: Vec<FeatureGroup>,
    pub schema: Schema,
    pub neural: Option<NeuralSettings>,
    /// None unless the schema has a question.
    pub questions: Option<QuestionSettings>,
}

impl Default for TrainingSettings {
    fn default() -> Self {
        Self {
            seed: 0,
            beta: 0.5,
            kb_coverage: None,
            relation_coverage: BTreeMap::new(),
            negative_rate: None,
            folds: None,
            epochs: None,
            training_sentences: 1_000_000,
            extractors: Vec::new(),
            ablated: None,
            classifier: ClassifierSettings::default(),
            without_features: Vec::new(),
            schema: Schema::new(),
            neural: None,
            questions: None,
        }
    }
}

impl TrainingSettings {
    /// A small corpus has few labels to spare, and can afford more folds.
    pub fn folds_for(&self, sentences: usize) -> usize {
        self.folds.unwrap_or(match sentences {
            0..=20_000 => 16,
            20_001..=150_000 => 8,
            _ => 6,
        })
    }

    /// A small corpus needs more passes to take as many steps.
    pub fn epochs_for(&self, sentences: usize) -> usize {
        self.epochs
            .unwrap_or_else(|| ((1000.0 / (sentences as f64).sqrt()).round() as usize).clamp(3, 30))
    }
}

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

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NeuralSettings {
    pub model: Pretrained,
    pub tuning: Tuning,
    /// The most sentences of the training sample that it reads.
    pub budget: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct QuestionSettings {
    pub model: Pretrained,
    /// A less sure answer is none.
    pub threshold: f64,
}
impl QuestionSettings {
    pub const DEFAULT_MODEL: &str = "distilbert/distilbert-base-cased-distilled-squad";
    pub const DEFAULT_THRESHOLD: f64 = 0.5;
}

pub const DEFAULT_BUDGET: usize = 40_000;

impl TrainingSettings {
    /// Whether the setting `extractors` names this one.
    pub fn selects(&self, extractor: &str) -> bool {
        self.extractors.iter().any(|name| name == extractor)
            && self.ablated.as_deref() != Some(extractor)
    }
}
