//! Tells of the inputs' bad rows, and leaves them in a file.

use std::path::Path;

use crate::ingest::input::{FileSummary, InputError, REJECTS_FILE, write_rejects};
use crate::pipeline::error::Error;
use crate::util::Progress;
use crate::util::files::write_atomically;

/// `files` gives those that a result was read from. The rows are told of even when they fail the reading.
pub fn report_rejects<T>(
    result: Result<T, Error>,
    files: impl FnOnce(&T) -> Vec<&FileSummary>,
    folder: Option<&Path>,
    progress: &dyn Progress,
) -> Result<T, Error> {
    let mut files = match &result {
        Ok(read) => files(read),
        Err(Error::Input(InputError::TooManyRejects(file))) => vec![&**file],
        Err(_) => Vec::new(),
    };
    files.retain(|file| !file.rejects.is_empty());
    if files.is_empty() {
        return result;
    }
    progress.finish();
    // An error names the rows itself.
    if result.is_ok() {
        for file in &files {
            let (path, bad) = (file.path.display(), file.rejects.len());
            progress.warn(&format!(
                "{path}: set aside {bad} of {} rows{}",
                file.rows + bad as u64,
                file.first_rejects()
            ));
        }
    }
    if let Some(path) = folder.map(|folder| folder.join(REJECTS_FILE)) {
        match write_atomically(&path, |out| write_rejects(&files, out)) {
            Ok(()) => progress.tell(&format!("The bad rows are in {}", path.display())),
            Err(error) => {
                progress.warn(&format!("cannot write the bad rows to {}: {error}", path.display()))
            }
        }
    }
    result
}
