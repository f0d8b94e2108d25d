//! Runs pretrained models: `loading` reads their files, `transformer` is the forward pass, and `tasks` are its uses.

mod batches;
mod loading;
#[cfg(test)]
mod reference_tests;
mod store;
mod tasks;
mod transformer;

use super::{EncoderError, Result, Task};

pub use tasks::{Answers, Entailment, Names, Pairs, Sentences};

pub fn digest_of(name: &str, task: Task, announce: &dyn Fn()) -> Result<String> {
    Ok(loading::Loaded::named(name, task, announce)?.digest)
}

impl From<candle_core::Error> for EncoderError {
    fn from(error: candle_core::Error) -> Self {
        Self::Failed(error.to_string())
    }
}

impl From<tokenizers::Error> for EncoderError {
    fn from(error: tokenizers::Error) -> Self {
        Self::Failed(error.to_string())
    }
}
