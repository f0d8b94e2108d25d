//! What linked documents teach the gazetteer.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::WordStats;
use super::gazetteer::Gazetteer;
use crate::ingest::corpus::{Document, DocumentTokens};
use crate::util::EntityId;

/// An entity is known by so many words, from this many tokens on each side of its links.
const CONTEXT_WORDS: usize = 40;
pub(super) const WINDOW: usize = 25;
/// A link goes with so many of those that follow it.
const NEAR_LINKS: usize = 8;

#[derive(Default)]
struct AnchorStatistics {
    /// Each name in the document, with whether it is ever a link there.
    names: FxHashMap<u64, bool>,
    neighbours: Vec<[u32; 2]>,
    /// An entity, a stem near it, and how rare that is.
    context: Vec<(u32, u64, f32)>,
}

impl Gazetteer {
    /// Counts how often each name is a link, and finds the words and the entities that go with each entity.
    pub fn learn(&mut self, documents: &[&Document], words: &WordStats) {
        let places: FxHashMap<EntityId, u32> =
            self.entities.iter().map(|entity| EntityId::of(&entity.id)).zip(0..).collect();
        let read: Vec<AnchorStatistics> = documents
            .par_iter()
            .map(|document| self.statistics(document, &places, words))
            .collect();
        let mut contexts: Vec<FxHashMap<u64, f32>> =
            vec![FxHashMap::default(); if read.is_empty() { 0 } else { self.entities.len() }];
        for AnchorStatistics { names, neighbours, context } in read {
            for (key, is_linked) in names {
                let counts = &mut self.names.get_mut(&key).expect("it was matched").documents;
                *counts = [counts[0] + 1, counts[1] + u32::from(is_linked)];
            }
            neighbours
                .into_iter()
                .for_each(|[one, other]| self.entities[one as usize].neighbours.push(other));
            context.into_iter().for_each(|(entity, stem, weight)| {
                *contexts[entity as usize].entry(stem).or_default() += weight
            });
        }
        self.entities.par_iter_mut().zip(contexts).for_each(|(entity, context)| {
            let mut ranked: Vec<(u64, f32)> = context.into_iter().collect();
            ranked.sort_unstable_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
            entity.words.extend(ranked.iter().take(CONTEXT_WORDS).map(|&(word, _)| word));
            entity.words.sort_unstable();
            entity.neighbours.sort_unstable();
            entity.neighbours.dedup();
        });
    }

    fn statistics(
        &self,
        document: &Document,
        places: &FxHashMap<EntityId, u32>,
        words: &WordStats,
    ) -> AnchorStatistics {
        let (tokens, mut statistics, mut found) =
            (DocumentTokens::of(document), AnchorStatistics::default(), Vec::new());
        let (owners, place_of) =
            (tokens.owners(&document.mentions), |id: &str| places.get(&EntityId::of(id)).copied());
        let linked: Vec<(u32, _)> = document
            .mentions
            .iter()
            .filter_map(|mention| Some((place_of(&mention.entity)?, tokens.within(&mention.bytes))))
            .collect();
        let subject = document.subject.as_deref().and_then(place_of);
        let mut entities: Vec<u32> = linked.iter().map(|&(entity, _)| entity).collect();
        entities.sort_unstable();
        for (first, sentence) in tokens.sentences() {
            for start in 0..sentence.len() {
                self.matches(sentence, start, &document.text, words, &mut found);
                let owner = owners[first + start]
                    .map(|mention| tokens.within(&document.mentions[mention as usize].bytes));
                for name_match in found.iter().filter(|name_match| {
                    owner.as_ref().is_none_or(|link| {
                        *link == (first + start..first + start + name_match.length)
                    })
                }) {
                    // Only its first mention is a link, perhaps under another name, and a page does not link to itself.
                    let is_meant = name_match.name.senses.iter().any(|(entity, _)| {
                        Some(*entity) == subject || entities.binary_search(entity).is_ok()
                    });
                    *statistics.names.entry(name_match.key).or_default() |= is_meant;
                }
            }
        }
        for (place, (entity, span)) in linked.iter().enumerate() {
            let near = linked[place + 1..]
                .iter()
                .take(NEAR_LINKS)
                .map(|&(entity, _)| entity)
                .chain(subject);
            statistics
                .neighbours
                .extend(near.flat_map(|other| [[*entity, other], [other, *entity]]));
            let around = tokens.all[span.start.saturating_sub(WINDOW)..span.start]
                .iter()
                .chain(tokens.all[span.end..].iter().take(WINDOW));
            statistics.context.extend(
                around
                    .filter(|token| token.has_content())
                    .map(|&token| (*entity, token.stem, words.rarity(token))),
            );
        }
        statistics
    }
}
