//! The paths that a job's settings name, and the files that lie there.

use std::path::{Path, PathBuf};

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::evaluate::review::{KbScope, Log, LogError, is_review_sheet};
use crate::graph::publish::{Iris, StoredRun};
use crate::ingest::input::{
    Format, InputError, InputFile, NamedFormat, Unread, list_files, list_inputs,
};
use crate::ingest::kb::KbSettings;
use crate::ingest::link::LinkSettings;
use crate::pipeline::error::Error;
use crate::util::files::folder_of;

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
    /// By which a verdict may name its fact.
    #[serde(skip)]
    pub iris: Iris,
}

/// The inputs that a program gives in the place of files.
#[derive(Clone, Debug, Default)]
pub struct InMemory {
    pub kb: Vec<InputFile>,
    pub corpus: Vec<InputFile>,
}

pub struct Files {
    /// With those of any other KB in the same folder.
    pub verdicts: Log,
    pub kb_scope: KbScope,
    pub iris: Iris,
    pub kb: Vec<InputFile>,
    pub corpus: Vec<InputFile>,
    pub tagger: Option<InputFile>,
    pub skipped: Vec<Unread>,
    pub reading: ReadSettings,
}

impl Sources {
    /// Where a run's inputs are now. Those of a project that was copied or moved lie where they did, as seen from its output folder.
    pub fn of_run(run: &StoredRun) -> Option<Self> {
        let output = run.output().canonicalize().ok()?;
        let relative =
            run.manifest.sources.clone().and_then(|json| serde_json::from_value::<Self>(json).ok());
        let nearby =
            relative.map(|sources| sources.with_paths(|path| in_real_folder(&output.join(path))));
        let has_kb =
            |sources: &Self| sources.kb.is_empty() || sources.kb.iter().any(|path| path.exists());
        let sources = nearby.filter(has_kb).or_else(|| run.noted_sources())?;
        Some(Self { iris: run.iris.clone(), ..sources })
    }

    /// The same from any working folder.
    pub fn absolute(&self) -> Self {
        self.with_paths(|path| std::path::absolute(path).unwrap_or(path.into()))
    }

    pub fn seen_from(&self, folder: &Path) -> Self {
        let folder = folder.canonicalize().unwrap_or(folder.into());
        self.with_paths(|path| {
            pathdiff::diff_paths(in_real_folder(path), &folder).unwrap_or(path.into())
        })
    }

    fn with_paths(&self, change: impl Fn(&Path) -> PathBuf) -> Self {
        let all = |paths: &[PathBuf]| Vec::from_iter(paths.iter().map(|path| change(path)));
        Self {
            kb: all(&self.kb),
            corpus: all(&self.corpus),
            verdicts: self.verdicts.as_deref().map(&change),
            tagger: self.tagger.as_deref().map(&change),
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
        let mut skipped = Vec::new();
        let mut kb = list_inputs(&self.kb, &mut skipped)?;
        if let Some(verdicts) = verdicts.as_ref().and_then(|path| path.canonicalize().ok()) {
            kb.retain(|file| file.path.canonicalize().ok().as_ref() != Some(&verdicts));
        }
        let verdicts = verdicts.as_deref().map(Log::read).transpose()?.unwrap_or_default();
        let corpus = list_inputs(&self.corpus, &mut skipped)?;
        Ok(self.files([kb, corpus], list_files(self.tagger.as_slice())?.pop(), skipped, verdicts))
    }

    /// Takes the files that its paths hold, first those of the KB.
    pub fn files(
        &self,
        [mut kb, mut corpus]: [Vec<InputFile>; 2],
        tagger: Option<InputFile>,
        mut skipped: Vec<Unread>,
        verdicts: Log,
    ) -> Files {
        let may_be_sheet = |file: &InputFile| {
            [".csv", ".tsv", ".xlsx"].iter().any(|end| file.name.to_lowercase().ends_with(end))
        };
        let sheets = kb
            .extract_if(.., |file| is_review_sheet(file))
            .chain(corpus.extract_if(.., |file| may_be_sheet(file) && is_review_sheet(file)));
        skipped.extend(sheets.map(|sheet| Unread::empty(&sheet.path, "it is a review sheet, and holds no facts; `factmill review import` takes its verdicts".into())));
        let complete = |mut files: Vec<InputFile>, format, in_memory: &[InputFile]| {
            files.iter_mut().for_each(|file| file.format = format);
            files.extend_from_slice(in_memory);
            files
        };
        Files {
            kb: complete(kb, self.kb_format, &self.in_memory.kb),
            corpus: complete(corpus, self.corpus_format, &self.in_memory.corpus),
            tagger,
            skipped,
            kb_scope: KbScope::of(&self.kb, self.verdicts.is_some()),
            iris: self.iris.clone(),
            verdicts,
            reading: self.reading.clone(),
        }
    }
}

/// The path without links or dots in its folder. The file itself may be a link, whose verdicts lie beside the link.
fn in_real_folder(path: &Path) -> PathBuf {
    let real = match path.file_name() {
        Some(name) => folder_of(path).canonicalize().map(|folder| folder.join(name)),
        None => path.canonicalize(),
    };
    real.unwrap_or(path.into())
}

impl Files {
    /// The skipped files, and those of the corpus for which `has_pairs` is false.
    pub fn unread(&self, has_pairs: impl Iterator<Item = bool>) -> Vec<Unread> {
        let describe = |file: &InputFile| {
            let reason = match Format::of_file(file) {
                Ok(format) if file.bytes > 0 => format!(
                    "read as {}, it has no sentence with mentions of two entities; --corpus-format names another format",
                    if format == Format::Table { "pair TSV" } else { format.name() }
                ),
                _ => "it is empty".into(),
            };
            Unread::empty(&file.path, reason)
        };
        let barren = self
            .corpus
            .iter()
            .zip(has_pairs)
            .filter(|(_, has_pairs)| !has_pairs)
            .map(|(file, _)| describe(file));
        self.skipped.iter().cloned().chain(barren).collect()
    }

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

pub fn total_bytes<'a>(files: impl IntoIterator<Item = &'a InputFile>) -> u64 {
    files.into_iter().map(|file| file.bytes).sum()
}

/// Collects parallel results so that the error is the first one's, whichever thread met it.
pub fn in_order<T: Send, E: Send>(
    results: impl ParallelIterator<Item = Result<T, E>>,
) -> Result<Vec<T>, E> {
    results.collect::<Vec<_>>().into_iter().collect()
}
