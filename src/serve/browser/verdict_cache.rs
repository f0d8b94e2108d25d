//! Keeps the verdicts in memory for as long as their file is unchanged.

use std::path::Path;
use std::sync::{Arc, Mutex};
use std::time::SystemTime;

use crate::evaluate::review::Log;
use crate::graph::publish::RunUnderReview;

const FAULTS_SHOWN: usize = 3;

/// The length of a file, and when it was changed.
type Stamp = Option<(u64, SystemTime)>;

#[derive(Default)]
pub struct ReadVerdicts {
    pub log: Log,
    /// What could not be read. The pages work with the rest, and say so.
    pub faults: Vec<String>,
}

#[derive(Default)]
pub struct VerdictCache(Mutex<(Stamp, Arc<ReadVerdicts>)>);

impl VerdictCache {
    pub fn read(&self, path: &Path, run: &RunUnderReview) -> Arc<ReadVerdicts> {
        let stamp = path
            .metadata()
            .ok()
            .and_then(|metadata| Some((metadata.len(), metadata.modified().ok()?)));
        let mut cached = self.0.lock().expect("no panic");
        if cached.0 != stamp {
            let read = match Log::read_sound_lines(path) {
                Ok(log) => ReadVerdicts {
                    faults: log
                        .faults()
                        .take(FAULTS_SHOWN)
                        .map(|fault| fault.to_string())
                        .collect(),
                    log: run.verdicts_in(log),
                },
                Err(error) => ReadVerdicts { log: Log::default(), faults: vec![error.to_string()] },
            };
            *cached = (stamp, Arc::new(read));
        }
        cached.1.clone()
    }
}
