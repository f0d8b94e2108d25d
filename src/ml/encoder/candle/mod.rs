//! The encoders, on candle.

mod adam;
mod answers;
mod bert;
mod files;
mod gelu;
mod head;
mod hub;
mod names;
mod pair_reader;
mod pairs;
mod sentences;
mod store;
mod training;
mod window;

use super::{EncoderError, Result, Task};

pub use answers::Answers;
pub use names::Names;
pub use pairs::Pairs;
pub use sentences::Sentences;

pub fn digest_of(name: &str, task: Task, announce: &dyn Fn()) -> Result<String> {
    Ok(files::Loaded::named(name, task, announce)?.digest)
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
