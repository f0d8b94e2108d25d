//! Holds the code to what the docs say of it.

use std::fs;
use std::path::Path;

use walkdir::WalkDir;

#[test]
fn each_folder_uses_only_those_above_it() {
    let manual = include_str!("../../docs/architecture.md");
    let (_, table) = manual.split_once("| Folder | Holds |\n|---|---|\n").unwrap();
    let rows = table.lines().take_while(|line| line.starts_with('|'));
    let folders: Vec<&str> = rows.map(|row| row.split('`').nth(1).unwrap()).collect();
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let entries = fs::read_dir(&source).unwrap();
    assert_eq!(
        entries.filter(|entry| entry.as_ref().unwrap().path().is_dir()).count(),
        folders.len()
    );

    for (place, folder) in folders.iter().enumerate() {
        for entry in WalkDir::new(source.join(folder)) {
            let path = entry.unwrap().into_path();
            if path.extension().is_none_or(|extension| extension != "rs") {
                continue;
            }
            let code = fs::read_to_string(&path).unwrap();
            assert!(code.starts_with("//! "), "{path:?} does not open with its purpose");
            assert!(!code.contains("use crate::{"), "{path:?} hides the folders that it uses");
            for later in &folders[place + 1..] {
                assert!(!code.contains(&format!("crate::{later}")), "{path:?} uses {later}");
            }
        }
    }
}
