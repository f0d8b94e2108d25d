//! A linear-chain CRF over hashed features.
//!
//! The crate `crfs` goes through all weights for each sentence, so its training grows with the square of
//! the data.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::util::hash::{self, mix};

const EPOCHS: usize = 12;
const RATE: f32 = 0.08;
/// The share of a token's features that each step of training hides, so that none is relied on alone.
const DROPOUT: f32 = 0.3;
/// A smaller gradient is not worth a step.
const NEGLIGIBLE: f32 = 1e-3;

/// The keys of a token's features, with their values.
pub type TokenFeatures = Vec<(u64, f32)>;

#[derive(Serialize, Deserialize)]
pub struct Crf {
    labels: usize,
    rows: FxHashMap<u64, u32>,
    /// A weight for each label in each row. The first rows are those of the label before, and of none.
    weights: Vec<f32>,
}

type Rows = Vec<Vec<(u32, f32)>>;

impl Crf {
    /// AdaGrad on the likelihood. The weights are the mean of the later epochs'.
    pub fn train(
        labels: usize,
        examples: impl Iterator<Item = (Vec<TokenFeatures>, Vec<usize>)>,
    ) -> Self {
        let mut rows = FxHashMap::default();
        let mut row_of = |&(key, value): &(u64, f32)| {
            let next = (labels + 1 + rows.len()) as u32;
            (*rows.entry(key).or_insert(next), value)
        };
        let mut examples: Vec<(Rows, Vec<usize>)> = examples
            .map(|(items, truth)| {
                (
                    items
                        .iter()
                        .map(|features| features.iter().map(&mut row_of).collect())
                        .collect(),
                    truth,
                )
            })
            .collect();
        let size = (labels + 1 + rows.len()) * labels;
        let mut crf = Self { labels, rows, weights: vec![0.0; size] };
        let (mut squares, mut sums, mut random) =
            (vec![0.1; size], vec![0.0; size], fastrand::Rng::with_seed(1));
        for epoch in 0..EPOCHS {
            random.shuffle(&mut examples);
            for (items, truth) in &examples {
                let mut thinned = |features: &Vec<(u32, f32)>| {
                    features
                        .iter()
                        .filter(|_| random.f32() >= DROPOUT)
                        .map(|&(row, value)| (row, value / (1.0 - DROPOUT)))
                        .collect()
                };
                crf.step(&items.iter().map(&mut thinned).collect(), truth, &mut squares);
            }
            if epoch >= EPOCHS / 2 {
                sums.iter_mut()
                    .zip(&crf.weights)
                    .for_each(|(sum, weight)| *sum += weight / (EPOCHS - EPOCHS / 2) as f32);
            }
        }
        Self { weights: sums, ..crf }
    }

    fn row(&self, row: usize) -> &[f32] {
        &self.weights[row * self.labels..][..self.labels]
    }

    /// The first token's score includes that for following nothing.
    fn scores(&self, items: &Rows) -> Vec<f32> {
        let mut scores = vec![0.0; items.len() * self.labels];
        for (at, (item, sums)) in items.iter().zip(scores.chunks_mut(self.labels)).enumerate() {
            for &(row, value) in item.iter().chain((at == 0).then_some(&(self.labels as u32, 1.0)))
            {
                sums.iter_mut()
                    .zip(self.row(row as usize))
                    .for_each(|(sum, weight)| *sum += weight * value);
            }
        }
        scores
    }

    /// The chance of each label at each token, and the expected count of each label after each other.
    fn expectations(&self, items: &Rows) -> [Vec<f32>; 2] {
        let (n, mut odds) = (self.labels, self.scores(items));
        for token_odds in odds.chunks_mut(n) {
            let top = token_odds.iter().copied().fold(f32::MIN, f32::max);
            token_odds.iter_mut().for_each(|score| *score = libm::expf((*score - top).max(-30.0)));
        }
        let moves: Vec<f32> =
            self.weights[..n * n].iter().map(|&weight| libm::expf(weight)).collect();
        let (mut chances, mut scales) = (odds.clone(), Vec::new());
        for at in 0..items.len() {
            let (earlier, current) = chances[..(at + 1) * n].split_at_mut(at * n);
            if let Some(before) = earlier.rchunks(n).next() {
                current.iter_mut().enumerate().for_each(|(to, chance)| {
                    *chance *= (0..n).map(|from| before[from] * moves[from * n + to]).sum::<f32>()
                });
            }
            scales.push(current.iter().sum::<f32>());
            current.iter_mut().for_each(|chance| *chance /= scales[at]);
        }
        let (mut onward, mut counts) = (vec![1.0; n], vec![0.0; n * n]);
        for at in (1..items.len()).rev() {
            let next: Vec<f32> =
                (0..n).map(|to| onward[to] * odds[at * n + to] / scales[at]).collect();
            for from in 0..n {
                let ways = moves[from * n..][..n].iter().zip(&next).map(|(a, b)| a * b);
                let reach = &mut chances[(at - 1) * n + from];
                counts[from * n..]
                    .iter_mut()
                    .zip(ways.clone())
                    .for_each(|(sum, way)| *sum += *reach * way);
                onward[from] = ways.sum();
            }
            chances[at * n..][..n]
                .iter_mut()
                .zip(&next)
                .zip(&odds[at * n..])
                .for_each(|((message, next), odds)| *message *= next * scales[at] / odds);
        }
        chances.iter_mut().zip(onward).for_each(|(chance, onward)| *chance *= onward);
        [chances, counts]
    }

