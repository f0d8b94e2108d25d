//! `run.json`: what a run was made from, and the checksums of its files.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3;

use super::PublishError;
use crate::dataset::TrainingSettings;
use crate::graph::report::Baseline;
use crate::ingest::input::{InputFile, NamedFormat};
use crate::ingest::kb::KbSettings;
use crate::ingest::link::LinkSettings;
use crate::model::prediction::{Fact, write_tsv};
use crate::opinions::{Opinion, write_opinions};

pub(super) const MANIFEST_FILE: &str = "run.json";
const FORMAT_VERSION: u32 = 2;
/// It lacks some fields, which get their defaults, and its sentences are analysed when they are read.
const OLDEST_VERSION: u32 = 1;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Manifest {
    pub format_version: u32,
    /// A hash of what the run learned and found, so that equal runs have equal ids.
    pub id: String,
    /// The name of its folder.
    pub number: u64,
    /// The run that was published when this one was made.
    pub previous: Option<u64>,
    pub ended: String,
    pub kept_model: bool,
    pub recipe: Recipe,
    /// Where its inputs lie, as seen from the output folder, so that a copy of a project finds its own.
    #[serde(default)]
    pub sources: Option<serde_json::Value>,
    /// Here, so that the next run's guards need no other file for it.
    #[serde(default)]
    pub baseline: Option<Baseline>,
    pub checksums: BTreeMap<String, String>,
}

/// Everything that a run's result depends on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Recipe {
    pub factmill_version: String,
    pub settings: TrainingSettings,
    #[serde(default)]
    pub min_precision: Option<f64>,
    /// A hash of the rules, the lexicon and the screens.
    #[serde(default)]
    pub rules: String,
    pub base: String,
    #[serde(default)]
    pub relation_iris: BTreeMap<String, String>,
    #[serde(default)]
    pub update_graph: Option<String>,
    #[serde(flatten)]
    pub kb_settings: KbSettings,
    #[serde(flatten)]
    pub link_settings: LinkSettings,
    pub tagger: Option<InputRecord>,
    /// How many lines their file had, and a hash of them.
    #[serde(default)]
    pub verdicts: u64,
    #[serde(default)]
    pub verdicts_digest: String,
    pub kb: Vec<InputRecord>,
    pub corpus: Vec<InputRecord>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct InputRecord {
    pub file: String,
    pub bytes: u64,
    pub xxh3_128: Option<String>,
    /// The one that the settings name.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub format: Option<NamedFormat>,
}

impl From<&InputFile> for InputRecord {
    fn from(file: &InputFile) -> Self {
        Self {
            file: file.name.clone(),
            bytes: file.bytes,
            xxh3_128: file.digest.clone(),
            format: file.format,
        }
    }
}

impl Recipe {
    pub fn trains_like(&self, other: &Self) -> bool {
        self.settings == other.settings && self.rules == other.rules
    }

    /// Whether the same evidence would be judged in the same way.
    pub fn scores_like(&self, other: &Self) -> bool {
        self.trains_like(other)
            && self.factmill_version == other.factmill_version
            && self.min_precision == other.min_precision
    }

    /// What differs from an earlier recipe, each as a clause.
    pub fn changes_since(&self, earlier: &Self) -> Vec<String> {
        let mut changes = Vec::new();
        for (input, now, then) in
            [("corpus", &self.corpus, &earlier.corpus), ("KB", &self.kb, &earlier.kb)]
        {
            changes
                .extend(changed_files(now, then).map(|files| format!("the {input} has {files}")));
        }
        let is_read_alike = (&self.kb_settings, &self.link_settings, &self.tagger)
            == (&earlier.kb_settings, &earlier.link_settings, &earlier.tagger);
        for (has_changed, clause) in [
            (self.verdicts_digest != earlier.verdicts_digest, "the verdicts have changed"),
            (self.settings != earlier.settings || !is_read_alike, "the settings have changed"),
            (self.rules != earlier.rules, "the rules, the lexicon or the screens have changed"),
            (self.min_precision != earlier.min_precision, "another precision was asked for"),
            (self.factmill_version != earlier.factmill_version, "factmill has another version"),
        ] {
            changes.extend(has_changed.then(|| clause.to_owned()));
        }
        changes
    }

    /// What comes through a pipe has no hash, and may always be new.
    pub fn repeats(&self, earlier: &Self) -> bool {
        self == earlier
            && self
                .kb
                .iter()
                .chain(&self.corpus)
                .chain(&self.tagger)
                .all(|file| file.xxh3_128.is_some())
    }
}

/// Such as "2 files more and 1 file changed".
fn changed_files(now: &[InputRecord], then: &[InputRecord]) -> Option<String> {
    let earlier: BTreeMap<&String, &InputRecord> =
        then.iter().map(|record| (&record.file, record)).collect();
    let added = now.iter().filter(|record| !earlier.contains_key(&record.file)).count();
    let changed = now
        .iter()
        .filter(|record| earlier.get(&record.file).is_some_and(|old| old != record))
        .count();
    let counts = [
        (added, "more"),
        (changed, "changed"),
        ((then.len() + added).saturating_sub(now.len()), "fewer"),
    ];
    let describe =
        |(count, how)| format!("{count} file{} {how}", if count == 1 { "" } else { "s" });
    let parts: Vec<String> =
        counts.into_iter().filter(|&(count, _)| count > 0).map(describe).collect();
    (!parts.is_empty()).then(|| parts.join(" and "))
}

impl Manifest {
    pub fn new(
        number: u64,
        previous: Option<u64>,
        recipe: Recipe,
        kept_model: bool,
        model: &[u8],
        facts: &[Fact],
        opinions: &[Opinion],
    ) -> Self {
        let mut id = Xxh3::new();
        id.update(model);
        write_tsv(facts, &mut id)
            .and_then(|()| write_opinions(opinions, &mut id))
            .expect("hashing cannot fail");
        Self {
            format_version: FORMAT_VERSION,
            id: format!("{:016x}", id.digest()),
            number,
            previous,
            ended: format!("{:.0}", jiff::Timestamp::now()),
            kept_model,
            recipe,
            sources: None,
            baseline: None,
            checksums: BTreeMap::new(),
        }
    }

    pub(super) fn read(folder: &Path) -> Result<Self, PublishError> {
        #[derive(Deserialize)]
        struct Version {
            format_version: u32,
        }
        let path = folder.join(MANIFEST_FILE);
        let json = fs::read(&path).map_err(PublishError::reading(&path))?;
        let damaged = |_| PublishError::Damaged(path.clone());
        match serde_json::from_slice::<Version>(&json).map_err(damaged)?.format_version {
            OLDEST_VERSION..=FORMAT_VERSION => serde_json::from_slice(&json).map_err(damaged),
            found => Err(PublishError::Version { path, found, known: FORMAT_VERSION }),
        }
    }
}
