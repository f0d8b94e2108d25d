//! What can go wrong in finding or running a pretrained model.

use std::io;
use std::path::PathBuf;

#[derive(Debug, thiserror::Error)]
pub enum EncoderError {
    #[error(
        "this build cannot run the model {0}; install factmill with `--features neural`, which is the default"
    )]
    NotBuilt(String),
    #[error("cannot use the model {name}: {cause}")]
    Unusable { name: String, cause: String },
    #[error("cannot keep the encoder's work in {}: {source}", path.display())]
    Store { path: PathBuf, source: io::Error },
    #[error("the encoder failed: {0}")]
    Failed(String),
}

pub type Result<T> = std::result::Result<T, EncoderError>;
