//! One system's predictions, judged.

use super::curves::calibration_bins;
use super::{CalibrationBin, Decisions, Gold, Measuring, Middles, References};
use crate::model::prediction::Fact;

pub struct Trial {
    pub decisions: Decisions,
    pub references: Option<References>,
    pub calibration: Vec<CalibrationBin>,
    /// How the truth and the test pairs were come by, in a sentence or two.
    pub method: String,
    pub warnings: Vec<String>,
}

impl Trial {
    /// `middles` are those of the test text, if there is one. A prediction's `kb_coverage` is taken
    /// for the share of the true facts that `gold` lists.
    pub fn new(
        predictions: Vec<Fact>,
        gold: &Gold,
        middles: Option<&Middles>,
        measuring: Measuring,
        method: String,
    ) -> Self {
        let judged = predictions.iter().filter_map(|fact| {
            Some((fact.probability * fact.kb_coverage, gold.truth_of(fact.triple())?))
        });
        Self {
            calibration: calibration_bins(judged),
            references: middles.and_then(|middles| References::of(middles, gold, measuring)),
            decisions: gold.judge(predictions, middles.map(Middles::pairs)),
            method,
            warnings: Vec::new(),
        }
    }
}
