//! Where things are in an output folder.

use std::path::{Path, PathBuf};

pub const CURRENT: &str = "current";
pub const RUNS: &str = "runs";
pub const PRIVATE: &str = ".factmill";

pub const MODEL: &str = "model";
pub const FACTS: &str = "facts.tsv";
pub const OPINIONS_TSV: &str = "opinions.tsv";
pub const OPINIONS: &str = "opinions.json.gz";
pub const CONFLICTS: &str = "conflicts.tsv";
pub const REPORT: &str = "report.json";
pub const HELD_OUT: &str = "held-out.bin";
pub const CANDIDATES: &str = "candidates.json.gz";
pub const NEW_ENTITIES: &str = "entities.json.gz";
pub const MERGES: &str = "merges.json.gz";
pub const SENTENCES: &str = "sentences.bin";
pub const KB: &str = "kb.bin";
pub const BAGS: &str = "bags.bin";
pub const LEDGER: &str = "ledger.json.gz";
pub const CHANGES: &str = "changes.json.gz";
pub const UPDATE: &str = "update.ru";
pub const UNDO: &str = "undo.ru";
pub const VERDICTS: &str = "verdicts.tsv";
pub const REPORT_PAGE: &str = "report.html";
pub const PATTERNS: &str = "patterns.toml";
pub const REJECTS: &str = "rejects.jsonl";
pub const STORE: &str = "store";

/// No command reads these, so a run that has lost one can still be returned to.
pub const FOR_PEOPLE: [&str; 7] =
    [REPORT_PAGE, PATTERNS, REJECTS, CONFLICTS, VERDICTS, UPDATE, UNDO];

pub fn run_folder(output: &Path, number: u64) -> PathBuf {
    output.join(RUNS).join(format!("{number:06}"))
}

/// Exists once a rollback has returned to the run, and names the run that was undone.
pub fn pin(output: &Path, number: u64) -> PathBuf {
    output.join(PRIVATE).join(format!("pin-{number:06}"))
}

/// Names the published run once a later night has found nothing changed.
pub fn repeat_note(output: &Path) -> PathBuf {
    output.join(PRIVATE).join("repeated")
}

/// Says which facts are before which reviewer.
pub fn assignments(output: &Path) -> PathBuf {
    output.join(PRIVATE).join("assignments.json")
}

/// Holds the whole paths of the last run's inputs. They are this machine's own, so no run holds them.
pub fn sources_note(output: &Path) -> PathBuf {
    output.join(PRIVATE).join("sources.json")
}

/// Whether `current` is a link as factmill makes them.
pub fn is_own_link(output: &Path) -> bool {
    let Ok(target) = output.join(CURRENT).read_link() else { return false };
    let number = target.file_name().and_then(|name| name.to_str()?.parse().ok());
    number.is_some_and(|number| target == run_folder(Path::new(""), number))
}
