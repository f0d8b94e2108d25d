//! The one process that may change an output folder.

use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
#[cfg(unix)]
use std::os::unix::fs::symlink;
#[cfg(windows)]
use std::os::windows::fs::symlink_dir as symlink;
use std::path::{Component, Path, PathBuf};

use serde::Serialize;

use super::manifest::MANIFEST_FILE;
use super::{Manifest, PublishError, RunContents, StoredRun, names};
use crate::graph::history::Ledger;
use crate::util::Progress;
use crate::util::files::{removed, rename, sync_folder, write_atomically, write_step};

/// Holds the folder's lock until it is dropped or the process dies.
pub struct Writer {
    output: PathBuf,
    _lock: File,
}

impl Writer {
    pub fn lock(output: &Path) -> Result<Self, PublishError> {
        let current = output.join(names::CURRENT);
        if current.symlink_metadata().is_ok() && !names::is_own_link(output) {
            return Err(PublishError::Occupied(current));
        }
        let private = output.join(names::PRIVATE);
        let lock = fs::create_dir_all(&private).and_then(|()| File::create(private.join("lock")));
        let lock = lock.map_err(PublishError::writing(output))?;
        match lock.try_lock() {
            Ok(()) => Ok(Self { output: output.to_owned(), _lock: lock }),
            Err(TryLockError::WouldBlock) => Err(PublishError::Locked(output.to_owned())),
            Err(TryLockError::Error(error)) => Err(PublishError::writing(output)(error)),
        }
    }

    pub fn cache_folder(&self) -> PathBuf {
        self.output.join(names::PRIVATE).join("cache")
    }

    /// The published run, unless there is none or nothing can be known of it. A newer factmill's run is an
    /// error, since replacing it would lose its history.
    pub fn current_run(
        &self,
        progress: &dyn Progress,
    ) -> Result<Option<(StoredRun, Ledger)>, PublishError> {
        match StoredRun::current(&self.output).and_then(|run| Ok((run.ledger()?, run))) {
            Ok((ledger, run)) => Ok(Some((run, ledger))),
            Err(PublishError::NoRun(_)) => Ok(None),
            Err(error @ PublishError::Version { .. }) => Err(error),
            Err(error) => {
                progress.warn(&format!(
                    "the published run will be replaced, and not compared with: {error}"
                ));
                Ok(None)
            }
        }
    }

    pub fn next_number(&self) -> Result<u64, PublishError> {
        Ok(self.numbers()?.last().map_or(1, |last| last + 1))
    }

    /// Writes a run out of sight, and then gives it its folder. It is not published yet.
    pub fn store(&self, run: &RunContents, manifest: Manifest) -> Result<PathBuf, PublishError> {
        let (draft, folder) = (
            self.output.join(names::PRIVATE).join("draft"),
            names::run_folder(&self.output, manifest.number),
        );
        removed(fs::remove_dir_all(&draft))
            .and_then(|()| fs::create_dir(&draft))
            .map_err(PublishError::writing(&draft))?;
        let stored = run.write(&draft, manifest).and_then(|()| {
            let moved = fs::create_dir_all(self.output.join(names::RUNS))
                .and_then(|()| sync_folder(&draft));
            moved.and_then(|()| rename(&draft, &folder)).map_err(PublishError::writing(&folder))
        });
        // On a full disk this gives the space back. If it fails, the next run tries again.
        let _ = fs::remove_dir_all(&draft);
        stored.map(|()| folder)
    }

    /// Publishes a stored run in one step.
    pub fn make_current(&self, number: u64) -> Result<(), PublishError> {
        let (link, current) = (
            self.output.join(names::PRIVATE).join(names::CURRENT),
            self.output.join(names::CURRENT),
        );
        removed(fs::remove_file(&link))
            .and_then(|()| removed(fs::remove_file(names::repeat_note(&self.output))))
            .and_then(|()| symlink(names::run_folder(Path::new(""), number), &link))
            .and_then(|()| rename(&link, &current))
            .map_err(PublishError::writing(&current))
    }

