//! Attention within short sentences. Its products are too small for a general kernel, so a vector's
//! lanes hold one query each, and the softmax needs no step across lanes.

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
        let keys = head.grouped_keys();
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
            scores.clear();
            for group in keys.chunks_exact(head.channels.len()) {
                let last_key = head.rows.start + scores.len() + SUMS_AT_ONCE - 1;
                head.score(isa, &block, group, first as isize - last_key as isize, &mut scores);
            }
            scores.truncate(head.rows.len());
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
    /// For each group of keys and each channel, the keys' values. The last group is filled up with zeros.
    #[inline(always)]
    fn grouped_keys(&self) -> Vec<[f32; SUMS_AT_ONCE]> {
        let size = self.channels.len();
        let mut grouped = vec![[0.0; SUMS_AT_ONCE]; self.rows.len().div_ceil(SUMS_AT_ONCE) * size];
        let groups = self.keys.slice(self.rows.clone()).chunks(SUMS_AT_ONCE * self.keys.width);
        for (tokens, group) in groups.zip(grouped.chunks_exact_mut(size)) {
            for (place, token) in (0..SUMS_AT_ONCE).zip(tokens.chunks_exact(self.keys.width)) {
                for (keys, &value) in group.iter_mut().zip(&token[self.channels.clone()]) {
                    keys[place] = value;
                }
            }
        }
        grouped
    }

    /// Adds a vector of scores for each key of a group. `distance` is that of the first query from its last key.
    #[inline(always)]
    fn score<I: Isa>(
        &self,
        isa: I,
        queries: &[f32],
        group: &[[f32; SUMS_AT_ONCE]],
        distance: isize,
        scores: &mut Vec<I::F32>,
    ) {
        let ops = isa.f32();
        let by_channel = queries.chunks_exact(ops.len()).zip(group);
        let mut sums = [ops.zero(); SUMS_AT_ONCE];
        if let Some(relative) = &self.attention.relative {
            let (start, count) =
                (CENTRE.wrapping_add_signed(distance), ops.len() + SUMS_AT_ONCE - 1);
            for ((query, keys), channel) in by_channel.zip(self.channels.clone()) {
                let query = ops.load(query);
                let distance_keys = &relative.keys.row(channel)[start..][..count];
                let distance_queries = &relative.queries.row(channel)[start..][..count];
                for (offset, (sum, &key)) in sums.iter_mut().zip(keys).enumerate() {
                    let (key, place) = (ops.splat(key), SUMS_AT_ONCE - 1 - offset);
                    *sum =
                        ops.mul_add(query, ops.add(key, ops.load(&distance_keys[place..])), *sum);
                    *sum = ops.mul_add(key, ops.load(&distance_queries[place..]), *sum);
                }
            }
        } else {
            for (query, keys) in by_channel {
                let query = ops.load(query);
                for (sum, &key) in sums.iter_mut().zip(keys) {
                    *sum = ops.mul_add(query, ops.splat(key), *sum);
                }
            }
        }
        // Handing the array over whole would keep it out of the registers.
        for sum in &sums {
            scores.push(*sum);
        }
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
            for (&sum, vector) in sums.iter().zip(output.chunks_exact_mut(ops.len())) {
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
