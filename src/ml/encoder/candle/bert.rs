//! The encoder. A batch is its sentences' tokens one after the other, so nothing is padded.

use std::ops::Range;

use candle_core::{D, Device, Result, Tensor};
use candle_nn::ops;
use rayon::prelude::*;

use super::gelu::gelu;

const BATCH_TOKENS: usize = 512;
/// The matrix product takes another path for fewer rows, and a result must not depend on its batch.
const MIN_ROWS: usize = 80;

/// The weight and the bias of the query, the key, the value, their output and its norm, and then of the
/// two dense layers and their norm.
pub type Layer = Vec<Tensor>;

pub struct Bert {
    pub words: Tensor,
    pub positions: Tensor,
    pub segments: Option<Tensor>,
    pub norm: Vec<Tensor>,
    pub layers: Vec<Layer>,
    pub heads: usize,
    pub epsilon: f32,
    pub first_position: u32,
    /// The most tokens of a sentence.
    pub window: usize,
    pub width: usize,
}

#[derive(Clone, Default)]
pub struct Tokens {
    pub ids: Vec<u32>,
    /// So many at the end are in the second segment.
    pub second: usize,
}

pub fn linear(input: &Tensor, affine: &[Tensor]) -> Result<Tensor> {
    let rows = input.dim(0)?;
    let padded = input.pad_with_zeros(
        0,
        0,
        if affine[0].track_op() { 0 } else { MIN_ROWS.saturating_sub(rows) },
    )?;
    padded.matmul(&affine[0].t()?)?.narrow(0, 0, rows)?.broadcast_add(&affine[1])
}

/// The rows of each sentence of a batch.
pub fn rows_of(lengths: &[usize]) -> impl Iterator<Item = Range<usize>> {
    lengths.iter().scan(0, |end, length| Some(std::mem::replace(end, *end + length)..*end))
}

/// Has `work` do batches of about the same number of tokens, on all cores. The results keep the items' order.
pub fn in_batches<I: Sync, O: Send>(
    items: &[I],
    length: impl Fn(&I) -> usize,
    work: impl Fn(&[I]) -> crate::ml::encoder::Result<Vec<O>> + Sync,
) -> crate::ml::encoder::Result<Vec<O>> {
    let mut tokens = 0;
    let is_last = |item: &I| {
        tokens = if tokens >= BATCH_TOKENS { 0 } else { tokens } + length(item);
        tokens >= BATCH_TOKENS
    };
    let batches: Vec<&[I]> = items.split_inclusive(is_last).collect();
    let done = batches
        .into_par_iter()
        .with_max_len(1)
        .map(&work)
        .collect::<crate::ml::encoder::Result<Vec<_>>>()?;
    Ok(done.into_iter().flatten().collect())
}

impl Bert {
    pub fn device(&self) -> &Device {
        self.words.device()
    }

    pub fn embed(&self, batch: &[&Tokens]) -> Result<Tensor> {
        let look_up = |table: &Tensor, row: &dyn Fn(&Tokens, usize) -> u32| {
            let rows = batch.iter().flat_map(|text| (0..text.ids.len()).map(|at| row(text, at)));
            table.index_select(&Tensor::from_iter(rows, self.device())?, 0)
        };
        let mut sum = (look_up(&self.words, &|text, at| text.ids[at])?
            + look_up(&self.positions, &|_, at| self.first_position + at as u32)?)?;
        if let Some(table) = &self.segments {
            let last = table.dim(0)? as u32 - 1;
            sum = (sum
                + look_up(table, &|text, at| {
                    u32::from(at + text.second >= text.ids.len()).min(last)
                })?)?;
        }
        self.normalise(&sum, &self.norm)
    }

    /// The last layer's states.
    pub fn encode(&self, batch: &[&Tokens]) -> Result<Tensor> {
        self.through(
            &self.layers,
            self.embed(batch)?,
            &batch.iter().map(|text| text.ids.len()).collect::<Vec<_>>(),
        )
    }

    pub fn through(&self, layers: &[Layer], states: Tensor, lengths: &[usize]) -> Result<Tensor> {
        layers.iter().try_fold(states, |states, layer| {
            let [
                query,
                key,
                value,
                attention_output,
                attention_norm,
                widening,
                narrowing,
                output_norm,
            ] = layer.as_chunks::<2>().0
            else {
                unreachable!("a layer has eight parts")
            };
            let [query, key, value] = [query, key, value].map(|part| linear(&states, part));
            let attended =
                linear(&self.attend([query?, key?, value?], lengths)?, attention_output)?;
            let states = self.normalise(&(attended + states)?, attention_norm)?;
            let inner = gelu(&linear(&states, widening)?)?;
            self.normalise(&(linear(&inner, narrowing)? + states)?, output_norm)
        })
    }

    fn attend(&self, all: [Tensor; 3], lengths: &[usize]) -> Result<Tensor> {
        let size = self.width / self.heads;
        let within = |rows: Range<usize>| {
            let [query, key, value] = all.each_ref().map(|projected| {
                projected
                    .narrow(0, rows.start, rows.len())?
                    .reshape((rows.len(), self.heads, size))?
                    .transpose(0, 1)?
                    .contiguous()
            });
            let scores = (query?.matmul(&key?.t()?)? / (size as f64).sqrt())?;
            let shares = if scores.track_op() {
                ops::softmax(&scores, D::Minus1)
            } else {
                ops::softmax_last_dim(&scores)
            };
            shares?.matmul(&value?)?.transpose(0, 1)?.reshape((rows.len(), self.width))
        };
        Tensor::cat(&rows_of(lengths).map(within).collect::<Result<Vec<_>>>()?, 0)
    }

    /// candle's fused norm and softmax pass no gradient back, and say nothing of it.
    fn normalise(&self, states: &Tensor, affine: &[Tensor]) -> Result<Tensor> {
        let norm = if affine[0].track_op() { ops::layer_norm_slow } else { ops::layer_norm };
        norm(states, &affine[0], &affine[1], self.epsilon)
    }
}

#[cfg(test)]
mod tests {
    use super::super::files::Loaded;
    use crate::ml::encoder::Task;

    /// `benches/encoder_reference.py` writes the expected states with Python's `transformers`.
    #[test]
    fn the_states_are_those_of_transformers_in_any_batch() {
        let expected: Vec<(String, Vec<u32>, Vec<[f32; 2]>)> =
            serde_json::from_str(include_str!("../../../../tests/encoder_reference.json")).unwrap();
        let Loaded { bert, tokenizer, .. } =
            Loaded::named("sentence-transformers/all-MiniLM-L6-v2", Task::Pairs, &|| ()).unwrap();
        let tokens = |text: &str| super::Tokens {
            ids: tokenizer.encode(text, true).unwrap().get_ids().into(),
            second: 0,
        };
        let all: Vec<_> = expected.iter().map(|(text, ..)| tokens(text)).collect();
        let together =
            bert.encode(&all.iter().cycle().take(5 * all.len()).collect::<Vec<_>>()).unwrap();
        let mut together = together.to_vec2::<f32>().unwrap().into_iter();
        for (text, (_, ids, ends)) in all.iter().zip(&expected) {
            assert_eq!(&text.ids, ids);
            for (state, [first, last]) in
                bert.encode(&[text]).unwrap().to_vec2::<f32>().unwrap().into_iter().zip(ends)
            {
                assert!(
                    (state[0] - first).abs() < 1e-4 && (state[bert.width - 1] - last).abs() < 1e-4
                );
                assert!(together.next() == Some(state));
            }
        }
    }
}
