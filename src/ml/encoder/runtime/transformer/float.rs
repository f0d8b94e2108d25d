//! The layers in f32, on candle. They can be trained, and can run on a GPU.

use std::ops::Range;

use candle_core::{D, Device, Result, Tensor};
use candle_nn::ops;

use super::gelu::gelu;
use super::layer::{Arithmetic, Attention};
use super::matrix::{Affine, Matrix};
use super::relative::{CENTRE, RelativePositions};
use crate::ml::encoder::runtime::batches::rows_of;

/// The matrix product takes another path for fewer rows, and a result must not depend on its batch.
const MIN_ROWS: usize = 80;

pub struct Float;

pub fn linear(input: &Tensor, weight: &Tensor, bias: &Tensor) -> Result<Tensor> {
    let rows = input.dim(0)?;
    let padding = if weight.track_op() { 0 } else { MIN_ROWS.saturating_sub(rows) };
    input
        .pad_with_zeros(0, 0, padding)?
        .matmul(&weight.t()?)?
        .narrow(0, 0, rows)?
        .broadcast_add(bias)
}

impl Arithmetic for Float {
    type States = Tensor;
    type Input = Tensor;
    type Dense = Affine;
    type Norm = (Affine, f32);

    fn dense(affine: &Affine) -> Result<Affine> {
        Ok(affine.clone())
    }

    fn norm(affine: &Affine, epsilon: f32) -> Result<Self::Norm> {
        Ok((affine.clone(), epsilon))
    }

    fn from_matrix(matrix: Matrix, device: &Device) -> Result<Tensor> {
        matrix.into_tensor(device)
    }

    fn into_matrix(states: Tensor) -> Result<Matrix> {
        Matrix::of(&states)
    }

    fn input(states: &Tensor) -> Tensor {
        states.clone()
    }

    fn multiply(input: &Tensor, dense: &Affine) -> Result<Tensor> {
        linear(input, &dense.weight, &dense.bias)
    }

    fn multiply_and_gelu(input: &Tensor, dense: &Affine) -> Result<Tensor> {
        gelu(&Self::multiply(input, dense)?)
    }

    fn attend(projected: [Tensor; 3], attention: &Attention, lengths: &[usize]) -> Result<Tensor> {
        let width = projected[0].dim(1)?;
        let head_size = width / attention.heads;
        let within = |rows: Range<usize>| {
            let [queries, keys, values] = projected.each_ref().map(|all| {
                let by_head = all.narrow(0, rows.start, rows.len())?.reshape((
                    rows.len(),
                    attention.heads,
                    head_size,
                ))?;
                by_head.transpose(0, 1)?.contiguous()
            });
            let (queries, keys) = (queries?, keys?);
            let mut scores = queries.matmul(&keys.t()?)?;
            if let Some(relative) = &attention.relative {
                scores = (scores + relative_scores(&queries, &keys, relative)?)?;
            }
            let scores = (scores * f64::from(attention.scale(head_size)))?;
            // candle's fused softmax and norm pass no gradient back, and say nothing of it.
            let shares = if scores.track_op() {
                ops::softmax(&scores, D::Minus1)
            } else {
                ops::softmax_last_dim(&scores)
            };
            shares?.matmul(&values?)?.transpose(0, 1)?.reshape((rows.len(), width))
        };
        Tensor::cat(&rows_of(lengths).map(within).collect::<Result<Vec<_>>>()?, 0)
    }

    fn add_and_normalise(
        change: Tensor,
        states: &Tensor,
        (affine, epsilon): &Self::Norm,
    ) -> Result<Tensor> {
        let norm = if affine.weight.track_op() { ops::layer_norm_slow } else { ops::layer_norm };
        norm(&(change + states)?, &affine.weight, &affine.bias, *epsilon)
    }
}

/// Takes one sentence's queries and keys by head.
fn relative_scores(
    queries: &Tensor,
    keys: &Tensor,
    relative: &RelativePositions,
) -> Result<Tensor> {
    let (heads, length, head_size) = queries.dims3()?;
    let device = queries.device();
    let used = CENTRE + 1 - length..CENTRE + length;
    let products = |tokens: &Tensor, table: &Matrix, distance: fn(isize, isize) -> isize| {
        let columns: Vec<f32> = table.rows().flat_map(|row| &row[used.clone()]).copied().collect();
        let by_distance =
            tokens.matmul(&Tensor::from_vec(columns, (heads, head_size, used.len()), device)?)?;
        let last = length as isize - 1;
        let places = (0..=last)
            .flat_map(|token| (0..=last).map(move |other| (last + distance(token, other)) as u32));
        let places = Tensor::from_iter(places, device)?.reshape((length, length))?;
        by_distance.gather(&places.broadcast_left(heads)?.contiguous()?, 2)
    };
    products(queries, &relative.keys, |query, key| query - key)?
        + products(keys, &relative.queries, |key, query| query - key)?.t()?
}
