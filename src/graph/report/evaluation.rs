//! What `factmill evaluate` found.

use serde::Serialize;

use super::FORMAT_VERSION;
use crate::evaluate::{
    CalibrationBin, Evaluation, Measuring, Metrics, References, Trial, precision_by_recall,
};

#[derive(Serialize)]
pub struct EvaluationReport {
    pub format_version: u32,
    pub factmill_version: &'static str,
    pub method: String,
    #[serde(flatten)]
    pub measuring: Measuring,
    pub warnings: Vec<String>,
    #[serde(rename = "macro")]
    pub macro_average: Metrics,
    #[serde(rename = "micro")]
    pub micro_average: Metrics,
    pub references: Option<References>,
    pub relations: Vec<ScoredRelation>,
    pub calibration: Vec<CalibrationBin>,
}

#[derive(Serialize)]
pub struct ScoredRelation {
    pub relation: String,
    pub in_macro: bool,
    #[serde(flatten)]
    pub metrics: Metrics,
    pub curve: Vec<[f64; 3]>,
}

impl EvaluationReport {
    pub fn of(trial: Trial, measuring: Measuring) -> Self {
        let Trial { decisions, references, calibration, method, warnings } = trial;
        let Evaluation { relations, macro_average, micro_average } =
            Evaluation::of(&decisions, measuring);
        let relations = relations.into_iter().map(|(relation, (metrics, in_macro))| {
            let curve = precision_by_recall(decisions.of(&relation));
            ScoredRelation { relation, in_macro, metrics, curve }
        });
        Self {
            format_version: FORMAT_VERSION,
            factmill_version: crate::VERSION,
            method,
            measuring,
            warnings,
            macro_average,
            micro_average,
            references,
            relations: relations.collect(),
            calibration,
        }
    }
}
