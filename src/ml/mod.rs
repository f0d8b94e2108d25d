//! Learners and pretrained models. Nothing here knows of facts.

pub mod crf;
pub mod encoder;
pub mod linear;
pub mod positive_unlabelled;
