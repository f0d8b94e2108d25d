//! Dense layers in int8, with a scale for each token and one for each output.

use multiversion::multiversion;
use rten_gemm::{
    GemmExecutor, GemmInputA, GemmInputB, GemmUninitOptions, PackedAMatrix, PackedBMatrix,
    QuantParams,
};
use rten_simd::ops::{BitOps, NumOps};
use rten_simd::{Isa, SimdOp, SimdUnaryOp};
use rten_tensor::NdTensorView;
use rten_vecmath::{MinMax, Quantize};

use crate::ml::encoder::runtime::transformer::matrix::Matrix;

thread_local! {
    /// It asks the processor for its fastest instructions, which is slow in a virtual machine.
    static GEMM: GemmExecutor<u8, i8, i32> = GemmExecutor::new();
}

pub struct QuantizedRows {
    packed: PackedAMatrix<u8>,
    scales: Vec<f32>,
}

/// Takes rows one at a time, while each is still in the processor's nearest cache.
struct Quantizer {
    bytes: Vec<u8>,
    row_bytes: Vec<u8>,
    scales: Vec<f32>,
    zero_points: Vec<u8>,
}

impl Quantizer {
    fn new(height: usize, width: usize) -> Self {
        Self {
            bytes: Vec::with_capacity(height * width),
            row_bytes: Vec::with_capacity(width),
            scales: Vec::with_capacity(height),
            zero_points: Vec::with_capacity(height),
        }
    }

    fn add(&mut self, row: &[f32]) {
        let (least, most) = MinMax::new(row).dispatch();
        let scale = ((most.max(0.0) - least.min(0.0)) / 255.0).max(f32::MIN_POSITIVE);
        let zero_point = (0.5 - least.min(0.0) / scale) as u8;
        let output = &mut self.row_bytes.spare_capacity_mut()[..row.len()];
        self.bytes
            .extend_from_slice(Quantize::new(row, output, 1.0 / scale, zero_point).dispatch());
        self.scales.push(scale);
        self.zero_points.push(zero_point);
    }

    fn finish(self, width: usize) -> QuantizedRows {
        let view = NdTensorView::from_data([self.scales.len(), width], &self.bytes[..]);
        let packed = GEMM.with(|gemm| {
            gemm.prepack_a_quantized(view, QuantParams { zero_point: &self.zero_points })
        });
        QuantizedRows { packed: packed.expect("each row has a zero point"), scales: self.scales }
    }
}

impl QuantizedRows {
    pub fn of(states: &Matrix) -> Self {
        let mut quantizer = Quantizer::new(states.height(), states.width);
        states.rows().for_each(|row| quantizer.add(row));
        quantizer.finish(states.width)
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
        let largest = if GEMM.with(GemmExecutor::may_saturate) { 63.0 } else { 127.0 };
        let (mut bytes, mut scales) = (vec![0; weight.values.len()], Vec::new());
        for (row, bytes) in weight.rows().zip(bytes.chunks_exact_mut(weight.width)) {
            let (least, most) = MinMax::new(row).dispatch();
            let scale = (most.max(-least) / largest).max(f32::MIN_POSITIVE);
            round(row, scale, bytes);
            scales.push(scale);
        }
        let view = NdTensorView::from_data([weight.height(), weight.width], &bytes[..]);
        Self { weights: GEMM.with(|gemm| gemm.prepack_b(view.transposed())), scales, bias }
    }

    /// Gives `take` each token's sums of products, and its scale.
    fn multiply(&self, input: &QuantizedRows, mut take: impl FnMut(&[i32], f32)) {
        let count = input.scales.len() * self.bias.len();
        let mut buffer = Vec::with_capacity(count);
        let output = &mut buffer.spare_capacity_mut()[..count];
        let (tokens, weights) =
            (GemmInputA::Packed(&input.packed), GemmInputB::Packed(&self.weights));
        let sums = GEMM
            .with(|gemm| gemm.gemm_uninit(output, tokens, weights, GemmUninitOptions::default()));
        let sums = sums.expect("the shapes were checked on loading");
        sums.chunks_exact(self.bias.len())
            .zip(&input.scales)
            .for_each(|(sums, &scale)| take(sums, scale));
    }

    pub fn apply(&self, input: &QuantizedRows) -> Matrix {
        let mut values = Vec::with_capacity(input.scales.len() * self.bias.len());
        self.multiply(input, |sums, scale| rescale(sums, scale, self, &mut values));
        Matrix { values, width: self.bias.len() }
    }

    pub fn apply_with_gelu(&self, input: &QuantizedRows) -> QuantizedRows {
        let width = self.bias.len();
        let (mut quantizer, mut row) = (Quantizer::new(input.scales.len(), width), Vec::new());
        self.multiply(input, |sums, scale| {
            row.clear();
            rescale(sums, scale, self, &mut row);
            RoughGelu.map_mut(&mut row);
            quantizer.add(&row);
        });
        quantizer.finish(width)
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn round(weights: &[f32], scale: f32, bytes: &mut [i8]) {
    for (byte, weight) in bytes.iter_mut().zip(weights) {
        *byte = (weight / scale).round_ties_even() as i8;
    }
}

#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
fn rescale(sums: &[i32], token_scale: f32, dense: &QuantizedDense, values: &mut Vec<f32>) {
    let outputs = sums.iter().zip(&dense.scales).zip(&dense.bias);
    values.extend(outputs.map(|((&sum, scale), bias)| sum as f32 * token_scale * scale + bias));
}

/// GELU to within 0.0003, which is far less than int8 rounds off, with no division and no exponential.
struct RoughGelu;

impl SimdUnaryOp<f32> for RoughGelu {
    #[inline(always)]
    fn eval<I: Isa>(&self, isa: I, x: I::F32) -> I::F32 {
        // A minimax fit of the normal distribution by odd powers, the highest first.
        const REACH: f32 = 4.0;
        const COEFFICIENTS: [f32; 7] = [
            2.260_159e-8,
            -1.589_504e-6,
            4.777_715e-5,
            -8.123_137e-4,
            8.764_288e-3,
            -6.455_568e-2,
            0.397_871_1,
        ];
        let ops = isa.f32();
        let clamped = ops.clamp(x, ops.splat(-REACH), ops.splat(REACH));
        let (square, mut sum) = (ops.mul(clamped, clamped), ops.splat(COEFFICIENTS[0]));
        for &coefficient in &COEFFICIENTS[1..] {
            sum = ops.mul_add(sum, square, ops.splat(coefficient));
        }
        ops.mul(x, ops.mul_add(sum, clamped, ops.splat(0.5)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_rough_gelu_is_near_the_exact_one() {
        for x in (-2000..2000).map(|hundredths| hundredths as f32 / 100.0) {
            assert!(
                (RoughGelu.scalar_eval(x) - rten_vecmath::Gelu {}.scalar_eval(x)).abs() < 3e-4,
                "{x}"
            );
        }
    }
}
