//! The layers from a sentence's states to the log-odds of its facts.

use candle_core::{Result, Tensor};

use super::window::Window;
use crate::ml::encoder::runtime::batches::rows_of;
use crate::ml::encoder::runtime::transformer::{gelu, linear};

const HIDDEN: usize = 192;
/// The mean that is taken off the features and their scale, which are not trained; then two dense layers.
pub const TENSORS: usize = 6;
pub const FIXED: usize = 2;

pub fn shapes(features: usize, outputs: usize) -> [Vec<usize>; TENSORS] {
    [
        vec![features],
        vec![features],
        vec![HIDDEN, features],
        vec![HIDDEN],
        vec![outputs, HIDDEN],
        vec![outputs],
    ]
}

/// Each sentence as the mean states of its four spans, side by side.
pub fn pooled(states: &Tensor, windows: &[&Window]) -> Result<Tensor> {
    let lengths: Vec<usize> = windows.iter().map(|window| window.len()).collect();
    let of_one = |(window, rows): (&&Window, std::ops::Range<usize>)| {
        let shares = window.spans.iter().flat_map(|span| {
            (0..rows.len()).map(|at| if span.contains(&at) { 1.0 / span.len() as f32 } else { 0.0 })
        });
        let shares = Tensor::from_iter(shares, states.device())?
            .reshape((window.spans.len(), rows.len()))?;
        shares.matmul(&states.narrow(0, rows.start, rows.len())?)?.reshape((1, ()))
    };
    Tensor::cat(&windows.iter().zip(rows_of(&lengths)).map(of_one).collect::<Result<Vec<_>>>()?, 0)
}

/// `thin` is the dropout.
pub fn logits(
    head: &[Tensor],
    features: &Tensor,
    mut thin: impl FnMut(Tensor) -> Result<Tensor>,
) -> Result<Tensor> {
    let [[mean, scale], hidden, output] = head.as_chunks().0 else {
        unreachable!("a head has three parts")
    };
    let scaled = thin(features.broadcast_sub(mean)?.broadcast_mul(scale)?)?;
    linear(&thin(gelu(&linear(&scaled, &hidden[0], &hidden[1])?)?)?, &output[0], &output[1])
}
