//! Reads the corpus and the KB that a job works on.

use std::path::PathBuf;

use crate::align::Bags;
use crate::base::{EntityId, Progress};
use crate::corpus::Corpus;
use crate::input::{FileSummary, InputError, list_files};
use crate::kb::{self, ColumnOrder, Kb};
use crate::report::{FileReport, FileReports};

/// Where the inputs are. Each path is a file or a folder.
#[derive(Clone, Debug, Default)]
pub struct Sources {
    pub kb: Vec<PathBuf>,
    pub corpus: Vec<PathBuf>,
    pub kb_columns: Option<ColumnOrder>,
}

pub struct Inputs {
    pub bags: Bags,
    pub kb: Kb,
    kb_files: Vec<FileSummary>,
    corpus_files: Vec<FileSummary>,
}

impl Inputs {
    /// The corpus comes first, because its entities show what the KB's columns hold.
    pub fn read(sources: &Sources, progress: &dyn Progress) -> Result<Self, InputError> {
        let (kb_files, corpus_files) = (list_files(&sources.kb)?, list_files(&sources.corpus)?);
        let corpus = Corpus::read(&corpus_files, progress)?;
        let entities = corpus.entities();
        let in_corpus = |id: &str| entities.contains(&EntityId::of(id));
        let (kb, kb_files) = kb::read(&kb_files, sources.kb_columns, &in_corpus, progress)?;
        progress.step("Aligning", 0);
        Ok(Self { bags: Bags::group(corpus.batches), kb, kb_files, corpus_files: corpus.files })
    }

    pub fn files(&self) -> impl Iterator<Item = &FileSummary> {
        self.kb_files.iter().chain(&self.corpus_files)
    }

    pub(super) fn file_reports(&self) -> FileReports {
        let describe = |files: &[FileSummary]| {
            let describe = |file: &FileSummary| FileReport {
                file: file.name.clone(),
                rows: file.rows,
                rejected: file.rejects.len() as u64,
            };
            files.iter().map(describe).collect()
        };
        FileReports { kb: describe(&self.kb_files), corpus: describe(&self.corpus_files) }
    }
}
