//! Dense layers in int8, with a scale for each token and one for each output.

use multiversion::multiversion;
use rten_gemm::{
    GemmExecutor, GemmInputA, GemmInputB, GemmUninitOptions, PackedAMatrix, PackedBMatrix,
    QuantParams,
};
use rten_simd::{SimdOp, SimdUnaryOp};
use rten_tensor::NdTensorView;
use rten_tensor::prelude::*;
use rten_vecmath::{Gelu, MinMax, Quantize};

use crate::ml::encoder::runtime::transformer::layer::Activation;
use crate::ml::encoder::runtime::transformer::matrix::Matrix;

/// It takes the fastest instructions that this processor has.
fn gemm() -> GemmExecutor<u8, i8, i32> {
    GemmExecutor::new()
}

pub struct QuantizedRows {
    packed: PackedAMatrix<u8>,
    scales: Vec<f32>,
}

impl QuantizedRows {
    pub fn of(states: &Matrix) -> Self {
        let mut bytes = Vec::with_capacity(states.values.len());
        let (mut scales, mut zero_points) = (Vec::new(), Vec::new());
        let mut row_bytes = Vec::with_capacity(states.width);
        for row in states.rows() {
            let (least, most) = MinMax::new(row).dispatch();
            let scale = ((most.max(0.0) - least.min(0.0)) / 255.0).max(f32::MIN_POSITIVE);
            let zero_point = (-least.min(0.0) / scale).round() as u8;
            let output = &mut row_bytes.spare_capacity_mut()[..row.len()];
            bytes.extend_from_slice(Quantize::new(row, output, 1.0 / scale, zero_point).dispatch());
            scales.push(scale);
            zero_points.push(zero_point);
        }
        let view = NdTensorView::from_data([states.height(), states.width], &bytes[..]);
        let packed = gemm().prepack_a_quantized(view, QuantParams { zero_point: &zero_points });
        Self { packed: packed.expect("each row has a zero point"), scales }
    }
}

pub struct QuantizedDense {
    weights: PackedBMatrix<i8>,
    scales: Vec<f32>,
    bias: Vec<f32>,
}

impl QuantizedDense {
    pub fn new(weight: &Matrix, bias: Vec<f32>) -> Self {
        // Without VNNI, x86 adds pairs of products in 16 bits, which hold no larger weights.
        let largest = if gemm().may_saturate() { 63.0 } else { 127.0 };
        let (mut bytes, mut scales) = (Vec::with_capacity(weight.values.len()), Vec::new());
        for row in weight.rows() {
            let (least, most) = MinMax::new(row).dispatch();
            let scale = (most.max(-least) / largest).max(f32::MIN_POSITIVE);
            bytes.extend(row.iter().map(|value| (value / scale).round_ties_even() as i8));
            scales.push(scale);
        }
        let view = NdTensorView::from_data([weight.height(), weight.width], &bytes[..]);
        Self { weights: gemm().prepack_b(view.transposed()), scales, bias }
    }

    pub fn apply(&self, input: &QuantizedRows, activation: Activation) -> Matrix {
        let width = self.bias.len();
        let count = input.scales.len() * width;
        let mut buffer = Vec::with_capacity(count);
        let sums = gemm()
            .gemm_uninit(
                &mut buffer.spare_capacity_mut()[..count],
                GemmInputA::Packed(&input.packed),
                GemmInputB::Packed(&self.weights),
                GemmUninitOptions::default(),
            )
            .expect("the shapes were checked on loading");
        let mut values = Vec::with_capacity(count);
        for (sums, &token_scale) in sums.chunks_exact(width).zip(&input.scales) {
            let start = values.len();
            rescale(sums, token_scale, self, &mut values);
            if activation == Activation::Gelu {
                Gelu {}.map_mut(&mut values[start..]);
            }
        }
        Matrix { values, width }
    }
}

#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
fn rescale(sums: &[i32], token_scale: f32, dense: &QuantizedDense, values: &mut Vec<f32>) {
    let outputs = sums.iter().zip(&dense.scales).zip(&dense.bias);
    values.extend(outputs.map(|((&sum, scale), bias)| sum as f32 * token_scale * scale + bias));
}
