//! Trained weights at a byte each, for scoring and storing.

use serde::{Deserialize, Serialize};

use super::{Block, LANES, Table, prefetch};

#[derive(Serialize, Deserialize)]
pub struct PackedTable {
    width: usize,
    /// For each row, the weight that a byte of 1 stands for.
    units: Vec<f32>,
    blocks: Vec<[i8; LANES]>,
}

impl PackedTable {
    pub fn pack(table: &Table) -> Self {
        let mut units = Vec::with_capacity(table.rows().len());
        let mut blocks = Vec::with_capacity(table.rows().len() * table.width());
        for row in table.rows() {
            let largest = row
                .iter()
                .fold(Block::splat(1e-9), |most, block| most.zip(*block, |a, b| a.max(b.abs())));
            let unit = largest.0.into_iter().fold(0.0, f32::max) / f32::from(i8::MAX);
            let round = |weight: f32| (weight / unit + 0.5f32.copysign(weight)) as i8;
            blocks.extend(row.iter().map(|block| block.0.map(round)));
            units.push(unit);
        }
        Self { width: table.width(), units, blocks }
    }

    pub fn width(&self) -> usize {
        self.width
    }

    #[inline(always)]
    pub fn prefetch(&self, row: usize) {
        prefetch(&self.blocks[row * self.width..][..self.width]);
        prefetch(&self.units[row..=row]);
    }

    #[inline(always)]
    pub fn block(&self, row: usize, column: usize) -> Block {
        let (bytes, unit) = (&self.blocks[row * self.width + column], self.units[row]);
        Block(std::array::from_fn(|lane| f32::from(bytes[lane]) * unit))
    }
}
