//! What the verifier's log-odds say of a candidate's truth, and of the KB's coverage of it.
//!
//! The verifier owes nothing to the KB. So among candidates that the other extractors score alike, the
//! share that is listed rises with its log-odds and levels off at their propensity.

use serde::{Deserialize, Serialize};

use crate::dataset::align::Label;
use crate::dataset::though_unlisted;
use crate::ml::positive_unlabelled::{Observation, Prior, Weights, dot};
use crate::model::Model;
use crate::model::propensity::Source;
use crate::util::stats::{log_odds, logistic};

const TRUTH_TERMS: usize = 3;
const TERMS: usize = TRUTH_TERMS + 3;
/// The verifier's log-odds that a term of 1 stands for.
const LOG_ODDS_UNIT: f64 = 5.0;
/// The mean and the standard deviation of each weight. The truth has a shift, the earlier truth and the
/// verifier. The propensity has a shift, the earlier propensity, and the earlier truth, which holds
/// whatever of the KB's taste the other extractors have learned.
const PRIORS: [(f64, f64); TERMS] =
    [(0.0, 0.2), (0.7, 0.1), (1.5, 0.1), (0.0, 2.0), (1.0, 0.5), (0.0, 0.5)];
/// Where the settings give the coverage, the labels alone can settle the truth.
const LOOSER_IF_GIVEN: f64 = 5.0;
const RELATION_SPREAD: f64 = 0.12;
/// The model is only roughly right, so no number of candidates outweighs the priors more than this many.
const MOST_EVIDENCE: f64 = 3000.0;
/// The fitted propensity is uncertain, and most where it is near 1. So the chance that the KB lacks a
/// true fact is taken to this power.
const LACK_POWER: f64 = 0.65;
/// A KB that seems to have less than this share may as well meet a model that takes near misses for
/// facts. The odds of new facts then fall with this power of the coverage's odds, down to the last factor.
const USUAL_COVERAGE: f64 = 2.0 / 3.0;
const SPARSENESS_POWER: f64 = 0.75;
const LEAST_LACK_FACTOR: f64 = 0.4;
/// That doubt fades between these shares for the pairs that the KB covers well. Such a KB shows the
/// model to be right, and merely lacks the new entities.
const WELL_COVERED: [f64; 2] = [0.72, 0.8];

/// A candidate as the verifier leaves it.
#[derive(Clone, Copy)]
pub struct Case {
    pub target: usize,
    /// By the other extractors.
    pub truth: f64,
    pub propensity: f64,
    /// Whether the settings give that.
    pub is_given: bool,
    pub log_odds: f32,
}

pub struct Row {
    pub case: Case,
    pub is_listed: bool,
}

impl Case {
    /// Takes the truth and the propensity as they were before the verifier read it.
    pub fn of(model: &Model, label: Label, log_odds: f32, truth: f64, propensity: f64) -> Self {
        let is_given = model.propensity.source(label) == Some(Source::Settings);
        Self { target: label.target.into(), truth, propensity, is_given, log_odds }
    }

    fn terms(self) -> [f64; TERMS] {
        let truth = log_odds(self.truth.clamp(1e-4, 0.993));
        let propensity = log_odds(self.propensity.clamp(1e-3, 0.998));
        [
            1.0,
            truth,
            f64::from(self.log_odds).clamp(-10.0, 10.0) / LOG_ODDS_UNIT,
            1.0,
            propensity,
            truth,
        ]
    }
}

impl Observation<TERMS> for Row {
    const TRUTH_TERMS: usize = TRUTH_TERMS;
    const HIGHEST_TRUTH: f64 = 0.999;

    fn terms(&self) -> [f64; TERMS] {
        self.case.terms()
    }

    fn group(&self) -> usize {
        self.case.target
    }

    fn is_labelled(&self) -> bool {
        self.is_listed
    }

