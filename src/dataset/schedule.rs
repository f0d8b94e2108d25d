//! Which pairs each fold trains on, in which order and with what weight.

use rayon::prelude::*;

use super::propensities::{PairFactor, Propensities};
use crate::dataset::align::{Label, Negatives};
use crate::util::{Draw, Pair, Ragged, hash};

/// A person's verdict is surer than a label that the KB gives from afar.
const REVIEW_WEIGHT: f32 = 3.0;

/// The labelled pairs, in the order of their bags.
#[derive(Clone, Copy)]
pub struct Examples<'a> {
    pub pairs: &'a [Pair],
    /// The facts that the KB has or a review confirmed, and those that the KB has.
    pub labels: &'a Ragged<Label>,
    pub listed: &'a Ragged<Label>,
    /// Those that are known to be false: a review refuted them, or the KB contradicts them.
    pub negatives: &'a Ragged<Label>,
    pub is_reviewed: &'a [bool],
    pub propensities: &'a Propensities,
    /// The first so many are a fair sample. Only they and the KB's own labels calibrate.
    pub sampled: usize,
    pub seed: u64,
    pub folds: usize,
}

impl Examples<'_> {
    pub fn fold_of(&self, bag: usize) -> usize {
        self.pairs[bag].fold(self.seed, self.folds)
    }

    /// Most bags have none, so the visit spares the look-up.
    #[inline]
    pub fn negatives_in(&self, visit: Visit) -> &[Label] {
        if visit.has_negatives { &self.negatives[visit.bag] } else { &[] }
    }

    /// In each order of the bag's pair.
    #[inline]
    pub fn pair_factors(&self, bag: usize) -> [PairFactor; 2] {
        self.propensities.pair_factors(bag, !self.listed[bag].is_empty())
    }

    /// The propensity that the losses use. A fact that is known to be false is like one that a complete KB lacks.
    pub fn propensity(&self, bag: usize, label: Label) -> f32 {
        if self.negatives[bag].contains(&label) {
            return 1.0;
        }
        self.propensities.in_loss(bag, label, !self.listed[bag].is_empty())
    }

    /// How much a bag counts beside others that are taken as often.
    pub fn weight_of(&self, bag: usize) -> f32 {
        if self.is_reviewed[bag] { REVIEW_WEIGHT } else { 1.0 }
    }
}

pub struct Schedule {
    passes: Vec<Vec<Visit>>,
}

#[derive(Clone, Copy)]
pub struct Visit {
    pub bag: usize,
    pub weight: f32,
    /// Scales the step. It falls as training goes on, so that the last pairs add little noise.
    pub decay: f32,
    fold: u16,
    has_negatives: bool,
}

impl Schedule {
    /// Every pass takes the related and the reviewed pairs, those that `is_hard` names, and a sample of the rest.
    pub fn new(
        examples: Examples,
        negatives: Negatives,
        epochs: usize,
        is_hard: impl Fn(usize) -> bool + Sync,
    ) -> Self {
        let always = |bag: usize| {
            examples.is_reviewed[bag] || !examples.labels[bag].is_empty() || is_hard(bag)
        };
        let always: Vec<bool> = (0..examples.pairs.len()).into_par_iter().map(always).collect();
        let pass = |epoch| {
            let visit = |(bag, pair): (usize, &Pair)| {
                let has_negatives = !examples.negatives[bag].is_empty();
                let weight =
                    examples.weight_of(bag) * negatives.weight(*pair, always[bag], epoch)?;
                let fold = examples.fold_of(bag) as u16;
                let order = pair.draw(examples.seed, Draw::Order { epoch });
                let decay = (1.0 - (epoch as f64 + hash::unit(order)) / epochs as f64) as f32;
                Some((order, Visit { bag, weight, decay, fold, has_negatives }))
            };
            let mut visits: Vec<_> = examples.pairs.iter().enumerate().filter_map(visit).collect();
            visits.sort_unstable_by_key(|&(order, visit)| (order, visit.bag));
            visits.into_iter().map(|(_, visit)| visit).collect()
        };
        Self { passes: (0..epochs).into_par_iter().map(pass).collect() }
    }

    pub fn epochs(&self) -> usize {
        self.passes.len()
    }

    /// One pass over the pairs outside a fold. Each visit comes with the bag of the next one.
    pub fn visits(&self, epoch: usize, held_out: usize) -> impl Iterator<Item = (Visit, usize)> {
        let visits = self.passes[epoch].iter().filter(move |visit| visit.fold as usize != held_out);
        visits.clone().copied().zip(visits.skip(1).map(|next| next.bag).chain([0]))
    }

    /// The bags of the first pass.
    pub fn sample(&self) -> impl ParallelIterator<Item = usize> {
        self.passes[0].par_iter().map(|visit| visit.bag)
    }
}
