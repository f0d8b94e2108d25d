//! The file of verdicts: JSON Lines that are only ever added to.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use memchr::memmem;
use serde::Deserialize;

use super::kb_scope::KbScope;
use super::verdict::{FORMAT_VERSION, Verdict};
use crate::ingest::input::{Block, VERDICTS_FILE};
use crate::util::files::{folder_of, sync_folder, write_step};
use crate::util::hash;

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

/// What the file held when it was read.
#[derive(Clone, Default)]
pub struct Log {
    path: PathBuf,
    pub verdicts: Vec<Verdict>,
    /// Those that [`Log::for_kb`] has set aside.
    pub of_other_kbs: Vec<Verdict>,
    /// The lines that a crash cut short. Their verdicts were never confirmed.
    pub torn_lines: Vec<u64>,
    /// Each line that is no verdict, with the cause.
    bad_lines: Vec<(u64, String)>,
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
        let log = Self::read_sound_lines(path)?;
        let fault = log.faults().next();
        fault.map_or(Ok(log), Err)
    }

    /// The same, but leaves the bad lines to [`Log::faults`].
    pub fn read_sound_lines(path: &Path) -> Result<Self, LogError> {
        let mut log = Self { path: path.into(), ..Self::default() };
        let bytes = match fs::read(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(log),
            bytes => bytes.map_err(|source| LogError::Read { path: path.into(), source })?,
        };
        for line in Block::new(1, bytes).lines() {
            match parse(line.bytes) {
                Ok(Some(mut verdict)) => {
                    verdict.line = line.number;
                    verdict.as_written = verdict.item.triple().map(String::from);
                    log.verdicts.push(verdict);
                }
                Ok(None) => log.torn_lines.push(line.number),
                Err(cause) => log.bad_lines.push((line.number, cause)),
            }
        }
        Ok(log)
    }

    pub fn faults(&self) -> impl Iterator<Item = LogError> {
        self.bad_lines.iter().map(|(line, cause)| LogError::Line {
            path: self.path.clone(),
            line: *line,
            cause: cause.clone(),
        })
    }

    /// Sets aside the verdicts of other KBs.
    pub fn for_kb(mut self, scope: &KbScope) -> Self {
        let (folder, mut answers) = (folder_of(&self.path), HashMap::new());
        let is_foreign = |verdict: &mut Verdict| {
            let kb = &verdict.item.kb;
            *answers.entry(kb.clone()).or_insert_with(|| scope.is_foreign(kb, folder))
        };
        self.of_other_kbs.extend(self.verdicts.extract_if(.., is_foreign));
        self
    }

    /// Gives each verdict the ids that its fact has today.
    pub fn respelled(mut self, respell: impl Fn(&Verdict) -> [String; 3]) -> Self {
        for verdict in &mut self.verdicts {
            [verdict.item.relation, verdict.item.subject, verdict.item.object] = respell(verdict);
        }
        self
    }

    pub fn digest(&self) -> String {
        format!(
            "{:016x}",
            hash::bytes(&serde_json::to_vec(&self.verdicts).expect("verdicts are plain data"))
        )
    }

    /// Returns once the verdicts are on disk. One that is sent twice is written once.
    pub fn append(path: &Path, verdicts: &[Verdict]) -> Result<(), LogError> {
        let append = || {
            write_step()?;
            let mut file = File::options().read(true).append(true).create(true).open(path)?;
            file.lock()?;
            let (mut earlier, mut lines) = (Vec::new(), Vec::new());
            file.read_to_end(&mut earlier)?;
            if let [verdict] = verdicts
                && is_saved(verdict, &earlier)
            {
                return file.sync_all();
            }
            if earlier.last().is_some_and(|&last| last != b'\n') {
                lines.push(b'\n');
            }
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

/// None if the line was cut short.
fn parse(line: &[u8]) -> Result<Option<Verdict>, String> {
    #[derive(Deserialize)]
    struct Version {
        version: u32,
    }
    let describe =
        |error: serde_json::Error| error.to_string().replace(" at line 1 column ", " at column ");
    match serde_json::from_slice::<Version>(line) {
        Err(error) if error.is_eof() => Ok(None),
        Err(error) => Err(describe(error)),
        Ok(Version { version: 1..=FORMAT_VERSION }) => {
            let verdict: Verdict = serde_json::from_slice(line).map_err(describe)?;
            verdict.item.check().map(|()| Some(verdict))
        }
        Ok(Version { version }) => Err(format!(
            "it has format version {version}, and this factmill reads up to version {FORMAT_VERSION}"
        )),
    }
}

fn is_saved(verdict: &Verdict, file: &[u8]) -> bool {
    let id = memmem::Finder::new(&verdict.id);
    let lines = file.rsplit(|&byte| byte == b'\n').filter(|line| id.find(line).is_some());
    let last = lines.filter_map(|line| parse(line).ok()?).find(|saved| saved.id == verdict.id);
    last.is_some_and(|saved| (saved.answer, saved.reason) == (verdict.answer, verdict.reason))
}
