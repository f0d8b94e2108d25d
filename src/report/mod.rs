//! What a training or a run found, as the data behind `report.json` and `report.html`.

mod html;

use serde::{Deserialize, Serialize};

use crate::align::{Skipped, Summary};
use crate::calibrate::Question;
use crate::evaluate::Metrics;
use crate::extract::Fact;
use crate::fuse::VIEWS;
use crate::model::{Model, Training, TrainingSettings};

const FORMAT_VERSION: u32 = 1;
const EXAMPLES_PER_RELATION: usize = 5;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Report {
    pub format_version: u32,
    pub factmill_version: String,
    /// With the choices that were left to the data filled in.
    pub settings: TrainingSettings,
    pub warnings: Vec<String>,
    /// A training alone has none.
    pub new_facts: Option<NewFacts>,
    pub kb_coverage: Coverage,
    #[serde(rename = "macro")]
    pub macro_average: Metrics,
    #[serde(rename = "micro")]
    pub micro_average: Metrics,
    pub relations: Vec<RelationReport>,
    pub skipped: Vec<Skipped>,
    pub alignment: Summary,
    pub inputs: FileReports,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Coverage {
    pub share: f64,
    pub estimated: bool,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct NewFacts {
    pub count: u64,
    /// The mean of their probabilities, if there are any.
    pub expected_precision: Option<f64>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RelationReport {
    pub relation: String,
    pub symmetric: bool,
    pub measured: bool,
    #[serde(flatten)]
    pub metrics: Metrics,
    pub kb_coverage: f64,
    /// A far lower coverage that would fit too.
    pub doubted_coverage: Option<f64>,
    /// None if the relation has no signal.
    pub thresholds: Option<Thresholds>,
    pub new_facts: Option<NewFacts>,
    /// The surest new facts, each with its best sentence.
    pub examples: Vec<Fact>,
}

/// For pairs with hints on none, one and both of their entities.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Thresholds {
    pub extract: Vec<f64>,
    pub publish: Vec<f64>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FileReports {
    pub kb: Vec<FileReport>,
    pub corpus: Vec<FileReport>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FileReport {
    pub file: String,
    pub rows: u64,
    pub rejected: u64,
}

impl Report {
    pub fn of_training(
        model: &Model,
        settings: &TrainingSettings,
        training: Training,
        alignment: Summary,
        skipped: Vec<Skipped>,
        inputs: FileReports,
    ) -> Self {
        let relation = |index: usize| {
            let scales = (0..VIEWS).map(|view| model.calibration.scale(view, index));
            let thresholds = |question| {
                scales.clone().map(|scale| scale.threshold(question)).collect::<Option<_>>()
            };
            let both = thresholds(Question::IsTrue).zip(thresholds(Question::IsTrueThoughMissing));
            RelationReport {
                relation: model.targets[index].relation.clone(),
                symmetric: model.targets[index].symmetric,
                measured: training.measured[index],
                metrics: training.evaluation.relations[index],
                kb_coverage: model.calibration.scale(0, index).coverage,
                doubted_coverage: model.calibration.scale(0, index).doubted_coverage,
                thresholds: both.map(|(extract, publish)| Thresholds { extract, publish }),
                new_facts: None,
                examples: Vec::new(),
            }
        };
        Self {
            format_version: FORMAT_VERSION,
            factmill_version: crate::VERSION.into(),
            settings: TrainingSettings {
                negative_rate: Some(training.negative_rate),
                folds: Some(training.folds),
                epochs: Some(training.epochs),
                training_sentences: training.sentences,
                ..settings.clone()
            },
            warnings: Vec::new(),
            new_facts: None,
            kb_coverage: Coverage {
                share: model.calibration.coverage,
                estimated: settings.kb_coverage.is_none(),
            },
            macro_average: training.evaluation.macro_average,
            micro_average: training.evaluation.micro_average,
            relations: (0..model.targets.len()).map(relation).collect(),
            skipped,
            alignment,
            inputs,
        }
    }

    /// Expects the facts in the order of [`Fact::sort`].
    pub fn add_new_facts(&mut self, facts: &[Fact]) {
        self.new_facts = Some(NewFacts::of(facts));
        for report in &mut self.relations {
            let rest = &facts[facts.partition_point(|fact| fact.relation < report.relation)..];
            let own = &rest[..rest.partition_point(|fact| fact.relation == report.relation)];
            report.new_facts = Some(NewFacts::of(own));
            let distinct =
                own.iter().filter(|fact| !report.symmetric || fact.subject < fact.object);
            report.examples = distinct.take(EXAMPLES_PER_RELATION).cloned().collect();
            report.examples.iter_mut().for_each(|fact| fact.evidence.truncate(1));
        }
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).expect("a report has only strings as keys") + "\n"
    }
}

impl NewFacts {
    fn of(facts: &[Fact]) -> Self {
        let sum: f64 = facts.iter().map(|fact| fact.probability).sum();
        Self {
            count: facts.len() as u64,
            expected_precision: (!facts.is_empty()).then(|| sum / facts.len() as f64),
        }
    }
}
