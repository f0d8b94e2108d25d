//! The loss needs the KB's coverage before any model exists, so a quick model finds it roughly.
//! Training is not sensitive to an error here, and calibration estimates it again.

use rayon::prelude::*;

use crate::align::Label;
use crate::calibrate::rough_coverage;
use crate::extractor::SCORE_FLOOR;
use crate::fuse::Histogram;
use crate::learn::Examples;

pub const FOLDS: usize = 2;
const BAGS_PER_TASK: usize = 1 << 14;

/// `scores` adds a bag's held-out scores, with any number for one label.
pub fn coverage(
    examples: Examples,
    targets: usize,
    scores: impl Fn(usize, &mut Vec<(Label, f32)>) + Sync,
) -> Vec<f64> {
    let count = |bags: Vec<usize>| {
        let (mut histograms, mut found) = (vec![Histogram::default(); targets], Vec::new());
        for bag in bags {
            let facts = &examples.listed[bag];
            found.clear();
            scores(bag, &mut found);
            // Where the KB relates the pair another way, a high score shows confusion and not a gap.
            found.retain(|(label, _)| facts.is_empty() || facts.contains(label));
            found.extend(facts.iter().map(|&fact| (fact, SCORE_FLOOR)));
            found.sort_unstable_by(|a, b| a.0.cmp(&b.0).then(b.1.total_cmp(&a.1)));
            found.dedup_by_key(|(label, _)| *label);
            for &(label, best) in &found {
                histograms[usize::from(label.target)].add(best, !facts.is_empty());
            }
        }
        histograms
    };
    let parts: Vec<_> =
        (0..examples.sampled).into_par_iter().chunks(BAGS_PER_TASK).map(count).collect();
    let sum = |target: usize| Histogram::sum(parts.iter().map(|part| &part[target]));
    rough_coverage(&(0..targets).map(sum).collect::<Vec<_>>())
}
