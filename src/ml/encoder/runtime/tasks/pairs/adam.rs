//! AdamW with all its state in plain vectors, so that it can be saved. candle's keeps its own private.

use std::io::{self, Write};
use std::path::Path;

use multiversion::multiversion;
use rten_simd::SimdOp;
use rten_vecmath::SumSquare;
use serde::{Deserialize, Serialize};

use crate::util::files::write_atomically;
use crate::util::hash;

const DECAYS: [f32; 2] = [0.9, 0.98];
const WEIGHT_DECAY: f32 = 0.01;
const MAX_NORM: f32 = 2.0;
/// The share of the steps over which the rate rises. Then it falls to nothing.
const WARM_UP: f32 = 0.08;

pub struct RateSchedule {
    pub steps: usize,
    /// For each tensor.
    pub rates: Vec<f32>,
}

#[derive(Serialize, Deserialize)]
pub struct Adam {
    pub steps: usize,
    pub values: Vec<Vec<f32>>,
    /// The running means of the gradients, and of their squares.
    moments: Vec<[Vec<f32>; 2]>,
}

impl Adam {
    pub fn new(values: Vec<Vec<f32>>) -> Self {
        Self {
            steps: 0,
            moments: values
                .iter()
                .map(|tensor| [vec![0.0; tensor.len()], vec![0.0; tensor.len()]])
                .collect(),
            values,
        }
    }

    /// Takes the gradients of each part of a batch.
    pub fn step(&mut self, parts: Vec<Vec<Vec<f32>>>, scale: f32, schedule: &RateSchedule) {
        let add = |mut sums: Vec<Vec<f32>>, part: Vec<Vec<f32>>| {
            for (sums, part) in sums.iter_mut().zip(part) {
                sums.iter_mut().zip(part).for_each(|(sum, value)| *sum += value);
            }
            sums
        };
        let gradients = parts.into_iter().reduce(add).unwrap_or_default();
        let norm = gradients
            .iter()
            .map(|gradient| SumSquare::new(gradient).dispatch())
            .sum::<f32>()
            .sqrt();
        let scale = scale.min(MAX_NORM / norm);
        self.steps += 1;
        let done = (self.steps as f32 - 0.5) / schedule.steps as f32;
        let decay = (done / WARM_UP).min((1.0 - done) / (1.0 - WARM_UP));
        let unbiased = DECAYS.map(|decay| 1.0 / (1.0 - libm::powf(decay, self.steps as f32)));
        for (((values, moments), gradient), rate) in
            self.values.iter_mut().zip(&mut self.moments).zip(gradients).zip(&schedule.rates)
        {
            update(values, moments, &gradient, StepSize { scale, rate: rate * decay, unbiased });
        }
    }

    pub fn save(&self, path: &Path) -> io::Result<()> {
        let bytes = postcard::to_stdvec(self).expect("it is plain data");
        write_atomically(path, |file| {
            [&hash::bytes(&bytes).to_le_bytes()[..], &bytes]
                .into_iter()
                .try_for_each(|part| file.write_all(part))
        })
    }

    /// None if it is missing or damaged.
    pub fn load(path: &Path) -> Option<Self> {
        let bytes = std::fs::read(path).ok()?;
        let (checksum, body) = bytes.split_first_chunk()?;
        if u64::from_le_bytes(*checksum) != hash::bytes(body) {
            return None;
        }
        postcard::from_bytes(body).ok()
    }
}

struct StepSize {
    /// Of the gradient.
    scale: f32,
    rate: f32,
    /// What makes up for the moments' start at zero.
    unbiased: [f32; 2],
}

#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
fn update(values: &mut [f32], moments: &mut [Vec<f32>; 2], gradient: &[f32], size: StepSize) {
    let ([means, squares], StepSize { scale, rate, unbiased }) = (moments, size);
    for (((value, mean), square), slope) in values.iter_mut().zip(means).zip(squares).zip(gradient)
    {
        let slope = slope * scale;
        // The small terms keep the moments from becoming subnormal, which is slow.
        *mean += (1.0 - DECAYS[0]) * (slope + 1e-25 - *mean);
        *square += (1.0 - DECAYS[1]) * (slope * slope + 1e-20 - *square);
        let direction = *mean * unbiased[0] / ((*square * unbiased[1]).sqrt() + 1e-7);
        *value -= rate * (direction + WEIGHT_DECAY * *value);
    }
}
