//! Reads a corpus's sentences whole, for the jobs that need no pairs.

use std::sync::Mutex;

use super::prepared_inputs::PreparedInputs;
use super::sources::{Files, total_bytes};
use crate::ingest::corpus::{Annotator, Document, read_documents};
use crate::ingest::input::FileSummary;
use crate::ingest::link::LinkHistory;
use crate::ingest::shard::Cache;
use crate::opinions::lexicon::growth::Sample;
use crate::pipeline::error::Error;
use crate::util::{EntityId, Progress, readable};

/// A sentence is about the target if it links to it, or has its name where no link is.
pub fn sample_sentences(
    files: &Files,
    target: Option<&str>,
    progress: &dyn Progress,
) -> Result<(Sample, Vec<FileSummary>), Error> {
    let cache = Cache::temporary()?;
    let prepared = target
        .map(|_| PreparedInputs::of(files, LinkHistory::default(), &cache, progress))
        .transpose()?;
    let annotation = prepared.map(|prepared| prepared.annotation);
    let target = target
        .zip(annotation.as_ref())
        .map(|(id, annotation)| (EntityId::of(annotation.resolve(id)), readable(id)));
    progress.step("Reading the corpus", total_bytes(&files.corpus));
    let take = |mut document: Document, sample: &mut Sample| {
        if let Some(annotation) = &annotation {
            annotation.annotate(&mut document);
        }
        document.split();
        let Document { text, mentions, sentences, .. } = &document;
        for sentence in sentences {
            let place =
                |byte: usize| mentions.partition_point(|mention| mention.bytes.start < byte);
            let (inside, words) =
                (&mentions[place(sentence.start)..place(sentence.end)], &text[sentence.clone()]);
            let is_about = target.as_ref().is_some_and(|(id, name)| {
                let name =
                    if words.contains(char::is_uppercase) { name } else { &name.to_lowercase() };
                let stands_alone = |(at, _): (usize, &str)| {
                    !words[..at].ends_with(char::is_alphanumeric)
                        && !words[at + name.len()..].starts_with(char::is_alphanumeric)
                        && !inside
                            .iter()
                            .any(|mention| mention.bytes.contains(&(sentence.start + at)))
                };
                inside.iter().any(|mention| EntityId::of(&mention.entity) == *id)
                    || words.match_indices(name.as_str()).any(stands_alone)
            });
            sample.add(words, is_about);
        }
    };
    let all = Mutex::new(Sample::default());
    let read = |file| {
        read_documents(file, progress, take, |_, part| all.lock().expect("no panic").merge(part))
    };
    let summaries = files.corpus.iter().map(read).collect::<Result<_, _>>()?;
    Ok((all.into_inner().expect("no panic"), summaries))
}
