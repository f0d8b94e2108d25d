//! The steps between a trained model and its facts, which all jobs share.

pub mod held_out;
mod inferred;
pub mod last_stage;
pub mod min_precision;
pub mod scoring;
pub mod warnings;
