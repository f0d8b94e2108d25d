//! Attention within short sentences. Its products are too small for a general kernel, so a vector's
//! lanes hold one query each, and the softmax needs no step across lanes.

use std::array;
use std::ops::Range;

use rten_simd::ops::{BitOps, FloatOps, NumOps};
use rten_simd::{Isa, SimdOp, SimdUnaryOp};
use rten_vecmath::Exp;

use crate::ml::encoder::runtime::batches::rows_of;
use crate::ml::encoder::runtime::transformer::SUMS_AT_ONCE;
use crate::ml::encoder::runtime::transformer::layer::Attention;
use crate::ml::encoder::runtime::transformer::matrix::Matrix;
use crate::ml::encoder::runtime::transformer::relative::CENTRE;

pub fn attend(
    [mut queries, keys, values]: [Matrix; 3],
    attention: &Attention,
    lengths: &[usize],
) -> Matrix {
    let head_size = keys.width / attention.heads;
    for rows in rows_of(lengths) {
        for head in 0..attention.heads {
            let channels = head * head_size..(head + 1) * head_size;
            let head =
                Head { keys: &keys, values: &values, attention, rows: rows.clone(), channels };
            Attend { head, queries: &mut queries }.dispatch();
        }
    }
    queries
}

/// One head of one sentence.
struct Head<'a> {
    keys: &'a Matrix,
    values: &'a Matrix,
    attention: &'a Attention,
    rows: Range<usize>,
    channels: Range<usize>,
}

/// Replaces the head's queries by its output.
struct Attend<'a> {
    head: Head<'a>,
    queries: &'a mut Matrix,
}

impl SimdOp for Attend<'_> {
    type Output = ();

    #[inline(always)]
    fn eval<I: Isa>(self, isa: I) {
        let Self { head, queries } = self;
        let (lanes, width) = (isa.f32().len(), queries.width);
        // A vector for each channel. It holds the queries first, and then their outputs.
        let mut block = vec![0.0; head.channels.len() * lanes];
        let mut scores = Vec::with_capacity(head.rows.len() + SUMS_AT_ONCE);
        for first in head.rows.clone().step_by(lanes) {
            let tokens =
                &mut queries.values[first * width..head.rows.end.min(first + lanes) * width];
            for (lane, token) in tokens.chunks_exact(width).enumerate() {
                for (vector, &value) in
                    block.chunks_exact_mut(lanes).zip(&token[head.channels.clone()])
                {
                    vector[lane] = value;
                }
            }
            head.score(isa, &block, first - head.rows.start, &mut scores);
            let total = exponentiate(isa, &mut scores, head.attention.scale(head.channels.len()));
            head.weigh_values(isa, &scores, total, &mut block);
            for (lane, token) in tokens.chunks_exact_mut(width).enumerate() {
                for (vector, value) in
                    block.chunks_exact(lanes).zip(&mut token[head.channels.clone()])
                {
                    *value = vector[lane];
                }
            }
        }
    }
}

impl Head<'_> {
    /// A vector of scores for each key. `first_query` is a place in the sentence.
    #[inline(always)]
    fn score<I: Isa>(&self, isa: I, queries: &[f32], first_query: usize, scores: &mut Vec<I::F32>) {
        let (ops, length, size) = (isa.f32(), self.rows.len(), self.channels.len());
        let lanes = ops.len();
        scores.clear();
        for first_key in (0..length).step_by(SUMS_AT_ONCE) {
            let keys: [&[f32]; SUMS_AT_ONCE] = array::from_fn(|offset| {
                let row = self.rows.start + (first_key + offset).min(length - 1);
                &self.keys.row(row)[self.channels.start..][..size]
            });
            let mut sums = [ops.zero(); SUMS_AT_ONCE];
            let by_channel = (0..size).zip(queries.chunks_exact(lanes));
            if let Some(relative) = &self.attention.relative {
                // The distances of these queries from these keys, starting at the last key's.
                let start = CENTRE + first_query - (first_key + SUMS_AT_ONCE - 1);
                for (channel, query) in by_channel {
                    let query = ops.load(query);
                    let row = self.channels.start + channel;
                    let distance_keys =
                        &relative.keys.row(row)[start..][..lanes + SUMS_AT_ONCE - 1];
                    let distance_queries =
                        &relative.queries.row(row)[start..][..lanes + SUMS_AT_ONCE - 1];
                    for (offset, sum) in sums.iter_mut().enumerate() {
                        let (key, place) =
                            (ops.splat(keys[offset][channel]), SUMS_AT_ONCE - 1 - offset);
                        *sum = ops.mul_add(
                            query,
                            ops.add(key, ops.load(&distance_keys[place..])),
                            *sum,
                        );
                        *sum = ops.mul_add(key, ops.load(&distance_queries[place..]), *sum);
                    }
                }
            } else {
                for (channel, query) in by_channel {
                    let query = ops.load(query);
                    for (sum, key) in sums.iter_mut().zip(keys) {
                        *sum = ops.mul_add(query, ops.splat(key[channel]), *sum);
                    }
                }
            }
            scores.extend_from_slice(&sums);
        }
        scores.truncate(length);
    }

    #[inline(always)]
    fn weigh_values<I: Isa>(&self, isa: I, weights: &[I::F32], total: I::F32, output: &mut [f32]) {
        let ops = isa.f32();
        let tokens = self.values.slice(self.rows.clone());
        let firsts = self.channels.clone().step_by(SUMS_AT_ONCE);
        for (first_channel, output) in firsts.zip(output.chunks_exact_mut(SUMS_AT_ONCE * ops.len()))
        {
            let mut sums = [ops.zero(); SUMS_AT_ONCE];
            for (&weight, token) in weights.iter().zip(tokens.chunks_exact(self.values.width)) {
                for (sum, &value) in sums.iter_mut().zip(&token[first_channel..][..SUMS_AT_ONCE]) {
                    *sum = ops.mul_add(weight, ops.splat(value), *sum);
                }
            }
            for (sum, vector) in sums.into_iter().zip(output.chunks_exact_mut(ops.len())) {
                ops.store(ops.div(sum, total), vector);
            }
        }
    }
}

/// The softmax, but for the division by the total that it returns.
#[inline(always)]
fn exponentiate<I: Isa>(isa: I, scores: &mut [I::F32], scale: f32) -> I::F32 {
    // Lower powers would give subnormal numbers, which are slow.
    const LOWEST_POWER: f32 = -40.0;
    let ops = isa.f32();
    let (mut highest, mut total) = (scores[0], ops.zero());
    for &score in &*scores {
        highest = ops.max(highest, score);
    }
    for score in scores {
        let power = ops.mul(ops.sub(*score, highest), ops.splat(scale));
        *score = Exp::apply(isa, ops.max(power, ops.splat(LOWEST_POWER)));
        total = ops.add(total, *score);
    }
    total
}
