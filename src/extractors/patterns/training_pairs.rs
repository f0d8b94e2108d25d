//! The pairs that one bootstrap may look at.

use super::index::{Index, Ordered};
use crate::dataset::align::Label;
use crate::dataset::{Examples, exposure};
use crate::util::EntityId;

/// The pairs outside one fold.
pub struct TrainingPairs<'a> {
    pub index: &'a Index,
    examples: Examples<'a>,
    visible: Vec<bool>,
    counts: Vec<Counts>,
}

/// A pattern's pairs.
#[derive(Clone, Copy, Default)]
pub struct Counts {
    pub pairs: f32,
    /// Those that the KB relates.
    pub related: f32,
    /// The sum of the KB's attention to the others.
    attention: f32,
}

impl Counts {
    /// The mean attention to the pairs that the KB does not relate.
    pub fn mean_attention(self) -> f64 {
        let unrelated = self.pairs - self.related;
        if unrelated > 0.0 { f64::from(self.attention / unrelated) } else { 1.0 }
    }

    fn plus(self, other: Self) -> Self {
        Self {
            pairs: self.pairs + other.pairs,
            related: self.related + other.related,
            attention: self.attention + other.attention,
        }
    }
}

impl<'a> TrainingPairs<'a> {
    pub fn new(index: &'a Index, examples: Examples<'a>, held_out: Option<usize>) -> Self {
        let bags = 0..examples.pairs.len();
        let visible: Vec<bool> =
            bags.clone().map(|bag| Some(examples.fold_of(bag)) != held_out).collect();
        let of_bag = |bag: usize| match (visible[bag], examples.labels[bag].is_empty()) {
            (false, _) => Counts::default(),
            (true, false) => Counts { pairs: 1.0, related: 1.0, attention: 0.0 },
            (true, true) => {
                let [forward, backward] = examples.propensities.attention(bag);
                Counts { pairs: 1.0, related: 0.0, attention: forward.midpoint(backward) }
            }
        };
        let of_bags: Vec<Counts> = bags.map(of_bag).collect();
        let count = |id: usize| {
            let pairs = index.pairs_of((id as u32) << 1);
            pairs.map(|pair| of_bags[(pair >> 1) as usize]).fold(Counts::default(), Counts::plus)
        };
        Self { index, examples, counts: (0..index.keys.len()).map(count).collect(), visible }
    }

    pub fn all_pairs(&self) -> usize {
        self.visible.len()
    }

    pub fn counts(&self, pattern: Ordered) -> Counts {
        self.counts[(pattern >> 1) as usize]
    }

    /// The chance that the KB would have a true fact about a pair that gets this attention.
    pub fn propensity(&self, target: u16, level: f64, attention: f64) -> f64 {
        level * exposure(attention, self.examples.propensities.stretches[usize::from(target)])
    }

    pub fn sees(&self, pair: Ordered) -> bool {
        self.visible[(pair >> 1) as usize]
    }

    /// The pair's facts, with `reversed` counted from this order of it.
    pub fn labels(&self, pair: Ordered) -> impl Iterator<Item = Label> {
        self.examples.labels[(pair >> 1) as usize]
            .iter()
            .map(move |label| label.flipped(pair & 1 == 1))
    }

    pub fn subject(&self, pair: Ordered) -> EntityId {
        self.examples.pairs[(pair >> 1) as usize].entities()[(pair & 1) as usize]
    }
}
