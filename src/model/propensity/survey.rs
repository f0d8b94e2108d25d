//! Learns the attention from held-out scores, and sums it up over the true facts.

use std::ops::RangeInclusive;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::counts::{Counts, MANY_MENTIONS, Occurrence, Tally};
use super::regression::{Regression, Row};
use super::signals::{SIGNALS, Signals, Topic};
use super::{Attention, Propensity};
use crate::dataset::align::{Bags, Label};
use crate::dataset::{Propensities, exposure};
use crate::ingest::kb::Kb;
use crate::util::stats::logistic;

/// A candidate that scores lower is seldom true, and says nothing of the coverage.
const LOWEST_SCORE: f32 = -3.0;
/// From this chance of being true, a candidate counts for its entities and documents.
const SURE: f64 = 0.3;
/// The best-covered pairs are those above this quantile of the listed facts.
const BEST_COVERED: f64 = 0.9;
/// An entity with so many other facts is barely known.
const BARELY_KNOWN: RangeInclusive<usize> = 1..=2;
/// The mean obscurity of those is drawn towards none as if by this many further facts.
const PRIOR_FACTS: f64 = 5.0;

/// A possible fact of a training bag, with the log-odds from a model that did not see it.
#[derive(Clone, Copy)]
pub struct Candidate {
    pub bag: usize,
    pub label: Label,
    pub score: f32,
    pub is_listed: bool,
}

pub struct CoverageSurvey {
    pub attention: Option<Attention>,
    facts: Vec<LikelyFact>,
}

struct LikelyFact {
    target: usize,
    /// Its chance of being true.
    truth: f64,
    attention: f64,
    signals: Signals,
}

/// Pairs of one kind, and how many of their true facts the KB has.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CoverageGroup {
    pub group: String,
    /// Their share of the true stated facts.
    pub share_of_facts: f64,
    pub kb_coverage: f64,
}

impl CoverageSurvey {
    /// For a KB that is taken to be complete.
    pub fn none() -> Self {
        Self { attention: None, facts: Vec::new() }
    }

    /// `candidates` are those of the first `sampled` bags, in the order of the bags.
    pub fn of(
        candidates: impl Iterator<Item = Candidate>,
        bags: &Bags,
        sampled: usize,
        kb: &Kb,
        targets: usize,
    ) -> Self {
        let candidates: Vec<Candidate> =
            candidates.filter(|candidate| candidate.score > LOWEST_SCORE).collect();
        if !candidates.iter().any(|candidate| candidate.is_listed) {
            return Self::none();
        }
        // The tallies need each candidate's chance of being true, so the first fit goes without them.
        let mut counts = Counts::of_mentions(bags, sampled);
        let (rows, _) = rows_of(&candidates, &signals_of(&candidates, bags, kb, &counts));
        let first_fit = Regression::fit(&rows, targets);
        let mut truths = rows.iter().map(|row| first_fit.truth(row));
        for of_bag in candidates.chunk_by(|a, b| a.bag == b.bag) {
            let mut tally = Tally::default();
            for (candidate, truth) in
                of_bag.iter().zip(&mut truths).filter(|(_, truth)| *truth > SURE)
            {
                let sure = truth as f32;
                tally.add(Tally { sure, listed: sure * f32::from(candidate.is_listed) });
            }
            if tally.sure > 0.0 {
                counts.add(bags.get(of_bag[0].bag), tally);
            }
        }
        counts.keep_unusual_files();

        let signals = signals_of(&candidates, bags, kb, &counts);
        let (rows, means) = rows_of(&candidates, &signals);
        let fit = Regression::fit(&rows, targets);
        let values = |index: usize| signals[index].values(candidates[index].label.reversed);
        let mut attention = Attention {
            counts,
            intercept: fit.intercept(),
            means,
            weights: fit.weights(),
            highest: 1.0,
            usual_prominence: 0.0,
            obscurity_of_unknown: 0.0,
        };
        let quantile_of_listed = |quantile: f64, is_wanted: fn(Topic) -> bool| {
            let listed = (0..rows.len()).filter(|&index| rows[index].is_listed);
            let mut effects: Vec<f64> =
                listed.map(|index| attention.effect(&values(index), is_wanted)).collect();
            let place = (quantile * effects.len() as f64) as usize;
            *effects.select_nth_unstable_by(place, f64::total_cmp).1
        };
        (attention.highest, attention.usual_prominence) = (
            logistic(fit.intercept() + quantile_of_listed(BEST_COVERED, |_| true)),
            quantile_of_listed(0.5, Topic::is_prominence),
        );
        let attention_to = |attention: &Attention, index: usize| {
            attention.by(&signals[index], candidates[index].label.reversed)
        };
        let (mut barely_known, mut obscurity) = (PRIOR_FACTS, 0.0);
        for (index, row) in rows.iter().enumerate() {
            let [first, second] = signals[index].other_facts;
            if BARELY_KNOWN.contains(&first.min(second)) {
                barely_known += fit.truth(row);
                obscurity += fit.truth(row) * attention_to(&attention, index).obscurity;
            }
        }
        attention.obscurity_of_unknown = obscurity / barely_known;
        let likely_fact = |(index, row): (usize, &Row)| LikelyFact {
            target: row.target,
            truth: fit.truth(row),
            attention: attention_to(&attention, index).share,
            signals: signals[index],
        };
        let facts = rows.iter().enumerate().map(likely_fact).collect();
        Self { attention: Some(attention), facts }
    }

    /// The mean propensity of the true facts of one relation or of all, as a share of the level.
    pub fn mean_exposure(&self, target: Option<usize>, stretch: f64) -> f64 {
        Self::mean_of(&self.attentions(target), stretch)
    }

