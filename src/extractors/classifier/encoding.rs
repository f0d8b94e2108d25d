//! A bag's sentences as rows of weights, in one flat list of numbers.

use crate::dataset::features::{Feature, STRUCTURE_FEATURES, Vocabulary};
use crate::ml::linear::Block;

pub const BIAS_ROW: usize = 0;
/// In a sentence with this many features, each has the value 1.
const USUAL_FEATURES: f32 = 50.0;
const HEADER: usize = 4;

/// Appends a sentence as a header and then its rows. The header holds the counts of straight
/// and crossed rows, whether the sentence is reversed, and the bits of its features' value.
pub fn encode(features: &[Feature], reversed: bool, vocabulary: &Vocabulary, codes: &mut Vec<u32>) {
    let header = codes.len();
    codes.extend::<[u32; HEADER]>([
        0,
        0,
        u32::from(reversed),
        value_among(features.len()).to_bits(),
    ]);
    for crossed in [false, true] {
        let start = codes.len();
        let of_side = features.iter().filter(|feature| feature.is_crossed() == crossed);
        codes.extend(of_side.filter_map(|&feature| row_of(feature, vocabulary)));
        codes[header + usize::from(crossed)] = (codes.len() - start) as u32;
    }
}

#[inline]
pub fn row_of(feature: Feature, vocabulary: &Vocabulary) -> Option<u32> {
    vocabulary.row(feature.key()).map(|row| row + 1)
}

/// The features of the structure do not grow with a sentence, and so say nothing of its length.
pub fn value_among(features: usize) -> f32 {
    (USUAL_FEATURES / features.saturating_sub(STRUCTURE_FEATURES).max(1) as f32).sqrt()
}

#[derive(Clone, Copy)]
pub struct Encoded<'a> {
    pub straight: &'a [u32],
    pub crossed: &'a [u32],
    pub reversed: bool,
    /// The value of each feature. It is lower in a long sentence, so that length is no evidence.
    pub value: f32,
}

impl<'a> Encoded<'a> {
    #[inline(always)]
    pub fn sentences(mut codes: &'a [u32]) -> impl Iterator<Item = Self> {
        std::iter::from_fn(move || {
            let (&[straight, crossed, reversed, value], rows) =
                codes.split_first_chunk::<HEADER>()?;
            let (straight, rows) = rows.split_at(straight as usize);
            let (crossed, rest) = rows.split_at(crossed as usize);
            codes = rest;
            Some(Self { straight, crossed, reversed: reversed == 1, value: f32::from_bits(value) })
        })
    }

    #[inline(always)]
    pub fn rows(self) -> impl Iterator<Item = usize> {
        self.straight.iter().chain(self.crossed).map(|&row| row as usize)
    }

    /// One block of the sentence's log-odds, in the order of its pair.
    #[inline(always)]
    pub fn score(self, weights: impl Fn(usize) -> Block) -> Block {
        let mut straight = Block::default();
        for &row in self.straight {
            straight = straight.add_scaled(weights(row as usize), 1.0);
        }
        let mut crossed = Block::default();
        for &row in self.crossed {
            crossed = crossed.add_scaled(weights(row as usize), 1.0);
        }
        let features = straight.add_scaled(crossed.swapped_if(true), 1.0);
        weights(BIAS_ROW).add_scaled(features, self.value).swapped_if(self.reversed)
    }
}
