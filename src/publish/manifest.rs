//! `run.json`: what a run is, and the checksums of its files.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io;
use std::path::Path;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3;

use super::PublishError;

pub(super) const MANIFEST_FILE: &str = "run.json";
pub(super) const FORMAT_VERSION: u32 = 1;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Manifest {
    pub format_version: u32,
    /// A hash of what the run learned and found, so that equal runs have equal ids.
    pub id: String,
    pub ended: String,
    pub base: String,
    pub checksums: BTreeMap<String, String>,
}

impl Manifest {
    pub(super) fn read(folder: &Path) -> Result<Self, PublishError> {
        #[derive(Deserialize)]
        struct Version {
            format_version: u32,
        }
        let path = folder.join(MANIFEST_FILE);
        let json = fs::read(&path).map_err(PublishError::reading(&path))?;
        let damaged = |_| PublishError::Damaged(path.clone());
        match serde_json::from_slice::<Version>(&json).map_err(damaged)?.format_version {
            FORMAT_VERSION => serde_json::from_slice(&json).map_err(damaged),
            found => Err(PublishError::Version { path, found, known: FORMAT_VERSION }),
        }
    }
}

pub(super) fn checksum(mut file: &File) -> io::Result<String> {
    let mut hasher = Xxh3::new();
    io::copy(&mut file, &mut hasher)?;
    Ok(format!("{:032x}", hasher.digest128()))
}
