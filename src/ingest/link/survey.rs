//! A first look at the corpus: its anchors, and a sample of its documents.

use std::collections::BTreeMap;
use std::sync::Mutex;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::ingest::corpus::{Document, Linking, Source, read_documents};
use crate::ingest::input::{Format, InputFile};
use crate::ingest::kb::Identities;
use crate::util::{EntityId, Silent, hash};

/// The bytes of text that are kept of the linked documents, and of the others.
const SAMPLE_BYTES: [usize; 2] = [48 << 20, 16 << 20];
const MAX_ANCHOR_BYTES: usize = 80;

#[derive(Default)]
pub struct CorpusSurvey<'a> {
    /// How often each text links to each entity. A page's subject has an empty text.
    pub(super) anchors: FxHashMap<(String, String), u32>,
    entities: FxHashSet<EntityId>,
    /// Those with the lowest hashes, so that the order of the input does not matter.
    samples: [BTreeMap<u64, Document>; 2],
    sizes: [usize; 2],
    /// The lowest hash that did not fit.
    limits: [Option<u64>; 2],
    /// Those that have a document without links.
    unlinked_files: Vec<&'a InputFile>,
}

impl<'a> CorpusSurvey<'a> {
    /// A file that cannot be read is left out, and says so when its sentences are read.
    pub fn of(files: &[(&'a InputFile, Format)], identities: &Identities) -> Self {
        let survey = Mutex::new(Self::default());
        files.par_iter().for_each(|&(file, _)| {
            let take = |mut document: Document, all: &mut Vec<(u64, Document)>| {
                resolve_ids(identities, &mut document);
                document.source.file.clone_from(&file.name);
                let Source { document: id, url, title, .. } = &document.source;
                let entities = document.mentions.iter().map(|mention| &mention.entity);
                let key = entities
                    .chain([&document.text, id, url, title])
                    .map(|text| hash::text(text))
                    .fold(0, hash::mix);
                all.push((key, document));
            };
            let add = |_, all: Vec<(u64, Document)>| {
                let survey = &mut *survey.lock().expect("no panic");
                if all.iter().any(|(_, document)| document.linking == Linking::None)
                    && survey.unlinked_files.iter().all(|listed| !std::ptr::eq(*listed, file))
                {
                    survey.unlinked_files.push(file);
                }
                all.into_iter().for_each(|(key, document)| survey.add(key, document));
            };
            let _ = read_documents(file, &Silent, take, add);
        });
        let mut survey = survey.into_inner().expect("no panic");
        let samples = survey.samples.iter_mut().flat_map(BTreeMap::values_mut);
        Vec::from_iter(samples).into_par_iter().for_each(|document| document.split());
        survey
    }

    fn add(&mut self, key: u64, document: Document) {
        let anchors =
            document.mentions.iter().filter(|mention| mention.bytes.len() <= MAX_ANCHOR_BYTES);
        let anchors =
            anchors.map(|mention| (&document.text[mention.bytes.clone()], &mention.entity));
        for (text, entity) in anchors.chain(document.subject.iter().map(|subject| ("", subject))) {
            *self.anchors.entry((text.into(), entity.clone())).or_default() += 1;
            self.entities.insert(EntityId::of(entity));
        }
        // A sentence about one pair leaves its other names unmarked, and would teach that they are no links.
        let side = usize::from(matches!(document.linking, Linking::None | Linking::Pair));
        let (sample, size, limit) =
            (&mut self.samples[side], &mut self.sizes[side], &mut self.limits[side]);
        if let Some(copy) = sample.get_mut(&key) {
            if document.source < copy.source {
                *copy = document;
            }
        } else if limit.is_none_or(|limit| key < limit) {
            *size += document.text.len();
            sample.insert(key, document);
        }
        while *size > SAMPLE_BYTES[side]
            && let Some((key, dropped)) = sample.pop_last()
        {
            (*size, *limit) = (*size - dropped.text.len(), Some(key));
        }
    }

    pub fn has(&self, id: &str) -> bool {
        self.entities.contains(&EntityId::of(id))
    }

    pub(super) fn linked(&self) -> Vec<&Document> {
        self.samples[0].values().collect()
    }

    /// The sample, split into sentences. The unlinked documents come first.
    pub(super) fn documents(&self) -> impl Iterator<Item = &Document> {
        self.samples.iter().rev().flat_map(BTreeMap::values)
    }

    /// The sampled documents that the linker will read. If some unlinked text did not fit, its files come in its place.
    pub(super) fn to_be_linked(&self) -> (Vec<&Document>, &[&'a InputFile]) {
        let is_whole = self.limits[1].is_none();
        let is_read = |document: &&Document| {
            document.linking == Linking::Hyperlinks || is_whole && document.linking == Linking::None
        };
        (
            self.documents().filter(is_read).collect(),
            if is_whole { &[] } else { &self.unlinked_files },
        )
    }

    pub fn texts(&self) -> Vec<&str> {
        self.samples
            .iter()
            .flat_map(BTreeMap::values)
            .map(|document| document.text.as_str())
            .collect()
    }
}

/// Gives each mention the id that its entity goes by, after redirects.
pub fn resolve_ids(identities: &Identities, document: &mut Document) {
    for id in
        document.mentions.iter_mut().map(|mention| &mut mention.entity).chain(&mut document.subject)
    {
        let resolved = identities.resolve(id);
        if resolved != id {
            *id = resolved.into();
        }
    }
}
