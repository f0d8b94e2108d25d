//! What can go wrong in writing or opening a published run.

use std::io;
use std::path::{Path, PathBuf};

#[derive(Debug, thiserror::Error)]
pub enum PublishError {
    #[error("cannot write {path}: {source}")]
    Write { path: PathBuf, source: io::Error },
    #[error("cannot read {path}: {source}")]
    Read { path: PathBuf, source: io::Error },
    #[error("another run is writing to {0}; try again when it has ended")]
    Locked(PathBuf),
    #[error(
        "{0} was not written by factmill, so it will not be replaced; move it, or choose another --output"
    )]
    Occupied(PathBuf),
    #[error(
        "{0} holds no published run; make one with `factmill run`, or name its folder with --output"
    )]
    NoRun(PathBuf),
    #[error(
        "{path} has format version {found}, and this factmill reads version {known}; use a newer factmill"
    )]
    Version { path: PathBuf, found: u32, known: u32 },
    #[error("there is no run before run {0:06} to return to")]
    NoEarlierRun(u64),
    #[error("{0} is damaged; `factmill run` publishes a new run")]
    Damaged(PathBuf),
}

impl PublishError {
    pub(super) fn writing(path: &Path) -> impl Fn(io::Error) -> Self {
        move |source| Self::Write { path: path.to_owned(), source }
    }

    pub(super) fn reading(path: &Path) -> impl Fn(io::Error) -> Self {
        move |source| Self::Read { path: path.to_owned(), source }
    }
}