    /// Notes that a run found nothing changed, so that `diff` has nothing to show for that night.
    pub fn note_repeat(&self, number: u64) -> Result<(), PublishError> {
        let note = names::repeat_note(&self.output);
        write_atomically(&note, |out| write!(out, "{number}")).map_err(PublishError::writing(&note))
    }

    pub fn note_sources(&self, sources: &impl Serialize) -> Result<(), PublishError> {
        let note = names::sources_note(&self.output);
        write_atomically(&note, |out| Ok(serde_json::to_writer(out, sources)?))
            .map_err(PublishError::writing(&note))
    }

    /// Returns to the run before the published one. Gives both, the undone one first.
    pub fn roll_back(&self) -> Result<[StoredRun; 2], PublishError> {
        let undone = StoredRun::current(&self.output)?;
        let earlier = undone
            .manifest
            .previous
            .filter(|&number| names::run_folder(&self.output, number).exists());
        let earlier =
            undone.sibling(earlier.ok_or(PublishError::NoEarlierRun(undone.manifest.number))?)?;
        earlier.verify(|name| !names::FOR_PEOPLE.contains(&name))?;
        // The pin comes first, and means nothing until its run is the published one.
        let pin = names::pin(&self.output, earlier.manifest.number);
        write_atomically(&pin, |out| write!(out, "{}", undone.manifest.number))
            .map_err(PublishError::writing(&pin))?;
        self.make_current(earlier.manifest.number)?;
        Ok([undone, earlier])
    }

    /// Removes all but the newest `keep` runs, the published one, and the one before that.
    pub fn prune(&self, keep: usize) -> Result<(), PublishError> {
        let current = StoredRun::current(&self.output)?.manifest;
        let stored_run = |number: u64| {
            let folder = names::run_folder(&self.output, number);
            let manifest = Manifest::read(&folder)
                .ok()
                .filter(|run| run.number == number && !folder.is_symlink())?;
            Some((folder, manifest))
        };
        for (folder, run) in self.numbers()?.into_iter().rev().filter_map(stored_run).skip(keep) {
            if run.number != current.number && Some(run.number) != current.previous {
                let pin = names::pin(&self.output, run.number);
                removed(fs::remove_file(pin))
                    .and_then(|()| remove_run(&folder, &run))
                    .map_err(PublishError::writing(&folder))?;
            }
        }
        Ok(())
    }

    /// The numbers that are taken in the folder of runs, by anything, sorted.
    fn numbers(&self) -> Result<Vec<u64>, PublishError> {
        let runs = self.output.join(names::RUNS);
        let entries = match fs::read_dir(&runs) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
            entries => entries.map_err(PublishError::reading(&runs))?,
        };
        let numbers =
            entries.filter_map(|entry| entry.ok()?.file_name().to_str()?.parse::<u32>().ok());
        let mut numbers: Vec<u64> = numbers.map(u64::from).collect();
        numbers.sort_unstable();
        numbers.dedup();
        Ok(numbers)
    }
}

/// Removes the files that the manifest lists and no others, so a folder that holds a user's own
/// file stays. The manifest goes last, so that a removal that was cut short can be finished.
fn remove_run(folder: &Path, run: &Manifest) -> io::Result<()> {
    write_step()?;
    let is_inside =
        |name: &&Path| name.components().all(|part| matches!(part, Component::Normal(_)));
    for name in run.checksums.keys().map(Path::new).filter(is_inside) {
        removed(fs::remove_file(folder.join(name)))?;
    }
    write_step()?;
    fs::remove_file(folder.join(MANIFEST_FILE))?;
    let _ = fs::remove_dir(folder.join(names::STORE));
    let _ = fs::remove_dir(folder);
    Ok(())
}
