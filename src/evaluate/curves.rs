//! The points of a precision-recall curve and of a calibration plot.

use serde::{Deserialize, Serialize};

use super::Decision;

/// A curve gets a point when it has moved this far, in recall and precision together.
const STEP: f64 = 0.015;
const BINS: usize = 10;

/// Recall, precision and the probability at which they are reached, from the surest down.
pub fn precision_by_recall(decisions: &[Decision]) -> Vec<[f64; 3]> {
    let facts = decisions.iter().filter(|decision| decision.is_fact).count() as f64;
    if facts == 0.0 {
        return Vec::new();
    }
    let (mut points, mut hits, mut seen): (Vec<[f64; 3]>, _, _) = (Vec::new(), 0.0, 0.0);
    let mut last = None;
    for tie in decisions.chunk_by(|a, b| a.probability == b.probability) {
        let Some(probability) = tie[0].probability else { break };
        hits += tie.iter().filter(|decision| decision.is_fact).count() as f64;
        seen += tie.len() as f64;
        let point =
            [hits / facts, hits / seen, probability].map(|figure| (figure * 1e4).round() / 1e4);
        let is_far = |from: &[f64; 3]| point[0] - from[0] + (point[1] - from[1]).abs() >= STEP;
        last = Some(point);
        if points.last().is_none_or(is_far) {
            points.extend(last.take());
        }
    }
    points.extend(last);
    points
}

/// Candidates with about the same probability.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct CalibrationBin {
    pub candidates: u64,
    /// The share of facts among them that their probabilities promise, and the share that there is.
    pub expected: f64,
    pub found: f64,
}

/// Takes each candidate's chance to be listed as a fact, and whether it is.
pub fn calibration_bins(candidates: impl Iterator<Item = (f64, bool)>) -> Vec<CalibrationBin> {
    let mut bins = [CalibrationBin::default(); BINS];
    for (chance, is_fact) in candidates {
        let bin = &mut bins[((chance * BINS as f64) as usize).min(BINS - 1)];
        bin.candidates += 1;
        bin.expected += chance;
        bin.found += f64::from(is_fact);
    }
    let means = |bin: CalibrationBin| {
        let size = bin.candidates as f64;
        CalibrationBin { expected: bin.expected / size, found: bin.found / size, ..bin }
    };
    bins.into_iter().filter(|bin| bin.candidates > 0).map(means).collect()
}
