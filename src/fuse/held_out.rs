//! Counts of held-out pairs by score. Calibration and thresholds need no more than these.

use super::Fused;
use crate::align::Label;

/// A pair is scored with the KB's hints on none, one or both of its entities.
pub const VIEWS: usize = 3;
const LOWEST: f32 = -10.0;
const BINS_PER_UNIT: f32 = 16.0;
const BINS: usize = 384;

/// Ordered pairs with about the same score for one relation.
#[derive(Clone, Copy, Debug)]
pub struct Bin {
    pub score: f64,
    /// Those that the KB has, and those that it lacks.
    pub facts: f64,
    pub others: f64,
}

#[derive(Clone)]
pub struct Histogram(Vec<[u32; 2]>);

impl Default for Histogram {
    fn default() -> Self {
        Self(vec![[0; 2]; BINS])
    }
}

impl Histogram {
    #[inline]
    pub fn add(&mut self, score: f32, is_fact: bool) {
        self.0[(((score - LOWEST) * BINS_PER_UNIT) as usize).min(BINS - 1)]
            [usize::from(is_fact)] += 1;
    }

    pub fn sum<'a>(histograms: impl Iterator<Item = &'a Self>) -> Self {
        let mut total = Self::default();
        for histogram in histograms {
            for (sum, counts) in total.0.iter_mut().zip(&histogram.0) {
                *sum = [sum[0] + counts[0], sum[1] + counts[1]];
            }
        }
        total
    }

    pub fn facts(&self) -> u64 {
        self.0.iter().map(|[_, facts]| u64::from(*facts)).sum()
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

    /// The bins that are not empty, from the highest score down.
    pub fn bins(&self) -> Vec<Bin> {
        let bin = |(index, &[others, facts]): (usize, &[u32; 2])| Bin {
            score: f64::from(LOWEST + (index as f32 + 0.5) / BINS_PER_UNIT),
            facts: facts.into(),
            others: others.into(),
        };
        self.0.iter().enumerate().rev().filter(|(_, counts)| **counts != [0, 0]).map(bin).collect()
    }
}

/// Histograms by view and relation.
pub struct HeldOut {
    /// Each pair in every view that it allows. So a KB that knows every training entity still
    /// yields a calibration for new ones.
    pub eligible: [Vec<Histogram>; VIEWS],
    /// Each pair once, by its better order, so that knowing the direction alone earns nothing.
    pub unordered: Vec<Histogram>,
}

impl HeldOut {
    pub fn new(targets: usize) -> Self {
        let empty = || vec![Histogram::default(); targets];
        Self { eligible: std::array::from_fn(|_| empty()), unordered: empty() }
    }

    pub fn record(&mut self, view: usize, is_actual: bool, fused: &Fused, facts: &[Label]) {
        for (label, score) in fused.scores() {
            let (target, is_fact) = (usize::from(label.target), facts.contains(&label));
            self.eligible[view][target].add(score, is_fact);
        }
        if is_actual {
            let [forward, backward] = &fused.scores;
            for (target, histogram) in self.unordered.iter_mut().enumerate() {
                let is_fact = facts.iter().any(|fact| usize::from(fact.target) == target);
                histogram.add(forward[target].max(backward[target]), is_fact);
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
        }
    }
}
