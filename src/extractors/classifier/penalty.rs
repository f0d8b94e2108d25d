//! The penalty on the classifier's weights.

use crate::dataset::{Penalty, TrainingSettings};
use crate::ml::linear::Block;

/// The penalty's proximal step. Each weight has its own step size.
pub fn shrink(settings: &TrainingSettings, weights: Block, steps: Block) -> Block {
    let penalties = steps.map(|step| step * settings.penalty_strength as f32);
    match settings.penalty {
        Penalty::None => weights,
        Penalty::L1 => weights
            .zip(penalties, |weight, penalty| (weight.abs() - penalty).max(0.0).copysign(weight)),
        Penalty::L2 => weights.zip(penalties, |weight, penalty| weight / (1.0 + penalty)),
    }
}
