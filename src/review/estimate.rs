//! What a reviewed random sample says of the new facts, and of the KB's coverage.

use serde::{Deserialize, Serialize};

use super::{Answer, Ticket};
use crate::stats::{Interval, wilson_interval};

/// Earlier runs' samples are added until there are this many verdicts. Older ones say little of today.
const ENOUGH: usize = 100;
pub const MIN_TO_CORRECT: usize = 20;
/// The standard deviation of the log of the correction, before any verdict.
const SPREAD: f64 = 0.25;
/// Even the surest fact may be wrong, or be marked so by a slip.
const SUREST: f64 = 0.98;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Estimate {
    /// Those that the facts were drawn from.
    pub runs: Vec<u64>,
    pub right: u64,
    pub wrong: u64,
    /// These are left out of the precision.
    pub unsure: u64,
    pub precision: f64,
    pub precision_interval: Interval,
    /// What the runs claimed for the same facts.
    pub expected_precision: f64,
}

/// The samples of the runs that were reviewed last, each whole.
fn recent<'a>(drawn: &[(&'a Ticket, Answer)]) -> Vec<(&'a Ticket, Answer)> {
    let mut taken: Vec<(&Ticket, Answer)> = Vec::new();
    let mut runs = Vec::new();
    for (ticket, _) in drawn.iter().rev() {
        if !runs.contains(&&ticket.run_id)
            && taken.iter().filter(|own| own.1 != Answer::Unsure).count() < ENOUGH
        {
            runs.push(&ticket.run_id);
            taken.extend(drawn.iter().filter(|own| own.0.run_id == ticket.run_id));
        }
    }
    taken
}

impl Estimate {
    pub(super) fn of(drawn: &[(&Ticket, Answer)]) -> Option<Self> {
        let sample = recent(drawn);
        let [right, wrong, unsure] = [Answer::Right, Answer::Wrong, Answer::Unsure]
            .map(|answer| sample.iter().filter(|own| own.1 == answer).count() as u64);
        let claimed =
            sample.iter().filter(|own| own.1 != Answer::Unsure).map(|own| own.0.probability);
        let mut runs: Vec<u64> = sample.iter().map(|own| own.0.run).collect();
        runs.sort_unstable();
        runs.dedup();
        let decided = right + wrong;
        (decided > 0).then(|| Self {
            runs,
            right,
            wrong,
            unsure,
            precision: right as f64 / decided as f64,
            precision_interval: wilson_interval(right, decided),
            expected_precision: claimed.sum::<f64>() / decided as f64,
        })
    }
}

/// The likeliest factor on the odds that the KB lacks a true fact. A new fact's probability is in
/// proportion to those odds, so too many wrong facts mean that the KB is fuller than it seemed.
pub fn correction(drawn: &[(&Ticket, Answer)]) -> Option<f64> {
    let uncorrected = |(ticket, answer): (&Ticket, Answer)| {
        Some((ticket.probability / ticket.correction?, answer)).filter(|_| answer != Answer::Unsure)
    };
    let sample: Vec<(f64, Answer)> = recent(drawn).into_iter().filter_map(uncorrected).collect();
    let log_posterior = |log: f64| {
        let likelihood = sample.iter().map(|&(probability, answer)| {
            let chance = (probability * libm::exp(log)).clamp(1.0 - SUREST, SUREST);
            libm::log(if answer == Answer::Right { chance } else { 1.0 - chance })
        });
        likelihood.sum::<f64>() - libm::pow(log / SPREAD, 2.0) / 2.0
    };
    let logs =
        (-300..=100).map(|step| f64::from(step) / 100.0).map(|log| (log_posterior(log), log));
    let best = logs.max_by(|a, b| a.0.total_cmp(&b.0)).filter(|_| sample.len() >= MIN_TO_CORRECT);
    best.map(|(_, log)| libm::exp(log))
}
