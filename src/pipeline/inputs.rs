//! Finds and reads the corpus and the KB that a job works on.

use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{LazyLock, Mutex};

use rayon::prelude::*;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::{Engine, Error};
use crate::base::{EntityId, Progress};
use crate::corpus::LeftOut;
use crate::input::{self, FileSummary, InputError, InputFile, list_files};
use crate::kb::{ColumnOrder, Facts, Kb, TableReader};
use crate::report::{FileReport, FileReports};
use crate::review::{Log, LogError};
use crate::rules::Rules;
use crate::shard::Cache;

const REJECTS_REPORTED: usize = 3;

/// Where the inputs are. Each path is a file or a folder.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Sources {
    pub kb: Vec<PathBuf>,
    pub corpus: Vec<PathBuf>,
    pub kb_columns: Option<ColumnOrder>,
    /// None means beside the KB.
    pub verdicts: Option<PathBuf>,
}

pub struct Files {
    pub verdicts: Log,
    pub kb: Vec<InputFile>,
    pub corpus: Vec<InputFile>,
    pub kb_columns: Option<ColumnOrder>,
}

impl Sources {
    /// The same from any working folder.
    pub fn absolute(&self) -> Self {
        let all = |paths: &[PathBuf]| -> Vec<PathBuf> {
            paths.iter().map(|own| std::path::absolute(own).unwrap_or(own.clone())).collect()
        };
        Self {
            kb: all(&self.kb),
            corpus: all(&self.corpus),
            verdicts: all(self.verdicts.as_slice()).pop(),
            kb_columns: self.kb_columns,
        }
    }

    pub fn verdicts_path(&self) -> Result<Option<PathBuf>, LogError> {
        self.verdicts.clone().map_or_else(|| Log::beside(&self.kb), |path| Ok(Some(path)))
    }

    pub fn list(&self) -> Result<Files, Error> {
        let (mut kb, verdicts) = (list_files(&self.kb)?, self.verdicts_path()?);
        let own = verdicts.as_ref().and_then(|path| path.canonicalize().ok());
        kb.retain(|file| own.is_none() || file.path.canonicalize().ok() != own);
        Ok(Files {
            verdicts: verdicts.as_deref().map(Log::read).transpose()?.unwrap_or_default(),
            kb,
            corpus: list_files(&self.corpus)?,
            kb_columns: self.kb_columns,
        })
    }
}

impl Files {
    pub fn take_digests(&mut self) -> Result<(), InputError> {
        in_order(self.kb.par_iter_mut().chain(&mut self.corpus).map(InputFile::take_digest))
            .map(drop)
    }
}

/// The KB, and what is known of a corpus whose sentences an engine holds.
pub struct Inputs {
    pub kb: Kb,
    pub verdicts: Log,
    pub left_out: LeftOut,
    pub has_pairs: bool,
    kb_files: Vec<FileSummary>,
    corpus_files: Vec<FileSummary>,
}

impl Inputs {
    /// The corpus comes first, because its entities show what the KB's columns hold.
    pub fn read(
        files: &Files,
        rules: &Rules,
        engine: &mut dyn Engine,
        cache: &Cache,
        progress: &dyn Progress,
    ) -> Result<Self, Error> {
        progress.step("Reading the corpus", total_bytes(&files.corpus));
        let corpus = engine.read(&files.corpus, rules, cache, progress)?;
        let entities = LazyLock::new(|| {
            corpus.iter().flat_map(|file| &file.entities).collect::<FxHashSet<_>>()
        });
        let in_corpus = |id: &str| entities.contains(&EntityId::of(id));
        let (kb, kb_files) = read_kb(files, &in_corpus, cache, progress)?;
        drop(entities);
        if let Some(line) = files.verdicts.torn_lines.last() {
            progress
                .warn(&format!("line {line} of the verdicts was cut short, and is passed over"));
        }
        Ok(Self {
            kb,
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

    pub fn files(&self) -> Vec<&FileSummary> {
        self.kb_files.iter().chain(&self.corpus_files).collect()
    }

    pub(super) fn file_reports(&self) -> FileReports {
        let describe = |files: &[FileSummary]| {
            let describe = |file: &FileSummary| FileReport {
                file: file.name.clone(),
                rows: file.rows,
                rejected: file.rejects.len() as u64,
                first_rejects: file.rejects.iter().take(REJECTS_REPORTED).cloned().collect(),
            };
            files.iter().map(describe).collect()
        };
        FileReports { kb: describe(&self.kb_files), corpus: describe(&self.corpus_files) }
    }
}

pub(super) fn total_bytes(files: &[InputFile]) -> u64 {
    files.iter().map(|file| file.bytes).sum()
}

/// With no corpus to show what the columns hold.
pub fn read_kb_alone(sources: &Sources, progress: &dyn Progress) -> Result<Kb, Error> {
    let files = Sources { corpus: Vec::new(), ..sources.clone() }.list()?;
    Ok(read_kb(&files, &|_| false, &Cache::temporary()?, progress)?.0)
}

pub(super) fn read_kb(
    files: &Files,
    in_corpus: &(dyn Fn(&str) -> bool + Sync),
    cache: &Cache,
    progress: &dyn Progress,
) -> Result<(Kb, Vec<FileSummary>), Error> {
    progress.step("Reading the KB", total_bytes(&files.kb));
    let read = |file| read_table(file, files.kb_columns, in_corpus, cache, progress);
    let (facts, summaries): (Vec<_>, _) =
        in_order(files.kb.par_iter().map(read))?.into_iter().unzip();
    Ok((Kb::from_facts(facts.iter().flatten().flat_map(Facts::facts)), summaries))
}

/// A table's layout can depend on the corpus, so it is found anew and is part of the cache's key.
pub(super) fn read_table(
    file: &InputFile,
    order: Option<ColumnOrder>,
    in_corpus: &(dyn Fn(&str) -> bool + Sync),
    cache: &Cache,
    progress: &dyn Progress,
) -> Result<(Vec<Facts>, FileSummary), Error> {
    let questions = AtomicUsize::new(0);
    let in_corpus = |id: &str| {
        questions.fetch_add(1, Ordering::Relaxed);
        in_corpus(id)
    };
    let reader = TableReader { order, in_corpus: &in_corpus };
    let layout = file.digest.as_ref().map(|_| input::peek(&reader, file)).transpose()?;
    let for_layout = questions.swap(0, Ordering::Relaxed);
    let (_, (facts, mut summary)) =
        cache.get_or_make(file, &format!("{layout:?}"), progress, |_| {
            let facts = Mutex::new(Vec::new());
            let summary = input::read(&reader, file, progress, |block| {
                facts.lock().expect("no panic").push(block)
            })?;
            let rows_needed_the_corpus = questions.load(Ordering::Relaxed) > for_layout;
            Ok::<_, Error>((
                (facts.into_inner().expect("no panic"), summary),
                !rows_needed_the_corpus,
            ))
        })?;
    summary.belongs_to(file);
    Ok((facts, summary))
}

/// Collects parallel results so that the error is the first one's, whichever thread met it.
pub(super) fn in_order<T: Send, E: Send>(
    results: impl ParallelIterator<Item = Result<T, E>>,
) -> Result<Vec<T>, E> {
    results.collect::<Vec<_>>().into_iter().collect()
}
