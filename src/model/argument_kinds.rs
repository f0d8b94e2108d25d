//! The types of mention that each relation's known facts have.
//!
//! With few facts, the classifier learns "was born" long before it learns that a place must follow.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::dataset::align::{Bag, Bags, Label};
use crate::util::Ragged;

/// A type with this share of a relation's subjects or objects is not held against a fact.
const USUAL_SHARE: f64 = 0.1;
/// A type that was never seen counts as seen so often.
const PRIOR_FACTS: f64 = 0.5;
/// Beyond this many facts the classifier has learned the types itself, and a rare one needs no more than these.
const ENOUGH_FACTS: f64 = 1.5;
/// A bag's types are those of its first sentences.
const SENTENCES: usize = 8;

/// For each learned relation, and for its subjects and its objects, how many facts have each type.
#[derive(Default, Serialize, Deserialize)]
pub struct ArgumentKinds(Vec<[BTreeMap<String, u32>; 2]>);

/// Those of the subject, or of the object.
fn kinds<'a>(bag: Bag<'a>, label: Label, role: usize) -> impl Iterator<Item = &'a str> {
    let of_sentence = move |index| {
        label.flipped(bag.is_reversed(index)).arrange(bag.sentence(index).mentions)[role].kind
    };
    (0..bag.size().min(SENTENCES)).map(of_sentence).filter(|kind| !kind.is_empty())
}

impl ArgumentKinds {
    pub(super) fn learn(bags: &Bags, listed: &Ragged<Label>, learned: usize) -> Self {
        let mut counts: Vec<[BTreeMap<String, u32>; 2]> = vec![Default::default(); learned];
        for (place, bag) in bags.iter().enumerate() {
            for &label in &listed[place] {
                for (role, counts) in counts[usize::from(label.target)].iter_mut().enumerate() {
                    if let Some(kind) = kinds(bag, label, role).next() {
                        *counts.entry(kind.into()).or_default() += 1;
                    }
                }
            }
        }
        Self(counts)
    }

    /// What is left of a fact's chance, given the types of its mentions.
    pub fn factor(&self, bag: Bag, label: Label) -> f64 {
        let of_role = |(role, counts): (usize, &BTreeMap<String, u32>)| {
            let usual = (USUAL_SHARE * f64::from(counts.values().sum::<u32>())).min(ENOUGH_FACTS);
            let factor = |kind: &str| {
                (f64::from(counts.get(kind).copied().unwrap_or(0)) + PRIOR_FACTS)
                    / (usual + PRIOR_FACTS)
            };
            kinds(bag, label, role)
                .map(factor)
                .reduce(f64::max)
                .map_or(1.0, |factor| factor.min(1.0))
        };
        self.0
            .get(usize::from(label.target))
            .map_or(1.0, |roles| roles.iter().enumerate().map(of_role).product())
    }
}
