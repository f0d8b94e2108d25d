//! Rows of numbers in plain memory, and the small f32 layers that work on them.

use std::ops::Range;
use std::slice::{ChunksExact, ChunksExactMut};

use candle_core::{Device, Result, Tensor};
use rten_gemm::{BiasVector, GemmExecutor, GemmInputA, GemmInputB, GemmOptions, PackedBMatrix};
use rten_simd::SimdOp;
use rten_tensor::NdTensorView;
use rten_vecmath::{Normalize, NormalizeOptions, Sum, SumSquareSub};

#[derive(Clone, PartialEq)]
pub struct Matrix {
    pub values: Vec<f32>,
    pub width: usize,
}

impl Matrix {
    pub fn zeros(height: usize, width: usize) -> Self {
        Self { values: vec![0.0; height * width], width }
    }

    pub fn of(tensor: &Tensor) -> Result<Self> {
        Ok(Self { values: tensor.flatten_all()?.to_vec1()?, width: tensor.dim(1)? })
    }

    pub fn into_tensor(self, device: &Device) -> Result<Tensor> {
        let shape = (self.height(), self.width);
        Tensor::from_vec(self.values, shape, device)
    }

    pub fn height(&self) -> usize {
        self.values.len() / self.width
    }

    pub fn row(&self, row: usize) -> &[f32] {
        self.slice(row..row + 1)
    }

    pub fn slice(&self, rows: Range<usize>) -> &[f32] {
        &self.values[rows.start * self.width..rows.end * self.width]
    }

    pub fn rows(&self) -> ChunksExact<'_, f32> {
        self.values.chunks_exact(self.width)
    }

    pub fn rows_mut(&mut self) -> ChunksExactMut<'_, f32> {
        self.values.chunks_exact_mut(self.width)
    }

    pub fn mean(&self, rows: Range<usize>) -> Vec<f32> {
        let (mut mean, share) = (vec![0.0; self.width], 1.0 / rows.len() as f32);
        for row in self.slice(rows).chunks_exact(self.width) {
            mean.iter_mut().zip(row).for_each(|(sum, value)| *sum += share * value);
        }
        mean
    }
}

/// The two tensors of a dense layer or of a norm. A dense layer's weight has a row for each output.
#[derive(Clone)]
pub struct Affine {
    pub weight: Tensor,
    pub bias: Tensor,
}

/// A dense layer that is not rounded to int8.
pub struct ExactDense {
    weights: PackedBMatrix<f32>,
    bias: Vec<f32>,
}

impl ExactDense {
    pub fn new(affine: &Affine) -> Result<Self> {
        let weight = Matrix::of(&affine.weight)?;
        let view = NdTensorView::from_data([weight.height(), weight.width], &weight.values[..]);
        let weights = GemmExecutor::<f32>::new().prepack_b(view.transposed());
        Ok(Self { weights, bias: affine.bias.to_vec1()? })
    }

    pub fn apply(&self, input: &Matrix) -> Matrix {
        let mut output = Matrix::zeros(input.height(), self.bias.len());
        let rows = NdTensorView::from_data([input.height(), input.width], &input.values[..]);
        let options =
            GemmOptions { bias: Some(BiasVector::Row(&self.bias)), ..GemmOptions::default() };
        GemmExecutor::<f32>::new()
            .gemm(
                &mut output.values,
                GemmInputA::Unpacked(rows),
                GemmInputB::Packed(&self.weights),
                options,
            )
            .expect("the shapes were checked on loading");
        output
    }
}

pub struct LayerNorm {
    scale: Vec<f32>,
    bias: Vec<f32>,
    epsilon: f32,
}

impl LayerNorm {
    pub fn new(affine: &Affine, epsilon: f32) -> Result<Self> {
        Ok(Self { scale: affine.weight.to_vec1()?, bias: affine.bias.to_vec1()?, epsilon })
    }

    pub fn apply(&self, row: &mut [f32]) {
        let mean = Sum::new(row).dispatch() / row.len() as f32;
        let variance = SumSquareSub::new(row, mean).dispatch() / row.len() as f32;
        let options = NormalizeOptions {
            pre_scale_bias: mean,
            scale: 1.0 / (variance + self.epsilon).sqrt(),
            element_scale: Some(&self.scale),
            bias: 0.0,
            element_bias: Some(&self.bias),
        };
        Normalize::new_mut(row, options).dispatch();
    }
}
