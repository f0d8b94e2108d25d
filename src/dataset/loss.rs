//! The loss of the training bags' facts, under their propensities.

use super::propensities::{PairFactor, Propensities};
use crate::ml::linear::{Block, HALF, LANES, unlisted_slope};

/// The propensities, laid out as a model's outputs are.
pub struct Loss {
    levels: Vec<Block>,
    stretches: Vec<Block>,
}

impl Loss {
    /// `target_at` names the relation of each block and lane. A lane with none has no gradient.
    pub fn new(
        propensities: &Propensities,
        width: usize,
        target_at: impl Fn(usize, usize) -> usize,
    ) -> Self {
        let blocks = |of_target: &dyn Fn(usize) -> f32| {
            let of_lane = |column, lane| match target_at(column, lane) {
                target if target < propensities.targets() => of_target(target),
                _ => 0.0,
            };
            let block =
                |column| Block(std::array::from_fn::<_, LANES, _>(|lane| of_lane(column, lane)));
            (0..width).map(block).collect()
        };
        Self {
            levels: blocks(&|target| propensities.level_in_loss(target)),
            stretches: blocks(&|target| propensities.stretches[target] as f32),
        }
    }

    /// Zero in a lane that holds no relation.
    pub fn levels(&self, column: usize) -> Block {
        self.levels[column]
    }

    /// The loss's slope by the log-odds, given one block of outputs, the pair's factor for each half of it,
    /// and the lanes that are known to be true and to be false.
    #[inline(always)]
    pub fn gradient(
        &self,
        column: usize,
        chances: Block,
        halves: [PairFactor; 2],
        facts: impl Iterator<Item = usize>,
        negatives: impl Iterator<Item = usize>,
    ) -> Block {
        let (levels, stretches) = (self.levels[column], self.stretches[column]);
        let mut gradient = chances;
        for lane in 0..LANES {
            let propensity = halves[lane / HALF].with(levels.0[lane], stretches.0[lane]);
            gradient.0[lane] = unlisted_slope(chances.0[lane], propensity);
        }
        for lane in negatives {
            gradient.0[lane] = chances.0[lane];
        }
        for lane in facts {
            gradient.0[lane] = chances.0[lane] - 1.0;
        }
        gradient
    }
}
