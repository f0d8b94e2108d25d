//! A first look at the corpus: its anchors, and a sample of its documents.

use std::collections::BTreeMap;
use std::sync::Mutex;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::ingest::corpus::{Document, Linking, read_documents};
use crate::ingest::input::{Format, InputFile};
use crate::ingest::kb::Identities;
use crate::util::{EntityId, Silent, hash};

/// The bytes of text that are kept of the linked documents, and of the others.
const SAMPLE_BYTES: [usize; 2] = [48 << 20, 16 << 20];
const MAX_ANCHOR_BYTES: usize = 80;

#[derive(Default)]
pub struct CorpusSurvey {
    /// How often each text links to each entity. A page's subject has an empty text.
    pub(super) anchors: FxHashMap<(String, String), u32>,
    entities: FxHashSet<EntityId>,
    /// Those with the lowest hashes, so that the order of the input does not matter.
    samples: [BTreeMap<u64, Document>; 2],
    sizes: [usize; 2],
    /// The lowest hash that did not fit.
    limits: [Option<u64>; 2],
}

impl CorpusSurvey {
    /// A file that cannot be read is left out, and says so when its sentences are read.
    pub fn of(files: &[(&InputFile, Format)], identities: &Identities) -> Self {
        let survey = Mutex::new(Self::default());
        files.par_iter().for_each(|(file, _)| {
            let take = |mut document: Document, all: &mut Vec<(u64, Document)>| {
                resolve_ids(identities, &mut document);
                let key =
                    document.mentions.iter().fold(hash::text(&document.text), |key, mention| {
                        hash::mix(key, hash::text(&mention.entity))
                    });
                all.push((key, document));
            };
            let add = |_, all: Vec<_>| {
                let survey = &mut *survey.lock().expect("no panic");
                all.into_iter().for_each(|(key, document)| survey.add(key, document));
            };
            let _ = read_documents(file, &Silent, take, add);
        });
        survey.into_inner().expect("no panic")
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
        if limit.is_none_or(|limit| key < limit) && !sample.contains_key(&key) {
            *size += document.text.len();
            sample.insert(key, document);
        }
        while *size > SAMPLE_BYTES[side]
            && let Some((key, dropped)) = sample.pop_last()
        {
            (*size, *limit) = (*size - dropped.text.len(), Some(key));
        }
    }

    pub(super) fn digest(&self) -> u64 {
        self.samples.iter().flat_map(BTreeMap::keys).copied().fold(0, hash::mix)
    }

    pub fn has(&self, id: &str) -> bool {
        self.entities.contains(&EntityId::of(id))
    }

    pub(super) fn take_linked(&mut self) -> Vec<Document> {
        std::mem::take(&mut self.samples[0]).into_values().collect()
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
