//! Turns the paths that a user gave into a list of files.

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use tempfile::{NamedTempFile, TempPath};
use walkdir::{DirEntry, WalkDir};

use super::InputError;
use super::named_format::NamedFormat;
use super::summary::FileSummary;
use super::unread::{Unread, is_ours};
use crate::util::files::{checksum, note_temporary};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct InputFile {
    /// The path as the user wrote it, for messages.
    pub path: PathBuf,
    /// The path below the folder that all the files share. Published data holds only this.
    pub name: String,
    pub bytes: u64,
    /// A hash of its content, once that is taken. A pipe has none.
    pub digest: Option<String>,
    /// None if its first bytes are to tell.
    pub format: Option<NamedFormat>,
    #[serde(skip)]
    content: Content,
}

#[derive(Clone, Debug, Default)]
enum Content {
    #[default]
    AtPath,
    /// What came through a pipe, since files are read more than once.
    Copied(Arc<TempPath>),
    InMemory(Arc<[u8]>),
}

impl InputFile {
    /// `name` stands for it in messages and in evidence.
    pub fn in_memory(name: &str, format: NamedFormat, content: Vec<u8>) -> Self {
        Self {
            path: name.into(),
            name: name.into(),
            bytes: content.len() as u64,
            digest: Some(format!("{:032x}", xxhash_rust::xxh3::xxh3_128(&content))),
            format: Some(format),
            content: Content::InMemory(content.into()),
        }
    }

    pub(super) fn open(&self) -> io::Result<Box<dyn Read + Send>> {
        Ok(match &self.content {
            Content::AtPath => Box::new(File::open(&self.path)?),
            Content::Copied(path) => Box::new(File::open(&**path)?),
            Content::InMemory(bytes) => Box::new(io::Cursor::new(bytes.clone())),
        })
    }

    /// The same file under another path.
    pub fn at(&self, path: PathBuf) -> Self {
        Self { path, ..self.clone() }
    }

    fn with_pipe_copied(mut self) -> Result<Self, InputError> {
        if !self.path.is_file() {
            let copy = || {
                let mut copy = NamedTempFile::with_prefix("factmill-")?;
                note_temporary(copy.path());
                Ok((io::copy(&mut File::open(&self.path)?, &mut copy)?, copy.into_temp_path()))
            };
            let (bytes, copy) =
                copy().map_err(|source| InputError::Open { path: self.path.clone(), source })?;
            (self.bytes, self.content) = (bytes, Content::Copied(Arc::new(copy)));
        }
        Ok(self)
    }

    /// Whether its content differs from what it was when the digest was taken.
    pub fn has_changed(&self) -> bool {
        matches!(self.content, Content::AtPath)
            && self.digest.is_some()
            && checksum(&self.path).ok() != self.digest
    }

    pub fn take_digest(&mut self) -> Result<(), InputError> {
        if matches!(self.content, Content::InMemory(_)) {
            return Ok(());
        }
        let digest = self.path.is_file().then(|| checksum(&self.path)).transpose();
        self.digest =
            digest.map_err(|source| InputError::Open { path: self.path.clone(), source })?;
        Ok(())
    }
}

/// Lists the files under `paths`, each once, in an order that does not depend on that of `paths`.
pub fn list_files(paths: &[PathBuf]) -> Result<Vec<InputFile>, InputError> {
    list_inputs(paths, &mut Vec::new())
}

/// The same, and adds those that are skipped.
pub fn list_inputs(
    paths: &[PathBuf],
    skipped: &mut Vec<Unread>,
) -> Result<Vec<InputFile>, InputError> {
    list(paths, false, skipped)?.into_iter().map(InputFile::with_pipe_copied).collect()
}

/// The same, but a path that cannot be listed is handed to `fault` and costs only its own files.
pub fn list_sound_files(
    paths: &[PathBuf],
    skipped: &mut Vec<Unread>,
    mut fault: impl FnMut(InputError),
) -> Vec<InputFile> {
    let is_sound = |path: &&PathBuf| {
        list(std::slice::from_ref(path), false, &mut Vec::new()).map_err(&mut fault).is_ok()
    };
    let sound: Vec<PathBuf> = paths.iter().filter(is_sound).cloned().collect();
    list_inputs(&sound, skipped).map_err(fault).unwrap_or_default()
}

/// The same for files that people write in TOML. A folder's other files are data.
pub fn list_toml_files(paths: &[PathBuf]) -> Result<Vec<InputFile>, InputError> {
    list(paths, true, &mut Vec::new())
}

fn list(
    paths: &[PathBuf],
    toml: bool,
    skipped: &mut Vec<Unread>,
) -> Result<Vec<InputFile>, InputError> {
    let mut found = Vec::new();
    for root in paths {
        let before = found.len();
        let skipped_before = skipped.len();
        let is_read = |entry: &DirEntry| {
            if entry.depth() == 0 {
                return true;
            }
            !is_ours(entry, toml)
                && Unread::of_entry(entry).map(|unread| skipped.push(unread)).is_none()
        };
        for entry in WalkDir::new(root)
            .follow_links(true)
            .sort_by_file_name()
            .into_iter()
            .filter_entry(is_read)
        {
            let entry = entry.map_err(|error| {
                let path = error.path().unwrap_or(root).to_owned();
                let source = error.into_io_error();
                let source = source.unwrap_or_else(|| io::Error::other("links form a loop"));
                InputError::Open { path, source }
            })?;
            if !entry.file_type().is_dir() {
                let path = entry.into_path();
                found.push((std::path::absolute(&path).unwrap_or_else(|_| path.clone()), path));
            }
        }
        if found.len() == before {
            return Err(InputError::EmptyFolder {
                path: root.clone(),
                skipped: skipped[skipped_before..]
                    .iter()
                    .take(3)
                    .map(|unread| format!("\n  {}: {}", unread.file, unread.reason))
                    .collect(),
            });
        }
    }
    found.sort();
    let mut seen = HashSet::new();
    found.retain(|(absolute, _)| seen.insert(absolute.canonicalize().unwrap_or(absolute.clone())));
    let shared = shared_folder(found.iter().map(|(absolute, _)| absolute.as_path()));
    let describe = |(absolute, path): (PathBuf, PathBuf)| InputFile {
        name: absolute.strip_prefix(&shared).unwrap_or(&absolute).to_string_lossy().into(),
        bytes: path.metadata().map_or(0, |metadata| metadata.len()),
        digest: None,
        format: None,
        content: Content::AtPath,
        path,
    };
    Ok(found.into_iter().map(describe).collect())
}

fn shared_folder<'a>(mut files: impl Iterator<Item = &'a Path>) -> PathBuf {
    let mut folder = files.next().and_then(Path::parent).map(Path::to_owned).unwrap_or_default();
    for file in files {
        while !file.starts_with(&folder) && folder.pop() {}
    }
    folder
}

impl FileSummary {
    /// Gives a stored summary the name that its content now has.
    pub fn belongs_to(&mut self, file: &InputFile) {
        (self.path, self.name) = (file.path.clone(), file.name.clone());
    }
}
