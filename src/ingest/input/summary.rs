//! How many rows of a file were good, and which were not.

use std::fmt::Write as _;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

/// A file fails when its bad rows are more than this number and more than one in `ROWS_PER_REJECT`.
pub const TOLERATED_REJECTS: usize = 10;

pub const ROWS_PER_REJECT: u64 = 1000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reject {
    pub line: u64,
    pub reason: String,
    /// The start of the row.
    pub row: String,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct FileSummary {
    #[serde(skip)]
    pub path: PathBuf,
    pub name: String,
    /// The good rows.
    pub rows: u64,
    pub rejects: Vec<Reject>,
    /// What to try if there are too many.
    #[serde(skip)]
    pub advice: String,
}

impl FileSummary {
    /// The first few bad rows, each on a line of its own as `file:line: reason`.
    pub fn first_rejects(&self) -> String {
        let mut lines = String::new();
        for Reject { line, reason, .. } in self.rejects.iter().take(3) {
            let _ = write!(lines, "\n  {}:{line}: {reason}", self.path.display());
        }
        lines
    }

    pub(super) fn describe_failure(&self) -> String {
        let (path, bad) = (self.path.display(), self.rejects.len() as u64);
        let verdict = match self.rows {
            0 => "no row is good".to_owned(),
            good => format!(
                "{bad} of {} rows are bad, which is past both {TOLERATED_REJECTS} rows and {}%",
                good + bad,
                100.0 / ROWS_PER_REJECT as f64
            ),
        };
        format!("{path}: {verdict}{}{}", self.first_rejects(), self.advice)
    }
}
