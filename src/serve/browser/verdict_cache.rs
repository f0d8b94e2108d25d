//! Keeps the verdicts in memory for as long as their file is unchanged.

use std::path::Path;
use std::sync::{Arc, Mutex};
use std::time::SystemTime;

use axum::http::StatusCode;

use crate::evaluate::review::Log;
use crate::serve::Refusal;

/// The length of a file, and when it was changed.
pub type Stamp = Option<(u64, SystemTime)>;

/// The verdicts, read again whenever their file has changed.
#[derive(Default)]
pub struct VerdictCache(Mutex<(Stamp, Arc<Log>)>);

impl VerdictCache {
    pub fn read(&self, path: &Path) -> Result<Arc<Log>, Refusal> {
        let stamp = path
            .metadata()
            .ok()
            .and_then(|metadata| Some((metadata.len(), metadata.modified().ok()?)));
        let mut cached = self.0.lock().expect("no panic");
        if cached.0 != stamp {
            *cached = (stamp, Arc::new(Log::read(path).map_err(failure)?));
        }
        Ok(cached.1.clone())
    }
}

pub fn failure(error: impl ToString) -> Refusal {
    Refusal::new(StatusCode::INTERNAL_SERVER_ERROR, error)
}
