//! The encoder of the BERT family and of DeBERTa-v3.

mod embeddings;
mod float;
mod gelu;
mod int8;
mod layer;
mod matrix;
pub mod relative;

use std::ops::Range;

use candle_core::{Device, Result};

use int8::Int8;
use layer::Arithmetic;

pub use embeddings::{Embeddings, Tokens};
pub use float::{Float, linear};
pub use gelu::gelu;
pub use layer::{Layer, LayerSettings, LayerWeights, through};
pub use matrix::{Affine, ExactDense, LayerNorm, Matrix};

/// So many independent sums keep a processor's vector units busy. A head's size must be a multiple of it.
pub const SUMS_AT_ONCE: usize = 8;

#[derive(Clone, Copy, PartialEq)]
pub enum Precision {
    Int8,
    Float,
}

impl Precision {
    /// `FACTMILL_PRECISION=f32` shows what int8 costs.
    pub fn on(device: &Device) -> Self {
        let wants_float =
            std::env::var_os("FACTMILL_PRECISION").is_some_and(|value| value == "f32");
        if wants_float || !device.is_cpu() { Self::Float } else { Self::Int8 }
    }
}

pub enum Layers {
    Int8(Vec<Layer<Int8>>),
    Float(Vec<Layer<Float>>),
}

pub struct Transformer {
    pub embeddings: Embeddings,
    pub layers: Layers,
    pub settings: LayerSettings,
    pub device: Device,
    /// The most tokens of a sentence.
    pub window: usize,
    pub width: usize,
}

impl Transformer {
    pub fn depth(&self) -> usize {
        match &self.layers {
            Layers::Int8(layers) => layers.len(),
            Layers::Float(layers) => layers.len(),
        }
    }

    pub fn precision_name(&self) -> &'static str {
        match self.layers {
            Layers::Int8(_) => "int8",
            Layers::Float(_) => "f32",
        }
    }

    /// The last layer's states.
    pub fn encode(&self, batch: &[&Tokens]) -> Result<Matrix> {
        self.through(0..self.depth(), self.embeddings.of(batch)?, &lengths_of(batch))
    }

    pub fn through(
        &self,
        layers: Range<usize>,
        states: Matrix,
        lengths: &[usize],
    ) -> Result<Matrix> {
        match &self.layers {
            Layers::Int8(all) => self.run(&all[layers], states, lengths),
            Layers::Float(all) => self.run(&all[layers], states, lengths),
        }
    }

    fn run<A: Arithmetic>(
        &self,
        layers: &[Layer<A>],
        states: Matrix,
        lengths: &[usize],
    ) -> Result<Matrix> {
        A::into_matrix(through(layers, A::from_matrix(states, &self.device)?, lengths)?)
    }
}

pub fn lengths_of(batch: &[&Tokens]) -> Vec<usize> {
    batch.iter().map(|text| text.len()).collect()
}
