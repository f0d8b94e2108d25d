//! The layers with their matrix products in int8. Each token is rounded by itself and the sums are
//! exact, so a result does not depend on the batch or on the threads.

mod attention;
mod dense;

use candle_core::{Device, Result};

use super::layer::{Arithmetic, Attention};
use super::matrix::{Affine, LayerNorm, Matrix};
use dense::{QuantizedDense, QuantizedRows};

pub struct Int8;

impl Arithmetic for Int8 {
    type States = Matrix;
    type Input = QuantizedRows;
    type Dense = QuantizedDense;
    type Norm = LayerNorm;

    fn dense(affine: &Affine) -> Result<QuantizedDense> {
        Ok(QuantizedDense::new(&Matrix::of(&affine.weight)?, affine.bias.to_vec1()?))
    }

    fn norm(affine: &Affine, epsilon: f32) -> Result<LayerNorm> {
        LayerNorm::new(affine, epsilon)
    }

    fn from_matrix(matrix: Matrix, _: &Device) -> Result<Matrix> {
        Ok(matrix)
    }

    fn into_matrix(states: Matrix) -> Result<Matrix> {
        Ok(states)
    }

    fn input(states: &Matrix) -> QuantizedRows {
        QuantizedRows::of(states)
    }

    fn multiply(input: &QuantizedRows, dense: &QuantizedDense) -> Result<Matrix> {
        Ok(dense.apply(input))
    }

    fn multiply_and_gelu(input: &QuantizedRows, dense: &QuantizedDense) -> Result<QuantizedRows> {
        Ok(dense.apply_with_gelu(input))
    }

    fn attend(projected: [Matrix; 3], attention: &Attention, lengths: &[usize]) -> Result<Matrix> {
        Ok(attention::attend(projected, attention, lengths))
    }

    fn add_and_normalise(mut change: Matrix, states: &Matrix, norm: &LayerNorm) -> Result<Matrix> {
        for (row, earlier) in change.rows_mut().zip(states.rows()) {
            row.iter_mut().zip(earlier).for_each(|(sum, value)| *sum += value);
            norm.apply(row);
        }
        Ok(change)
    }
}
