//! The states that the first layer is given.

use candle_core::{DType, Device, Result, Tensor};

use super::matrix::{LayerNorm, Matrix};

#[derive(Clone, Default)]
pub struct Tokens {
    pub ids: Vec<u32>,
    /// So many at the end are in the second segment.
    pub second: usize,
}

impl Tokens {
    pub fn of(encoding: &tokenizers::Encoding) -> Self {
        let second = encoding.get_type_ids().iter().filter(|&&segment| segment > 0).count();
        Self { ids: encoding.get_ids().into(), second }
    }

    pub fn len(&self) -> usize {
        self.ids.len()
    }

    pub fn key(&self) -> u64 {
        self.ids.iter().map(|&id| id.into()).fold(0, crate::util::hash::mix)
    }
}

pub struct Embeddings {
    /// As it is stored, since it can be most of a model.
    pub words: Tensor,
    pub positions: Option<Matrix>,
    /// The row of a sentence's first token.
    pub first_position: usize,
    pub segments: Option<Matrix>,
    pub norm: LayerNorm,
}

impl Embeddings {
    pub fn of(&self, batch: &[&Tokens]) -> Result<Matrix> {
        let ids =
            Tensor::from_iter(batch.iter().flat_map(|text| &text.ids).copied(), &Device::Cpu)?;
        let mut states = Matrix::of(&self.words.index_select(&ids, 0)?.to_dtype(DType::F32)?)?;
        let places = batch.iter().flat_map(|text| {
            (0..text.len()).map(|place| (place, place + text.second >= text.len()))
        });
        for (row, (place, is_second)) in states.rows_mut().zip(places) {
            let position =
                self.positions.as_ref().map(|table| table.row(self.first_position + place));
            let segment = self
                .segments
                .as_ref()
                .map(|table| table.row(usize::from(is_second).min(table.height() - 1)));
            for added in position.into_iter().chain(segment) {
                row.iter_mut().zip(added).for_each(|(sum, value)| *sum += value);
            }
            self.norm.apply(row);
        }
        Ok(states)
    }
}
