//! Labels the training bags by the KB and by the reviews.

use super::Material;
use crate::align::{Label, Labeller, Targets};
use crate::base::{Ragged, Silent};
use crate::learn::Examples;

/// For each bag, facts of the learned relations.
pub(super) struct Labels {
    pub listed: Ragged<Label>,
    true_facts: Ragged<Label>,
    wrong: Ragged<Label>,
}

impl Labels {
    pub fn new(Material { bags, kb, feedback, .. }: Material, targets: &Targets) -> Self {
        let (labeller, pairs) = (Labeller::new(kb, targets), bags.pairs());
        let [right, wrong] = [true, false].map(|right| feedback.labels(targets, right));
        let listed = Ragged::build(bags.len(), &Silent, |(): &mut (), bag, labels| {
            labeller.label(pairs[bag], labels);
            labels.retain(|label| usize::from(label.target) < targets.learned);
        });
        let true_facts =
            Ragged::build(bags.len(), &Silent, |(): &mut (), bag, labels: &mut Vec<Label>| {
                labels
                    .extend(listed[bag].iter().chain(right.get(&pairs[bag]).into_iter().flatten()));
                labels.sort_unstable();
                labels.dedup();
            });
        let wrong =
            Ragged::build(bags.len(), &Silent, |(): &mut (), bag, labels: &mut Vec<Label>| {
                labels.extend(wrong.get(&pairs[bag]).into_iter().flatten());
            });
        Self { listed, true_facts, wrong }
    }

    pub fn examples<'a>(&'a self, material: Material<'a>, seed: u64, folds: usize) -> Examples<'a> {
        let Self { listed, true_facts: labels, wrong } = self;
        Examples {
            pairs: material.bags.pairs(),
            labels,
            listed,
            wrong,
            sampled: material.sampled,
            seed,
            folds,
        }
    }
}
