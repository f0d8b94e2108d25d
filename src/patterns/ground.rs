//! The pairs that one bootstrap may look at.

use super::index::{Index, Ordered};
use crate::align::Label;
use crate::base::EntityId;
use crate::learn::Examples;

/// The pairs outside one fold.
pub struct Ground<'a> {
    pub index: &'a Index,
    examples: Examples<'a>,
    visible: Vec<bool>,
    counts: Vec<[u32; 2]>,
}

impl<'a> Ground<'a> {
    pub fn new(index: &'a Index, examples: Examples<'a>, held_out: Option<usize>) -> Self {
        let bags = 0..examples.pairs.len();
        let visible: Vec<bool> =
            bags.clone().map(|bag| Some(examples.fold_of(bag)) != held_out).collect();
        let marks: Vec<[bool; 2]> = bags
            .map(|bag| [visible[bag], visible[bag] && !examples.labels[bag].is_empty()])
            .collect();
        let count = |id: usize| {
            index.pairs_of((id as u32) << 1).fold([0, 0], |[pairs, related], pair| {
                let [is_visible, is_related] = marks[(pair >> 1) as usize];
                [pairs + u32::from(is_visible), related + u32::from(is_related)]
            })
        };
        Self { index, examples, counts: (0..index.keys.len()).map(count).collect(), visible }
    }

    pub fn all_pairs(&self) -> usize {
        self.visible.len()
    }

    /// A pattern's pairs, and those of them that the KB relates.
    pub fn counts(&self, pattern: Ordered) -> [f64; 2] {
        self.counts[(pattern >> 1) as usize].map(f64::from)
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
