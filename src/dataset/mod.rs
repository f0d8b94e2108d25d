//! What the learners train on: bags, their labels, folds, negatives and features.

pub mod align;
pub mod features;
