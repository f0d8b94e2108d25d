//! What a training or a run found, as the data behind `report.json` and `report.html`.

mod evaluation;
mod html;
mod illustrations;
mod new_facts;
mod opinions;
mod rules;
mod trend;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

pub use evaluation::EvaluationReport;
pub use html::templates;
pub use illustrations::Illustrations;
pub use new_facts::NewFacts;
pub use opinions::OpinionReport;
pub use rules::RuleReport;
pub use trend::{LastRun, SinceLastRun, TrendPoint};

use crate::dataset::align::{Bags, Label, Skipped, Summary, Target};
use crate::evaluate::review::Totals;
use crate::evaluate::{
    CalibrationBin, Decisions, Evaluation, Measuring, Metrics, References, Trial,
};
use crate::extractors::patterns::{Learned, Listed};
use crate::ingest::input::Reject;
use crate::ingest::kb::Kb;
use crate::model::calibration::ProbabilityKind;
use crate::model::prediction::Fact;
use crate::model::propensity::{CoverageGroup, VIEWS};
use crate::model::{Model, Training, TrainingSettings};
use crate::text::factuality::Doubt;

pub const FORMAT_VERSION: u32 = 1;
const CONFLICTS_LISTED: usize = 50;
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
    pub kb_coverage: Coverage,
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

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct RelationReport {
    pub relation: String,
    /// False if only a rule, a question or an inverse gives it.
    pub learned: bool,
    pub question: Option<String>,
    pub symmetric: bool,
    pub one_object: bool,
    pub inverse: Option<String>,
    /// The relations that a subject and an object do not hold beside it.
    pub excludes: Vec<String>,
    /// The kinds of cue that its facts are worded with.
    pub cues_as_features: Vec<Doubt>,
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
    #[serde(flatten)]
    pub illustrations: Illustrations,
    #[serde(flatten)]
    pub bootstrap: Learned,
}

impl RelationReport {
    fn of(index: usize, model: &Model, training: &Training, evaluation: &Evaluation) -> Self {
        let Target { relation, symmetric, one_object, inverse, .. } =
            model.targets.all[index].clone();
        let inverse = inverse.map(|own| model.targets.all[usize::from(own)].relation.clone());
        let question = model
            .ensemble
            .questions
            .as_ref()
            .and_then(|own| own.of(index as u16))
            .map(String::from);
        let excluded = model.exclusions.of(Label { target: index as u16, reversed: false });
        let excludes = excluded
            .filter(|label| !label.reversed)
            .map(|label| model.targets.of(label).relation.clone())
            .collect();
        let described = Self {
            relation,
            question,
            symmetric,
            one_object,
            inverse,
            excludes,
            ..Self::default()
        };
        let Some(stacking) = model.stacking.as_ref().filter(|_| index < model.targets.learned)
        else {
            return described;
        };
        let scales = (0..VIEWS).map(|view| stacking.calibration.scale(view, index));
        let thresholds =
            |question| scales.clone().map(|scale| scale.threshold(question)).collect::<Option<_>>();
        let doubted_level = stacking.calibration.scale(0, index).doubted_level;
        let both =
            thresholds(ProbabilityKind::ByText).zip(thresholds(ProbabilityKind::GivenUnlisted));
        Self {
            learned: true,
            cues_as_features: model.ensemble.cue_exceptions.of(index as u16),
            measured: training.measured[index],
            metrics: evaluation.relations[&described.relation].0,
            kb_coverage: model.propensity.coverage_of(index),
            doubted_coverage: doubted_level
                .map(|level| level * training.survey.mean_exposure(Some(index), 1.0)),
            thresholds: both.map(|(extract, publish)| Thresholds { extract, publish }),
            bootstrap: training.patterns.get(index).cloned().unwrap_or_default(),
            ..described
        }
    }

    /// Whether nothing that was learned can give a fact of it.
    pub fn is_silent(&self) -> bool {
        self.learned
            && self.thresholds.is_none()
            && (self.measured || self.bootstrap.rounds.is_empty())
    }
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
    #[serde(default)]
    pub first_rejects: Vec<Reject>,
}

impl Report {
    pub fn of_training(
        model: &Model,
        settings: &TrainingSettings,
        training: Training,
        trial: &Trial,
        alignment: Summary,
        skipped: Vec<Skipped>,
        inputs: FileReports,
    ) -> Self {
        let evaluation = Evaluation::of(&trial.decisions, Measuring::of_run(settings));
        let mut relations: Vec<_> = (0..model.targets.all.len())
            .map(|index| RelationReport::of(index, model, &training, &evaluation))
            .collect();
        relations.retain(|own| own.learned || !model.is_opinion(&own.relation));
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
            kb_coverage: Coverage {
                share: settings.kb_coverage.unwrap_or(propensity.corrected(propensity.coverage)),
                estimated: settings.kb_coverage.is_none(),
                correction: propensity.correction.map(|correction| correction.factor),
            },
            coverage_groups: training.survey.groups(propensity),
            merged_facts: 0,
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
            alignment,
            inputs,
        }
    }

    /// `bags` are those that the model was trained on.
    pub fn illustrate(&mut self, held_out: &Decisions, model: &Model, bags: &Bags, kb: &Kb) {
        self.relations.par_iter_mut().filter(|own| own.learned).for_each(|own| {
            own.illustrations =
                Illustrations::of(&own.relation, held_out.of(&own.relation), model, bags, kb);
        });
    }

    /// Expects the facts in the order of [`Fact::sort`].
    pub fn add_new_facts(&mut self, facts: &[Fact], conflicts: &[Fact]) {
        let by_text = |fact: &Fact| fact.conflict.as_ref().map_or(0.0, |own| own.by_text);
        let mut surest: Vec<&Fact> = conflicts.iter().collect();
        surest.sort_by(|a, b| by_text(b).total_cmp(&by_text(a)));
        let examples = surest.into_iter().take(CONFLICTS_LISTED).cloned().collect();
        self.conflicts = Conflicts { count: conflicts.len() as u64, examples };
        self.new_facts = Some(NewFacts::of(facts));
        for report in &mut self.relations {
            let rest = &facts[facts.partition_point(|fact| fact.relation < report.relation)..];
            let own = &rest[..rest.partition_point(|fact| fact.relation == report.relation)];
            report.new_facts = Some(NewFacts::of(own));
            let distinct =
                own.iter().filter(|fact| !report.symmetric || fact.subject < fact.object);
            report.examples = distinct.take(EXAMPLES_PER_RELATION).cloned().collect();
            report.examples.iter_mut().for_each(|fact| fact.evidence.truncate(1));
            report.illustrations.mark_published(own, &report.examples);
        }
    }

    /// Notes how the published facts were chosen among the candidates.
    pub fn add_choice(&mut self, facts: &[Fact], others: &[Fact], min_precision: Option<f64>) {
        let all = || facts.iter().chain(others);
        self.runners_up = others.iter().filter(|fact| fact.is_runner_up()).count() as u64;
        self.kept_status = all().filter(|fact| fact.kept_status).count() as u64;
        self.min_precision = min_precision;
        self.min_precision_threshold = min_precision
            .map(|precision| all().find_map(|fact| fact.threshold).unwrap_or(precision));
    }

    /// Each relation with its listed patterns.
    pub fn patterns(&self) -> impl Iterator<Item = (&str, &[Listed])> {
        self.relations.iter().map(|own| (own.relation.as_str(), &own.bootstrap.patterns[..]))
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).expect("a report has only strings as keys") + "\n"
    }
}
