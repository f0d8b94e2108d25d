//! A trained thing on disk: a line that names its kind and its format's version, a checksum, and the thing.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use xxhash_rust::xxh3::xxh3_64;

use super::files::write_atomically;

/// Each names the kind of file, and its path.
#[derive(Debug, thiserror::Error)]
pub enum FileError {
    #[error("cannot read the {0} {1}: {2}")]
    Read(&'static str, PathBuf, io::Error),
    #[error("cannot write the {0} {1}: {2}")]
    Write(&'static str, PathBuf, io::Error),
    #[error("{1} is not a factmill {0}")]
    OtherKind(&'static str, PathBuf),
    #[error(
        "{1} exists and is not a factmill {0}, so it will not be replaced; choose another path"
    )]
    Occupied(&'static str, PathBuf),
    #[error(
        "the {kind} {path} has {what}, which this factmill cannot read; \
         use the factmill that wrote it, or train it again"
    )]
    Unknown { kind: &'static str, path: PathBuf, what: String },
    #[error("the {0} {1} is damaged or cut short; train it again")]
    Damaged(&'static str, PathBuf),
}

/// Why a body with a sound checksum cannot be read.
#[derive(Debug, PartialEq)]
pub enum DecodeError {
    /// It has something, named here, that another release wrote.
    Unknown(String),
    Damaged,
}

impl DecodeError {
    pub fn in_file(self, kind: &'static str, path: &Path) -> FileError {
        match self {
            Self::Unknown(what) => FileError::Unknown { kind, path: path.into(), what },
            Self::Damaged => FileError::Damaged(kind, path.into()),
        }
    }

    pub fn version(found: u32) -> Self {
        Self::Unknown(format!("format version {found}"))
    }
}

impl From<io::Error> for DecodeError {
    fn from(_: io::Error) -> Self {
        Self::Damaged
    }
}

pub trait Versioned: Sized {
    const KIND: &str;
    /// The version that is written.
    const VERSION: u32;

    fn encode(&self) -> Vec<u8>;

    /// Reads the body of this version, or of any that was released before it.
    fn decode(version: u32, body: &[u8]) -> Result<Self, DecodeError>;

    fn to_bytes(&self) -> Vec<u8> {
        let (title, body) = (format!("{}{}\n", magic(Self::KIND), Self::VERSION), self.encode());
        [title.as_bytes(), &xxh3_64(&body).to_le_bytes(), &body].concat()
    }

    /// Checks that it may be saved at `path`, so that a mistake shows before the training.
    fn check_destination(path: &Path) -> Result<(), FileError> {
        let failed = |source| FileError::Write(Self::KIND, path.into(), source);
        match head(path, Self::KIND) {
            Ok(head) if magic(Self::KIND).as_bytes().starts_with(&head) => Ok(()),
            Ok(_) => Err(FileError::Occupied(Self::KIND, path.into())),
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                path.parent().map_or(Ok(()), fs::create_dir_all).map_err(failed)
            }
            Err(error) => Err(failed(error)),
        }
    }

    fn save(&self, path: &Path) -> Result<(), FileError> {
        Self::check_destination(path)?;
        write_atomically(path, |file| file.write_all(&self.to_bytes()))
            .map_err(|source| FileError::Write(Self::KIND, path.into(), source))
    }

    fn read(path: &Path) -> Result<Self, FileError> {
        let unreadable = |source| FileError::Read(Self::KIND, path.into(), source);
        if head(path, Self::KIND).map_err(unreadable)? != magic(Self::KIND).as_bytes() {
            return Err(FileError::OtherKind(Self::KIND, path.into()));
        }
        Self::from_bytes(&fs::read(path).map_err(unreadable)?, path)
    }

    /// `path` is for messages.
    fn from_bytes(bytes: &[u8], path: &Path) -> Result<Self, FileError> {
        let damaged = || FileError::Damaged(Self::KIND, path.into());
        let rest = bytes.strip_prefix(magic(Self::KIND).as_bytes()).ok_or_else(damaged)?;
        let (version, rest) = rest.split_at(memchr::memchr(b'\n', rest).ok_or_else(damaged)?);
        let version = str::from_utf8(version)
            .ok()
            .and_then(|digits| digits.parse().ok())
            .ok_or_else(damaged)?;
        let (checksum, body) = rest[1..].split_first_chunk().ok_or_else(damaged)?;
        if u64::from_le_bytes(*checksum) != xxh3_64(body) {
            return Err(damaged());
        }
        Self::decode(version, body).map_err(|error| error.in_file(Self::KIND, path))
    }
}

fn magic(kind: &str) -> String {
    format!("factmill {kind} ")
}

fn head(path: &Path, kind: &str) -> io::Result<Vec<u8>> {
    let mut head = Vec::new();
    File::open(path)?.take(magic(kind).len() as u64).read_to_end(&mut head)?;
    Ok(head)
}
