//! Which pairs each fold trains on, in which order and with what weight.

use rayon::prelude::*;

use crate::align::{Label, Negatives};
use crate::base::{Draw, Pair, Ragged, hash};

/// A person's verdict is surer than a label that the KB gives from afar.
const REVIEW_WEIGHT: f32 = 3.0;

/// The labelled pairs, in the order of their bags.
#[derive(Clone, Copy)]
pub struct Examples<'a> {
    pub pairs: &'a [Pair],
    /// The facts that the KB has or a review confirmed, and those that the KB has.
    pub labels: &'a Ragged<Label>,
    pub listed: &'a Ragged<Label>,
    /// Those that a review refuted.
    pub wrong: &'a Ragged<Label>,
    /// The first so many are a fair sample. Only they and the KB's own labels calibrate.
    pub sampled: usize,
    pub seed: u64,
    pub folds: usize,
}

impl Examples<'_> {
    pub fn fold_of(&self, bag: usize) -> usize {
        self.pairs[bag].fold(self.seed, self.folds)
    }

    /// Nearly no bag has any, so the visit spares the look-up.
    #[inline]
    pub fn wrong_in(&self, visit: Visit) -> &[Label] {
        if visit.has_wrong { &self.wrong[visit.bag] } else { &[] }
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
    pub pace: f32,
    fold: u16,
    has_wrong: bool,
}

impl Schedule {
    /// Every pass takes the related and the reviewed pairs, those that `is_hard` names, and a sample of the rest.
    pub fn new(
        examples: Examples,
        negatives: Negatives,
        epochs: usize,
        is_hard: impl Fn(usize) -> bool + Sync,
    ) -> Self {
        let always = |bag| !examples.labels[bag].is_empty() || is_hard(bag);
        let always: Vec<bool> = (0..examples.pairs.len()).into_par_iter().map(always).collect();
        let pass = |epoch| {
            let visit = |(bag, pair): (usize, &Pair)| {
                let has_wrong = !examples.wrong[bag].is_empty();
                let is_reviewed =
                    has_wrong || examples.labels[bag].len() > examples.listed[bag].len();
                let weight = if is_reviewed {
                    REVIEW_WEIGHT
                } else {
                    negatives.weight(*pair, always[bag], epoch)?
                };
                let fold = examples.fold_of(bag) as u16;
                let order = pair.draw(examples.seed, Draw::Order { epoch });
                let pace = (1.0 - (epoch as f64 + hash::unit(order)) / epochs as f64) as f32;
                Some((order, Visit { bag, weight, pace, fold, has_wrong }))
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
