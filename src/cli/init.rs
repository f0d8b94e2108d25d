//! Writes the sample that is built into the binary.

use std::fs;
use std::io::Write;
use std::path::Path;

use super::failure::Failure;
use super::terminal::tell;
use crate::pipeline::DEFAULT_FILE;
use crate::util::files::write_new;

const SAMPLE: [(&str, &str); 5] = [
    (DEFAULT_FILE, include_str!("../../factmill.toml")),
    ("kb/sample.tsv", include_str!("../../kb/sample.tsv")),
    ("kb/rules.toml", include_str!("../../kb/rules.toml")),
    ("corpora/sample.jsonl", include_str!("../../corpora/sample.jsonl")),
    ("corpora/README.md", include_str!("../../corpora/README.md")),
];

pub fn write_sample(folder: &Path) -> Result<(), Failure> {
    let files = SAMPLE.map(|(name, content)| (folder.join(name), content));
    let missing: Vec<_> = files
        .iter()
        .filter(|(path, content)| !fs::read(path).is_ok_and(|found| found == content.as_bytes()))
        .collect();
    if let Some((path, _)) = missing.iter().find(|(path, _)| path.symlink_metadata().is_ok()) {
        return Err(Failure::Other(format!(
            "{} exists, so nothing was written; choose another folder",
            path.display()
        )));
    }
    for (path, content) in missing {
        fs::create_dir_all(path.parent().unwrap_or(folder))
            .and_then(|()| write_new(path, |out| out.write_all(content.as_bytes())))
            .map_err(|error| Failure::Other(format!("cannot write {}: {error}", path.display())))?;
    }
    tell(&format!(
        "Wrote the sample and {DEFAULT_FILE} to {}. Next, in that folder: factmill run",
        folder.display()
    ));
    Ok(())
}
