//! Shows what is read from a KB or a corpus, in the two basic formats.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::ingest::corpus::{Annotator, Document, Linking, read_documents};
use crate::ingest::input::{FileSummary, Format, InputFile, Unread};
use crate::ingest::link::LinkHistory;
use crate::ingest::link::tagger::{Labelled, TagScores};
use crate::ingest::shard::Cache;
use crate::pipeline::error::Error;
use crate::pipeline::input::prepared_inputs::{Assembled, PreparedInputs};
use crate::pipeline::input::sources::{Files, total_bytes};
use crate::util::{Article, Progress};

#[derive(Default)]
pub struct Converted {
    pub files: Vec<FileSummary>,
    pub documents: u64,
    pub mentions: u64,
    /// The documents that came without links.
    pub unlinked: u64,
}

/// An article goes by its title, however the input spells it.
pub fn titled(id: &str) -> String {
    Article::at(id).map_or_else(|| id.into(), Article::id)
}

/// `keeps_all` keeps the types and names of entities without facts.
pub fn read_kb_alone(
    files: &Files,
    keeps_all: bool,
    progress: &dyn Progress,
) -> Result<Assembled, Error> {
    let cache = Cache::temporary()?;
    PreparedInputs::new(files, LinkHistory::default(), keeps_all, &cache, progress, &mut Err)?
        .assemble(&|_| false, keeps_all, &mut Err)
}

/// Writes the documents in their order, while they are read in any.
pub fn convert_corpus(
    files: &Files,
    progress: &dyn Progress,
    out: &mut (dyn Write + Send),
) -> Result<io::Result<Converted>, Error> {
    let cache = Cache::temporary()?;
    let annotation =
        PreparedInputs::of(files, LinkHistory::default(), &cache, progress)?.annotation;
    progress.step("Converting", total_bytes(&files.corpus));
    let (counts, mut summaries) = ([0; 3].map(AtomicU64::new), Vec::new());
    let mut unread = files.skipped.clone();
    for file in &files.corpus {
        let (has_failed, state) =
            (std::sync::OnceLock::new(), Mutex::new((&mut *out, BTreeMap::new(), 0)));
        let take = |mut document: Document, lines: &mut Vec<u8>| {
            if has_failed.get().is_some() {
                return;
            }
            annotation.annotate(&mut document);
            document
                .mentions
                .iter_mut()
                .filter(|mention| mention.entity.contains("//"))
                .for_each(|mention| mention.entity = titled(&mention.entity));
            let found =
                [1, document.mentions.len() as u64, (document.linking == Linking::None).into()];
            for (sum, count) in counts.iter().zip(found) {
                sum.fetch_add(count, Ordering::Relaxed);
            }
            document.write_json(&format!("{}:{}", file.name, document.source.line), lines);
        };
        let write = |number: usize, lines: Vec<u8>| {
            let (out, waiting, next) = &mut *state.lock().expect("no panic");
            waiting.insert(number, lines);
            while let Some(lines) = waiting.remove(next) {
                let _ = out.write_all(&lines).map_err(|error| has_failed.set(error));
                *next += 1;
            }
        };
        let documents_before = counts[0].load(Ordering::Relaxed);
        let summary = read_documents(file, progress, take, write);
        if counts[0].load(Ordering::Relaxed) == documents_before {
            unread.push(Unread::empty(
                &file.path,
                format!("read as {}, it has no document", Format::of_file(file)?.name()),
            ));
        }
        if let Some(error) = has_failed.into_inner() {
            return Ok(Err(error));
        }
        summaries.push(summary?);
        annotation.check().map_err(Error::Shard)?;
    }
    Unread::tell_of(&unread, progress);
    let [documents, mentions, unlinked] = counts.map(AtomicU64::into_inner);
    Ok(Ok(Converted { files: summaries, documents, mentions, unlinked }))
}

/// Prepares to find names as a run would, and scores that on a CoNLL file.
pub fn score_tagger(
    files: &Files,
    test: &InputFile,
    progress: &dyn Progress,
) -> Result<TagScores, Error> {
    let (truth, cache) = (Labelled::read(test)?, Cache::temporary()?);
    let mut prepared = PreparedInputs::of(files, LinkHistory::default(), &cache, progress)?;
    let corpus: Vec<(&InputFile, Format)> = files
        .corpus
        .iter()
        .map(|file| Ok((file, crate::ingest::corpus::format_of(file)?)))
        .collect::<Result<_, Error>>()?;
    let linker = prepared
        .annotation
        .linker
        .take()
        .map_or_else(|| prepared.linker(&corpus, LinkHistory::default()), Ok)?;
    let found = linker.tag(&truth);
    linker.check()?;
    Ok(TagScores::of(&found, &truth))
}
