//! The logistic loss for a KB that has only some of the true facts.

use super::Block;

/// A model's output is the chance that a fact is true, and a true fact is in the KB with chance
/// `coverage`. So a sure fact that the KB lacks costs little, and teaches nothing wrong.
#[derive(Clone, Copy)]
pub struct Loss {
    pub coverage: f32,
}

impl Loss {
    /// The loss's slope by the log-odds, given the outputs and the lanes that the KB has.
    #[inline(always)]
    pub fn gradient(self, chances: Block, facts: impl Iterator<Item = usize>) -> Block {
        // Without it, a sure output under full coverage would give zero over zero.
        const TINY: f32 = 1e-6;
        let mut gradient = chances.map(|chance| {
            let listed = self.coverage * chance;
            listed * (1.0 - chance + TINY) / (1.0 - listed + TINY)
        });
        for lane in facts {
            gradient.0[lane] = chances.0[lane] - 1.0;
        }
        gradient
    }
}
