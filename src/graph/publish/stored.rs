//! Reads a stored run back.

use std::fs::{self, File};
use std::io::{self, BufReader};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use flate2::read::GzDecoder;
use oxigraph::io::{RdfFormat, RdfParser};
use oxigraph::model::{NamedNode, Quad};
use serde::de::DeserializeOwned;

use super::manifest::MANIFEST_FILE;
use super::{Graph, Iris, Manifest, PublishError, names};
use crate::dataset::align::Bags;
use crate::evaluate::Decisions;
use crate::graph::history::{BagStates, Change, Ledger};
use crate::graph::report::{Baseline, Report};
use crate::ingest::corpus::{Batch, UnanalysedBatch};
use crate::ingest::kb::{Facts, Kb, Labels};
use crate::ingest::link::NewEntity;
use crate::model::prediction::Fact;
use crate::opinions::Opinion;
use crate::util::files::checksum;
use crate::util::packing::unpack;

pub struct StoredRun {
    output: PathBuf,
    folder: PathBuf,
    pub manifest: Manifest,
    pub iris: Iris,
}

impl StoredRun {
    /// The link is followed once, so all that is read comes from one run, whatever is published meanwhile.
    pub fn current(output: &Path) -> Result<Self, PublishError> {
        let current = output.join(names::CURRENT);
        let folder = current.canonicalize().map_err(|error| match error.kind() {
            io::ErrorKind::NotFound => PublishError::NoRun(output.to_owned()),
            _ => PublishError::reading(&current)(error),
        })?;
        Self::at(output, folder)
    }

    /// The run in a folder, or the published one if that is an output folder.
    pub fn open(folder: &Path) -> Result<Self, PublishError> {
        if !folder.join(MANIFEST_FILE).exists() {
            return Self::current(folder);
        }
        let folder = folder.canonicalize().map_err(PublishError::reading(folder))?;
        Self::at(&folder.join("../.."), folder)
    }

    /// Another run of the same output folder.
    pub fn sibling(&self, number: u64) -> Result<Self, PublishError> {
        Self::at(&self.output, names::run_folder(&self.output, number))
    }

    fn at(output: &Path, folder: PathBuf) -> Result<Self, PublishError> {
        let manifest = Manifest::read(&folder)?;
        let mut iris = Iris::new(&manifest.recipe.base, manifest.recipe.relation_iris.clone())
            .map_err(|_| PublishError::Damaged(folder.clone()))?;
        iris.update_graph = manifest.recipe.update_graph.as_deref().map(NamedNode::new_unchecked);
        Ok(Self { output: output.to_owned(), folder, manifest, iris })
    }

    pub fn output(&self) -> &Path {
        &self.output
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Differs whenever another run is the published one, and costs next to nothing.
    pub fn stamp(output: &Path) -> Option<(PathBuf, SystemTime)> {
        let link = output.join(names::CURRENT).read_link().unwrap_or(names::CURRENT.into());
        let made = output.join(&link).join(MANIFEST_FILE).metadata().ok()?.modified().ok()?;
        Some((link, made))
    }

    /// The first file that is missing or damaged, of those that are `wanted`. A damaged on-disk store
    /// shows when it is queried.
    pub(super) fn verify(&self, is_wanted: impl Fn(&str) -> bool) -> Result<(), PublishError> {
        let mut files = self
            .manifest
            .checksums
            .keys()
            .filter(|name| !name.starts_with(names::STORE) && is_wanted(name));
        files.try_for_each(|name| self.checked(name).map(drop))
    }

    pub fn damage(&self) -> Option<PublishError> {
        self.verify(|_| true).err()
    }

    pub fn baseline(&self) -> Option<Baseline> {
        self.manifest.baseline.clone().or_else(|| Some(self.report().ok()?.baseline()))
    }

    /// The run that a rollback to this one undid.
    pub fn rolled_back_from(&self) -> Option<u64> {
        fs::read_to_string(names::pin(&self.output, self.manifest.number)).ok()?.parse().ok()
    }

    pub fn was_repeated(&self) -> bool {
        fs::read_to_string(names::repeat_note(&self.output))
            .is_ok_and(|number| number == self.manifest.number.to_string())
    }

    /// Where the last run found its inputs, by their whole paths.
    pub fn noted_sources<T: DeserializeOwned>(&self) -> Option<T> {
        serde_json::from_slice(&fs::read(names::sources_note(&self.output)).ok()?).ok()
    }

    pub fn update_path(&self) -> PathBuf {
        names::run_folder(&self.output, self.manifest.number).join(names::UPDATE)
    }

    pub fn facts_path(&self) -> PathBuf {
        self.folder.join(names::FACTS)
    }

    pub fn model_path(&self) -> PathBuf {
        self.folder.join(names::MODEL)
    }

    /// The SPARQL Update that takes an outside store from this run to the one before.
    pub fn undo_path(&self) -> PathBuf {
        names::run_folder(&self.output, self.manifest.number).join(names::UNDO)
    }

    /// The on-disk store, if the run has one.
    #[cfg(feature = "rocksdb")]
    pub fn store_path(&self) -> Option<PathBuf> {
        Some(self.folder.join(names::STORE)).filter(|path| path.is_dir())
    }

    pub fn model_bytes(&self) -> Result<Vec<u8>, PublishError> {
        self.decode(names::MODEL, |path| fs::read(path))
    }

    pub fn facts_tsv(&self) -> Result<File, PublishError> {
        self.decode(names::FACTS, |path| File::open(path))
    }

    pub fn opinions_tsv(&self) -> Result<File, PublishError> {
        self.decode(names::OPINIONS_TSV, |path| File::open(path))
    }

    pub fn opinions(&self) -> Result<Vec<Opinion>, PublishError> {
        self.decode(names::OPINIONS, gzipped_json)
    }

    pub fn report(&self) -> Result<Report, PublishError> {
        self.decode(names::REPORT, |path| Ok(serde_json::from_slice(&fs::read(path)?)?))
    }

    /// Its decisions on the pairs that it was trained on, each by the fold that held it out.
    pub fn held_out(&self) -> Result<Decisions, PublishError> {
        self.decode(names::HELD_OUT, |path| unpack(&fs::read(path)?))
    }

    /// The published facts, then those that are held back, then the runners-up.
    pub fn candidates(&self) -> Result<Vec<Fact>, PublishError> {
        self.decode(names::CANDIDATES, gzipped_json)
    }

    pub fn new_entities(&self) -> Result<Vec<NewEntity>, PublishError> {
        self.list_if_stored(names::NEW_ENTITIES)
    }

    /// Each as the fact that a name is the same as an entity.
    pub fn merges(&self) -> Result<Vec<Fact>, PublishError> {
        self.list_if_stored(names::MERGES)
    }

    /// A run of version 1 lacks some files.
    fn list_if_stored<T: DeserializeOwned>(&self, name: &str) -> Result<Vec<T>, PublishError> {
        if self.manifest.checksums.contains_key(name) {
            self.decode(name, gzipped_json)
        } else {
            Ok(Vec::new())
        }
    }

    /// The candidates' evidence, and a few more sentences about each of their pairs.
    pub fn sentences(&self) -> Result<Bags, PublishError> {
        let read = |path: &Path| {
            let bytes = fs::read(path)?;
            if self.manifest.format_version > 1 {
                return unpack(&bytes);
            }
            Ok(unpack::<Vec<UnanalysedBatch>>(&bytes)?.into_iter().map(Batch::from).collect())
        };
        self.decode(names::SENTENCES, read).map(Bags::group)
    }

    pub fn kb(&self) -> Result<Kb, PublishError> {
        let facts: Facts = self.decode(names::KB, |path| unpack(&fs::read(path)?))?;
        Ok(Kb::from_stored(&facts))
    }

    /// What to call the relations, and the entities of some of its facts.
    pub fn labels<'f>(
        &self,
        facts: impl IntoIterator<Item = &'f Fact>,
    ) -> Result<(Kb, Labels), PublishError> {
        let kb = self.kb()?;
        let mut labels = Labels::of_relations(&kb);
        facts.into_iter().for_each(|fact| fact.add_labels(&kb, &mut labels));
        Ok((kb, labels))
    }

