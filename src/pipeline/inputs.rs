//! Finds and reads the corpus and the KB that a job works on.

use std::path::PathBuf;
use std::sync::LazyLock;

use rayon::prelude::*;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::prepared_inputs::{Assembled, PreparedInputs};
use super::resources::Resources;
use super::{Engine, Error};
use crate::dataset::align::Summary;
use crate::evaluate::review::{Log, LogError};
use crate::graph::report::{FileReport, FileReports, InputsRead};
use crate::ingest::corpus::LeftOut;
use crate::ingest::input::{FileSummary, InputError, InputFile, NamedFormat, list_files};
use crate::ingest::kb::{Kb, KbSettings, Merged};
use crate::ingest::link::LinkSettings;
use crate::ingest::shard::Cache;
use crate::util::{EntityId, Progress};

const REJECTS_REPORTED: usize = 3;

/// How the inputs are read.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ReadSettings {
    #[serde(flatten)]
    pub kb: KbSettings,
    #[serde(flatten)]
    pub link: LinkSettings,
}

/// Where the inputs are. Each path is a file or a folder.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Sources {
    pub kb: Vec<PathBuf>,
    pub corpus: Vec<PathBuf>,
    pub reading: ReadSettings,
    /// A CoNLL file to train a tagger on.
    pub tagger: Option<PathBuf>,
    /// None means beside the KB.
    pub verdicts: Option<PathBuf>,
    #[serde(default)]
    pub kb_format: Option<NamedFormat>,
    #[serde(default)]
    pub corpus_format: Option<NamedFormat>,
    #[serde(skip)]
    pub in_memory: InMemory,
}

/// The inputs that a program gives in the place of files.
#[derive(Clone, Debug, Default)]
pub struct InMemory {
    pub kb: Vec<InputFile>,
    pub corpus: Vec<InputFile>,
}

pub struct Files {
    pub verdicts: Log,
    pub kb: Vec<InputFile>,
    pub corpus: Vec<InputFile>,
    pub tagger: Option<InputFile>,
    pub reading: ReadSettings,
}

impl Sources {
    /// The same from any working folder.
    pub fn absolute(&self) -> Self {
        let all = |paths: &[PathBuf]| -> Vec<PathBuf> {
            paths.iter().map(|path| std::path::absolute(path).unwrap_or(path.clone())).collect()
        };
        Self {
            kb: all(&self.kb),
            corpus: all(&self.corpus),
            verdicts: all(self.verdicts.as_slice()).pop(),
            tagger: all(self.tagger.as_slice()).pop(),
            ..self.clone()
        }
    }

    pub fn has_kb(&self) -> bool {
        !self.kb.is_empty() || !self.in_memory.kb.is_empty()
    }

    pub fn has_corpus(&self) -> bool {
        !self.corpus.is_empty() || !self.in_memory.corpus.is_empty()
    }

    pub fn verdicts_path(&self) -> Result<Option<PathBuf>, LogError> {
        self.verdicts.clone().map_or_else(|| Log::beside(&self.kb), |path| Ok(Some(path)))
    }

    pub fn list(&self) -> Result<Files, Error> {
        let verdicts = self.verdicts_path()?;
        let mut kb = list_files(&self.kb)?;
        if let Some(verdicts) = verdicts.as_ref().and_then(|path| path.canonicalize().ok()) {
            kb.retain(|file| file.path.canonicalize().ok().as_ref() != Some(&verdicts));
        }
        let verdicts = verdicts.as_deref().map(Log::read).transpose()?.unwrap_or_default();
        let corpus = list_files(&self.corpus)?;
        Ok(self.files(kb, corpus, list_files(self.tagger.as_slice())?.pop(), verdicts))
    }

    /// Takes the files that its paths hold.
    pub(super) fn files(
        &self,
        kb: Vec<InputFile>,
        corpus: Vec<InputFile>,
        tagger: Option<InputFile>,
        verdicts: Log,
    ) -> Files {
        let complete = |mut files: Vec<InputFile>, format, in_memory: &[InputFile]| {
            files.iter_mut().for_each(|file| file.format = format);
            files.extend_from_slice(in_memory);
            files
        };
        Files {
            kb: complete(kb, self.kb_format, &self.in_memory.kb),
            corpus: complete(corpus, self.corpus_format, &self.in_memory.corpus),
            tagger,
            verdicts,
            reading: self.reading.clone(),
        }
    }
}

