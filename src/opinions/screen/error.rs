//! What can go wrong in training or loading a screen.

use crate::ingest::input::InputError;
use crate::ml::encoder::EncoderError;
use crate::util::versioned::FileError;

#[derive(Debug, thiserror::Error)]
pub enum ScreenError {
    #[error(transparent)]
    Input(#[from] InputError),
    #[error(transparent)]
    File(#[from] FileError),
    #[error(transparent)]
    Encoder(#[from] EncoderError),
    #[error("{0}")]
    Unfit(String),
}