    pub fn bag_states(&self) -> Result<BagStates, PublishError> {
        self.decode(names::BAGS, |path| unpack(&fs::read(path)?))
    }

    /// If its own file is lost, the published facts still tell what an outside store has.
    pub fn ledger(&self) -> Result<Ledger, PublishError> {
        self.decode(names::LEDGER, gzipped_json).or_else(|error| {
            let mut facts = self.candidates().map_err(|_| error)?;
            facts.retain(|fact| fact.accepted);
            Ok(Ledger::default().next(&facts, &[], &self.manifest.id, &self.manifest.ended))
        })
    }

    /// What publishing this run changed: by its own making, or by the rollback that returned to it.
    pub fn changes(&self) -> Result<Vec<Change>, PublishError> {
        let Some(undone) = self.rolled_back_from() else {
            return self.decode(names::CHANGES, gzipped_json);
        };
        let changes: Vec<Change> = self.sibling(undone)?.decode(names::CHANGES, gzipped_json)?;
        let mut changes: Vec<Change> = changes.into_iter().map(Change::undone).collect();
        changes.sort_by_key(|change| change.kind);
        Ok(changes)
    }

    pub fn quads(
        &self,
        graph: Graph,
    ) -> Result<impl Iterator<Item = Result<Quad, PublishError>> + use<>, PublishError> {
        let (file, path) = (
            self.decode(graph.file_name(), |path| File::open(path))?,
            self.folder.join(graph.file_name()),
        );
        // The checksum vouches for the IRIs, so they need no second check.
        let quads =
            RdfParser::from_format(RdfFormat::NQuads).lenient().for_reader(GzDecoder::new(file));
        Ok(quads.map(move |quad| quad.map_err(|_| PublishError::Damaged(path.clone()))))
    }

    fn decode<T>(
        &self,
        name: &str,
        read: impl FnOnce(&Path) -> io::Result<T>,
    ) -> Result<T, PublishError> {
        let path = self.checked(name)?;
        read(&path).map_err(PublishError::reading(&path))
    }

    /// A file's path, once its checksum is found to be right.
    fn checked(&self, name: &str) -> Result<PathBuf, PublishError> {
        let path = self.folder.join(name);
        let sum = checksum(&path).map_err(PublishError::reading(&path))?;
        if self.manifest.checksums.get(name) == Some(&sum) {
            Ok(path)
        } else {
            Err(PublishError::Damaged(path))
        }
    }
}

fn gzipped_json<T: DeserializeOwned>(path: &Path) -> io::Result<T> {
    Ok(serde_json::from_reader(BufReader::new(GzDecoder::new(File::open(path)?)))?)
}
