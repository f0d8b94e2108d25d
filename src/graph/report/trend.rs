//! A run beside those before it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Report, TrendPoint};
use crate::evaluate::Difference;
use crate::graph::history::{Change, ChangeKind};

const RUNS_REMEMBERED: usize = 60;
const RELATIONS_NAMED: usize = 3;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SinceLastRun {
    pub run: u64,
    pub added: u64,
    pub retracted: u64,
    pub rescored: u64,
    /// On the held-out pairs that both runs have, if there are any.
    pub macro_f_beta: Option<Difference>,
    /// What differs in the inputs and the settings, each as a clause.
    #[serde(default)]
    pub causes: Vec<String>,
    /// By the reasons that `diff` gives, the commonest first.
    #[serde(default)]
    pub by_reason: Vec<Turnover>,
    /// The few that changed most.
    #[serde(default)]
    pub by_relation: Vec<Turnover>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Turnover {
    pub name: String,
    pub added: u64,
    pub retracted: u64,
}

impl Turnover {
    fn by(changes: &[Change], name_of: fn(&Change) -> &str) -> Vec<Self> {
        let mut counts: BTreeMap<&str, [u64; 2]> = BTreeMap::new();
        for change in changes.iter().filter(|change| change.kind != ChangeKind::Rescored) {
            counts.entry(name_of(change)).or_default()[change.kind as usize] += 1;
        }
        let turnover = |(name, [added, retracted]): (&str, [u64; 2])| Self {
            name: name.into(),
            added,
            retracted,
        };
        let mut all: Vec<Self> = counts.into_iter().map(turnover).collect();
        all.sort_by_key(|turnover| std::cmp::Reverse(turnover.added + turnover.retracted));
        all
    }
}

/// The run that was published when a new one is made.
pub struct LastRun<'a> {
    pub number: u64,
    /// As RFC 3339.
    pub ended: &'a str,
    /// None if it was lost.
    pub report: Option<&'a Report>,
    pub causes: Vec<String>,
    pub changes: &'a [Change],
    pub macro_f_beta: Option<Difference>,
}

impl Report {
    /// Each report carries the trend on, so that it outlives the runs that are pruned.
    pub fn following(mut self, last: Option<LastRun>, run: u64) -> Self {
        self.trend = last
            .as_ref()
            .and_then(|last_run| last_run.report)
            .map(|report| report.trend.clone())
            .unwrap_or_default();
        if let Some((point, last)) = self.trend.last_mut().zip(last.as_ref()) {
            point.date = last.ended.split('T').next().map(String::from);
        }
        self.trend.push(TrendPoint {
            run,
            date: None,
            new_facts: self.new_facts.map_or(0, |new_facts| new_facts.count),
            expected_precision: self.new_facts.and_then(|new_facts| new_facts.expected_precision),
            beta: self.settings.beta,
            f_beta: self.macro_average.f_beta,
            f_beta_interval: self.macro_average.f_beta_interval,
        });
        self.trend.drain(..self.trend.len().saturating_sub(RUNS_REMEMBERED));
        self.since_last_run =
            last.map(|LastRun { number, changes, macro_f_beta, causes, .. }| {
                let [added, retracted, rescored] = ChangeKind::counts(changes);
                let by_reason = Turnover::by(changes, |change| change.reason.text());
                let mut by_relation = Turnover::by(changes, |change| &change.triple[0]);
                by_relation.truncate(RELATIONS_NAMED);
                SinceLastRun {
                    run: number,
                    added,
                    retracted,
                    rescored,
                    macro_f_beta,
                    causes,
                    by_reason,
                    by_relation,
                }
            });
        self
    }
}
