//! What each hand rule did on the training sample.

use serde::{Deserialize, Serialize};

use crate::extractors::Record;
use crate::extractors::rules::RuleExtractor;
use crate::model::calibration::MIN_FACTS_TO_MEASURE;
use crate::model::{Model, Training};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RuleReport {
    pub name: String,
    pub relation: String,
    pub veto: bool,
    pub stated_confidence: Option<f64>,
    /// Whether the KB has enough to judge it by.
    pub measured: bool,
    /// The stated one, as the KB has corrected it.
    pub confidence: Option<f64>,
    #[serde(flatten)]
    pub record: Record,
    /// The share of its pairs on which the KB agrees with it, if the relation is learned.
    pub precision: Option<f64>,
}

impl RuleReport {
    pub(super) fn of_all(model: &Model, training: &Training) -> Vec<Self> {
        let Some((place, extractor)) = model.ensemble.find::<RuleExtractor>() else {
            return Vec::new();
        };
        let rules =
            extractor.rules.all().iter().zip(&training.records[place].by_source).enumerate();
        let reports = rules.map(|(index, (rule, &record))| {
            let (veto, claim) = (rule.confidence.is_none(), extractor.claim_of(index));
            let is_learned = model
                .targets
                .place(&rule.relation)
                .is_some_and(|target| usize::from(target) < model.targets.learned);
            let is_measured = model
                .targets
                .place(&rule.relation)
                .is_some_and(|target| training.measured.get(usize::from(target)) == Some(&true));
            let agreed = if veto { record.pairs - record.in_kb } else { record.in_kb };
            Self {
                name: rule.name.clone(),
                relation: rule.relation.clone(),
                veto,
                stated_confidence: rule.confidence,
                measured: is_measured && record.pairs >= MIN_FACTS_TO_MEASURE,
                confidence: claim.map(|claim| claim.confidence),
                record,
                precision: (is_learned && record.pairs > 0)
                    .then(|| agreed as f64 / record.pairs as f64),
            }
        });
        reports.collect()
    }
}
