//! What a reviewed random sample says of the published facts, and of the other candidates.

use serde::{Deserialize, Serialize};

use super::item::ReviewItem;
use super::verdict::Answer;
use crate::util::stats::{Interval, wilson_interval};

/// Earlier runs' samples are added until there are this many verdicts. Older ones say little of today.
const ENOUGH: usize = 100;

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

/// What the sample says of the candidates that were not published.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RunnersUp {
    pub reviewed: u64,
    /// The share that is true, and the share that was expected to be. Each verdict counts by its weight.
    pub precision: f64,
    pub expected_precision: f64,
}

impl RunnersUp {
    pub(super) fn of(drawn: &[(&ReviewItem, Answer)]) -> Option<Self> {
        let decided: Vec<_> = drawn
            .iter()
            .copied()
            .filter(|&(item, answer)| item.runner_up && answer != Answer::Unsure)
            .collect();
        let sample = recent(&decided);
        let (mut total, mut right, mut expected) = (0.0, 0.0, 0.0);
        for &(item, answer) in &sample {
            let weight = item.weight.unwrap_or(1.0);
            total += weight;
            right += weight * f64::from(answer == Answer::Right);
            expected += weight * item.probability;
        }
        (!sample.is_empty()).then(|| Self {
            reviewed: sample.len() as u64,
            precision: right / total,
            expected_precision: expected / total,
        })
    }
}

/// The samples of the runs that were reviewed last, each whole.
fn recent<'a>(drawn: &[(&'a ReviewItem, Answer)]) -> Vec<(&'a ReviewItem, Answer)> {
    let mut taken: Vec<(&ReviewItem, Answer)> = Vec::new();
    let mut runs = Vec::new();
    for (item, _) in drawn.iter().rev() {
        if !runs.contains(&&item.run_id)
            && taken.iter().filter(|&&(_, answer)| answer != Answer::Unsure).count() < ENOUGH
        {
            runs.push(&item.run_id);
            taken.extend(drawn.iter().filter(|&&(drawn_item, _)| drawn_item.run_id == item.run_id));
        }
    }
    taken
}

impl Estimate {
    /// Of the published facts, which all have the same chance of being drawn.
    pub(super) fn of(drawn: &[(&ReviewItem, Answer)]) -> Option<Self> {
        let published: Vec<_> = drawn.iter().copied().filter(|(item, _)| !item.runner_up).collect();
        let sample = recent(&published);
        let [right, wrong, unsure] = [Answer::Right, Answer::Wrong, Answer::Unsure]
            .map(|answer| sample.iter().filter(|&&(_, given)| given == answer).count() as u64);
        let claimed = sample
            .iter()
            .filter(|&&(_, answer)| answer != Answer::Unsure)
            .map(|&(item, _)| item.probability);
        let mut runs: Vec<u64> = sample.iter().map(|&(item, _)| item.run).collect();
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
