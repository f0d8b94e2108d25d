//! Labels the training bags by the KB and by the reviews.

use super::data::TrainingData;
use super::exclusions::Exclusions;
use super::feedback::Feedback;
use super::nested_places::with_nested_places;
use crate::dataset::align::{Label, Labeller, Targets};
use crate::dataset::{Examples, Propensities};
use crate::util::{Pair, Ragged, Silent};

/// The reverse of a fact is false, unless the KB has more than this share of its relation both ways.
const MAX_MIRRORED_SHARE: f64 = 0.02;

/// For each bag, facts of the learned relations.
pub(super) struct Labels {
    pub listed: Ragged<Label>,
    /// For each learned relation, how many of its facts are listed.
    pub facts: Vec<u64>,
    true_facts: Ragged<Label>,
    negatives: Ragged<Label>,
    is_reviewed: Vec<bool>,
}

impl Labels {
    /// `exclusions` are those that are declared.
    pub fn new(data: TrainingData, targets: &Targets, exclusions: &Exclusions) -> Self {
        let TrainingData { bags, kb, feedback, .. } = data;
        let (labeller, pairs) = (Labeller::new(kb, targets), bags.pairs());
        let listed = Ragged::build(pairs.len(), &Silent, |bag, labels| {
            labeller.label(pairs[bag], labels);
            labels.retain(|label| usize::from(label.target) < targets.learned);
        });
        Self::of_pairs(
            pairs,
            with_nested_places(listed, bags, targets, kb),
            feedback,
            targets,
            exclusions,
        )
    }

    pub fn of_pairs(
        pairs: &[Pair],
        listed: Ragged<Label>,
        feedback: &Feedback,
        targets: &Targets,
        exclusions: &Exclusions,
    ) -> Self {
        let [right, wrong] = [true, false].map(|right| feedback.labels(targets, right));
        let is_learned = |label: &Label| usize::from(label.target) < targets.learned;
        let (mut facts, mut mirrored) = (vec![0; targets.learned], vec![0; targets.learned]);
        for labels in (0..pairs.len()).map(|bag| &listed[bag]) {
            for label in labels {
                facts[usize::from(label.target)] += 1;
                mirrored[usize::from(label.target)] +=
                    u64::from(labels.contains(&label.flipped(true)));
            }
        }
        let is_one_way = |label: &&Label| {
            let target = usize::from(label.target);
            mirrored[target] as f64 <= MAX_MIRRORED_SHARE * facts[target] as f64
        };
        let true_facts = Ragged::build(pairs.len(), &Silent, |bag, labels: &mut Vec<Label>| {
            labels.extend(listed[bag].iter().chain(right.get(&pairs[bag]).into_iter().flatten()));
            labels.sort_unstable();
            labels.dedup();
        });
        let negatives = Ragged::build(pairs.len(), &Silent, |bag, labels: &mut Vec<Label>| {
            let facts = &true_facts[bag];
            labels.extend(facts.iter().filter(is_one_way).map(|fact| fact.flipped(true)));
            labels.extend(facts.iter().flat_map(|&fact| exclusions.of(fact)).filter(is_learned));
            labels.extend(wrong.get(&pairs[bag]).into_iter().flatten());
            labels.retain(|label| !facts.contains(label));
        });
        let is_reviewed = |bag: usize| {
            wrong.get(&pairs[bag]).is_some_and(|labels| !labels.is_empty())
                || true_facts[bag].len() > listed[bag].len()
        };
        let is_reviewed = (0..pairs.len()).map(is_reviewed).collect();
        Self { listed, facts, true_facts, negatives, is_reviewed }
    }

    pub fn examples<'a>(
        &'a self,
        pairs: &'a [Pair],
        sampled: usize,
        propensities: &'a Propensities,
        seed: u64,
        folds: usize,
    ) -> Examples<'a> {
        Examples {
            pairs,
            labels: &self.true_facts,
            listed: &self.listed,
            negatives: &self.negatives,
            is_reviewed: &self.is_reviewed,
            propensities,
            sampled,
            seed,
            folds,
        }
    }
}
