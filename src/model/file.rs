//! A model on disk: a line that names the format and its version, a checksum, and the model.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use xxhash_rust::xxh3::xxh3_64;

use super::Model;
use crate::base::files::write_atomically;
use crate::base::packing::{pack, unpack};
use crate::encoder::EncoderError;

const MAGIC: &str = "factmill model ";
/// Goes up with any change to the stored types, the features or their hashes.
const FORMAT_VERSION: u32 = 3;

#[derive(Debug, thiserror::Error)]
pub enum ModelError {
    #[error("cannot read the model {path}: {source}")]
    Read { path: PathBuf, source: io::Error },
    #[error("cannot write the model {path}: {source}")]
    Write { path: PathBuf, source: io::Error },
    #[error("{0} is not a factmill model")]
    NotAModel(PathBuf),
    #[error(
        "{0} exists and is not a factmill model, so it will not be replaced; choose another path"
    )]
    Occupied(PathBuf),
    #[error(
        "the model {path} has format version {found}, and this factmill reads version {FORMAT_VERSION}; \
         use the factmill that wrote it, or train it again"
    )]
    Version { path: PathBuf, found: u32 },
    #[error("the model {0} is damaged or cut short; train it again")]
    Damaged(PathBuf),
    #[error(transparent)]
    Encoder(#[from] EncoderError),
}

impl Model {
    pub fn to_bytes(&self) -> Vec<u8> {
        let body = pack(self);
        [format!("{MAGIC}{FORMAT_VERSION}\n").as_bytes(), &xxh3_64(&body).to_le_bytes(), &body]
            .concat()
    }

    /// Checks that a model may be saved at `path`, so that a mistake shows before the training.
    pub fn check_destination(path: &Path) -> Result<(), ModelError> {
        let failed = |source| ModelError::Write { path: path.to_owned(), source };
        match head(path) {
            Ok(head) if MAGIC.as_bytes().starts_with(&head) => Ok(()),
            Ok(_) => Err(ModelError::Occupied(path.to_owned())),
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                path.parent().map_or(Ok(()), fs::create_dir_all).map_err(failed)
            }
            Err(error) => Err(failed(error)),
        }
    }

    pub fn save(&self, path: &Path) -> Result<(), ModelError> {
        Self::check_destination(path)?;
        write_atomically(path, |file| file.write_all(&self.to_bytes()))
            .map_err(|source| ModelError::Write { path: path.to_owned(), source })
    }

    pub fn load(path: &Path) -> Result<Self, ModelError> {
        let unreadable = |source| ModelError::Read { path: path.to_owned(), source };
        if head(path).map_err(unreadable)? != MAGIC.as_bytes() {
            return Err(ModelError::NotAModel(path.to_owned()));
        }
        Self::from_bytes(&fs::read(path).map_err(unreadable)?, path)
    }

    /// `path` is for messages.
    pub fn from_bytes(bytes: &[u8], path: &Path) -> Result<Self, ModelError> {
        let damaged = || ModelError::Damaged(path.to_owned());
        let rest = bytes.strip_prefix(MAGIC.as_bytes()).ok_or_else(damaged)?;
        let (version, rest) = rest.split_at(memchr::memchr(b'\n', rest).ok_or_else(damaged)?);
        let found = str::from_utf8(version)
            .ok()
            .and_then(|digits| digits.parse().ok())
            .ok_or_else(damaged)?;
        if found != FORMAT_VERSION {
            return Err(ModelError::Version { path: path.to_owned(), found });
        }
        let (checksum, body) = rest[1..].split_first_chunk().ok_or_else(damaged)?;
        if u64::from_le_bytes(*checksum) != xxh3_64(body) {
            return Err(damaged());
        }
        let mut model: Self = unpack(body).map_err(|_| damaged())?;
        model.panel.open_encoders()?;
        Ok(model)
    }
}

fn head(path: &Path) -> io::Result<Vec<u8>> {
    let mut head = Vec::new();
    File::open(path)?.take(MAGIC.len() as u64).read_to_end(&mut head)?;
    Ok(head)
}
