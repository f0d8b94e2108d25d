//! What a user can choose about training. `None` lets the data decide.

use std::collections::BTreeMap;

use clap::ValueEnum;
use serde::{Deserialize, Serialize};

use crate::dataset::align::Schema;
use crate::dataset::features::FeatureGroup;
use crate::extractors::ExtractorKind;
use crate::extractors::classifier::ClassifierSettings;
use crate::extractors::neural::{NeuralSettings, QuestionSettings};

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
    pub extractors: Vec<ExtractorKind>,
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
            extractors: ExtractorKind::value_variants().into(),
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
    pub(super) fn folds_for(&self, sentences: usize) -> usize {
        self.folds.unwrap_or(match sentences {
            0..=20_000 => 16,
            20_001..=150_000 => 8,
            _ => 6,
        })
    }

    /// A small corpus needs more passes to take as many steps.
    pub(super) fn epochs_for(&self, sentences: usize) -> usize {
        self.epochs
            .unwrap_or_else(|| ((1000.0 / (sentences as f64).sqrt()).round() as usize).clamp(3, 30))
    }
}