    fn known_propensity(&self) -> Option<f64> {
        self.case.is_given.then_some(self.case.propensity.max(1e-3))
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Anchor {
    weights: Vec<f64>,
    /// For each learned relation.
    shifts: Vec<f64>,
    /// Multiplies the chance that the KB lacks a true fact.
    lack_factor: f64,
}

impl Anchor {
    /// `is_given` tells for each learned relation whether the settings give its coverage.
    pub fn fit(rows: &[Row], is_given: &[bool]) -> Self {
        let stiffness = (rows.len() as f64 / MOST_EVIDENCE).max(1.0);
        let prior = |(mean, spread): (f64, f64), is_given: bool| {
            let precision = if is_given {
                (spread * LOOSER_IF_GIVEN).powi(-2)
            } else {
                stiffness / spread.powi(2)
            };
            Prior { mean, precision }
        };
        let all_given = is_given.iter().all(|&is_given| is_given);
        let of_terms = PRIORS.into_iter().map(|term| prior(term, all_given));
        let of_relations = is_given.iter().map(|&is_given| prior((0.0, RELATION_SPREAD), is_given));
        let fitted = Weights::fit(rows, &of_terms.chain(of_relations).collect::<Vec<_>>());
        let mut anchor = Self {
            weights: fitted.of_terms().into(),
            shifts: fitted.of_groups().into(),
            lack_factor: 1.0,
        };
        let sparseness =
            log_odds(USUAL_COVERAGE) - log_odds(anchor.coverage(rows).clamp(0.01, 0.99));
        let of_best_covered = anchor.weighted_coverage(rows, |case| case.propensity);
        let [low, high] = WELL_COVERED;
        let sparseness = sparseness * ((high - of_best_covered) / (high - low)).clamp(0.0, 1.0);
        anchor.lack_factor =
            libm::exp(-SPARSENESS_POWER * sparseness).clamp(LEAST_LACK_FACTOR, 1.0);
        anchor
    }

    /// The share of the true ones that are listed.
    pub fn coverage(&self, rows: &[Row]) -> f64 {
        self.weighted_coverage(rows, |_| 1.0)
    }

    fn weighted_coverage(&self, rows: &[Row], weight: impl Fn(Case) -> f64) -> f64 {
        let (mut listed, mut lacking) = (0.0, 0.0);
        for &Row { case, is_listed } in rows {
            if is_listed {
                listed += weight(case);
            } else {
                lacking += weight(case) * though_unlisted(self.truth(case), self.propensity(case));
            }
        }
        listed / (listed + lacking).max(1.0)
    }

    pub fn truth(&self, case: Case) -> f64 {
        logistic(dot(&case.terms()[..TRUTH_TERMS], &self.weights) + self.shifts[case.target])
    }

    pub fn propensity(&self, case: Case) -> f64 {
        if case.is_given {
            return case.propensity;
        }
        let fitted = logistic(dot(&case.terms()[TRUTH_TERMS..], &self.weights[TRUTH_TERMS..]));
        1.0 - self.lack_factor * libm::pow(1.0 - fitted, LACK_POWER)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::calibration::least_to_publish;

    /// The probability of a clearly stated fact that the KB lacks, where the KB was taken to have 95%.
    fn after_fit(true_propensity: f64) -> f64 {
        let mut random = fastrand::Rng::with_seed(1);
        let case = |truth, log_odds| Case {
            target: 0,
            truth,
            propensity: 0.95,
            is_given: false,
            log_odds,
        };
        let mut row = |_| {
            let case = case(0.1 + 0.8 * random.f64(), random.f32() * 15.0 - 7.0);
            let truth = logistic(dot(&case.terms()[..TRUTH_TERMS], &PRIORS.map(|(mean, _)| mean)));
            Row { case, is_listed: random.f64() < truth * true_propensity }
        };
        let anchor = Anchor::fit(&(0..5000).map(&mut row).collect::<Vec<_>>(), &[false]);
        though_unlisted(anchor.truth(case(0.6, 6.0)), anchor.propensity(case(0.6, 6.0)))
    }

    #[test]
    fn a_kb_that_was_taken_for_complete_is_told_from_one_that_is() {
        assert!(after_fit(0.5) > least_to_publish(0.5), "{}", after_fit(0.5));
        assert!(after_fit(0.99) < 0.55, "{}", after_fit(0.99));
    }
}
