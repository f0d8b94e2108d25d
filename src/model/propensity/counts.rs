//! What the training sample shows of each entity, document and file.

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::dataset::align::{Bag, Bags};
use crate::ingest::corpus::Source;
use crate::util::packing::sorted;
use crate::util::stats::log_odds;
use crate::util::{EntityId, Pair, hash};

/// An entity with more mentions than this is simply common, so a large bag need not be read whole.
pub(super) const MANY_MENTIONS: usize = 16;
/// A bag's documents and files are those of its first sentences.
const SENTENCES_FOR_DOCUMENTS: usize = 8;
/// A share is drawn towards the overall one as if by this many further candidates.
const PRIOR_CANDIDATES: f64 = 1.0;
/// A file counts if its share is this many standard deviations from that of the others.
const UNUSUAL_FILE: f64 = 4.0;

/// Sure candidates, each weighted by its chance of being true, and those of them that the KB lists.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct Tally {
    pub sure: f32,
    pub listed: f32,
}

impl Tally {
    pub fn add(&mut self, other: Self) {
        self.sure += other.sure;
        self.listed += other.listed;
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct Counts {
    #[serde(serialize_with = "sorted")]
    mentions: FxHashMap<EntityId, u8>,
    /// By the pair's key, so that a pair can be left out of its entities' and documents' tallies.
    #[serde(serialize_with = "sorted")]
    pairs: FxHashMap<u64, Tally>,
    #[serde(serialize_with = "sorted")]
    entities: FxHashMap<EntityId, Tally>,
    #[serde(serialize_with = "sorted")]
    documents: FxHashMap<u64, Tally>,
    /// By the hash of the name.
    #[serde(serialize_with = "sorted")]
    files: FxHashMap<u64, Tally>,
    all: Tally,
}

/// Where the corpus has a pair.
pub struct Occurrence {
    pub pair: Pair,
    /// The sentences that mention both entities.
    sentences: usize,
    documents: Vec<u64>,
    files: Vec<u64>,
}

impl Occurrence {
    pub fn of_bag(bag: Bag) -> Self {
        let first = 0..bag.size().min(SENTENCES_FOR_DOCUMENTS);
        Self::new(bag.pair, bag.size(), first.map(|index| bag.sentence(index).source))
    }

    pub fn new<'a>(
        pair: Pair,
        sentences: usize,
        sources: impl Iterator<Item = Source<&'a str>>,
    ) -> Self {
        let (mut documents, mut files) = (Vec::new(), Vec::new());
        for source in sources {
            documents.extend(document_key(source));
            files.push(hash::text(source.file));
        }
        for keys in [&mut documents, &mut files] {
            keys.sort_unstable();
            keys.dedup();
        }
        Self { pair, sentences, documents, files }
    }
}

/// How far above the overall share the KB lists the other sure candidates, in log-odds.
#[derive(Clone, Copy)]
pub(super) struct ListedShares {
    /// In the pair's order.
    pub entities: [f64; 2],
    /// Of the best covered of a bag's documents, and of its files.
    pub document: f64,
    pub file: f64,
}

impl Counts {
    /// Counts the mentions in the first `sampled` bags. The tallies start empty.
    pub fn of_mentions(bags: &Bags, sampled: usize) -> Self {
        let of_bag = |index: usize| {
            let bag = bags.get(index);
            (0..bag.size().min(MANY_MENTIONS + 1)).flat_map(move |index| {
                let sentence = bag.sentence(index);
                let text = hash::text(sentence.text);
                let mut entities = bag.pair.entities();
                if bag.is_reversed(index) {
                    entities.reverse();
                }
                [0, 1].map(|side| {
                    (entities[side], hash::mix(text, sentence.mentions[side].start.into()))
                })
            })
        };
        // A mention is in one bag for each other entity of its sentence, and counts once.
        let mut mentions: Vec<(EntityId, u64)> =
            (0..sampled).into_par_iter().flat_map_iter(of_bag).collect();
        mentions.par_sort_unstable();
        mentions.dedup();
        let count = |same: &[(EntityId, u64)]| (same[0].0, same.len().min(MANY_MENTIONS + 1) as u8);
        Self {
            mentions: mentions.chunk_by(|a, b| a.0 == b.0).map(count).collect(),
            pairs: FxHashMap::default(),
            entities: FxHashMap::default(),
            documents: FxHashMap::default(),
            files: FxHashMap::default(),
            all: Tally::default(),
        }
    }

