//! The files that are skipped or give nothing, and why.

use std::fs::File;
use std::io::Read;

use infer::MatcherType;
use serde::{Deserialize, Serialize};
use walkdir::DirEntry;

use super::workbook::is_workbook;
use crate::util::Progress;

pub const REJECTS_FILE: &str = "factmill-rejects.jsonl";
pub const VERDICTS_FILE: &str = "factmill-verdicts.jsonl";
const FILES_NAMED: usize = 10;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Unread {
    pub file: String,
    pub reason: String,
    /// Whether it could have held text or facts that the user wants.
    pub is_loss: bool,
}

/// What factmill has written or reads in another role, which nobody takes for data.
pub fn is_ours(entry: &DirEntry, wants_toml: bool) -> bool {
    let name = entry.file_name().to_string_lossy().to_lowercase();
    let is_folder = entry.file_type().is_dir();
    !is_folder && name.ends_with(".toml") != wants_toml
        || ["factmill.toml", REJECTS_FILE].contains(&name.as_str())
        || name.starts_with("factmill-verdicts")
        || is_folder && entry.path().join(".factmill").is_dir()
}

impl Unread {
    /// None if this entry of a folder is to be read.
    pub fn of_entry(entry: &DirEntry) -> Option<Self> {
        let name = entry.file_name().to_string_lossy().to_lowercase();
        let ends_with = |ends: &[&str]| ends.iter().any(|end| name.ends_with(end));
        let (reason, is_loss) = if name.starts_with('.') || name == "__macosx" {
            ("it is hidden".into(), false)
        } else if name.starts_with("~$") || ends_with(&[".tmp", ".part"]) {
            ("it is unfinished, or a lock".into(), false)
        } else if ["thumbs.db", "desktop.ini", "ehthumbs.db", "_success"].contains(&name.as_str()) {
            ("the system made it".into(), false)
        } else if ["readme", "license", "licence"].contains(&name.split('.').next()?) {
            ("it is a note about the data".into(), false)
        } else if ends_with(&[".conll"]) {
            ("it is for --tagger".into(), false)
        } else if ends_with(&[".md"]) {
            ("it is Markdown; to read it as plain text, name it on the command line".into(), true)
        } else if entry.file_type().is_dir() || is_workbook(&name) {
            return None;
        } else if !entry.file_type().is_file() {
            ("it is a pipe or a device, which is read only if it is named".into(), true)
        } else {
            by_content(entry)?
        };
        Some(Self { file: entry.path().display().to_string(), reason, is_loss })
    }

    pub fn empty(file: &std::path::Path, reason: String) -> Self {
        Self { file: file.display().to_string(), reason, is_loss: true }
    }

    pub fn tell_of(all: &[Self], progress: &dyn Progress) {
        for is_loss in [false, true] {
            let files: Vec<&Self> = all.iter().filter(|unread| unread.is_loss == is_loss).collect();
            let mut lines: String = files
                .iter()
                .take(FILES_NAMED)
                .map(|unread| format!("\n  {}: {}", unread.file, unread.reason))
                .collect();
            if files.len() > FILES_NAMED {
                lines += &format!(
                    "\n  and {} more, which a run's report lists",
                    files.len() - FILES_NAMED
                );
            }
            let count =
                if files.len() == 1 { "1 file".into() } else { format!("{} files", files.len()) };
            match (files.is_empty(), is_loss) {
                (true, _) => {}
                (false, true) => progress.warn(&format!("nothing came of {count}:{lines}")),
                (false, false) => progress.note(&format!("Skipped {count}:{lines}")),
            }
        }
    }
}

fn by_content(entry: &DirEntry) -> Option<(String, bool)> {
    let mut head = Vec::new();
    File::open(entry.path()).ok()?.take(8192).read_to_end(&mut head).ok()?;
    let kind = infer::get(&head)?;
    let extension = kind.extension().to_uppercase();
    // A text can start with the two letters by which a program or a bitmap is known.
    let is_binary =
        head.contains(&0) || str::from_utf8(&head).is_err_and(|error| error.error_len().is_some());
    match kind.matcher_type() {
        _ if extension == "PDF" => Some(("it is a PDF; save its text first".into(), true)),
        MatcherType::Doc | MatcherType::Book if is_binary => {
            Some((format!("it is a document ({extension}); save it as text or CSV"), true))
        }
        MatcherType::Image
        | MatcherType::Audio
        | MatcherType::Video
        | MatcherType::Font
        | MatcherType::App
            if head.contains(&0) =>
        {
            Some((format!("it holds no text ({extension})"), false))
        }
        _ => None,
    }
}
