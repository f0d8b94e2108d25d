//! The paths that a job's settings name, and the files that lie there.

use std::path::PathBuf;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::evaluate::review::{Log, LogError};
use crate::ingest::input::{
    Format, InputError, InputFile, NamedFormat, Unread, list_files, list_inputs,
};
use crate::ingest::kb::KbSettings;
use crate::ingest::link::LinkSettings;
use crate::pipeline::error::Error;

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
    pub skipped: Vec<Unread>,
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
        let mut skipped = Vec::new();
        let mut kb = list_inputs(&self.kb, &mut skipped)?;
        if let Some(verdicts) = verdicts.as_ref().and_then(|path| path.canonicalize().ok()) {
            kb.retain(|file| file.path.canonicalize().ok().as_ref() != Some(&verdicts));
        }
        let verdicts = verdicts.as_deref().map(Log::read).transpose()?.unwrap_or_default();
        let corpus = list_inputs(&self.corpus, &mut skipped)?;
        Ok(Files {
            skipped,
            ..self.files(kb, corpus, list_files(self.tagger.as_slice())?.pop(), verdicts)
        })
    }

    /// Takes the files that its paths hold.
    pub fn files(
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
            skipped: Vec::new(),
            verdicts,
            reading: self.reading.clone(),
        }
    }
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