impl Files {
    pub fn take_digests(&mut self) -> Result<(), InputError> {
        in_order(
            self.kb
                .par_iter_mut()
                .chain(&mut self.corpus)
                .chain(&mut self.tagger)
                .map(InputFile::take_digest),
        )
        .map(drop)
    }
}

/// The KB, and what is known of a corpus whose sentences an engine holds.
pub struct Inputs {
    /// Without the merged facts.
    pub kb: Kb,
    pub merged: Merged,
    pub verdicts: Log,
    pub left_out: LeftOut,
    pub has_pairs: bool,
    kb_files: Vec<FileSummary>,
    corpus_files: Vec<FileSummary>,
}

impl Inputs {
    /// The KB's tables come last, because the corpus's entities show what their columns hold.
    pub fn read(
        files: &Files,
        resources: &Resources,
        engine: &mut dyn Engine,
        cache: &Cache,
        progress: &dyn Progress,
    ) -> Result<Self, Error> {
        let prepared = PreparedInputs::new(files, false, cache, progress, &mut Err)?;
        progress.step("Reading the corpus", total_bytes(&files.corpus));
        let corpus =
            engine.read(&files.corpus, &prepared.annotation, resources, cache, progress)?;
        let entities = LazyLock::new(|| {
            corpus.iter().flat_map(|file| &file.entities).collect::<FxHashSet<_>>()
        });
        let in_corpus = |id: &str| entities.contains(&EntityId::of(id));
        let Assembled { mut kb, exported, files: kb_files, warnings } =
            prepared.assemble(&in_corpus, false, &mut Err)?;
        drop(entities);
        let mut merged = Merged::default();
        merged.take_from(&mut kb, exported.facts());
        warnings.iter().for_each(|warning| progress.warn(warning));
        if let Some(line) = files.verdicts.torn_lines.last() {
            progress
                .warn(&format!("line {line} of the verdicts was cut short, and is passed over"));
        }
        Ok(Self {
            kb,
            merged,
            verdicts: files.verdicts.clone(),
            left_out: corpus
                .iter()
                .map(|file| file.left_out)
                .fold(LeftOut::default(), LeftOut::plus),
            has_pairs: corpus.iter().any(|file| !file.entities.is_empty()),
            kb_files,
            corpus_files: corpus.into_iter().map(|file| file.summary).collect(),
        })
    }

    pub fn whole_kb(&self) -> &Kb {
        self.merged.whole_kb(&self.kb)
    }

    pub fn files(&self) -> Vec<&FileSummary> {
        self.kb_files.iter().chain(&self.corpus_files).collect()
    }

    pub(super) fn described(&self, alignment: Summary) -> InputsRead {
        let describe = |files: &[FileSummary]| {
            let describe = |file: &FileSummary| FileReport {
                file: file.name.clone(),
                rows: file.rows,
                rejected: file.rejects.len() as u64,
                first_rejects: file.rejects.iter().take(REJECTS_REPORTED).cloned().collect(),
            };
            files.iter().map(describe).collect()
        };
        let files =
            FileReports { kb: describe(&self.kb_files), corpus: describe(&self.corpus_files) };
        InputsRead { files, alignment, merged_facts: self.merged.facts.len() as u64 }
    }
}

pub(super) fn total_bytes<'a>(files: impl IntoIterator<Item = &'a InputFile>) -> u64 {
    files.into_iter().map(|file| file.bytes).sum()
}

/// Collects parallel results so that the error is the first one's, whichever thread met it.
pub(super) fn in_order<T: Send, E: Send>(
    results: impl ParallelIterator<Item = Result<T, E>>,
) -> Result<Vec<T>, E> {
    results.collect::<Vec<_>>().into_iter().collect()
}
