//! Tells a sparse KB from a relation that the text does not state.
//!
//! Few of the surest candidates are listed in either case. But where nothing states that two countries
//! share a border, the surest candidates are just two countries in a list. Such a model ranks the
//! KB's facts no higher than other pairs of the same kind.

use super::data::TrainingData;
use super::held_out::HeldOutScores;
use super::stacker::Histogram;
use crate::dataset::align::{Label, Targets};
use crate::extractors::SCORE_FLOOR;
use crate::ingest::kb::{Kb, Role};
use crate::util::{Pair, Ragged};

/// The area under the ROC curve that a relation must surely have among pairs of its kind.
const MIN_SEPARATION: f64 = 0.7;

/// For each learned relation, whether its wording is seen to say nothing.
pub(super) fn unworded_relations(
    data: TrainingData,
    targets: &Targets,
    listed: &Ragged<Label>,
    held_out: &HeldOutScores,
) -> Vec<bool> {
    let TrainingData { bags, sampled, kb, .. } = data;
    let place = |relation: &String| {
        targets.place(relation).filter(|&place| usize::from(place) < targets.learned)
    };
    let places: Vec<Option<u16>> = kb.relations().iter().map(place).collect();
    let mut among_alike = vec![Histogram::default(); targets.learned];
    let mut facts = vec![0; targets.learned];
    for bag in 0..sampled {
        listed[bag].iter().for_each(|label| facts[usize::from(label.target)] += 1);
        for role in fitting_roles(bags.pairs()[bag], kb) {
            let Some(target) = places[role.relation.index()] else { continue };
            let label = Label { target, reversed: role.is_object };
            let of_first = held_out.scores[bag]
                .iter()
                .filter(|score| score.extractor == 0 && score.label == label);
            let score = of_first.map(|score| score.best).fold(SCORE_FLOOR, f32::max);
            among_alike[usize::from(target)].add(score, listed[bag].contains(&label), 1.0);
        }
    }
    // In a KB that is really sparse, few facts have further facts of their relation at both ends.
    let is_unworded = |(histogram, facts): (&Histogram, u64)| {
        2 * histogram.facts() >= facts && histogram.sure_separation() < MIN_SEPARATION
    };
    among_alike.iter().zip(facts).map(is_unworded).collect()
}

/// The roles that the first entity has in other facts, while the second has the opposite one.
fn fitting_roles(pair: Pair, kb: &Kb) -> impl Iterator<Item = Role> {
    let [first, second] = pair.entities();
    let nodes = [kb.node(first), kb.node(second)];
    nodes[0].roles.iter().map(|&(role, _)| role).filter(move |&role| {
        let opposite = Role { is_object: !role.is_object, ..role };
        nodes[0].plays_without(role, second) && nodes[1].plays_without(opposite, first)
    })
}