    /// Adds a bag's sure candidates. The facts of one pair are listed together, so they count as one at most.
    pub fn add(&mut self, bag: Bag, candidates: Tally) {
        let scale = candidates.sure.max(1.0);
        let tally = Tally { sure: candidates.sure / scale, listed: candidates.listed / scale };
        self.pairs.insert(bag.pair.key(), tally);
        for entity in bag.pair.entities() {
            self.entities.entry(entity).or_default().add(tally);
        }
        let Occurrence { documents, files, .. } = Occurrence::of_bag(bag);
        for document in documents {
            self.documents.entry(document).or_default().add(tally);
        }
        for file in files {
            self.files.entry(file).or_default().add(tally);
        }
        self.all.add(tally);
    }

    /// Forgets the files that are covered like the rest, so that it does not matter how such a corpus is split.
    pub fn keep_unusual_files(&mut self) {
        let (all, overall) = (self.all, self.overall_share());
        self.files.retain(|_, file| {
            let (sure, rest) = (f64::from(file.sure), f64::from(all.sure - file.sure));
            let variance = overall * (1.0 - overall) * sure * rest / (sure + rest);
            let excess = f64::from(file.listed) - overall * sure;
            rest >= 1.0 && excess.abs() > UNUSUAL_FILE * variance.sqrt()
        });
    }

    pub fn has_document(&self, source: Source<&str>) -> bool {
        document_key(source).is_some_and(|document| self.documents.contains_key(&document))
    }

    fn overall_share(&self) -> f64 {
        (f64::from(self.all.listed) + 0.5) / (f64::from(self.all.sure) + 1.0)
    }

    /// The mentions of the pair's rarer entity.
    pub fn rarer_mentions(&self, occurrence: &Occurrence, is_counted: bool) -> usize {
        let counted = occurrence.pair.entities().map(|entity| self.mentions.get(&entity).copied());
        let fewest = usize::from(counted[0].min(counted[1]).unwrap_or(0));
        if is_counted { fewest.max(1) } else { fewest + occurrence.sentences }
    }

    pub fn listed_shares(&self, occurrence: &Occurrence) -> ListedShares {
        let Occurrence { pair, documents, files, .. } = occurrence;
        let of_pair = self.pairs.get(&pair.key()).copied().unwrap_or_default();
        let overall = self.overall_share();
        let share = |tally: Option<&Tally>| {
            let Some(tally) = tally else { return 0.0 };
            let sure = f64::from(tally.sure - of_pair.sure).max(0.0);
            let listed = f64::from(tally.listed - of_pair.listed).clamp(0.0, sure);
            log_odds((listed + PRIOR_CANDIDATES * overall) / (sure + PRIOR_CANDIDATES))
                - log_odds(overall)
        };
        let best = |tallies: &FxHashMap<u64, Tally>, keys: &[u64]| {
            keys.iter().map(|key| share(tallies.get(key))).reduce(f64::max).unwrap_or(0.0)
        };
        ListedShares {
            entities: pair.entities().map(|entity| share(self.entities.get(&entity))),
            document: best(&self.documents, documents),
            file: best(&self.files, files),
        }
    }
}

/// Pair TSV names no documents.
fn document_key(source: Source<&str>) -> Option<u64> {
    let names = [source.document, source.url, source.title];
    let is_named = names.iter().any(|name| !name.is_empty());
    is_named.then(|| names.into_iter().map(hash::text).fold(0, hash::mix))
}
