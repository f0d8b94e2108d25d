//! Trained weights at a byte each, for scoring and storing.

use serde::{Deserialize, Serialize};

use super::{Block, LANES, Table, prefetch};

#[derive(Serialize, Deserialize)]
pub struct PackedTable {
    width: usize,
    /// For each row, the weight that a byte of 1 stands for.
    units: Vec<f32>,
    /// Signed, a block at a time. As plain bytes they are stored in one copy.
    #[serde(with = "serde_bytes")]
    bytes: Vec<u8>,
}

impl PackedTable {
    pub fn pack(table: &Table) -> Self {
        let mut units = Vec::with_capacity(table.rows().len());
        let mut bytes = Vec::with_capacity(table.rows().len() * table.width() * LANES);
        for row in table.rows() {
            let largest = row
                .iter()
                .fold(Block::splat(1e-9), |most, block| most.zip(*block, |a, b| a.max(b.abs())));
            let unit = largest.0.into_iter().fold(0.0, f32::max) / f32::from(i8::MAX);
            let round = |weight: f32| (weight / unit + 0.5f32.copysign(weight)) as i8 as u8;
            row.iter().for_each(|block| bytes.extend_from_slice(&block.0.map(round)));
            units.push(unit);
        }
        Self { width: table.width(), units, bytes }
    }

    pub fn width(&self) -> usize {
        self.width
    }

    #[inline(always)]
    fn blocks(&self) -> &[[u8; LANES]] {
        self.bytes.as_chunks().0
    }

    #[inline(always)]
    pub fn prefetch(&self, row: usize) {
        prefetch(&self.blocks()[row * self.width..][..self.width]);
        prefetch(&self.units[row..=row]);
    }

    #[inline(always)]
    pub fn block(&self, row: usize, column: usize) -> Block {
        let (bytes, unit) = (&self.blocks()[row * self.width + column], self.units[row]);
        Block(std::array::from_fn(|lane| f32::from(bytes[lane] as i8) * unit))
    }
}
