//! The propensities of the training bags' facts, for the losses.

use crate::dataset::align::Label;

/// A KB that is seen to be uneven is also uneven in ways that are not seen, so the losses take it to be
/// sparser than it is estimated to be, down to this share. Taking a true fact for a negative teaches
/// something wrong, while the reverse only wastes an example.
const LEAST_SHARE_IN_LOSS: f64 = 0.55;
/// With less attention than this, one listed fact would make a whole wording look true.
const LEAST_ATTENTION: f32 = 0.02;

pub struct Propensities {
    /// For each bag, in each order of its pair. Empty if all pairs are covered alike.
    attention: Vec<[f32; 2]>,
    /// For each relation, the propensity of its best-covered pairs.
    pub levels: Vec<f64>,
    /// For each relation, a factor on the attention.
    pub stretches: Vec<f64>,
    /// For each relation, whether the KB is taken to have all its true facts.
    pub is_complete: Vec<bool>,
    /// The least propensity of a further fact about a pair that the KB relates already.
    pub of_related_pairs: f32,
    share_in_loss: f64,
}

/// The part of a propensity that comes from the pair, in one of its orders.
#[derive(Clone, Copy)]
pub struct PairFactor {
    attention: f32,
    least: f32,
}

impl PairFactor {
    /// The propensity that the losses use, given the relation's part.
    #[inline(always)]
    pub fn with(self, level: f32, stretch: f32) -> f32 {
        let propensity = level * (self.attention * stretch).clamp(LEAST_ATTENTION, 1.0);
        // A level of 0 stands for no relation at all.
        if level > 0.0 { propensity.max(self.least) } else { 0.0 }
    }
}

impl Propensities {
    /// The KB's labels are the truth.
    pub fn complete(targets: usize) -> Self {
        Self {
            attention: Vec::new(),
            levels: vec![1.0; targets],
            stretches: vec![1.0; targets],
            is_complete: vec![true; targets],
            of_related_pairs: 0.0,
            share_in_loss: 1.0,
        }
    }

    /// With every level at 1. `evenness` is the mean attention.
    pub fn by_attention(attention: Vec<[f32; 2]>, evenness: f64, targets: usize) -> Self {
        Self {
            attention,
            share_in_loss: libm::pow(evenness, 4.0).max(LEAST_SHARE_IN_LOSS),
            ..Self::complete(targets)
        }
    }

    pub fn targets(&self) -> usize {
        self.levels.len()
    }

    /// In each order of the bag's pair.
    #[inline]
    pub fn attention(&self, bag: usize) -> [f32; 2] {
        self.attention.get(bag).copied().unwrap_or([1.0; 2])
    }

    /// A fact's propensity as a share of its relation's level.
    #[inline]
    pub fn exposure(&self, bag: usize, label: Label) -> f32 {
        let attention = self.attention(bag)[usize::from(label.reversed)];
        exposure(attention.into(), self.stretches[usize::from(label.target)]) as f32
    }

    /// In each order of the bag's pair. `is_related` says that the KB has some fact about it.
    #[inline]
    pub fn pair_factors(&self, bag: usize, is_related: bool) -> [PairFactor; 2] {
        let least = if is_related { self.of_related_pairs } else { 0.0 };
        self.attention(bag).map(|attention| PairFactor { attention, least })
    }

    /// The level that the losses use.
    pub fn level_in_loss(&self, target: usize) -> f32 {
        let share = if self.is_complete[target] { 1.0 } else { self.share_in_loss };
        (share * self.levels[target]) as f32
    }

    /// The propensity that the losses use.
    pub fn in_loss(&self, bag: usize, label: Label, is_related: bool) -> f32 {
        let target = usize::from(label.target);
        let pair = self.pair_factors(bag, is_related)[usize::from(label.reversed)];
        pair.with(self.level_in_loss(target), self.stretches[target] as f32)
    }
}

/// A pair's propensity as a share of its relation's level.
pub fn exposure(attention: f64, stretch: f64) -> f64 {
    (attention * stretch).min(1.0)
}

/// The chance that a fact is true, given also that the KB lacks it.
pub fn though_unlisted(truth: f64, propensity: f64) -> f64 {
    if propensity < 1.0 { truth * (1.0 - propensity) / (1.0 - truth * propensity) } else { 0.0 }
}
