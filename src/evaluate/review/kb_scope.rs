//! Tells a KB's verdicts from those of another KB in the same folder.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct KbScope {
    /// The names of the KB's files and folders, which each new verdict keeps.
    pub names: Vec<String>,
    /// Those that the KB had in earlier runs, as when each night brings a file with its date.
    pub former_names: BTreeSet<String>,
    /// Whether the KB may share its folder, and so its file of verdicts, with others.
    is_shared: bool,
}

impl KbScope {
    /// A file of verdicts that the user has named is meant whole.
    pub fn of(kb: &[PathBuf], is_file_named: bool) -> Self {
        let name = |path: &PathBuf| {
            let path = if path.is_dir() { path.canonicalize().ok()? } else { path.clone() };
            Some(path.file_name()?.to_string_lossy().into_owned())
        };
        let names: BTreeSet<String> = kb.iter().filter_map(name).collect();
        Self {
            names: Vec::from_iter(names),
            former_names: BTreeSet::new(),
            is_shared: !is_file_named && !kb.is_empty() && !kb.iter().any(|path| path.is_dir()),
        }
    }

    /// Whether a verdict's KB has a file that lies in `folder` and is not this KB's. A file that is
    /// gone was renamed, as far as anyone can tell, and its verdicts must not be lost.
    pub(super) fn is_foreign(&self, kb: &[String], folder: &Path) -> bool {
        let is_ours = |name: &String| self.names.contains(name) || self.former_names.contains(name);
        self.is_shared && kb.iter().any(|name| !is_ours(name) && folder.join(name).is_file())
    }
}
