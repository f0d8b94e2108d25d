//! One KB file as it was read: its facts in memory, and its descriptions in a file of the cache.

use std::fs::File;
use std::io::{self, BufReader, Read, Write};
use std::path::PathBuf;
use std::sync::Mutex;

use serde::{Deserialize, Serialize};

use super::{Cache, SplitError};
use crate::ingest::input::{FileSummary, InputError, InputFile};
use crate::ingest::kb::{Facts, Statements};
use crate::util::Progress;
use crate::util::packing::{pack, unpack};

pub struct KbShard {
    path: PathBuf,
    lengths: Vec<u64>,
    pub facts: Vec<Facts>,
    /// Whether the facts are factmill's own output.
    pub is_export: bool,
    /// Whether the file gave no statement at all.
    pub is_empty: bool,
    pub summary: FileSummary,
}

#[derive(Default, Serialize, Deserialize)]
struct Index {
    lengths: Vec<u64>,
    facts: Vec<Facts>,
    is_export: bool,
    summary: FileSummary,
}

impl KbShard {
    /// `read` hands the statements to its sink, and tells whether they depend on the file and the `cache_key` alone.
    pub fn of(
        file: &InputFile,
        cache_key: &str,
        cache: &Cache,
        progress: &dyn Progress,
        read: impl FnOnce(&(dyn Fn(Statements) + Sync)) -> Result<(FileSummary, bool), InputError>,
    ) -> Result<Self, SplitError> {
        let (path, Index { lengths, facts, is_export, mut summary }) =
            cache.get_or_make(file, cache_key, progress, |shard| {
                let state = Mutex::new((shard, Index::default(), Ok(())));
                let (summary, is_reusable) =
                    read(&|Statements { facts, descriptions, is_export }| {
                        let bytes = descriptions.facts().next().map(|_| pack(&descriptions));
                        let (shard, index, written) = &mut *state.lock().expect("no panic");
                        index.facts.push(facts);
                        index.is_export |= is_export;
                        if let Some(bytes) = bytes
                            && written.is_ok()
                        {
                            index.lengths.push(bytes.len() as u64);
                            *written = shard.write_all(&bytes);
                        }
                    })?;
                let (_, index, written) = state.into_inner().expect("no panic");
                written?;
                Ok::<_, SplitError>((Index { summary, ..index }, is_reusable))
            })?;
        summary.belongs_to(file);
        let is_empty = lengths.is_empty() && facts.iter().all(|part| part.facts().next().is_none());
        Ok(Self { is_empty, path, lengths, facts, is_export, summary })
    }

    pub fn each_description(&self, take: &mut dyn FnMut([&str; 3])) -> io::Result<()> {
        let (mut file, mut bytes) = (BufReader::new(File::open(&self.path)?), Vec::new());
        for &length in &self.lengths {
            bytes.clear();
            file.by_ref().take(length).read_to_end(&mut bytes)?;
            unpack::<Facts>(&bytes)?.facts().for_each(&mut *take);
        }
        Ok(())
    }
}
