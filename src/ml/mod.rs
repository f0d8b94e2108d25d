//! Learners and pretrained models. Nothing here knows of facts.

pub mod encoder;
pub mod linear;
