//! Counts what aligned.

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::{Bag, Bags};
use crate::base::RelationId;
use crate::kb::Kb;

const OVERLAPS_LISTED: usize = 20;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Summary {
    pub kb_facts: u64,
    pub aligned_facts: u64,
    /// Unordered pairs of entities that share a sentence.
    pub pairs: u64,
    /// Those of them that the KB relates.
    pub related_pairs: u64,
    /// A sentence counts once for each pair in it.
    pub sentences: u64,
    pub duplicates_dropped: u64,
    pub distant_pairs_dropped: u64,
    /// In the order of the KB's relation ids.
    pub relations: Vec<RelationSummary>,
    pub overlaps: Vec<Overlap>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct RelationSummary {
    pub relation: String,
    pub facts: u64,
    pub aligned_facts: u64,
    pub facts_without_sentence: u64,
    pub sentences: u64,
    /// Facts whose reverse is in the KB too.
    pub mirrored_facts: u64,
    /// Pairs that hold the relation in either order.
    pub pairs: u64,
}

/// Two relations, and the number of pairs in the corpus that hold both.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Overlap {
    pub relations: [String; 2],
    pub pairs: u64,
}

impl Summary {
    pub fn of(bags: &Bags, kb: &Kb) -> Self {
        let named =
            |name: &String| RelationSummary { relation: name.clone(), ..Default::default() };
        let mut relations: Vec<RelationSummary> = kb.relations().iter().map(named).collect();
        for (id, _, node) in kb.entities() {
            for between in node.edges.chunk_by(|a, b| a.other == b.other) {
                for same in between.chunk_by(|a, b| a.role.relation == b.role.relation) {
                    let counts = &mut relations[same[0].role.relation.index()];
                    counts.facts += u64::from(!same[0].role.is_object);
                    counts.mirrored_facts += u64::from(same.len() == 2 && same[0].other != id);
                }
            }
        }

        let facts_of = |bag: Bag| {
            let [first, second] = bag.pair.entities();
            Some((kb.node(first).edges_to(second), bag.size() as u64))
                .filter(|(edges, _)| !edges.is_empty())
        };
        let related: Vec<_> = bags.par_iter().filter_map(facts_of).collect();
        let mut shared: FxHashMap<[RelationId; 2], u64> = FxHashMap::default();
        for &(edges, sentences) in &related {
            let mut held: Vec<RelationId> = Vec::new();
            for same in edges.chunk_by(|a, b| a.role.relation == b.role.relation) {
                let relation = same[0].role.relation;
                let counts = &mut relations[relation.index()];
                counts.aligned_facts += same.len() as u64;
                counts.sentences += sentences;
                counts.pairs += 1;
                for &earlier in &held {
                    *shared.entry([earlier, relation]).or_default() += 1;
                }
                held.push(relation);
            }
        }
        for counts in &mut relations {
            counts.facts_without_sentence = counts.facts - counts.aligned_facts;
        }

        let mut shared: Vec<_> = shared.into_iter().collect();
        shared.sort_unstable_by_key(|&(both, pairs)| (std::cmp::Reverse(pairs), both));
        let overlap = |&(both, pairs): &([RelationId; 2], u64)| Overlap {
            relations: both.map(|relation| kb.relations()[relation.index()].clone()),
            pairs,
        };
        Self {
            kb_facts: kb.fact_count() as u64,
            aligned_facts: relations.iter().map(|counts| counts.aligned_facts).sum(),
            pairs: bags.len() as u64,
            related_pairs: related.len() as u64,
            sentences: bags.sentence_count() as u64,
            duplicates_dropped: bags.duplicates,
            distant_pairs_dropped: bags.distant_pairs,
            overlaps: shared.iter().take(OVERLAPS_LISTED).map(overlap).collect(),
            relations,
        }
    }
}
