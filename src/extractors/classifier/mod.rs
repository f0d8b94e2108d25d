//! One linear classifier per relation, over the wording of a bag's sentences.
//!
//! The weights of all relations for one feature lie side by side. Each block holds eight relations:
//! first with the earlier mention as the subject, then with the later one.

mod bayes;
mod descent;
mod encoding;
mod feature_choice;
mod pooling;
mod settings;
mod strongest;
mod trainer;

use multiversion::multiversion;
use serde::{Deserialize, Serialize};

use crate::dataset::align::Label;
use crate::dataset::features::{Naming, Vocabulary, described_features, features};
use crate::extractors::{Context, Extractor, ExtractorKind, Hit, Reason, SCORE_FLOOR};
use crate::ingest::corpus::Passage;
use crate::ml::linear::{Block, HALF, PackedTable};
use encoding::{Encoded, encode, row_of, value_among};

pub use feature_choice::FeatureChoice;
pub use settings::{ClassifierSettings, Learner, Penalty};
pub use trainer::Trainer;

#[derive(Serialize, Deserialize)]
pub struct Classifier {
    targets: usize,
    vocabulary: Vocabulary,
    folds: Vec<PackedTable>,
}

impl Classifier {
    /// One fold's weights, or all, of which the mean is taken.
    fn weights(&self, fold: Option<usize>) -> &[PackedTable] {
        fold.map_or(&self.folds[..], |fold| &self.folds[fold..=fold])
    }
}

impl Extractor for Classifier {
    fn kind(&self) -> ExtractorKind {
        ExtractorKind::Classifier
    }

    fn read(&self, passage: &Passage, context: Context, hits: &mut Vec<Hit>) {
        let mut codes = Vec::with_capacity(128);
        encode(&features(passage), false, &self.vocabulary, &mut codes);
        score(self.weights(context.fold), self.targets, &codes, hits);
    }

    fn reasons(&self, passage: &Passage, context: Context, hit: Hit) -> Vec<Reason> {
        let (folds, all): (_, Vec<_>) =
            (self.weights(context.fold), described_features(passage, Naming::AsWritten).collect());
        let scale = value_among(all.len()) / folds.len() as f32;
        Reason::merged(all.into_iter().filter_map(|(feature, text)| {
            let row = row_of(feature, &self.vocabulary)? as usize;
            let (column, lane) = place(hit.label.flipped(feature.is_crossed()));
            let sum: f32 = folds.iter().map(|weights| weights.block(row, column).0[lane]).sum();
            Some(Reason { text, weight: sum * scale })
        }))
    }
}

/// The block and the lane that hold a fact's score.
fn place(label: Label) -> (usize, usize) {
    let target = usize::from(label.target);
    (target / HALF, target % HALF + HALF * usize::from(label.reversed))
}

fn target_at(column: usize, lane: usize) -> usize {
    column * HALF + lane % HALF
}

/// Adds the hits of each of some sentences.
#[multiversion(targets("x86_64+avx2"))]
fn score(folds: &[PackedTable], targets: usize, codes: &[u32], hits: &mut Vec<Hit>) {
    for sentence in Encoded::sentences(codes) {
        for weights in folds {
            sentence.rows().for_each(|row| weights.prefetch(row));
        }
        for column in 0..folds[0].width() {
            let mut sum = Block::default();
            for weights in folds {
                let score = sentence.score(
                    #[inline(always)]
                    |row| weights.block(row, column),
                );
                sum = sum.add_scaled(score, 1.0 / folds.len() as f32);
            }
            for (lane, score) in sum.0.into_iter().enumerate() {
                let target = target_at(column, lane);
                if score > SCORE_FLOOR && target < targets {
                    let label = Label { target: target as u16, reversed: lane >= HALF };
                    hits.push(Hit::supporting(label, score, 0));
                }
            }
        }
    }
}
