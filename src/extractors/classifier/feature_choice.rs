//! Chooses the features that get weights.

use rayon::prelude::*;

use crate::dataset::Schedule;
use crate::dataset::align::Bags;
use crate::dataset::features::{FeatureGroup, Vocabulary, features_outside};
use crate::ingest::kb::Kb;
use crate::ml::linear::{HALF, LANES};
use crate::util::{EntityId, hash};

const SENTENCES_PER_BAG: usize = 4;
/// The vocabulary takes this many weights a fold, but no fewer rows than `MIN_ROWS`.
const WEIGHTS: usize = 6 << 20;
const MIN_ROWS: usize = 60_000;
/// A word that this many names share, such as "River", tells the kind of an entity and not which it is.
const MIN_NAMES: usize = 8;
/// An entity with this many facts can pass for famous.
const WELL_KNOWN: usize = 3;
/// The lowest bit of a source says that it is an entity, and not a document.
const ENTITY_BIT: u32 = 1;

#[derive(Clone, Copy)]
pub struct FeatureChoice<'a> {
    pub without: &'a [FeatureGroup],
    /// A feature must be in this many documents.
    pub min_documents: usize,
    /// A KB with gaps. The words that identify its better-known entities are left out, since they
    /// would learn that an entity's facts are often listed, as if they were often true.
    pub incomplete_kb: Option<&'a Kb>,
}

impl FeatureChoice<'_> {
    pub(super) fn vocabulary(self, bags: &Bags, schedule: &Schedule, targets: usize) -> Vocabulary {
        let are_enough = |sources: &mut dyn ExactSizeIterator<Item = u32>| {
            let all = sources.len();
            let entities = sources.filter(|source| source & ENTITY_BIT != 0).count();
            all - entities >= self.min_documents || entities >= MIN_NAMES.max(self.min_documents)
        };
        let max_rows = MIN_ROWS.max(WEIGHTS / (targets.div_ceil(HALF) * LANES));
        Vocabulary::select_by(self.sightings(bags, schedule), are_enough, max_rows)
    }

    /// A feature counts once for each document, since the pairs of one document share its rare words.
    /// The feature of a name counts once for each entity.
    fn sightings(
        self,
        bags: &Bags,
        schedule: &Schedule,
    ) -> impl ParallelIterator<Item = (u32, u32)> {
        schedule.sample().flat_map_iter(move |bag| {
            let (bag, mut seen) = (bags.get(bag), Vec::new());
            for index in 0..bag.size().min(SENTENCES_PER_BAG) {
                let sentence = bag.sentence(index);
                let document = Some(sentence.source.document).filter(|id| !id.is_empty());
                let document = hash::text(document.unwrap_or(sentence.text)) as u32 & !ENTITY_BIT;
                let of_mentions = [0, 1].map(|side| {
                    let mention = sentence.typed(side);
                    let is_well_known = self.incomplete_kb.is_some_and(|kb| {
                        kb.node(EntityId::of(mention.entity)).edges.len() >= WELL_KNOWN
                    });
                    if is_well_known && mention.text.contains(char::is_uppercase) {
                        hash::text(mention.entity) as u32 | ENTITY_BIT
                    } else {
                        document
                    }
                });
                let features = features_outside(self.without, &bag.passage(index));
                seen.extend(features.map(|(feature, side)| {
                    (feature.key(), side.map_or(document, |side| of_mentions[side]))
                }));
            }
            seen
        })
    }
}
