//! Counts a file's rows, keeps the bad ones, and decides whether there are too many.

use std::io::{self, Write};

use super::summary::{FileSummary, ROWS_PER_REJECT, Reject, TOLERATED_REJECTS};
use super::{InputError, InputFile, Line};

/// Reading stops early at this many bad rows, if they outnumber the good ones.
const HOPELESS_REJECTS: usize = 100_000;
const KEPT_ROW_BYTES: usize = 2000;

/// The rows of a block, or of a file so far.
#[derive(Default)]
pub struct Rows {
    good: u64,
    /// The first line from which the file cannot be understood.
    fault: Option<(u64, &'static str)>,
    rejects: Vec<Reject>,
}

impl Rows {
    pub fn record(&mut self, line: Line, outcome: Result<(), String>) {
        match outcome {
            Ok(()) => self.good += 1,
            Err(reason) => {
                let row =
                    String::from_utf8_lossy(&line.bytes[..line.bytes.len().min(KEPT_ROW_BYTES)]);
                self.rejects.push(Reject { line: line.number, reason, row: row.into_owned() });
            }
        }
    }

    /// For a record that is no line. `name` stands for it among the bad rows.
    pub fn record_at(&mut self, number: u64, name: &str, outcome: Result<(), String>) {
        self.record(Line { number, bytes: name.as_bytes() }, outcome);
    }

    pub fn fail(&mut self, line: Line, cause: &'static str) {
        self.fault = Some((line.number, cause));
    }

    pub(super) fn merge(&mut self, other: Rows) {
        self.good += other.good;
        self.fault = self.fault.into_iter().chain(other.fault).min();
        self.rejects.extend(other.rejects);
    }

    pub(super) fn is_hopeless(&self) -> bool {
        self.rejects.len() >= HOPELESS_REJECTS && self.rejects.len() as u64 > self.good
    }

    /// For a file whose result would be wrong without any one of its rows.
    pub fn all_good(self, file: &InputFile) -> Result<(), InputError> {
        let summary = self.conclude(file)?;
        if summary.rejects.is_empty() {
            Ok(())
        } else {
            Err(InputError::BadRows(Box::new(summary)))
        }
    }

    pub(super) fn conclude(mut self, file: &InputFile) -> Result<FileSummary, InputError> {
        if let Some((line, cause)) = self.fault {
            return Err(InputError::Layout {
                path: file.path.clone(),
                cause: format!("line {line}: {cause}"),
            });
        }
        self.rejects.sort_unstable_by_key(|reject| reject.line);
        let bad = self.rejects.len();
        let too_many =
            bad > TOLERATED_REJECTS && bad as u64 * ROWS_PER_REJECT > self.good + bad as u64;
        let summary = FileSummary {
            path: file.path.clone(),
            name: file.name.to_string(),
            rows: self.good,
            rejects: self.rejects,
            advice: String::new(),
        };
        if too_many || bad > 0 && summary.rows == 0 {
            return Err(InputError::TooManyRejects(Box::new(summary)));
        }
        Ok(summary)
    }
}

/// Writes the files' bad rows as JSON Lines, which keep any text as it is.
pub fn write_rejects(files: &[&FileSummary], out: &mut dyn Write) -> io::Result<()> {
    for file in files {
        for Reject { line, reason, row } in &file.rejects {
            let file = file.path.to_string_lossy();
            writeln!(
                out,
                "{}",
                serde_json::json!({ "file": file, "line": line, "reason": reason, "row": row })
            )?;
        }
    }
    Ok(())
}
