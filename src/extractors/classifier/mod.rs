//! One linear classifier per relation, over the wording of a bag's sentences.
//!
//! The weights of all relations for one feature lie side by side. Each block holds eight relations:
//! first with the earlier mention as the subject, then with the later one.

mod bayes;
mod descent;
mod encoding;
mod feature_choice;
mod fold;
mod penalty;
mod pooling;
mod strongest;
mod trainer;

use multiversion::multiversion;
use serde::{Deserialize, Serialize};

use super::extractor::{Instance, Kind, load_packed};
use crate::dataset::align::Label;
use crate::dataset::features::{Naming, Vocabulary, described_features, features};
use crate::extractors::{Extractor, Hit, Reason, SCORE_FLOOR};
use crate::ingest::kb::Kb;
use crate::ml::encoder::EncoderError;
use crate::ml::linear::{Block, HALF, PackedTable};
use crate::util::packing::pack;
use encoding::{Encoded, encode, row_of, value_among};

pub use trainer::prepare;

pub const KIND: Kind =
    Kind { is_statistical: true, ..Kind::new("classifier", load_packed::<Classifier>) };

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
    fn kind(&self) -> &'static Kind {
        &KIND
    }

    fn read(&self, batch: &[Instance], _: &Kb) -> Result<Vec<Vec<Hit>>, EncoderError> {
        let mut codes = Vec::with_capacity(128);
        let read = |Instance { passage, fold }: &Instance| {
            codes.clear();
            encode(&features(passage), false, &self.vocabulary, &mut codes);
            let mut hits = Vec::new();
            score(self.weights(*fold), self.targets, &codes, &mut hits);
            hits
        };
        Ok(batch.iter().map(read).collect())
    }

    fn to_bytes(&self) -> Vec<u8> {
        pack(self)
    }

    fn reasons(&self, instance: &Instance, hit: Hit) -> Vec<Reason> {
        let folds = self.weights(instance.fold);
        let all: Vec<_> = described_features(&instance.passage, Naming::AsWritten).collect();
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