    fn step(&mut self, items: &Rows, truth: &[usize], squares: &mut [f32]) {
        let (n, [mut errors, mut moves]) = (self.labels, self.expectations(items));
        truth.iter().enumerate().for_each(|(at, label)| errors[at * n + label] -= 1.0);
        truth.windows(2).for_each(|two| moves[two[0] * n + two[1]] -= 1.0);
        let mut descend = |first: usize, gradient: &[f32], value: f32| {
            for ((weight, square), slope) in
                self.weights[first..].iter_mut().zip(&mut squares[first..]).zip(gradient)
            {
                *square += (slope * value).powi(2);
                *weight -= RATE * slope * value / square.sqrt();
            }
        };
        descend(0, &moves, 1.0);
        descend(n * n, &errors[..n], 1.0);
        for (item, errors) in items
            .iter()
            .zip(errors.chunks(n))
            .filter(|&(_, errors)| errors.iter().any(|error| error.abs() > NEGLIGIBLE))
        {
            item.iter().for_each(|&(row, value)| descend(row as usize * n, errors, value));
        }
    }

    /// The likeliest labels.
    pub fn tag(&self, items: &[TokenFeatures]) -> Vec<usize> {
        let known = |features: &TokenFeatures| {
            features
                .iter()
                .filter_map(|(key, value)| Some((*self.rows.get(key)?, *value)))
                .collect()
        };
        let (n, mut scores) = (self.labels, self.scores(&items.iter().map(known).collect()));
        let best = |scores: &[f32], at: usize, next: Option<usize>| {
            let score = |from: usize| {
                (from, scores[at * n + from] + next.map_or(0.0, |to| self.weights[from * n + to]))
            };
            (1..n).map(score).fold(
                score(0),
                |best, candidate| if candidate.1 > best.1 { candidate } else { best },
            )
        };
        for place in n..scores.len() {
            scores[place] += best(&scores, place / n - 1, Some(place % n)).1;
        }
        let mut labels = Vec::new();
        (0..items.len())
            .rev()
            .for_each(|at| labels.push(best(&scores, at, labels.last().copied()).0));
        labels.reverse();
        labels
    }

    pub fn digest(&self) -> u64 {
        self.weights.iter().fold(hash::text("crf"), |sum, weight| mix(sum, weight.to_bits().into()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn chances_and_the_best_path_equal_those_of_counting_every_path() {
        let (n, length, mut random) = (3, 4, fastrand::Rng::with_seed(7));
        for _ in 0..20 {
            let weights = (0..(n + 1 + length) * n).map(|_| random.f32() * 4.0 - 2.0).collect();
            let crf =
                Crf { labels: n, rows: (0..).zip(n as u32 + 1..).take(length).collect(), weights };
            let paths = (0..n.pow(length as u32))
                .map(|code| (0..length).map(|at| code / n.pow(at as u32) % n).collect::<Vec<_>>());
            let weight = |path: &[usize]| {
                let before = |at: usize| at.checked_sub(1).map_or(n, |previous| path[previous]);
                (0..length)
                    .map(|at| crf.row(before(at))[path[at]] + crf.row(n + 1 + at)[path[at]])
                    .sum::<f32>()
                    .exp()
            };
            let total: f32 = paths.clone().map(|path| weight(&path)).sum();
            let (mut chances, mut moves) = (vec![0.0; length * n], vec![0.0; n * n]);
            for path in paths.clone() {
                (0..length).for_each(|at| chances[at * n + path[at]] += weight(&path) / total);
                path.windows(2).for_each(|two| moves[two[0] * n + two[1]] += weight(&path) / total);
            }
            let found =
                crf.expectations(&(0..length).map(|at| vec![((n + 1 + at) as u32, 1.0)]).collect());
            assert!(
                found
                    .concat()
                    .iter()
                    .zip([chances, moves].concat())
                    .all(|(a, b)| (a - b).abs() < 1e-4)
            );
            let items: Vec<TokenFeatures> =
                (0..length as u64).map(|key| vec![(key, 1.0)]).collect();
            assert_eq!(Some(crf.tag(&items)), paths.max_by(|a, b| weight(a).total_cmp(&weight(b))));
        }
    }
}
