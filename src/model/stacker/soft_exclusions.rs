//! Finds relations that the model confuses, but that the KB shows do not go together.
//!
//! "A made B" may mean wrote or filmed. Each is then in the KB for half of such pairs, just as if
//! both were always true and the KB were half complete. But then it would often have both.

use serde::{Deserialize, Serialize};

use crate::dataset::align::Label;

/// How many standard deviations too few pairs must hold both relations.
const SIGNIFICANCE: f64 = 2.5;

/// For each known relation and each other fact about the same pair, how often the model expects the
/// KB to have that fact too, and how often it does.
#[derive(Clone)]
pub struct Cooccurrence {
    targets: usize,
    expected_and_found: Vec<[f64; 2]>,
}

/// Sorted places in that table, each with the factor for the chance that the KB has the other fact.
#[derive(Default, Serialize, Deserialize)]
pub struct SoftExclusions {
    targets: usize,
    factors: Vec<(usize, f64)>,
}

fn place(targets: usize, known: Label, other: Label) -> usize {
    (usize::from(known.target) * targets + usize::from(other.target)) * 2
        + usize::from(known.reversed != other.reversed)
}

impl Cooccurrence {
    pub fn new(targets: usize) -> Self {
        Self { targets, expected_and_found: vec![[0.0; 2]; targets * targets * 2] }
    }

    /// Counts a pair, given the chance that the KB has each of its possible facts.
    pub fn record(&mut self, facts: &[Label], chances: impl Iterator<Item = (Label, f64)>) {
        for (other, chance) in chances {
            for &known in facts.iter().filter(|&&known| known != other) {
                let [expected, found] =
                    &mut self.expected_and_found[place(self.targets, known, other)];
                *expected += chance;
                *found += f64::from(facts.contains(&other));
            }
        }
    }
}

impl SoftExclusions {
    pub fn find(folds: &[Cooccurrence]) -> Self {
        let exclusion = |place: usize| {
            let [expected, found] = [0, 1].map(|which| {
                folds.iter().map(|fold| fold.expected_and_found[place][which]).sum::<f64>()
            });
            let too_few = found < (expected - SIGNIFICANCE * expected.sqrt()).min(expected / 2.0);
            too_few.then(|| (place, (found + 1.0) / (expected + 1.0)))
        };
        Self {
            targets: folds[0].targets,
            factors: (0..folds[0].expected_and_found.len()).filter_map(exclusion).collect(),
        }
    }

    /// How much less likely a candidate is, given the facts that the KB has about its pair.
    pub fn factor(&self, known: &[Label], candidate: Label) -> f64 {
        let factor = |&known: &Label| {
            let wanted = place(self.targets, known, candidate);
            self.factors
                .binary_search_by_key(&wanted, |&(place, _)| place)
                .map_or(1.0, |found| self.factors[found].1)
        };
        known
            .iter()
            .filter(|label| usize::from(label.target) < self.targets)
            .map(factor)
            .fold(1.0, f64::min)
    }
}
