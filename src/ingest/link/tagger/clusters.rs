//! Groups words by the words that stand beside them in unlabelled text.

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::text::{Shape, Token, tokens};
use crate::util::hash::mix;
use crate::util::packing::sorted;

const DIMENSIONS: usize = 192;
const MIN_COUNT: u32 = 3;
const MAX_WORDS: usize = 40_000;
/// The commonest words, which serve as contexts. The others count by their shape.
const CONTEXT_WORDS: usize = 1500;
/// Each word is in one cluster of each of these sizes.
const CLUSTERS: [usize; 3] = [24, 96, 320];
const ROUNDS: usize = 5;

type Vector = [f32; DIMENSIONS];

#[derive(Default, Serialize, Deserialize)]
pub struct Clusters(#[serde(serialize_with = "sorted")] FxHashMap<u64, [u16; CLUSTERS.len()]>);

/// A capitalised word is another word than the same in lower case.
fn key_of(token: Token) -> u64 {
    if token.shape == Shape::Number {
        mix(0, u64::from(token.end - token.start))
    } else {
        mix(token.word, token.shape as u64)
    }
}

impl Clusters {
    pub fn of(texts: &[&str]) -> Self {
        let read: Vec<Vec<(u64, Shape)>> = texts
            .par_iter()
            .map(|text| tokens(text).map(|token| (key_of(token), token.shape)).collect())
            .collect();
        let mut counts: FxHashMap<u64, u32> = FxHashMap::default();
        read.iter().flatten().for_each(|&(word, _)| *counts.entry(word).or_default() += 1);
        let mut words: Vec<(u64, u32)> =
            counts.into_iter().filter(|&(_, count)| count >= MIN_COUNT).collect();
        words.sort_unstable_by_key(|&(key, count)| (std::cmp::Reverse(count), key));
        words.truncate(MAX_WORDS);
        let vectors = vectors(&read, &words.iter().map(|&(word, _)| word).zip(0..).collect());
        let groupings = CLUSTERS.map(|count| k_means(&vectors, count));
        Self(
            words
                .iter()
                .enumerate()
                .map(|(place, entry)| (entry.0, groupings.each_ref().map(|all| all[place])))
                .collect(),
        )
    }

    pub fn get(&self, token: Token) -> Option<[u16; CLUSTERS.len()]> {
        self.0.get(&key_of(token)).copied()
    }
}

/// Each word's contexts by their positive mutual information, hashed into a few dimensions.
fn vectors(texts: &[Vec<(u64, Shape)>], places: &FxHashMap<u64, usize>) -> Vec<Vector> {
    let mut seen: Vec<(u32, u32)> = Vec::new();
    for text in texts {
        let known: Vec<Option<usize>> =
            text.iter().map(|&(word, _)| places.get(&word).copied()).collect();
        let context = |at: usize| {
            known[at]
                .filter(|&word| word < CONTEXT_WORDS)
                .unwrap_or(CONTEXT_WORDS + text[at].1 as usize)
        };
        for (at, word) in known.iter().enumerate().filter_map(|(at, word)| Some((at, (*word)?))) {
            let beside =
                [at.wrapping_sub(2), at.wrapping_sub(1), at + 1, at + 2].into_iter().enumerate();
            seen.extend(
                beside
                    .filter(|&(_, position)| position < text.len())
                    .map(|(side, other)| (word as u32, (context(other) * 4 + side) as u32)),
            );
        }
    }
    seen.par_sort_unstable();
    let mut totals = vec![0.0f32; (CONTEXT_WORDS + 5) * 4];
    seen.iter().for_each(|&(_, context)| totals[context as usize] += 1.0);
    let mut vectors = vec![[0.0; DIMENSIONS]; places.len()];
    for word in seen.chunk_by(|a, b| a.0 == b.0) {
        let vector = &mut vectors[word[0].0 as usize];
        for same in word.chunk_by(|a, b| a == b) {
            let (context, count) = (same[0].1, same.len() as f32);
            let lift = count / word.len() as f32 / (totals[context as usize] / seen.len() as f32);
            let weight = libm::logf(lift).clamp(0.0, 3.0)
                * count.sqrt()
                * if [1, 2].contains(&(context % 4)) { 1.0 } else { 0.6 };
            for hash in [1, 2, 3].map(|salt| mix(mix(salt, context.into()), salt)) {
                vector[(hash >> 8) as usize % DIMENSIONS] +=
                    if hash & 1 == 1 { weight } else { -weight };
            }
        }
        normalise(vector);
    }
    vectors
}

/// In lanes, so that it vectorises and still sums in one order.
fn dot(one: &Vector, other: &Vector) -> f32 {
    let mut sums = [0.0; 16];
    for (one, other) in one.as_chunks::<16>().0.iter().zip(other.as_chunks::<16>().0) {
        (0..16).for_each(|lane| sums[lane] += one[lane] * other[lane]);
    }
    sums.iter().sum()
}

fn normalise(vector: &mut Vector) {
    let length = dot(vector, vector).sqrt().max(f32::MIN_POSITIVE);
    vector.iter_mut().for_each(|value| *value /= length);
}

/// Starts from words that are spread over the commoner ones.
fn k_means(vectors: &[Vector], count: usize) -> Vec<u16> {
    let mut centres: Vec<Vector> =
        vectors.iter().step_by((vectors.len() / 4 / count).max(1)).take(count).copied().collect();
    let mut groups = Vec::new();
    for _ in 0..ROUNDS {
        let nearest = |vector: &Vector| {
            centres
                .iter()
                .map(|centre| dot(vector, centre))
                .zip(0..)
                .max_by(|a, b| a.0.total_cmp(&b.0))
                .map_or(0, |(_, group)| group)
        };
        groups = vectors.par_iter().map(nearest).collect();
        centres.fill([0.0; DIMENSIONS]);
        for (vector, &group) in vectors.iter().zip(&groups) {
            centres[usize::from(group)]
                .iter_mut()
                .zip(vector)
                .for_each(|(sum, value)| *sum += value);
        }
        centres.iter_mut().for_each(normalise);
    }
    groups
}
