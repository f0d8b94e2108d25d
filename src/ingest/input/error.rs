//! What can be wrong with an input file.

use std::io;
use std::path::PathBuf;

use super::FileSummary;

pub const MAX_LINE_BYTES: usize = 64 << 20;

#[derive(Debug, thiserror::Error)]
pub enum InputError {
    #[error("cannot open {path}: {source}")]
    Open { path: PathBuf, source: io::Error },
    #[error("{path} holds no files to read{skipped}")]
    EmptyFolder { path: PathBuf, skipped: String },
    #[error("{path}: cannot read past line {line}; the file is cut short or damaged ({source})")]
    Damaged { path: PathBuf, line: u64, source: io::Error },
    #[error("{path}:{line}: the line is longer than the limit of {} MiB", MAX_LINE_BYTES >> 20)]
    LineTooLong { path: PathBuf, line: u64 },
    #[error("{path}:{line}: {cause}")]
    Broken { path: PathBuf, line: u64, cause: String },
    #[error("{path}: {cause}")]
    Layout { path: PathBuf, cause: String },
    #[error("{}", .0.describe_failure())]
    TooManyRejects(Box<FileSummary>),
    #[error("{}: every row must be good, and {} of {} are not{}", .0.path.display(), .0.rejects.len(), .0.rows + .0.rejects.len() as u64, .0.first_rejects())]
    BadRows(Box<FileSummary>),
}

impl InputError {
    /// Many bad rows mostly mean that the format was mistaken, so the message says how to name another.
    pub fn read_as(mut self, format: &str, flag: &str) -> Self {
        if let Self::TooManyRejects(summary) = &mut self {
            summary.advice = format!("\nIt was read as {format}; {flag} names another format.");
        }
        self
    }
}
