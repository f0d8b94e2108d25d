//! Writes files so that a crash leaves the old content or the new, never a part.

use std::fs::File;
use std::io::{self, BufWriter};
use std::path::Path;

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
    let folder = path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
    // Made like any other file, since a temporary one could be read by its owner alone.
    let draft =
        tempfile::Builder::new().suffix(".tmp").make_in(folder, |path| File::create_new(path))?;
    fill(draft.as_file(), write)?;
    draft.persist(path)?;
    sync_folder(folder)
}

/// Waits until the names in a folder are on disk. Only Unix can open a folder for that.
pub fn sync_folder(folder: &Path) -> io::Result<()> {
    if cfg!(unix) { File::open(folder)?.sync_all() } else { Ok(()) }
}

fn fill(
    file: &File,
    write: impl FnOnce(&mut BufWriter<&File>) -> io::Result<()>,
) -> io::Result<()> {
    let mut writer = BufWriter::with_capacity(1 << 16, file);
    write(&mut writer)?;
    writer.into_inner()?.sync_all()
}
