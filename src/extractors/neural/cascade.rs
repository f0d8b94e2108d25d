//! Chooses what the encoder reads: the clearest sentences of the bags that the classifier is least sure of.

use std::collections::BTreeMap;

use crate::dataset::align::Label;

/// The classifier's log-odds at which a fact is as likely to be accepted as not, once the KB's hints are in.
const UNDECIDED: f32 = -0.5;
const SENTENCES_PER_BAG: usize = 2;

/// A sentence of a bag, a fact in the pair's order, and the classifier's log-odds.
pub type Opinion = (u32, Label, f32);

pub struct Referral {
    /// How far the least sure fact is from undecided. Infinite if the classifier sees nothing.
    pub distance: f32,
    pub sentences: Vec<u32>,
    /// The facts whose clearest sentence is not among those.
    pub unread: Vec<Label>,
}

impl Referral {
    pub fn of(opinions: impl Iterator<Item = Opinion>) -> Self {
        let mut all: Vec<Opinion> = opinions.collect();
        all.sort_unstable_by(|a, b| b.2.total_cmp(&a.2).then((a.0, a.1).cmp(&(b.0, b.1))));
        let (mut best, mut sentences) = (BTreeMap::new(), Vec::new());
        for (sentence, label, score) in all {
            best.entry(label).or_insert((sentence, score));
            if sentences.len() < SENTENCES_PER_BAG && !sentences.contains(&sentence) {
                sentences.push(sentence);
            }
        }
        let read = best.values().filter(|own| sentences.contains(&own.0));
        let distance = read.map(|own| (own.1 - UNDECIDED).abs()).fold(f32::INFINITY, f32::min);
        let unread =
            best.into_iter().filter(|own| !sentences.contains(&own.1.0)).map(|own| own.0).collect();
        Self { distance, sentences, unread }
    }
}

/// The distance below which the bags fit into the budget.
pub fn reach(referrals: &[Referral], budget: usize) -> f32 {
    let mut nearest: Vec<(f32, usize)> =
        referrals.iter().map(|own| (own.distance, own.sentences.len())).collect();
    nearest.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let mut spent = 0;
    let first_left_out = nearest.into_iter().find(|own| {
        spent += own.1;
        spent > budget
    });
    first_left_out.map_or(f32::INFINITY, |own| own.0)
}
