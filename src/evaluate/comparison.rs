//! Whether one system is better than another on the same pairs.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::decisions::Units;
use super::ranking::Counts;
use super::{Decision, Decisions, Measuring};
use crate::util::Pair;
use crate::util::stats::{
    Interval, McNemar, REPLICATES, Wilcoxon, percentile_interval, replicates,
};

/// With fewer, even a clean sweep is what coins give once in twenty times.
const MIN_TO_TELL: usize = 6;
/// Wilcoxon's test takes so many folds of the pairs where there are too few relations.
const FOLDS: usize = 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Change {
    Better,
    Worse,
    Unclear,
    /// Too few pairs differ for the interval to be trusted.
    TooFew,
    Same,
}

/// Two F-scores on the same pairs, with a paired bootstrap of the second less the first.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Difference {
    pub a: f64,
    pub b: f64,
    pub difference: f64,
    pub interval: Interval,
    pub p_value: f64,
    pub change: Change,
}

/// A triple that just one of the two accepts.
#[derive(Clone, Debug, Serialize)]
pub struct Disagreement {
    pub relation: String,
    pub subject: String,
    pub object: String,
    /// None if there is no truth to judge it by.
    pub is_fact: Option<bool>,
    pub accepted_by_b: bool,
    pub probabilities: [Option<f64>; 2],
}

#[derive(Serialize)]
pub struct Comparison {
    #[serde(rename = "macro")]
    pub macro_average: Difference,
    #[serde(rename = "micro")]
    pub micro_average: Difference,
    pub relations: BTreeMap<String, Difference>,
    pub averaged_relations: usize,
    pub mcnemar: McNemar,
    pub wilcoxon: Wilcoxon,
    /// Either `relations` or `folds`.
    pub wilcoxon_over: &'static str,
    /// Those that the two are furthest apart on come first.
    pub disagreements: Vec<Disagreement>,
}

/// A triple that is a fact, or that one of the two accepts.
struct Paired<'a> {
    relation: usize,
    pair: Pair,
    decisions: [Option<&'a Decision>; 2],
}

#[derive(Clone, Copy)]
struct Row {
    unit: u32,
    relation: u32,
    accepted: [bool; 2],
    is_fact: bool,
}

impl Comparison {
    /// Takes the pairs that both were shown, and as a fact what either's truth has. None if those
    /// pairs have no fact.
    pub fn of(both: [&Decisions; 2], measuring: Measuring) -> Option<Self> {
        let names: BTreeSet<&String> =
            both.iter().flat_map(|decisions| decisions.relations.keys()).collect();
        let names: Vec<&String> = names.into_iter().collect();
        let paired = pair_up(both, &names);
        let units = Units::of(paired.iter().map(|paired| paired.pair));
        let rows: Vec<Row> = paired.iter().map(|paired| paired.row(&units)).collect();
        rows.iter().find(|row| row.is_fact)?;
        let count = |times: &dyn Fn(usize, Row) -> u8| {
            let mut counts = vec![[Counts::default(); 2]; names.len()];
            for (index, &row) in rows.iter().enumerate() {
                let times = times(index, row).into();
                for (counts, accepted) in counts[row.relation as usize].iter_mut().zip(row.accepted)
                {
                    counts.add(accepted, row.is_fact, times);
                }
            }
            counts
        };
        let counts = count(&|_, _| 1);
        let averaged = measuring.averaged(counts.iter().map(|&[first, _]| first.facts));
        let scores = |counts: &[[Counts; 2]]| f_scores(counts, &averaged, measuring.beta);
        let found = scores(&counts);
        let drawn = replicates(units.count(), measuring.seed, |times| {
            scores(&count(&|_, row| times[row.unit as usize]))
        });

        let differing = || rows.iter().filter(|row| row.accepted[0] != row.accepted[1]);
        let difference = |place: usize, is_within: &dyn Fn(usize) -> bool| {
            let rows = differing().filter(|row| is_within(row.relation as usize));
            let pairs = rows.map(|row| row.unit).collect::<BTreeSet<_>>().len();
            Difference::of(found[place], drawn.iter().filter_map(|resample| resample[place]), pairs)
        };
        let mut steps: Vec<f64> = (0..names.len())
            .filter(|&relation| averaged[relation])
            .filter_map(|relation| found[relation].map(|[a, b]| b - a))
            .collect();
        let averaged_relations = steps.len();
        if averaged_relations < MIN_TO_TELL {
            let of_fold = |fold: usize| {
                let is_in = |index: usize| paired[index].pair.fold(measuring.seed, FOLDS) == fold;
                scores(&count(&|index, _| is_in(index).into()))[names.len()].map(|[a, b]| b - a)
            };
            steps = (0..FOLDS).filter_map(of_fold).collect();
        }
        let only_right =
            |side: usize| differing().filter(move |row| row.accepted[side] == row.is_fact);
        let of_relation = |(place, name): (usize, &&String)| {
            (name.to_string(), difference(place, &|relation| relation == place))
        };
        Some(Self {
            macro_average: difference(names.len(), &|relation| averaged[relation]),
            micro_average: difference(names.len() + 1, &|_| true),
            relations: names.iter().enumerate().map(of_relation).collect(),
            averaged_relations,
            mcnemar: McNemar::test(only_right(0).count() as u64, only_right(1).count() as u64),
            wilcoxon: Wilcoxon::test(&steps),
            wilcoxon_over: if averaged_relations < MIN_TO_TELL { "folds" } else { "relations" },
            disagreements: disagreements(&paired, &rows, &names),
        })
    }
}

