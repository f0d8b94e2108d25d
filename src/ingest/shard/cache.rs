//! Keeps what was parsed from each input file, known by its content. sled holds the catalogue.
//!
//! Nothing here is trusted. An entry whose file is missing or damaged is made again.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::panic::AssertUnwindSafe;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tempfile::TempDir;

use crate::ingest::input::InputFile;
use crate::util::Progress;
use crate::util::files::{checksum, note_temporary, removed, write_step};
use crate::util::packing::{pack, unpack};

/// Goes up when shards change their layout, or readers their result.
const FORMAT_VERSION: u32 = 8;

#[derive(Debug, thiserror::Error)]
pub enum CacheError {
    #[error("cannot write to the cache in {folder}: {source}")]
    Write { folder: PathBuf, source: io::Error },
    #[error(
        "{0} changed while it was being read; write it under a name that ends in .part, and rename it when it is whole"
    )]
    Changed(PathBuf),
}

pub struct Cache {
    shards: PathBuf,
    /// A cache without a catalogue lasts for one command.
    catalogue: Option<sled::Db>,
    _temporary: Option<TempDir>,
    used_keys: Mutex<HashSet<String>>,
    parsed: Mutex<HashSet<PathBuf>>,
}

#[derive(Serialize, Deserialize)]
struct Entry {
    shard: PathBuf,
    checksum: String,
    /// The index is the last part of the shard.
    index_start: u64,
}

impl Cache {
    pub fn temporary() -> Result<Self, CacheError> {
        let folder = TempDir::with_prefix("factmill-").map_err(writing(&std::env::temp_dir()))?;
        note_temporary(folder.path());
        Ok(Self::new(folder.path().to_owned(), None, Some(folder)))
    }

    /// The caller holds the lock of the output folder that `folder` is in.
    pub fn open(folder: &Path) -> Result<Self, CacheError> {
        let (catalogue, shards) = (folder.join("catalogue"), folder.join("shards"));
        let open = || {
            let config =
                sled::Config::new().path(&catalogue).cache_capacity(8 << 20).flush_every_ms(None);
            // sled asserts on some kinds of damage.
            std::panic::catch_unwind(AssertUnwindSafe(|| config.open()))
                .map_err(|_| io::ErrorKind::InvalidData)?
                .map_err(io::Error::from)
        };
        let opened = write_step().and_then(|()| fs::create_dir_all(&shards)).and_then(|()| {
            open().or_else(|_| removed(fs::remove_dir_all(&catalogue)).and_then(|()| open()))
        });
        let cache = Self::new(shards, Some(opened.map_err(writing(folder))?), None);
        // A run that was killed may have left shards that fill the disk.
        cache.retain(|_| true)?;
        Ok(cache)
    }

    fn new(shards: PathBuf, catalogue: Option<sled::Db>, temporary: Option<TempDir>) -> Self {
        Self {
            shards,
            catalogue,
            _temporary: temporary,
            used_keys: Mutex::default(),
            parsed: Mutex::default(),
        }
    }

    /// Whether a file was not in the cache as it was needed.
    pub fn had_to_parse(&self, file: &InputFile) -> bool {
        self.parsed.lock().expect("no panic").contains(&file.path)
    }

    /// The shard and the index for a file. `cache_key` names how it is read. `make` fills a new
    /// shard, and returns its index and whether the two depend on nothing else.
    pub fn get_or_make<T: Serialize + DeserializeOwned, E: From<CacheError>>(
        &self,
        file: &InputFile,
        cache_key: &str,
        progress: &dyn Progress,
        make: impl FnOnce(&File) -> Result<(T, bool), E>,
    ) -> Result<(PathBuf, T), E> {
        let key = file
            .digest
            .as_ref()
            .map(|digest| format!("{} {FORMAT_VERSION} {digest} {cache_key}", crate::VERSION));
        self.used_keys.lock().expect("no panic").extend(key.clone());
        if let Some(found) = key.as_deref().and_then(|key| self.get(key)) {
            progress.advance(file.bytes);
            return Ok(found);
        }
        self.parsed.lock().expect("no panic").insert(file.path.clone());
        let created = tempfile::Builder::new().prefix("").rand_bytes(12).tempfile_in(&self.shards);
        let (shard, path) =
            created.and_then(|shard| Ok(shard.keep()?)).map_err(writing(&self.shards))?;
        let (index, reusable) = make(&shard)?;
        if file.has_changed() {
            return Err(CacheError::Changed(file.path.clone()).into());
        }
        if reusable && let (Some(catalogue), Some(key)) = (&self.catalogue, key) {
            record(catalogue, &key, &shard, &path, &index).map_err(writing(&self.shards))?;
        }
        Ok((path, index))
    }

    fn get<T: DeserializeOwned>(&self, key: &str) -> Option<(PathBuf, T)> {
        let entry: Entry =
            serde_json::from_slice(&self.catalogue.as_ref()?.get(key).ok()??).ok()?;
        let path = self.shards.join(entry.shard);
        (checksum(&path).ok()? == entry.checksum).then_some(())?;
        let (mut shard, mut index) = (File::open(&path).ok()?, Vec::new());
        shard
            .seek(SeekFrom::Start(entry.index_start))
            .and_then(|_| shard.read_to_end(&mut index))
            .ok()?;
        Some((path, unpack(&index).ok()?))
    }

    /// Forgets the files that this run did not ask for.
    pub fn sweep(&self) -> Result<(), CacheError> {
        let used = self.used_keys.lock().expect("no panic");
        self.retain(|key| str::from_utf8(key).is_ok_and(|key| used.contains(key)))
    }

    fn retain(&self, wanted: impl Fn(&[u8]) -> bool) -> Result<(), CacheError> {
        let Some(catalogue) = &self.catalogue else { return Ok(()) };
        let retain = || {
            let mut kept = HashSet::new();
            for (key, entry) in catalogue.iter().map_while(Result::ok) {
                match serde_json::from_slice::<Entry>(&entry) {
                    Ok(entry) if wanted(&key) => drop(kept.insert(entry.shard.into_os_string())),
                    _ => drop(catalogue.remove(key)?),
                }
            }
            catalogue.flush()?;
            for shard in fs::read_dir(&self.shards)?
                .flatten()
                .filter(|shard| !kept.contains(&shard.file_name()))
            {
                write_step()?;
                fs::remove_file(shard.path())?;
            }
            Ok(())
        };
        retain().map_err(writing(&self.shards))
    }
}

fn record(
    catalogue: &sled::Db,
    key: &str,
    mut shard: &File,
    path: &Path,
    index: &impl Serialize,
) -> io::Result<()> {
    write_step()?;
    let index_start = shard.seek(SeekFrom::End(0))?;
    shard.write_all(&pack(index))?;
    let entry = Entry {
        shard: path.file_name().unwrap_or_default().into(),
        checksum: checksum(path)?,
        index_start,
    };
    catalogue.insert(key, serde_json::to_vec(&entry)?)?;
    Ok(catalogue.flush().map(drop)?)
}

fn writing(folder: &Path) -> impl Fn(io::Error) -> CacheError {
    move |source| CacheError::Write { folder: folder.to_owned(), source }
}
