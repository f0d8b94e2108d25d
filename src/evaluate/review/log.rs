//! The file of verdicts: JSON Lines that are only ever added to.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::ReviewItem;
use crate::ingest::input::{Block, VERDICTS_FILE};
use crate::util::files::{folder_of, sync_folder, write_step};
use crate::util::hash;

const FORMAT_VERSION: u32 = 1;

#[derive(Debug, thiserror::Error)]
pub enum LogError {
    #[error("cannot read the verdicts in {path}: {source}")]
    Read { path: PathBuf, source: io::Error },
    #[error("cannot write the verdicts to {path}: {source}")]
    Write { path: PathBuf, source: io::Error },
    #[error("{path}:{line}: not a verdict: {cause}")]
    Line { path: PathBuf, line: u64, cause: String },
    #[error(
        "there are verdicts in both {0} and {1}; join the files, or choose one with --verdicts"
    )]
    Several(PathBuf, PathBuf),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Answer {
    Right,
    Wrong,
    Unsure,
    /// Takes back the last verdict on the same fact.
    Undone,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Verdict {
    version: u32,
    #[serde(default)]
    pub time: String,
    #[serde(rename = "verdict")]
    pub answer: Answer,
    #[serde(flatten)]
    pub item: ReviewItem,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub note: String,
}

/// What the file held when it was read.
#[derive(Clone, Default)]
pub struct Log {
    pub verdicts: Vec<Verdict>,
    /// The lines that a crash cut short. Their verdicts were never confirmed.
    pub torn_lines: Vec<u64>,
}

impl Verdict {
    pub fn now(item: ReviewItem, answer: Answer, note: String) -> Self {
        let time = format!("{:.0}", jiff::Timestamp::now());
        Self { version: FORMAT_VERSION, time, answer, item, note }
    }
}

impl Log {
    /// In a KB's folder, or in that of its file. Of several, the one that has verdicts, or else the first.
    pub fn beside(kb: &[PathBuf]) -> Result<Option<PathBuf>, LogError> {
        let place =
            |path: &PathBuf| if path.is_dir() { path } else { folder_of(path) }.join(VERDICTS_FILE);
        let mut places: Vec<PathBuf> = kb.iter().map(place).collect();
        places.sort_by_key(|path| (!path.exists(), path.canonicalize().ok(), path.clone()));
        places.dedup_by_key(|path| path.canonicalize().ok());
        match &places[..] {
            [first, second, ..] if second.exists() => {
                Err(LogError::Several(first.clone(), second.clone()))
            }
            _ => Ok(places.into_iter().next()),
        }
    }

    /// No file means no verdicts. Any line that cannot be understood is an error, since it may be one
    /// that keeps a wrong fact out.
    pub fn read(path: &Path) -> Result<Self, LogError> {
        #[derive(Deserialize)]
        struct Version {
            version: u32,
        }
        let block = match fs::read(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Self::default()),
            bytes => {
                Block::new(1, bytes.map_err(|source| LogError::Read { path: path.into(), source })?)
            }
        };
        let mut log = Self::default();
        for line in block.lines() {
            let fault =
                |cause: String| LogError::Line { path: path.into(), line: line.number, cause };
            let unparsed = |error: serde_json::Error| {
                fault(error.to_string().replace(" at line 1 column ", " at column "))
            };
            match serde_json::from_slice::<Version>(line.bytes) {
                Err(error) if error.is_eof() => log.torn_lines.push(line.number),
                Err(error) => return Err(unparsed(error)),
                Ok(Version { version: FORMAT_VERSION }) => {
                    let verdict: Verdict = serde_json::from_slice(line.bytes).map_err(unparsed)?;
                    verdict.item.check().map_err(fault)?;
                    log.verdicts.push(verdict);
                }
                Ok(Version { version }) => {
                    return Err(fault(format!(
                        "it has format version {version}, and this factmill reads version {FORMAT_VERSION}"
                    )));
                }
            }
        }
        Ok(log)
    }

    pub fn digest(&self) -> String {
        format!(
            "{:016x}",
            hash::bytes(&serde_json::to_vec(&self.verdicts).expect("verdicts are plain data"))
        )
    }

    /// Returns once the verdicts are on disk.
    pub fn append(path: &Path, verdicts: &[Verdict]) -> Result<(), LogError> {
        let append = || {
            write_step()?;
            let mut file = File::options().read(true).append(true).create(true).open(path)?;
            file.lock()?;
            let (mut last, mut lines) = ([b'\n'], Vec::new());
            if file.metadata()?.len() > 0 {
                file.seek(SeekFrom::End(-1))?;
                file.read_exact(&mut last)?;
            }
            lines.extend((last != [b'\n']).then_some(b'\n'));
            for verdict in verdicts {
                serde_json::to_writer(&mut lines, verdict)?;
                lines.push(b'\n');
            }
            file.write_all(&lines)?;
            file.sync_all()?;
            sync_folder(folder_of(path))
        };
        append().map_err(|source| LogError::Write { path: path.into(), source })
    }
}
