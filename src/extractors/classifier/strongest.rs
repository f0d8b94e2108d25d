//! Finds the features that do most for a relation, and names them.

use rustc_hash::FxHashMap;

use super::encoding::row_of;
use super::{Classifier, place};
use crate::dataset::align::{Bag, Label};
use crate::dataset::features::{Feature, Naming, described_features, features};
use crate::extractors::Reason;

const SENTENCES_PER_BAG: usize = 4;
/// A feature must recur, or it only tells of one sentence.
const MIN_FACTS: usize = 2;

/// How many facts' best sentences have a feature, and its summed weight in them.
#[derive(Default)]
struct Tally {
    facts: usize,
    weight: f32,
}

impl Classifier {
    /// The features that add most to the log-odds of these facts, each with its own weight. Features
    /// are stored as hashes, so only sentences can name them.
    pub fn strongest_features(&self, facts: &[(Bag, Label)], count: usize) -> Vec<Reason> {
        let weight = |feature: Feature, label: Label| {
            let row = row_of(feature, &self.vocabulary)? as usize;
            let (column, lane) = place(label.flipped(feature.is_crossed()));
            Some(self.folds[0].block(row, column).0[lane])
        };
        let mut seen: FxHashMap<String, Tally> = FxHashMap::default();
        for &(bag, label) in facts {
            let scored = (0..bag.size().min(SENTENCES_PER_BAG)).map(|index| {
                let (passage, label) = (bag.passage(index), label.flipped(bag.is_reversed(index)));
                let score: f32 = features(&passage)
                    .into_iter()
                    .filter_map(|feature| weight(feature, label))
                    .sum();
                (score, passage, label)
            });
            let Some((_, passage, label)) = scored.max_by(|a, b| a.0.total_cmp(&b.0)) else {
                continue;
            };
            let described =
                described_features(&passage, Naming::ByRole { reversed: label.reversed });
            // Those that quote no word say too little.
            let worded = described.filter(|(_, text)| text.contains('"'));
            let reasons = worded.filter_map(|(feature, text)| {
                Some(Reason { weight: weight(feature, label)?, text })
            });
            for Reason { text, weight } in Reason::merged(reasons) {
                let tally = seen.entry(text).or_default();
                tally.facts += 1;
                tally.weight += weight;
            }
        }
        let mut all: Vec<_> = seen
            .into_iter()
            .filter(|(_, tally)| tally.facts >= MIN_FACTS && tally.weight > 0.0)
            .collect();
        // The root keeps a mere comma, which is everywhere and weighs little, from leading.
        let merit = |tally: &Tally| tally.weight / (tally.facts as f32).sqrt();
        all.sort_unstable_by(|(text_a, a), (text_b, b)| {
            merit(b).total_cmp(&merit(a)).then(text_a.cmp(text_b))
        });
        let strongest = all.into_iter().take(count);
        Reason::merged(
            strongest
                .map(|(text, tally)| Reason { text, weight: tally.weight / tally.facts as f32 }),
        )
    }
}
