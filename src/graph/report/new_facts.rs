//! How many facts are published, and how many of them are expected to be true.

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use crate::model::prediction::Fact;
use crate::util::Pair;
use crate::util::stats::{Interval, share_by_chance};

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct NewFacts {
    pub count: u64,
    /// Those of them that are inferred from whole documents.
    #[serde(default)]
    pub inferred: u64,
    /// The mean of their probabilities, if there are any.
    pub expected_precision: Option<f64>,
    /// Where the true share falls, by chance and by the error of the propensity.
    pub expected_precision_interval: Option<Interval>,
}

impl NewFacts {
    pub(super) fn of(facts: &[Fact]) -> Self {
        if facts.is_empty() {
            return Self {
                count: 0,
                inferred: 0,
                expected_precision: None,
                expected_precision_interval: None,
            };
        }
        let mean = |value: &dyn Fn(&Fact) -> f64| {
            facts.iter().map(value).sum::<f64>() / facts.len() as f64
        };
        let precision = mean(&|fact| fact.probability);
        // The facts of one pair stand or fall together.
        let pairs: FxHashSet<Pair> =
            facts.iter().map(|fact| Pair::named(&fact.subject, &fact.object).0).collect();
        let by_chance = share_by_chance(precision, pairs.len() as u64);
        // An error in the propensity moves all facts the same way, and is independent of chance.
        let reach = |end: usize| {
            let by_propensity =
                mean(&|fact| fact.probability_range.map_or(fact.probability, |range| range[end]));
            libm::hypot(by_chance[end] - precision, by_propensity - precision)
        };
        Self {
            count: facts.len() as u64,
            inferred: facts.iter().filter(|fact| fact.inferred).count() as u64,
            expected_precision: Some(precision),
            expected_precision_interval: Some([
                (precision - reach(0)).max(0.0),
                (precision + reach(1)).min(1.0),
            ]),
        }
    }
}