    /// The level and the stretch at which one relation's true facts, or all, have this mean propensity.
    pub fn matching(&self, coverage: f64, target: Option<usize>) -> (f64, f64) {
        const MAX_STRETCH: f64 = 1e9;
        let attentions = self.attentions(target);
        let unstretched = Self::mean_of(&attentions, 1.0);
        if coverage <= unstretched {
            return (coverage / unstretched, 1.0);
        }
        let (mut low, mut high) = (1.0, MAX_STRETCH);
        for _ in 0..20 {
            let middle = f64::sqrt(low * high);
            if coverage < 1.0 && Self::mean_of(&attentions, middle) >= coverage {
                high = middle;
            } else {
                low = middle;
            }
        }
        (1.0, high)
    }

    /// Each likely fact's chance of being true, and its attention.
    fn attentions(&self, target: Option<usize>) -> Vec<(f64, f64)> {
        let wanted = self.facts.iter().filter(|fact| target.is_none_or(|only| fact.target == only));
        wanted.map(|fact| (fact.truth, fact.attention)).collect()
    }

    fn mean_of(attentions: &[(f64, f64)], stretch: f64) -> f64 {
        let total: f64 = attentions.iter().map(|(truth, _)| truth).sum();
        let sum: f64 =
            attentions.iter().map(|&(truth, attention)| truth * exposure(attention, stretch)).sum();
        if total > 0.0 { sum / total } else { 1.0 }
    }

    /// Where the KB is thin. A fact is in several groups.
    pub fn groups(&self, propensity: &Propensity) -> Vec<CoverageGroup> {
        /// The log-odds by which a document's listed share is clearly not the overall one.
        const NOTABLE: f64 = 1.0;
        fn known(signals: &Signals) -> usize {
            signals.other_facts.iter().filter(|&&facts| facts > 0).count()
        }
        type Test = fn(&Signals) -> bool;
        let groups: [(&str, Test); 9] = [
            ("The KB has other facts about both entities", |signals| known(signals) == 2),
            ("The KB has other facts about one of them", |signals| known(signals) == 1),
            ("The KB has no other fact about either", |signals| known(signals) == 0),
            ("The corpus mentions both often", |signals| signals.rarer_mentions > MANY_MENTIONS),
            ("The corpus mentions one of them a few times", |signals| {
                (2..=MANY_MENTIONS).contains(&signals.rarer_mentions)
            }),
            ("The corpus mentions one of them only once", |signals| signals.rarer_mentions == 1),
            ("The KB has many of the document's other facts", |signals| {
                signals.shares.document > NOTABLE
            }),
            ("The KB has few of the document's other facts", |signals| {
                signals.shares.document < -NOTABLE
            }),
            ("The KB has few of the file's other facts", |signals| signals.shares.file < -NOTABLE),
        ];
        let all: f64 = self.facts.iter().map(|fact| fact.truth).sum();
        let describe = |(group, has): (&str, Test)| {
            let (mut facts, mut listed) = (0.0, 0.0);
            for fact in self.facts.iter().filter(|fact| has(&fact.signals)) {
                let relation = &propensity.relations[fact.target];
                let chance = relation.levels[0] * exposure(fact.attention, relation.stretch);
                facts += fact.truth;
                listed += fact.truth * propensity.corrected_for(fact.target, chance);
            }
            (facts >= 1.0).then(|| CoverageGroup {
                group: group.into(),
                share_of_facts: facts / all,
                kb_coverage: listed / facts,
            })
        };
        groups.into_iter().filter_map(describe).collect()
    }
}

fn signals_of(candidates: &[Candidate], bags: &Bags, kb: &Kb, counts: &Counts) -> Vec<Signals> {
    let of_bag = |same: &[Candidate]| {
        std::iter::repeat_n(
            Signals::of(&Occurrence::of_bag(bags.get(same[0].bag)), kb, counts, true),
            same.len(),
        )
    };
    candidates.par_chunk_by(|a, b| a.bag == b.bag).flat_map_iter(of_bag).collect()
}

/// Also returns the means that were taken off the signals.
fn rows_of(candidates: &[Candidate], signals: &[Signals]) -> (Vec<Row>, [f64; SIGNALS]) {
    let row = |(candidate, signals): (&Candidate, &Signals)| Row {
        target: candidate.label.target.into(),
        score: candidate.score.into(),
        signals: signals.values(candidate.label.reversed),
        is_listed: candidate.is_listed,
    };
    let mut rows: Vec<Row> = candidates.iter().zip(signals).map(row).collect();
    let means: [f64; SIGNALS] = std::array::from_fn(|signal| {
        rows.iter().map(|row| row.signals[signal]).sum::<f64>() / rows.len() as f64
    });
    for row in &mut rows {
        row.signals.iter_mut().zip(means).for_each(|(value, mean)| *value -= mean);
    }
    (rows, means)
}

impl CoverageSurvey {
    /// The propensities of the training bags, with every level at 1.
    pub fn propensities(&self, bags: &Bags, kb: &Kb, targets: usize) -> Propensities {
        let Some(attention) = &self.attention else { return Propensities::complete(targets) };
        let of_bag = |bag: usize| {
            attention
                .to(&Occurrence::of_bag(bags.get(bag)), kb, true)
                .map(|attention| attention.share as f32)
        };
        let by_bag = (0..bags.len()).into_par_iter().map(of_bag).collect();
        Propensities::by_attention(by_bag, self.mean_exposure(None, 1.0), targets)
    }
}
