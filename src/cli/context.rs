//! What every command is given.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::failure::Failure;
use super::flags::Flags;
use super::progress::Reporter;
use crate::ingest::input::FileSummary;
use crate::pipeline::{Config, Error, report_rejects};
use crate::util::toml_file::Faults;

pub struct Context {
    /// The settings file, with the flags over it.
    pub config: Config,
    pub flags: Flags,
    /// The settings file alone.
    pub file: Config,
    pub progress: Arc<Reporter>,
}

impl Context {
    /// Also returns the faults of the settings file. `path` is None if no file is to be read.
    pub fn new(path: Option<&Path>, flags: Flags, quiet: bool) -> Result<(Self, Faults), Failure> {
        let (mut file, faults) = path.map(Config::read).unwrap_or_default();
        let progress = Arc::new(Reporter::new(quiet));
        file.progress = Some(progress.clone());
        file.rejects_folder = Some(PathBuf::new());
        let config = flags.applied_to(file.clone(), |_| true)?;
        Ok((Self { config, flags, file, progress }, faults))
    }

    /// Another settings file, with this one's inputs and this seed where it names none.
    pub fn other_file(&self, path: &Path) -> Result<Config, Failure> {
        let mut other = Config::from_file(path)?;
        if other.kb.is_empty() {
            other.kb = self.file.kb.clone();
        }
        if other.corpus.is_empty() {
            other.corpus = self.file.corpus.clone();
        }
        if !other.given.contains("seed") {
            other.training.seed = self.config.training.seed;
        }
        other.kb_columns = other.kb_columns.or(self.file.kb_columns);
        other.memory = self.config.memory;
        other.progress = self.file.progress.clone();
        other.rejects_folder = self.file.rejects_folder.clone();
        Ok(other)
    }

    /// For the commands that read inputs without a job.
    pub fn report_rejects<T>(
        &self,
        result: Result<T, Error>,
        files: impl FnOnce(&T) -> Vec<&FileSummary>,
    ) -> Result<T, Failure> {
        Ok(report_rejects(result, files, self.config.rejects_folder.as_deref(), &*self.progress)?)
    }
}
