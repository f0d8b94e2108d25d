//! Counts what aligned.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Bags;
use crate::ingest::corpus::LeftOut;
use crate::ingest::kb::Kb;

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
    pub left_out: LeftOut,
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

/// The counts of some bags. Those of different partitions add up.
#[derive(Default, Serialize, Deserialize)]
pub struct Tally {
    pairs: u64,
    related_pairs: u64,
    sentences: u64,
    duplicates: u64,
    /// Facts, sentences and pairs, by the relation's index.
    relations: BTreeMap<usize, [u64; 3]>,
    shared: BTreeMap<[usize; 2], u64>,
}

impl Tally {
    pub fn of(bags: &Bags, kb: &Kb) -> Self {
        let mut tally = Self { duplicates: bags.duplicates, ..Self::default() };
        for bag in bags.iter().filter(|bag| bag.is_linked()) {
            tally.pairs += 1;
            tally.sentences += bag.size() as u64;
            let [first, second] = bag.pair.entities();
            let edges = kb.node(first).edges_to(second);
            tally.related_pairs += u64::from(!edges.is_empty());
            let mut held = Vec::new();
            for same in edges.chunk_by(|a, b| a.role.relation == b.role.relation) {
                let relation = same[0].role.relation.index();
                tally.add_to(relation, [same.len() as u64, bag.size() as u64, 1]);
                for &earlier in &held {
                    *tally.shared.entry([earlier, relation]).or_default() += 1;
                }
                held.push(relation);
            }
        }
        tally
    }

    pub fn add(&mut self, other: Self) {
        self.pairs += other.pairs;
        self.related_pairs += other.related_pairs;
        self.sentences += other.sentences;
        self.duplicates += other.duplicates;
        for (relation, counts) in other.relations {
            self.add_to(relation, counts);
        }
        for (both, pairs) in other.shared {
            *self.shared.entry(both).or_default() += pairs;
        }
    }

    fn add_to(&mut self, relation: usize, counts: [u64; 3]) {
        for (sum, count) in self.relations.entry(relation).or_default().iter_mut().zip(counts) {
            *sum += count;
        }
    }

    pub fn summary(self, kb: &Kb, left_out: LeftOut) -> Summary {
        let describe = |(index, name): (usize, &String)| {
            let [aligned_facts, sentences, pairs] =
                self.relations.get(&index).copied().unwrap_or_default();
            RelationSummary {
                relation: name.clone(),
                aligned_facts,
                sentences,
                pairs,
                ..Default::default()
            }
        };
        let mut relations: Vec<RelationSummary> =
            kb.relations().iter().enumerate().map(describe).collect();
        for (id, _, node) in kb.entities() {
            for same in
                node.edges.chunk_by(|a, b| a.other == b.other && a.role.relation == b.role.relation)
            {
                let counts = &mut relations[same[0].role.relation.index()];
                counts.facts += u64::from(!same[0].role.is_object);
                counts.mirrored_facts += u64::from(same.len() == 2 && same[0].other != id);
            }
        }
        for counts in &mut relations {
            counts.facts_without_sentence = counts.facts - counts.aligned_facts;
        }
        let mut shared: Vec<_> = self.shared.into_iter().collect();
        shared.sort_by_key(|&(_, pairs)| std::cmp::Reverse(pairs));
        let overlap = |&(both, pairs): &([usize; 2], u64)| Overlap {
            relations: both.map(|relation| kb.relations()[relation].clone()),
            pairs,
        };
        Summary {
            kb_facts: kb.fact_count() as u64,
            aligned_facts: relations.iter().map(|counts| counts.aligned_facts).sum(),
            pairs: self.pairs,
            related_pairs: self.related_pairs,
            sentences: self.sentences,
            duplicates_dropped: self.duplicates,
            left_out,
            overlaps: shared.iter().take(OVERLAPS_LISTED).map(overlap).collect(),
            relations,
        }
    }
}
