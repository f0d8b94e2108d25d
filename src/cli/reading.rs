//! Reads a command's inputs, and tells of their bad rows.

use std::path::Path;

use super::failure::Failure;
use super::progress::Reporter;
use super::terminal::tell;
use crate::ingest::input::{FileSummary, InputError, REJECTS_FILE, write_rejects};
use crate::ingest::shard::Cache;
use crate::pipeline::{self, Engine, Files, Inputs, Job, Local, Memory, Resources, Sources};
use crate::util::Progress;
use crate::util::files::write_atomically;

/// A job on this machine that leaves no cache behind.
pub fn with_job<T>(
    sources: &Sources,
    resources: &Resources,
    (memory, workspace): (Memory, Option<&Path>),
    folder: &Path,
    progress: &Reporter,
    work: impl FnOnce(Job) -> Result<T, Failure>,
) -> Result<T, Failure> {
    let (cache, engine) = (Cache::temporary()?, &mut Local::new(memory));
    let inputs = &read(&sources.list()?, resources, engine, &cache, folder, progress)?;
    let result = work(Job { inputs, engine, memory, workspace, progress });
    progress.finish();
    result
}

/// Reads the inputs, and leaves any bad rows in a file in `folder`, even when they fail the command.
pub fn read(
    files: &Files,
    resources: &Resources,
    engine: &mut dyn Engine,
    cache: &Cache,
    folder: &Path,
    progress: &Reporter,
) -> Result<Inputs, Failure> {
    let inputs = Inputs::read(files, resources, engine, cache, progress);
    tell_of_rejects(
        &inputs.as_ref().map_or_else(rejected_in, Inputs::files),
        inputs.is_ok(),
        folder,
        progress,
    );
    Ok(inputs?)
}

pub fn rejected_in(error: &pipeline::Error) -> Vec<&FileSummary> {
    if let pipeline::Error::Input(InputError::TooManyRejects(file)) = error {
        vec![file]
    } else {
        Vec::new()
    }
}

/// `goes_on` means that no error will name the rows.
pub fn tell_of_rejects(files: &[&FileSummary], goes_on: bool, folder: &Path, progress: &Reporter) {
    let files: Vec<&FileSummary> =
        files.iter().copied().filter(|own| !own.rejects.is_empty()).collect();
    if files.is_empty() {
        return;
    }
    progress.finish();
    for file in files.iter().filter(|_| goes_on) {
        let (path, bad) = (file.path.display(), file.rejects.len());
        progress.warn(&format!(
            "{path}: set aside {bad} of {} rows{}",
            file.rows + bad as u64,
            file.first_rejects()
        ));
    }
    let path = folder.join(REJECTS_FILE);
    match write_atomically(&path, |out| write_rejects(&files, out)) {
        Ok(()) => tell(&format!("The bad rows are in {}", path.display())),
        Err(error) => {
            progress.warn(&format!("cannot write the bad rows to {}: {error}", path.display()))
        }
    }
}
