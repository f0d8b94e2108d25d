//! Pools the scores of a bag's sentences.

use crate::ml::linear::{Block, exp};

/// The log-odds of each sentence of a bag, as blocks.
#[derive(Default)]
pub struct Pool {
    width: usize,
    blocks: Vec<Block>,
}

impl Pool {
    pub fn clear(&mut self, width: usize) {
        self.width = width;
        self.blocks.clear();
    }

    #[inline(always)]
    pub fn push(&mut self, block: Block) {
        self.blocks.push(block);
    }

    #[inline(always)]
    pub fn column(&self, column: usize) -> impl ExactSizeIterator<Item = Block> {
        self.blocks[column..].iter().step_by(self.width).copied()
    }

    #[inline(always)]
    pub fn best(&self, column: usize) -> Block {
        self.column(column).fold(Block::splat(f32::MIN), |best, scores| {
            best.zip(scores, |a, b| if a > b { a } else { b })
        })
    }

    /// The sum of the sentences' odds, over the best one's.
    #[inline(always)]
    pub fn support(&self, column: usize, best: Block) -> Block {
        let odds =
            self.column(column).map(|scores| scores.zip(best, |score, best| exp(score - best)));
        odds.fold(Block::default(), |sum, odds| sum.add_scaled(odds, 1.0))
    }
}
