//! Counts of held-out pairs by score. Calibration and thresholds need no more than these.

use super::StackedScores;
use crate::dataset::align::{Label, Targets};
use crate::model::propensity::VIEWS;

const LOWEST: f32 = -10.0;
const BINS_PER_UNIT: f32 = 16.0;
const BINS: usize = 384;

/// Ordered pairs with about the same score for one relation.
#[derive(Clone, Copy, Debug)]
pub struct Bin {
    pub score: f64,
    /// Those that the KB has, and those that it lacks. Together they are the pairs' exposure, so
    /// `others` can be negative where the KB has a fact that it was unlikely to have.
    pub facts: f64,
    pub others: f64,
}

/// A pair counts by its exposure: its propensity as a share of its relation's level. So the share
/// of facts in a bin is what it would be if all pairs were covered as well as the best.
#[derive(Clone)]
pub struct Histogram(Vec<Count>);

#[derive(Clone, Copy, Default)]
struct Count {
    facts: u32,
    exposure: f32,
}

impl Default for Histogram {
    fn default() -> Self {
        Self(vec![Count::default(); BINS])
    }
}

impl Histogram {
    #[inline]
    pub fn add(&mut self, score: f32, is_fact: bool, exposure: f32) {
        let count = &mut self.0[(((score - LOWEST) * BINS_PER_UNIT) as usize).min(BINS - 1)];
        count.facts += u32::from(is_fact);
        count.exposure += exposure;
    }

    pub fn sum<'a>(histograms: impl Iterator<Item = &'a Self>) -> Self {
        let mut total = Self::default();
        for histogram in histograms {
            for (sum, count) in total.0.iter_mut().zip(&histogram.0) {
                sum.facts += count.facts;
                sum.exposure += count.exposure;
            }
        }
        total
    }

    pub fn facts(&self) -> u64 {
        self.0.iter().map(|count| u64::from(count.facts)).sum()
    }

    /// The chance that a fact outscores a pair that the KB lacks: the area under the ROC curve.
    pub fn separation(&self) -> f64 {
        let (mut facts, mut others, mut wins) = (0.0, 0.0, 0.0);
        for bin in self.bins() {
            wins += bin.others * (facts + bin.facts / 2.0);
            facts += bin.facts;
            others += bin.others;
        }
        if wins > 0.0 { wins / (facts * others) } else { 0.0 }
    }

    /// The same, less two standard errors.
    pub fn sure_separation(&self) -> f64 {
        self.separation() - 2.0 / f64::sqrt(12.0 * self.facts() as f64)
    }

    /// The bins that are not empty, from the highest score down.
    pub fn bins(&self) -> Vec<Bin> {
        let bin = |(index, count): (usize, &Count)| Bin {
            score: f64::from(LOWEST + (index as f32 + 0.5) / BINS_PER_UNIT),
            facts: count.facts.into(),
            others: f64::from(count.exposure) - f64::from(count.facts),
        };
        self.0.iter().enumerate().rev().filter(|(_, count)| count.exposure > 0.0).map(bin).collect()
    }
}

/// Histograms by view and relation.
pub struct ScoreHistograms {
    /// Each pair in every view that it allows. So a KB that knows every training entity still
    /// yields a calibration for new ones.
    pub eligible: [Vec<Histogram>; VIEWS],
    /// Each pair once, by its better order, so that knowing the direction alone earns nothing.
    pub unordered: Vec<Histogram>,
    /// The possible facts of pairs that the KB relates in another way, over all relations.
    pub related: Histogram,
}

impl ScoreHistograms {
    pub fn new(targets: usize) -> Self {
        let empty = || vec![Histogram::default(); targets];
        Self {
            eligible: std::array::from_fn(|_| empty()),
            unordered: empty(),
            related: Histogram::default(),
        }
    }

    pub fn record(
        &mut self,
        view: usize,
        stacked: &StackedScores,
        facts: &[Label],
        exposure: impl Fn(Label) -> f32,
    ) {
        for (label, score) in stacked.scores() {
            let histogram = &mut self.eligible[view][usize::from(label.target)];
            histogram.add(score, facts.contains(&label), exposure(label));
        }
    }

    /// Takes a pair's scores in the view that extraction takes.
    pub fn record_actual(&mut self, stacked: &StackedScores, facts: &[Label], targets: &Targets) {
        let [forward, backward] = &stacked.scores;
        for (target, histogram) in self.unordered.iter_mut().enumerate() {
            let is_fact = facts.iter().any(|fact| usize::from(fact.target) == target);
            histogram.add(forward[target].max(backward[target]), is_fact, 1.0);
        }
        if !facts.is_empty() {
            for (label, score) in stacked.scores().filter(|&(_, score)| score > LOWEST) {
                if targets.has_other_fact(facts, label) {
                    self.related.add(score, facts.contains(&label), 1.0);
                }
            }
        }
    }

    pub fn sum(parts: &[&Self]) -> Self {
        let sum = |pick: &dyn Fn(&Self) -> &Vec<Histogram>| {
            let of = |target: usize| Histogram::sum(parts.iter().map(|part| &pick(part)[target]));
            (0..parts[0].unordered.len()).map(of).collect()
        };
        Self {
            eligible: std::array::from_fn(|view| sum(&|part| &part.eligible[view])),
            unordered: sum(&|part| &part.unordered),
            related: Histogram::sum(parts.iter().map(|part| &part.related)),
        }
    }
}
