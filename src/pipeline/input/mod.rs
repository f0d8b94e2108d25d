//! Finds and reads what a job works on.

pub mod inputs;
pub mod merges;
pub mod prepared_inputs;
pub mod rejects;
pub mod resources;
pub mod sample;
pub mod sentences;
pub mod sources;
pub mod verdicts;
