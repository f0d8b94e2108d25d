//! Gradient descent in which each weight's steps shrink with the gradients that it has had.

use super::{Block, Table, prefetch};

pub struct Adagrad {
    pub weights: Table,
    squares: Table,
}

impl Adagrad {
    /// `damping` starts each sum of squares, so that a rare weight cannot leap on a small gradient.
    pub fn new(weights: Table, damping: f32) -> Self {
        Self { squares: Table::filled(weights.rows().len(), weights.width(), damping), weights }
    }

    /// Gets ready for a step.
    #[inline(always)]
    pub fn prefetch(&self, row: usize, column: usize) {
        prefetch(std::slice::from_ref(self.squares.block(row, column)));
    }

    #[inline(always)]
    pub fn step(&mut self, row: usize, column: usize, gradient: Block, rate: f32) {
        let squares = self.squares.block_mut(row, column);
        *squares = squares.zip(gradient, |sum, slope| sum + slope * slope);
        let change = gradient.zip(*squares, |slope, sum| slope * inverse_root(sum));
        let weights = self.weights.block_mut(row, column);
        *weights = weights.add_scaled(change, -rate);
    }

    /// Changes every block from a row on, given the size that its steps have by now.
    pub fn adjust(&mut self, first_row: usize, rate: f32, change: impl Fn(Block, Block) -> Block) {
        for row in first_row..self.weights.rows().len() {
            for (weights, squares) in self.weights[row].iter_mut().zip(&self.squares[row]) {
                *weights = change(*weights, squares.map(|sum| rate * inverse_root(sum)));
            }
        }
    }
}

/// One over the square root, to within 6%, which is all that a step size needs. Halving a float's
/// bits halves its logarithm. This is several times as fast as a root and a division.
#[inline(always)]
fn inverse_root(x: f32) -> f32 {
    const ONE: u32 = 1f32.to_bits();
    f32::from_bits(ONE + ONE / 2 - (1 << 19) - x.to_bits() / 2)
}

#[cfg(test)]
mod tests {
    #[test]
    fn inverse_root_is_close() {
        for x in (1..4000).map(|step| 1.01f32.powi(step - 2000)) {
            assert!((super::inverse_root(x) * x.sqrt() - 1.0).abs() < 0.06, "{x}");
        }
    }
}
