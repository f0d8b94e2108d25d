//! A run beside those before it.

use super::{Report, SinceLastRun, TrendPoint};
use crate::evaluate::Difference;
use crate::graph::history::{Change, ChangeKind};

const RUNS_REMEMBERED: usize = 60;

/// The run that was published when a new one is made.
pub struct LastRun<'a> {
    pub number: u64,
    /// As RFC 3339.
    pub ended: &'a str,
    pub report: &'a Report,
    pub changes: &'a [Change],
    pub macro_f_beta: Option<Difference>,
}

impl Report {
    /// Each report carries the trend on, so that it outlives the runs that are pruned.
    pub fn following(mut self, last: Option<LastRun>, run: u64) -> Self {
        self.trend =
            last.as_ref().map(|last_run| last_run.report.trend.clone()).unwrap_or_default();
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
        self.since_last_run = last.map(|LastRun { number, changes, macro_f_beta, .. }| {
            let [added, retracted, rescored] = ChangeKind::counts(changes);
            SinceLastRun { run: number, added, retracted, rescored, macro_f_beta }
        });
        self
    }
}
