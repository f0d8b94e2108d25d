//! Finds and reads the corpus and the KB that a job works on.

use std::path::Path;
use std::sync::LazyLock;

use rustc_hash::FxHashSet;

use super::prepared_inputs::{Assembled, PreparedInputs};
use super::resources::Resources;
use super::sources::{Files, total_bytes};
use super::verdicts::{Predecessor, Verdicts};
use crate::dataset::align::Summary;
use crate::graph::report::{FileReport, FileReports, InputsRead};
use crate::ingest::corpus::LeftOut;
use crate::ingest::input::{FileSummary, Unread};
use crate::ingest::kb::{Kb, Merged};
use crate::ingest::link::{LinkHistory, NewEntities};
use crate::ingest::shard::Cache;
use crate::pipeline::engine::Engine;
use crate::pipeline::error::Error;
use crate::util::{EntityId, Progress};

const REJECTS_REPORTED: usize = 3;

/// The KB, and what is known of a corpus whose sentences an engine holds.
pub struct Inputs {
    /// Without the merged facts.
    pub kb: Kb,
    pub merged: Merged,
    pub verdicts: Verdicts,
    pub left_out: LeftOut,
    pub has_pairs: bool,
    /// As a model stores it. None if all files come with their links.
    pub name_finder: Option<Vec<u8>>,
    pub new_entities: NewEntities,
    unread: Vec<Unread>,
    kb_files: Vec<FileSummary>,
    corpus_files: Vec<FileSummary>,
}

impl Inputs {
    /// The KB's tables come last, because the corpus's entities show what their columns hold.
    pub fn read(
        files: &Files,
        resources: &Resources,
        predecessor: Option<Predecessor>,
        workspace: Option<&Path>,
        engine: &mut dyn Engine,
        cache: &Cache,
        progress: &dyn Progress,
    ) -> Result<Self, Error> {
        // A run that has lost its entities still gives most of them the same ids.
        let entities =
            &predecessor.and_then(|earlier| earlier.run.new_entities().ok()).unwrap_or_default();
        let history = LinkHistory {
            finder: resources.name_finder.as_deref(),
            entities,
            workspace,
            ..LinkHistory::default()
        };
        let prepared = PreparedInputs::of(files, history, cache, progress)?;
        progress.step("Reading the corpus", total_bytes(&files.corpus));
        let corpus =
            engine.read(&files.corpus, &prepared.annotation, resources, cache, progress)?;
        let entities = LazyLock::new(|| {
            corpus.iter().flat_map(|file| &file.entities).collect::<FxHashSet<_>>()
        });
        let in_corpus = |id: &str| entities.contains(&EntityId::of(id));
        let Assembled { mut kb, exported, files: kb_files, warnings, unread: mut empty_kb_files } =
            prepared.kb_for(&in_corpus)?;
        let mut verdicts =
            Verdicts::new(files, &kb, &prepared.annotation.identities, &in_corpus, predecessor);
        drop(entities);
        verdicts.look_up_sentences(engine)?;
        let mut unread = files.unread(corpus.iter().map(|file| file.is_used));
        unread.append(&mut empty_kb_files);
        Unread::tell_of(&unread, progress);
        let mut merged = Merged::default();
        merged.take_from(&mut kb, exported.facts());
        if let Some(Predecessor { ledger, .. }) = predecessor {
            merged.take_from(&mut kb, ledger.ever_published());
        }
        warnings.iter().for_each(|warning| progress.warn(warning));
        if let Some(line) = files.verdicts.torn_lines.last() {
            progress
                .warn(&format!("line {line} of the verdicts was cut short, and is passed over"));
        }
        let linker = prepared.annotation.linker;
        if let Some(cache) = linker
            .as_ref()
            .and_then(|linker| linker.finder.tagger.as_ref()?.cache())
            .filter(|_| predecessor.is_some())
        {
            cache.sweep()?;
        }
        Ok(Self {
            name_finder: linker.as_ref().map(|linker| linker.finder.to_bytes()),
            new_entities: linker.map(|linker| linker.new_entities).unwrap_or_default(),
            kb,
            merged,
            verdicts,
            left_out: corpus
                .iter()
                .map(|file| file.left_out)
                .fold(LeftOut::default(), LeftOut::plus),
            has_pairs: corpus.iter().any(|file| !file.entities.is_empty()),
            unread,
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

    pub fn described(&self, alignment: Summary) -> InputsRead {
        let describe = |files: &[FileSummary]| {
            let describe = |file: &FileSummary| FileReport {
                file: file.name.clone(),
                rows: file.rows,
                rejected: file.rejects.len() as u64,
                first_rejects: file.rejects.iter().take(REJECTS_REPORTED).cloned().collect(),
            };
            files.iter().map(describe).collect()
        };
        let files = FileReports {
            kb: describe(&self.kb_files),
            corpus: describe(&self.corpus_files),
            unread: self.unread.clone(),
        };
        InputsRead { files, alignment, merged_facts: self.merged.facts.len() as u64 }
    }
}
