//! What a training or a run found, as the data behind `report.json` and `report.html`.

mod baseline;
mod evaluation;
mod html;
mod illustrations;
mod labels;
mod new_facts;
mod opinions;
mod relation;
mod results;
mod rules;
mod trend;
mod weaknesses;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::dataset::TrainingSettings;
use crate::dataset::align::{Bags, Skipped, Summary};
use crate::evaluate::review::{Accounting, Totals};
use crate::evaluate::{
    CalibrationBin, Decisions, Evaluation, Measuring, Metrics, References, Trial,
};
use crate::extractors::patterns::Listed;
use crate::ingest::input::{Reject, Unread};
use crate::ingest::kb::{Kb, Labels};
use crate::ml::encoder::EncoderError;
use crate::model::prediction::Fact;
use crate::model::propensity::CoverageGroup;
use crate::model::verification::VerificationSummary;
use crate::model::{Model, Training};
use crate::util::stats::Interval;

pub use baseline::Baseline;
pub use evaluation::EvaluationReport;
pub use html::templates;
pub use illustrations::Illustrations;
pub use new_facts::NewFacts;
pub use opinions::OpinionReport;
pub use relation::RelationReport;
pub use results::RunResults;
pub use rules::RuleReport;
pub use trend::{LastRun, SinceLastRun};
pub use weaknesses::WeakRelations;

pub const FORMAT_VERSION: u32 = 1;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Report {
    pub format_version: u32,
    pub factmill_version: String,
    /// With the choices that were left to the data filled in.
    pub settings: TrainingSettings,
    pub warnings: Vec<String>,
    /// A training alone has none.
    pub new_facts: Option<NewFacts>,
    /// The candidates that only their probability keeps from being published.
    #[serde(default)]
    pub runners_up: u64,
    /// The facts and runners-up that keep the status of the run before.
    #[serde(default)]
    pub kept_status: u64,
    #[serde(default)]
    pub min_precision: Option<f64>,
    /// The probability from which facts were published to reach that.
    #[serde(default)]
    pub min_precision_threshold: Option<f64>,
    /// Only a run that looks for them has any.
    pub opinions: Option<OpinionReport>,
    #[serde(default)]
    pub review: Totals,
    #[serde(default)]
    pub verdicts: Accounting,
    #[serde(default)]
    pub weak_relations: Vec<WeakRelations>,
    #[serde(default)]
    pub labels: Labels,
    pub kb_coverage: Coverage,
    #[serde(default)]
    pub verification: Option<VerificationSummary>,
    #[serde(default)]
    pub coverage_groups: Vec<CoverageGroup>,
    /// The facts of the KB that earlier runs published. No other count includes them.
    #[serde(default)]
    pub merged_facts: u64,
    #[serde(rename = "macro")]
    pub macro_average: Metrics,
    #[serde(rename = "micro")]
    pub micro_average: Metrics,
    pub references: Option<References>,
    pub since_last_run: Option<SinceLastRun>,
    #[serde(default)]
    pub trend: Vec<TrendPoint>,
    #[serde(default)]
    pub calibration: Vec<CalibrationBin>,
    pub relations: Vec<RelationReport>,
    #[serde(default)]
    pub rules: Vec<RuleReport>,
    #[serde(default)]
    pub conflicts: Conflicts,
    pub skipped: Vec<Skipped>,
    pub alignment: Summary,
    pub inputs: FileReports,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Coverage {
    pub share: f64,
    pub estimated: bool,
    /// The factor that reviews put on the odds of new facts.
    pub correction: Option<f64>,
}

/// The facts that the text states and an objection holds back.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Conflicts {
    pub count: u64,
    /// Those that the text states most surely.
    pub examples: Vec<Fact>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FileReports {
    pub kb: Vec<FileReport>,
    pub corpus: Vec<FileReport>,
    #[serde(default)]
    pub unread: Vec<Unread>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FileReport {
    pub file: String,
    pub rows: u64,
    pub rejected: u64,
    #[serde(default)]
    pub first_rejects: Vec<Reject>,
}

/// What a report says of the inputs.
pub struct InputsRead {
    pub files: FileReports,
    pub alignment: Summary,
    pub merged_facts: u64,
}

impl Report {
    pub fn of_training(
        model: &Model,
        settings: &TrainingSettings,
        training: Training,
        trial: &Trial,
        inputs: InputsRead,
        skipped: Vec<Skipped>,
    ) -> Self {
        let evaluation = Evaluation::of(&trial.decisions, Measuring::of_run(settings));
        let mut relations: Vec<_> = (0..model.targets.all.len())
            .map(|index| RelationReport::of(index, model, &settings.schema, &training, &evaluation))
            .collect();
        relations.retain(|relation| relation.learned || !model.reserves(&relation.relation));
        relations.sort_by(|a, b| a.relation.cmp(&b.relation));
        let propensity = &model.propensity;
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
            runners_up: 0,
            kept_status: 0,
            min_precision: None,
            min_precision_threshold: None,
            opinions: None,
            review: Totals::default(),
            verdicts: Accounting::default(),
            weak_relations: Vec::new(),
            labels: Labels::default(),
            kb_coverage: Coverage {
                share: settings.kb_coverage.unwrap_or(propensity.corrected(propensity.coverage)),
                estimated: settings.kb_coverage.is_none(),
                correction: propensity.correction.map(|correction| correction.factor),
            },
            verification: training.verification.clone(),
            coverage_groups: training.survey.groups(propensity),
            merged_facts: inputs.merged_facts,
            macro_average: evaluation.macro_average,
            micro_average: evaluation.micro_average,
            references: trial.references,
            since_last_run: None,
            trend: Vec::new(),
            calibration: trial.calibration.clone(),
            relations,
            rules: RuleReport::of_all(model, &training),
            conflicts: Conflicts::default(),
            skipped,
            alignment: inputs.alignment,
            inputs: inputs.files,
        }
    }

    /// `bags` are those that the model was trained on.
    pub fn illustrated(
        mut self,
        held_out: &Decisions,
        model: &Model,
        bags: &Bags,
        kb: &Kb,
    ) -> Result<Self, EncoderError> {
        self.relations.par_iter_mut().filter(|report| report.learned).try_for_each(|report| {
            report.illustrations = Illustrations::of(
                &report.relation,
                held_out.of(&report.relation),
                model,
                bags,
                kb,
            )?;
            Ok::<_, EncoderError>(())
        })?;
        Ok(self)
    }

    /// Each relation with its listed patterns.
    pub fn patterns(&self) -> impl Iterator<Item = (&str, &[Listed])> {
        self.relations
            .iter()
            .map(|relation| (relation.relation.as_str(), &relation.bootstrap.patterns[..]))
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).expect("a report has only strings as keys") + "\n"
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TrendPoint {
    pub run: u64,
    /// The report's own run has none, so that equal runs give equal reports.
    pub date: Option<String>,
    pub new_facts: u64,
    pub expected_precision: Option<f64>,
    pub beta: f64,
    pub f_beta: f64,
    pub f_beta_interval: Interval,
}
