//! Writes files so that a crash leaves the old content or the new, never a part.

use std::fs::{self, File};
use std::io::{self, BufWriter};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use xxhash_rust::xxh3::Xxh3;

/// Comes before every change on disk. Tests make it fail, or kill the process here; in other builds
/// it does nothing.
pub fn write_step() -> io::Result<()> {
    fail::fail_point!("write", |how| match how.as_deref() {
        Some("kill") => std::process::abort(),
        _ => Err(io::ErrorKind::StorageFull.into()),
    });
    Ok(())
}

/// Writes a file that must not exist yet, and waits until it is on disk.
pub fn write_new(
    path: &Path,
    write: impl FnOnce(&mut BufWriter<&File>) -> io::Result<()>,
) -> io::Result<()> {
    fill(&File::create_new(path)?, write)
}

/// Writes a file beside `path`, and then moves it there.
pub fn write_atomically(
    path: &Path,
    write: impl FnOnce(&mut BufWriter<&File>) -> io::Result<()>,
) -> io::Result<()> {
    let folder = folder_of(path);
    // Made like any other file, since a temporary one could be read by its owner alone.
    let draft =
        tempfile::Builder::new().suffix(".tmp").make_in(folder, |path| File::create_new(path))?;
    fill(draft.as_file(), write)?;
    rename(&draft.into_temp_path(), path)
}

/// Renames, and waits until the new name is on disk.
pub fn rename(from: &Path, to: &Path) -> io::Result<()> {
    write_step()?;
    fs::rename(from, to)?;
    sync_folder(folder_of(to))
}

/// Waits until the names in a folder are on disk. Only Unix can open a folder for that.
pub fn sync_folder(folder: &Path) -> io::Result<()> {
    if cfg!(unix) { File::open(folder)?.sync_all() } else { Ok(()) }
}

/// Takes the result of removing something, for which its absence is no error.
pub fn removed(result: io::Result<()>) -> io::Result<()> {
    result
        .or_else(|error| if error.kind() == io::ErrorKind::NotFound { Ok(()) } else { Err(error) })
}

/// A hasher that has taken a file's content.
pub fn hashed(path: &Path) -> io::Result<Xxh3> {
    let mut hasher = Xxh3::new();
    io::copy(&mut io::BufReader::with_capacity(1 << 18, File::open(path)?), &mut hasher)?;
    Ok(hasher)
}

pub fn checksum(path: &Path) -> io::Result<String> {
    Ok(format!("{:032x}", hashed(path)?.digest128()))
}

pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."))
}

fn fill(
    file: &File,
    write: impl FnOnce(&mut BufWriter<&File>) -> io::Result<()>,
) -> io::Result<()> {
    write_step()?;
    let mut writer = BufWriter::with_capacity(1 << 16, file);
    write(&mut writer)?;
    writer.into_inner()?.sync_all()
}

static TEMPORARY_PATHS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

/// A signal ends the process without dropping anything, so its handler needs to know these.
pub fn note_temporary(path: &Path) {
    let mut paths = TEMPORARY_PATHS.lock().expect("no panic");
    paths.retain(|path| path.exists());
    paths.push(path.into());
}

pub fn remove_temporaries() {
    for path in TEMPORARY_PATHS.lock().expect("no panic").iter() {
        // Under another name, a folder gets no more files from the threads that still run.
        let renamed = path.with_extension("removed");
        let _ = std::fs::rename(path, &renamed).and_then(|()| {
            std::fs::remove_file(&renamed).or_else(|_| std::fs::remove_dir_all(&renamed))
        });
    }
}
