//! What can go wrong in training or opening a tagger.

use crate::ingest::input::InputError;
use crate::ml::encoder::EncoderError;

/// Time grows with the square of this.
pub const MAX_KINDS: usize = 50;

#[derive(Debug, thiserror::Error)]
pub enum TaggerError {
    #[error(transparent)]
    Input(#[from] InputError),
    #[error(transparent)]
    Encoder(#[from] EncoderError),
    #[error("{0} marks no names to train a tagger on")]
    NoNames(String),
    #[error("the names to train the tagger on are of {0} types, and the limit is {MAX_KINDS}")]
    TooManyKinds(usize),
    #[error("the model's tagger is damaged; train again")]
    Damaged,
    #[error("the tagger failed: {0}")]
    Failed(String),
}
