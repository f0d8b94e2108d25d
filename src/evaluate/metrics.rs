//! The figures of each relation and of all, with their intervals.

use std::collections::BTreeMap;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::decisions::Units;
use super::ranking::{Counts, Figures, Ranking};
use super::{Decision, Decisions};
use crate::dataset::TrainingSettings;
use crate::model::calibration::MIN_FACTS_TO_MEASURE;
use crate::util::stats::{Interval, percentile_interval, replicates};

/// How decisions are measured.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Measuring {
    pub beta: f64,
    /// The macro average takes the relations with this many facts, or all with any if none has.
    pub min_facts: u64,
    pub seed: u64,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Metrics {
    pub precision: f64,
    pub precision_interval: Interval,
    pub recall: f64,
    pub recall_interval: Interval,
    pub f_beta: f64,
    pub f_beta_interval: Interval,
    pub average_precision: f64,
    pub average_precision_interval: Interval,
    /// None if fewer candidates were ranked.
    pub precision_at_100: Option<f64>,
    pub precision_at_100_interval: Option<Interval>,
    pub precision_at_200: Option<f64>,
    pub precision_at_200_interval: Option<Interval>,
    pub precision_at_300: Option<f64>,
    pub precision_at_300_interval: Option<Interval>,
    /// The facts that could be found.
    pub support: u64,
    pub accepted: u64,
}

#[derive(Clone, Debug, Default)]
pub struct Evaluation {
    /// Each with whether it is in the macro average.
    pub relations: BTreeMap<String, (Metrics, bool)>,
    pub macro_average: Metrics,
    pub micro_average: Metrics,
}

impl Measuring {
    pub fn of_run(settings: &TrainingSettings) -> Self {
        Self { beta: settings.beta, min_facts: MIN_FACTS_TO_MEASURE, seed: settings.seed }
    }

    /// Which relations, given their numbers of facts, the macro average takes.
    pub(super) fn averaged(self, facts: impl Iterator<Item = u64> + Clone) -> Vec<bool> {
        let least = self.min_facts.max(1);
        let least = if facts.clone().any(|count| count >= least) { least } else { 1 };
        facts.map(|count| count >= least).collect()
    }
}

impl Evaluation {
    pub fn of(decisions: &Decisions, measuring: Measuring) -> Self {
        let mut lists: Vec<Vec<&Decision>> = decisions
            .relations
            .values()
            .map(|relation_decisions| relation_decisions.iter().collect())
            .collect();
        let facts =
            |list: &Vec<&Decision>| list.iter().filter(|decision| decision.is_fact).count() as u64;
        let averaged = measuring.averaged(lists.iter().map(facts));
        let mut pooled = lists.concat();
        pooled.sort_by(|a, b| b.rank().total_cmp(&a.rank()));
        let units = Units::of(pooled.iter().map(|decision| decision.pair().0));
        lists.push(pooled);
        let rankings: Vec<Ranking> =
            lists.par_iter().map(|list| Ranking::of(list, &units)).collect();

        let measure_each = |times: &[u8]| -> Vec<(Counts, Figures)> {
            rankings.iter().map(|ranking| ranking.measure(times, measuring.beta)).collect()
        };
        let mut rows = measure_each(&vec![1; units.count()]);
        let found = rows.clone();
        rows.push(macro_average(&rows, &found, &averaged));
        let drawn = replicates(units.count(), measuring.seed, |times| {
            let mut rows = measure_each(times);
            rows.push(macro_average(&rows, &found, &averaged));
            rows
        });
        let describe = |(row, &(counts, figures)): (usize, &(Counts, Figures))| {
            // A replicate that drew none of a relation's facts says nothing about it.
            let drawn = drawn
                .iter()
                .map(|resample| &resample[row])
                .filter(|&&(counts, _)| counts.facts > 0);
            Metrics::new(counts, figures, |figure| {
                percentile_interval(drawn.clone().filter_map(|&(_, figures)| figures[figure]))
            })
        };
        let mut all: Vec<Metrics> = rows.par_iter().enumerate().map(describe).collect();
        let [macro_average, micro_average] = [(); 2].map(|()| all.pop().expect("it was pushed"));
        let relations = decisions.relations.keys().cloned().zip(all.into_iter().zip(averaged));
        Self { relations: relations.collect(), macro_average, micro_average }
    }
}

/// A figure that a relation lacks in `found`, the sample itself, is left out of every replicate too.
fn macro_average(
    rows: &[(Counts, Figures)],
    found: &[(Counts, Figures)],
    averaged: &[bool],
) -> (Counts, Figures) {
    let taken = || (0..averaged.len()).filter(|&row| averaged[row] && rows[row].0.facts > 0);
    let mean = |figure: usize| {
        let values = taken().filter_map(|row| found[row].1[figure].and(rows[row].1[figure]));
        let (sum, count) =
            values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
        (count > 0.0).then(|| sum / count)
    };
    (taken().map(|row| rows[row].0).sum(), std::array::from_fn(mean))
}

impl Metrics {
    fn new(counts: Counts, figures: Figures, interval: impl Fn(usize) -> Option<Interval>) -> Self {
        let around =
            |figure: usize| figures[figure].map(|value| interval(figure).unwrap_or([value; 2]));
        Self {
            precision: figures[0].unwrap_or_default(),
            precision_interval: around(0).unwrap_or_default(),
            recall: figures[1].unwrap_or_default(),
            recall_interval: around(1).unwrap_or_default(),
            f_beta: figures[2].unwrap_or_default(),
            f_beta_interval: around(2).unwrap_or_default(),
            average_precision: figures[3].unwrap_or_default(),
            average_precision_interval: around(3).unwrap_or_default(),
            precision_at_100: figures[4],
            precision_at_100_interval: around(4),
            precision_at_200: figures[5],
            precision_at_200_interval: around(5),
            precision_at_300: figures[6],
            precision_at_300_interval: around(6),
            support: counts.facts,
            accepted: counts.accepted,
        }
    }
}
