//! Learns which kinds of pair are worth scoring. A document has far more pairs than facts.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::graph::DocumentGraph;
use crate::util::hash::mix;

/// The KB must relate this many pairs of a kind, and this share of them.
const MIN_RELATED: u32 = 3;
const MIN_SHARE: f64 = 0.015;

/// The kinds of pair that are scored, sorted.
#[derive(Serialize, Deserialize)]
pub(super) struct Gate(Vec<u64>);

/// By the entities' types, the topic, the distance, and whether a third entity is tied to both.
fn kind_of(graph: &DocumentGraph, places: [usize; 2]) -> u64 {
    let [first, second] = places.map(|place| &graph.entities[place]);
    let [one, other] = [first, second].map(|entity| mix(entity.kind, entity.is_topic.into()));

    let link = 2 * first.distance_to(second).min(2) + u32::from(first.has_path_to(second));
    mix(mix(one.min(other), one.max(other)), link.into())
}

impl Gate {
    /// `coverage` is the share of the true facts that the KB has.
    pub fn learn(graphs: &[DocumentGraph], coverage: f64) -> Self {
        let mut counts: FxHashMap<u64, (u32, u32)> = FxHashMap::default();
        for graph in graphs {
            for places in graph.pairs() {
                let (related, all) = counts.entry(kind_of(graph, places)).or_default();
                *related += u32::from(graph.listed(places).next().is_some());
                *all += 1;
            }
        }
        counts.retain(|_, &mut (related, all)| {
            related >= MIN_RELATED && f64::from(related) >= MIN_SHARE * coverage * f64::from(all)
        });
        let mut kinds: Vec<u64> = counts.into_keys().collect();
        kinds.sort_unstable();
        Self(kinds)
    }

    pub fn pairs_of(&self, graph: &DocumentGraph) -> impl Iterator<Item = [usize; 2]> {
        graph.pairs().filter(|&places| self.0.binary_search(&kind_of(graph, places)).is_ok())
    }
}
