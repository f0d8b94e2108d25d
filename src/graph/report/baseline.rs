//! The few figures of a report that the next run is held against.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Report;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Baseline {
    pub pairs: u64,
    pub aligned_facts: u64,
    pub opinions: Option<u64>,
    /// The factor that reviews put on the odds of new facts.
    pub correction: f64,
    /// The F-score of each relation in the macro average.
    pub scores: BTreeMap<String, f64>,
    /// The lower end of that average's interval.
    pub least_score: f64,
    pub is_measured: bool,
}

impl Report {
    pub fn baseline(&self) -> Baseline {
        let is_measured = self.relations.iter().any(|relation| relation.measured);
        let averaged = self
            .relations
            .iter()
            .filter(|relation| relation.measured || relation.learned && !is_measured);
        Baseline {
            pairs: self.alignment.pairs,
            aligned_facts: self.alignment.aligned_facts + self.merged_facts,
            opinions: self.opinions.as_ref().map(|opinions| opinions.positive + opinions.negative),
            correction: self.kb_coverage.correction.unwrap_or(1.0),
            scores: averaged
                .map(|relation| (relation.relation.clone(), relation.metrics.f_beta))
                .collect(),
            least_score: self.macro_average.f_beta_interval[0],
            is_measured,
        }
    }
}
