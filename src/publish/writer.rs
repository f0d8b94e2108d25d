//! The one process that may change an output folder.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

#[cfg(unix)]
use std::os::unix::fs::symlink;
#[cfg(windows)]
use std::os::windows::fs::symlink_dir as symlink;

use super::{CURRENT, PublishError, RUNS, Run};
use crate::base::files::sync_folder;

const PRIVATE: &str = ".factmill";

/// Holds the folder's lock until it is dropped or the process dies.
pub struct Writer {
    output: PathBuf,
    _lock: File,
}

impl Writer {
    pub fn lock(output: &Path) -> Result<Self, PublishError> {
        let current = output.join(CURRENT);
        let is_ours =
            fs::read_link(&current).is_ok_and(|target| target.parent() == Some(Path::new(RUNS)));
        if current.symlink_metadata().is_ok() && !is_ours {
            return Err(PublishError::Occupied(current));
        }
        let private = output.join(PRIVATE);
        let lock = fs::create_dir_all(&private).and_then(|()| File::create(private.join("lock")));
        let lock = lock.map_err(PublishError::writing(output))?;
        match lock.try_lock() {
            Ok(()) => Ok(Self { output: output.to_owned(), _lock: lock }),
            Err(TryLockError::WouldBlock) => Err(PublishError::Locked(output.to_owned())),
            Err(TryLockError::Error(error)) => Err(PublishError::writing(output)(error)),
        }
    }

    /// Writes a run out of sight, and then makes it the current one in one step.
    pub fn publish(&self, run: &Run) -> Result<(), PublishError> {
        let staging = self.output.join(PRIVATE).join("staging");
        let draft = staging.join("run");
        remove_if_present(&staging)
            .and_then(|()| fs::create_dir_all(&draft))
            .map_err(PublishError::writing(&staging))?;
        let published = run.write(&draft).and_then(|()| {
            self.swap_in(&staging, &draft).map_err(PublishError::writing(&self.output))
        });
        // What cannot be removed now is removed by the next run.
        let _ = remove_if_present(&staging);
        published
    }

    fn swap_in(&self, staging: &Path, draft: &Path) -> io::Result<()> {
        let runs = self.output.join(RUNS);
        fs::create_dir_all(&runs)?;
        let numbers = fs::read_dir(&runs)?
            .filter_map(|entry| entry.ok()?.file_name().to_str()?.parse::<u32>().ok());
        let name = format!("{:06}", numbers.map(u64::from).max().unwrap_or(0) + 1);
        sync_folder(draft)?;
        fs::rename(draft, runs.join(&name))?;
        sync_folder(&runs)?;
        let link = staging.join(CURRENT);
        symlink(Path::new(RUNS).join(name), &link)?;
        fs::rename(link, self.output.join(CURRENT))?;
        sync_folder(&self.output)
    }
}

fn remove_if_present(folder: &Path) -> io::Result<()> {
    match fs::remove_dir_all(folder) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        other => other,
    }
}
