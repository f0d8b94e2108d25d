//! The logistic loss for a KB that has only some of the true facts.

use super::{Block, LANES};

/// A model's output is the chance that a fact is true, and a true fact is in the KB with the chance
/// of its relation's coverage. So a sure fact that the KB lacks costs little, and teaches nothing wrong.
pub struct Loss {
    coverage: Vec<Block>,
}

impl Loss {
    /// `target_at` names the relation of each block and lane. A lane with none has no gradient.
    pub fn new(coverage: &[f64], width: usize, target_at: impl Fn(usize, usize) -> usize) -> Self {
        let of =
            |column, lane| coverage.get(target_at(column, lane)).map_or(0.0, |&share| share as f32);
        let block = |column| Block(std::array::from_fn::<_, LANES, _>(|lane| of(column, lane)));
        Self { coverage: (0..width).map(block).collect() }
    }

    pub fn coverage(&self, column: usize) -> Block {
        self.coverage[column]
    }

    /// The loss's slope by the log-odds, given one block of outputs and the lanes that are known
    /// to be true and to be false.
    #[inline(always)]
    pub fn gradient(
        &self,
        column: usize,
        chances: Block,
        facts: impl Iterator<Item = usize>,
        wrong: impl Iterator<Item = usize>,
    ) -> Block {
        // Without it, a sure output under full coverage would give zero over zero.
        const TINY: f32 = 1e-6;
        let mut gradient = chances.zip(self.coverage[column], |chance, coverage| {
            let listed = coverage * chance;
            listed * (1.0 - chance + TINY) / (1.0 - listed + TINY)
        });
        for lane in wrong {
            gradient.0[lane] = chances.0[lane];
        }
        for lane in facts {
            gradient.0[lane] = chances.0[lane] - 1.0;
        }
        gradient
    }
}