fn pair_up<'a>(both: [&'a Decisions; 2], names: &[&String]) -> Vec<Paired<'a>> {
    let mut paired = Vec::new();
    for (relation, name) in names.iter().enumerate() {
        let mut triples: BTreeMap<_, [Option<&Decision>; 2]> = BTreeMap::new();
        for (side, decisions) in both.into_iter().enumerate() {
            for decision in decisions.of(name) {
                triples.entry(decision.pair()).or_default()[side] = Some(decision);
            }
        }
        triples.retain(|&(pair, _), decisions| {
            decisions.iter().flatten().any(|decision| decision.accepted || decision.is_fact)
                && both.iter().all(|decisions| decisions.was_shown(pair))
        });
        paired.extend(triples.into_iter().map(|((pair, _), decisions)| Paired {
            relation,
            pair,
            decisions,
        }));
    }
    paired
}

impl Paired<'_> {
    fn row(&self, units: &Units) -> Row {
        Row {
            unit: units.place(self.pair),
            relation: self.relation as u32,
            accepted: self
                .decisions
                .map(|decision| decision.is_some_and(|decision| decision.accepted)),
            is_fact: self.decisions.iter().flatten().any(|decision| decision.is_fact),
        }
    }
}

/// Both F-scores of each relation that has facts, then the macro and the micro average.
fn f_scores(counts: &[[Counts; 2]], averaged: &[bool], beta: f64) -> Vec<Option<[f64; 2]>> {
    let score =
        |both: &[Counts; 2]| (both[0].facts > 0).then(|| both.map(|counts| counts.scores(beta)[2]));
    let mut scores: Vec<_> = counts.iter().map(score).collect();
    let taken: Vec<[f64; 2]> = scores
        .iter()
        .zip(averaged)
        .filter_map(|(&score_pair, &is_averaged)| if is_averaged { score_pair } else { None })
        .collect();
    let mean = |side: usize| {
        taken.iter().map(|score_pair| score_pair[side]).sum::<f64>() / taken.len() as f64
    };
    scores.push((!taken.is_empty()).then(|| [0, 1].map(mean)));
    scores
        .push(score(&[0, 1].map(|side| counts.iter().map(|both_counts| both_counts[side]).sum())));
    scores
}

fn disagreements(paired: &[Paired], rows: &[Row], names: &[&String]) -> Vec<Disagreement> {
    let describe = |(paired, row): (&Paired, &Row)| {
        let named = paired.decisions[usize::from(row.accepted[1])]?;
        (row.accepted[0] != row.accepted[1]).then(|| Disagreement {
            relation: names[paired.relation].clone(),
            subject: named.subject.clone(),
            object: named.object.clone(),
            is_fact: Some(row.is_fact),
            accepted_by_b: row.accepted[1],
            probabilities: paired.decisions.map(|decision| decision?.probability),
        })
    };
    let mut all: Vec<Disagreement> = paired.iter().zip(rows).filter_map(describe).collect();
    let gap = |disagreement: &Disagreement| {
        let [a, b] = disagreement.probabilities.map(Option::unwrap_or_default);
        (a - b).abs()
    };
    all.sort_by(|a, b| gap(b).total_cmp(&gap(a)));
    all
}

impl Difference {
    fn of(found: Option<[f64; 2]>, drawn: impl Iterator<Item = [f64; 2]>, pairs: usize) -> Self {
        let [a, b] = found.unwrap_or_default();
        let steps: Vec<f64> = drawn.map(|[a, b]| b - a).collect();
        let interval @ [low, high] = percentile_interval(steps.iter().copied()).unwrap_or_default();
        let up_to = |sign: f64| steps.iter().filter(|&&step| step * sign <= 0.0).count();
        let rarer = up_to(1.0).min(up_to(-1.0)) + REPLICATES - steps.len();
        let change = match pairs {
            0 => Change::Same,
            1..MIN_TO_TELL => Change::TooFew,
            _ if low > 0.0 => Change::Better,
            _ if high < 0.0 => Change::Worse,
            _ => Change::Unclear,
        };
        let p_value = (2.0 * (rarer + 1) as f64 / (REPLICATES + 1) as f64).min(1.0);
        Self { a, b, difference: b - a, interval, p_value, change }
    }
}
