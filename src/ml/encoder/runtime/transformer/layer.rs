//! The forward pass through the layers, written once for both kinds of arithmetic.

use candle_core::{Device, Result};

use super::matrix::{Affine, Matrix};
use super::relative::RelativePositions;

/// The query, the key, the value, their output and its norm, and then the two dense layers and their norm.
pub type LayerWeights = [Affine; 8];

/// The operations that a layer is made of. Their inputs and outputs have a row for each token.
pub trait Arithmetic {
    type States;
    /// States in the form that dense layers take.
    type Input;
    type Dense;
    type Norm;

    fn dense(affine: &Affine) -> Result<Self::Dense>;
    fn norm(affine: &Affine, epsilon: f32) -> Result<Self::Norm>;
    fn from_matrix(matrix: Matrix, device: &Device) -> Result<Self::States>;
    fn into_matrix(states: Self::States) -> Result<Matrix>;
    fn input(states: &Self::States) -> Self::Input;
    fn multiply(input: &Self::Input, dense: &Self::Dense) -> Result<Self::States>;
    fn multiply_and_gelu(input: &Self::Input, dense: &Self::Dense) -> Result<Self::Input>;
    /// Takes the queries, the keys and the values. Each sentence attends to itself alone.
    fn attend(
        projected: [Self::States; 3],
        attention: &Attention,
        lengths: &[usize],
    ) -> Result<Self::States>;
    fn add_and_normalise(
        change: Self::States,
        states: &Self::States,
        norm: &Self::Norm,
    ) -> Result<Self::States>;
}

pub struct Attention {
    pub heads: usize,
    /// DeBERTa's. The BERT family has its positions in the embeddings.
    pub relative: Option<RelativePositions>,
}

impl Attention {
    /// What the scores are multiplied by. With relative positions, each is a sum of three products.
    pub fn scale(&self, head_size: usize) -> f32 {
        let products = if self.relative.is_some() { 3 } else { 1 };
        1.0 / ((products * head_size) as f32).sqrt()
    }
}

/// What all layers of a model share.
#[derive(Clone)]
pub struct LayerSettings {
    pub heads: usize,
    pub epsilon: f32,
    /// For DeBERTa, the embedding of each distance from a key to its query, from the lowest up.
    pub distances: Option<Matrix>,
}

pub struct Layer<A: Arithmetic> {
    projections: [A::Dense; 3],
    attention: Attention,
    attention_output: A::Dense,
    attention_norm: A::Norm,
    widening: A::Dense,
    narrowing: A::Dense,
    output_norm: A::Norm,
}

impl<A: Arithmetic> Layer<A> {
    pub fn new(weights: &LayerWeights, settings: &LayerSettings) -> Result<Self> {
        let [query, key, value, attention_output, attention_norm, widening, narrowing, output_norm] =
            weights;
        let relative = settings
            .distances
            .as_ref()
            .map(|distances| RelativePositions::new(distances, query, key));
        Ok(Self {
            projections: [A::dense(query)?, A::dense(key)?, A::dense(value)?],
            attention: Attention { heads: settings.heads, relative: relative.transpose()? },
            attention_output: A::dense(attention_output)?,
            attention_norm: A::norm(attention_norm, settings.epsilon)?,
            widening: A::dense(widening)?,
            narrowing: A::dense(narrowing)?,
            output_norm: A::norm(output_norm, settings.epsilon)?,
        })
    }

    fn forward(&self, states: A::States, lengths: &[usize]) -> Result<A::States> {
        let input = A::input(&states);
        let [queries, keys, values] =
            self.projections.each_ref().map(|dense| A::multiply(&input, dense));
        let attended = A::attend([queries?, keys?, values?], &self.attention, lengths)?;
        let change = A::multiply(&A::input(&attended), &self.attention_output)?;
        let states = A::add_and_normalise(change, &states, &self.attention_norm)?;

        let inner = A::multiply_and_gelu(&A::input(&states), &self.widening)?;
        let change = A::multiply(&inner, &self.narrowing)?;
        A::add_and_normalise(change, &states, &self.output_norm)
    }
}

/// `lengths` are those of the batch's sentences.
pub fn through<A: Arithmetic>(
    layers: &[Layer<A>],
    states: A::States,
    lengths: &[usize],
) -> Result<A::States> {
    layers.iter().try_fold(states, |states, layer| layer.forward(states, lengths))
}
