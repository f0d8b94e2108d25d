//! GELU and its gradient as one vectorised pass each. candle's own take longer than the matrix products.

use candle_core::{CpuStorage, CustomOp1, Layout, Result, Shape, Tensor};
use multiversion::multiversion;

use crate::ml::linear::exp;

pub fn gelu(input: &Tensor) -> Result<Tensor> {
    if input.device().is_cpu() {
        input.contiguous()?.apply_op1(Gelu { is_slope: false })
    } else {
        input.gelu_erf()
    }
}

struct Gelu {
    is_slope: bool,
}

impl CustomOp1 for Gelu {
    fn name(&self) -> &'static str {
        "gelu"
    }

    fn cpu_fwd(&self, storage: &CpuStorage, layout: &Layout) -> Result<(CpuStorage, Shape)> {
        let mut values = storage.as_slice::<f32>()?[layout.start_offset()..]
            [..layout.shape().elem_count()]
            .to_vec();
        apply(&mut values, self.is_slope);
        Ok((CpuStorage::F32(values), layout.shape().clone()))
    }

    fn bwd(&self, input: &Tensor, _: &Tensor, gradient: &Tensor) -> Result<Option<Tensor>> {
        input.apply_op1_no_bwd(&Self { is_slope: true })?.mul(gradient).map(Some)
    }
}

/// The normal distribution by Abramowitz and Stegun's formula 26.2.17.
#[multiversion(targets("x86_64+avx2"))]
fn apply(values: &mut [f32], is_slope: bool) {
    for x in values {
        let (density, t) = (0.398_942_3 * exp(-0.5 * *x * *x), 1.0 / (1.0 + 0.231_641_9 * x.abs()));
        let tail = density
            * t
            * (0.319_381_53
                + t * (-0.356_563_78 + t * (1.781_477_9 + t * (-1.821_255_9 + t * 1.330_274_5))));
        let below = if *x > 0.0 { 1.0 - tail } else { tail };
        *x = if is_slope { below + *x * density } else { below * *x };
    }
}

#[cfg(test)]
mod tests {
    use candle_core::{Device, Var};

    #[test]
    fn values_and_gradients_are_those_of_candle() {
        let input = Var::new(
            (-120..120).map(|tenths| tenths as f32 / 10.0).collect::<Vec<_>>(),
            &Device::Cpu,
        )
        .unwrap();
        let [ours, theirs] = [super::gelu(&input), input.gelu_erf()].map(|output| {
            let output = output.unwrap();
            let gradients = output.sum_all().unwrap().backward().unwrap();
            [&output, gradients.get(&input).unwrap()]
                .map(|tensor| tensor.to_vec1::<f32>().unwrap())
                .concat()
        });
        assert!(ours.iter().zip(theirs).all(|(a, b)| (a - b).abs() < 1e-4));
    }
}
