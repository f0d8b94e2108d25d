//! Keeps what an encoder has computed, by a hash of its input, in a file that only grows until it is swept.

use std::fs::{self, File};
use std::io::{self, BufReader, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use half::f16;
use half::slice::HalfFloatSliceExt;
use half::vec::HalfFloatVecExt;
use rustc_hash::{FxHashMap, FxHashSet};

use super::batches::in_batches;
use crate::ml::encoder::{EncoderError, Result};
use crate::util::files::write_atomically;
use crate::util::{Progress, hash};

/// A record's key, length and checksum.
const HEAD_BYTES: usize = 24;

pub fn to_bytes(values: &[f32]) -> Vec<u8> {
    Vec::<f16>::from_f32_slice(values).into_iter().flat_map(f16::to_le_bytes).collect()
}

pub fn from_bytes(bytes: &[u8]) -> Vec<f32> {
    let halves: Vec<f16> =
        bytes.as_chunks().0.iter().map(|&half| f16::from_le_bytes(half)).collect();
    halves.to_f32_vec()
}

pub struct Store {
    /// Differs between all that compute different things.
    name: String,
    records: Mutex<RecordFile>,
}

struct RecordFile {
    file: File,
    /// None for a temporary file.
    path: Option<PathBuf>,
    records: FxHashMap<u64, Record>,
    end: u64,
}

struct Record {
    start: u64,
    length: usize,
    is_used: bool,
}

impl RecordFile {
    /// Stops at the first record that is damaged.
    fn open(file: File, path: Option<PathBuf>) -> io::Result<Self> {
        let (mut records, mut end, mut head, mut body) =
            (FxHashMap::default(), 0, [0; HEAD_BYTES], Vec::new());
        let mut reader = BufReader::new(&file);
        while reader.read_exact(&mut head).is_ok() {
            let [key, length, checksum] =
                std::array::from_fn(|at| u64::from_le_bytes(head.as_chunks().0[at]));
            body.clear();
            reader.by_ref().take(length.min(1 << 24)).read_to_end(&mut body)?;
            if hash::mix(key, hash::bytes(&body)) != checksum {
                break;
            }
            records.insert(
                key,
                Record { start: end, length: HEAD_BYTES + body.len(), is_used: false },
            );
            end += (HEAD_BYTES + body.len()) as u64;
        }
        file.set_len(end)?;
        Ok(Self { file, path, records, end })
    }

    fn read(&self, &Record { start, length, .. }: &Record) -> io::Result<Vec<u8>> {
        let (mut bytes, mut file) = (vec![0; length], &self.file);
        file.seek(SeekFrom::Start(start))?;
        file.read_exact(&mut bytes).map(|()| bytes)
    }

    fn add(&mut self, key: u64, body: &[u8]) -> io::Result<()> {
        let head =
            [key, body.len() as u64, hash::mix(key, hash::bytes(body))].map(u64::to_le_bytes);
        self.file.seek(SeekFrom::Start(self.end))?;
        self.file.write_all(&[head.as_flattened(), body].concat())?;
        self.records.insert(
            key,
            Record { start: self.end, length: HEAD_BYTES + body.len(), is_used: true },
        );
        self.end += (HEAD_BYTES + body.len()) as u64;
        Ok(())
    }
}

pub fn failed(path: &Path) -> impl Fn(io::Error) -> EncoderError {
    |source| EncoderError::Store { path: path.into(), source }
}

impl Store {
    pub fn temporary(name: String) -> Result<Self> {
        let records = tempfile::tempfile().and_then(|file| RecordFile::open(file, None));
        Ok(Self { name, records: Mutex::new(records.map_err(failed(&std::env::temp_dir()))?) })
    }

    fn with<T>(&self, work: impl FnOnce(&mut RecordFile) -> io::Result<T>) -> Result<T> {
        let records = &mut *self.records.lock().expect("no panic");
        work(records).map_err(failed(&records.path.clone().unwrap_or_else(std::env::temp_dir)))
    }

    /// A file that another process holds is left to it.
    pub fn keep_in(&self, folder: &Path) -> Result<()> {
        let path = folder.join(format!("{}.encodings", self.name));
        if self.with(|records| Ok(records.path.as_ref() == Some(&path)))? {
            return Ok(());
        }
        let open = || {
            fs::create_dir_all(folder)?;
            let file =
                File::options().read(true).write(true).create(true).truncate(false).open(&path)?;
            file.try_lock().is_ok().then(|| RecordFile::open(file, Some(path.clone()))).transpose()
        };
        if let Some(records) = open().map_err(failed(&path))? {
            *self.records.lock().expect("no panic") = records;
        }
        Ok(())
    }

    pub fn sweep(&self) -> Result<()> {
        self.with(|records| {
            let used = records.records.values().filter(|record| record.is_used);
            let Some(path) = &records.path else { return Ok(()) };
            if used.clone().count() * 3 >= records.records.len() * 2 {
                return Ok(());
            }
            write_atomically(path, |out| {
                used.into_iter().try_for_each(|record| out.write_all(&records.read(record)?))
            })
        })
    }

    /// Computes those of the items that it lacks. `describe` gives an item's key and its tokens.
    pub fn fill<I: Sync>(
        &self,
        items: &[I],
        describe: impl Fn(&I) -> (u64, usize) + Sync,
        compute: impl Fn(&[&I]) -> Result<Vec<Vec<f32>>> + Sync,
        progress: &dyn Progress,
    ) -> Result<()> {
        let mut seen = FxHashSet::default();
        let missing: Vec<&I> = self.with(|records| {
            let mut is_missing = |key: u64| {
                records.records.get_mut(&key).map(|record| record.is_used = true).is_none()
                    && seen.insert(key)
            };
            Ok(items.iter().filter(|item| is_missing(describe(item).0)).collect())
        })?;
        progress.advance((items.len() - missing.len()) as u64);
        let work = |batch: &[&I]| {
            let bodies: Vec<Vec<u8>> =
                compute(batch)?.iter().map(|values| to_bytes(values)).collect();
            progress.advance(batch.len() as u64);
            self.with(|records| {
                batch
                    .iter()
                    .zip(&bodies)
                    .map(|(item, body)| records.add(describe(item).0, body))
                    .collect()
            })
        };
        in_batches(&missing, |item| describe(item).1, work).map(drop)
    }

    /// The values are rounded alike, whether they were just computed or are from an earlier night.
    pub fn get(&self, key: u64) -> Result<Vec<f32>> {
        let bytes =
            self.with(|records| records.read(records.records.get(&key).expect("it was filled")));
        Ok(from_bytes(&bytes?[HEAD_BYTES..]))
    }
}
