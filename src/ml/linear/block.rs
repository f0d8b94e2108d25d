//! Weights in blocks of one cache line, which the compiler turns into vector instructions.

use std::ops::{Index, IndexMut};

use serde::{Deserialize, Serialize};

pub const HALF: usize = 8;
pub const LANES: usize = 2 * HALF;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[repr(align(64))]
pub struct Block(pub [f32; LANES]);

impl Block {
    #[inline(always)]
    pub fn splat(value: f32) -> Self {
        Self([value; LANES])
    }

    #[inline(always)]
    pub fn map(mut self, change: impl Fn(f32) -> f32) -> Self {
        for lane in &mut self.0 {
            *lane = change(*lane);
        }
        self
    }

    #[inline(always)]
    pub fn zip(mut self, other: Self, combine: impl Fn(f32, f32) -> f32) -> Self {
        for lane in 0..LANES {
            self.0[lane] = combine(self.0[lane], other.0[lane]);
        }
        self
    }

    #[inline(always)]
    pub fn add_scaled(self, other: Self, scale: f32) -> Self {
        self.zip(other, |sum, value| sum + value * scale)
    }

    /// The block with its halves exchanged, if `swap` is set.
    #[inline(always)]
    pub fn swapped_if(self, swap: bool) -> Self {
        if swap { Self(std::array::from_fn(|lane| self.0[lane ^ HALF])) } else { self }
    }

    #[inline(always)]
    pub fn any(self, test: impl Fn(f32) -> bool) -> bool {
        self.0.iter().fold(false, |found, &lane| found | test(lane))
    }

    #[inline(always)]
    pub fn sum(self) -> f32 {
        let eight: [f32; HALF] = std::array::from_fn(|lane| self.0[lane] + self.0[lane + HALF]);
        let four: [f32; 4] = std::array::from_fn(|lane| eight[lane] + eight[lane + 4]);
        (four[0] + four[2]) + (four[1] + four[3])
    }
}

/// Rows of equally many blocks.
#[derive(Clone, Serialize, Deserialize)]
pub struct Table {
    width: usize,
    blocks: Vec<Block>,
}

impl Table {
    pub fn filled(rows: usize, width: usize, value: f32) -> Self {
        Self { width, blocks: vec![Block::splat(value); rows * width] }
    }

    pub fn width(&self) -> usize {
        self.width
    }

    pub fn rows(&self) -> std::slice::ChunksExact<'_, Block> {
        self.blocks.chunks_exact(self.width)
    }

    #[inline(always)]
    pub fn block(&self, row: usize, column: usize) -> &Block {
        &self.blocks[row * self.width + column]
    }

    #[inline(always)]
    pub fn block_mut(&mut self, row: usize, column: usize) -> &mut Block {
        &mut self.blocks[row * self.width + column]
    }
}

impl Index<usize> for Table {
    type Output = [Block];

    #[inline(always)]
    fn index(&self, row: usize) -> &[Block] {
        &self.blocks[row * self.width..][..self.width]
    }
}

impl IndexMut<usize> for Table {
    #[inline(always)]
    fn index_mut(&mut self, row: usize) -> &mut [Block] {
        &mut self.blocks[row * self.width..][..self.width]
    }
}

/// `e` to the `x`, to four digits. The standard one does not vectorise, and differs by platform.
#[inline(always)]
pub fn exp(x: f32) -> f32 {
    // Adding this rounds to a whole number, and leaves that number in the low bits.
    const ROUNDER: f32 = 12_582_912.0;
    let power = x.clamp(-30.0, 30.0) * std::f32::consts::LOG2_E;
    let shifted = power + ROUNDER;
    let rest = (power - (shifted - ROUNDER)) * std::f32::consts::LN_2;
    let series = 1.0 + rest * (1.0 + rest * (0.5 + rest * (1.0 / 6.0 + rest * (1.0 / 24.0))));
    f32::from_bits(series.to_bits().wrapping_add(shifted.to_bits() << 23))
}

#[inline(always)]
pub fn sigmoid(x: f32) -> f32 {
    1.0 / (1.0 + exp(-x))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn exp_agrees_with_the_standard_one() {
        for step in -300..=300 {
            let x = step as f32 / 10.0;
            assert!((exp(x) / x.exp() - 1.0).abs() < 1e-4, "{x}");
        }
    }
}
