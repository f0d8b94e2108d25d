//! Two systems that learn next to nothing, to show what a score is worth.

use std::cmp::Reverse;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::ranking::Counts;
use super::{Gold, Measuring, Scope};
use crate::dataset::align::Bags;
use crate::util::{Pair, hash};

const PHRASES: usize = 3;
/// A pair is judged by the phrases of the other folds' facts.
const FOLDS: usize = 4;

/// Macro averages.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Reference {
    pub precision: f64,
    pub recall: f64,
    pub f_beta: f64,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct References {
    /// What tossing a coin for each triple gives on average.
    pub random: Reference,
    /// Accepts a pair if a sentence has, between its mentions, one of the relation's three commonest
    /// phrases for that order of subject and object.
    pub common_phrases: Reference,
}

/// What stands between the mentions of each sentence, pair by pair.
#[derive(Default)]
pub struct Middles(Vec<Middle>);

struct Middle {
    pair: Pair,
    reversed: bool,
    phrase: u64,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Wording {
    relation: usize,
    is_object_first: bool,
    phrase: u64,
}

impl Middles {
    pub fn add(&mut self, bags: &Bags) {
        self.add_first(bags.len(), bags);
    }

    pub fn add_first(&mut self, count: usize, bags: &Bags) {
        let linked = (0..count).into_par_iter().map(|index| bags.get(index));
        self.0.par_extend(linked.filter(|bag| bag.is_linked()).flat_map_iter(|bag| {
            (0..bag.size()).map(move |index| Middle {
                pair: bag.pair,
                reversed: bag.is_reversed(index),
                phrase: hash::text(bag.sentence(index).parts()[2].trim()),
            })
        }));
    }

    pub fn pairs(&self) -> Vec<Pair> {
        self.bags().map(|bag| bag[0].pair).collect()
    }

    fn bags(&self) -> impl Iterator<Item = &[Middle]> {
        self.0.chunk_by(|a, b| a.pair == b.pair)
    }

    /// For each phrase, the relation and the order that it stands for in some fold.
    fn commonest(&self, gold: &Gold, seed: u64) -> FxHashMap<u64, Vec<(Wording, usize)>> {
        let mut counts: FxHashMap<Wording, [u64; FOLDS]> = FxHashMap::default();
        for middle in &self.0 {
            let entries = gold.by_pair.get(&middle.pair).into_iter().flatten();
            for fact in entries.filter(|entry| entry.is_fact) {
                let wording = Wording {
                    relation: fact.relation,
                    is_object_first: fact.reversed != middle.reversed,
                    phrase: middle.phrase,
                };
                counts.entry(wording).or_default()[middle.pair.fold(seed, FOLDS)] += 1;
            }
        }
        let mut chosen: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for fold in 0..FOLDS {
            let elsewhere = |(&wording, counts): (&Wording, &[u64; FOLDS])| {
                Some((wording, counts.iter().sum::<u64>() - counts[fold]))
                    .filter(|&(_, count)| count > 0)
            };
            let mut ranked: Vec<(Wording, u64)> = counts.iter().filter_map(elsewhere).collect();
            ranked.sort_unstable_by_key(|&(wording, count)| {
                (wording.relation, wording.is_object_first, Reverse(count), wording.phrase)
            });
            for same in ranked.chunk_by(|(a, _), (b, _)| {
                (a.relation, a.is_object_first) == (b.relation, b.is_object_first)
            }) {
                for &(wording, _) in same.iter().take(PHRASES) {
                    chosen.entry(wording.phrase).or_default().push((wording, fold));
                }
            }
        }
        chosen
    }
}

impl References {
    /// None unless it is known how many triples are judged.
    pub fn of(middles: &Middles, gold: &Gold, measuring: Measuring) -> Option<Self> {
        let Scope::Pairs(scope) = &gold.scope else { return None };
        let judged = 2 * scope.len() as u64;
        let mut all = vec![Counts { accepted: judged, ..Counts::default() }; gold.relations.len()];
        for (pair, entries) in &gold.by_pair {
            for entry in entries {
                all[entry.relation].facts += u64::from(entry.is_fact);
                all[entry.relation].accepted += u64::from(!scope.contains(pair));
            }
        }
        let coin = |&Counts { accepted, facts, .. }: &Counts| Counts {
            right: facts,
            accepted,
            facts: 2 * facts,
        };
        let mut by_phrases: Vec<Counts> =
            all.iter().map(|counts| Counts { facts: counts.facts, ..Counts::default() }).collect();
        let (commonest, mut found) = (middles.commonest(gold, measuring.seed), Vec::new());
        for bag in middles.bags() {
            let (pair, fold) = (bag[0].pair, bag[0].pair.fold(measuring.seed, FOLDS));
            for middle in bag {
                for &(wording, chosen_in) in commonest.get(&middle.phrase).into_iter().flatten() {
                    if chosen_in == fold {
                        found.push((wording.relation, wording.is_object_first != middle.reversed));
                    }
                }
            }
            found.sort_unstable();
            found.dedup();
            for (relation, reversed) in found.drain(..) {
                if let Some(is_fact) = gold.truth(relation, pair, reversed) {
                    by_phrases[relation].accepted += 1;
                    by_phrases[relation].right += u64::from(is_fact);
                }
            }
        }
        let averaged = measuring.averaged(all.iter().map(|counts| counts.facts));
        let size = averaged.iter().filter(|&&is_averaged| is_averaged).count().max(1) as f64;
        let mean = |counts: Vec<Counts>| {
            let taken = || counts.iter().zip(&averaged).filter(|&(_, is_averaged)| *is_averaged);
            let [precision, recall, f_beta] = [0, 1, 2].map(|figure| {
                taken().fold(0.0, |sum, (counts, _)| sum + counts.scores(measuring.beta)[figure])
                    / size
            });
            Reference { precision, recall, f_beta }
        };
        Some(Self {
            random: mean(all.iter().map(coin).collect()),
            common_phrases: mean(by_phrases),
        })
    }
}
