//! What holds for all facts of a relation: as the settings declare it, or as the KB shows it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Target;
use crate::kb::{Kb, Type};

/// A relation is symmetric when the KB has this share of its facts both ways.
const SYMMETRIC_SHARE: f64 = 0.75;
/// It has one object per subject when this share of at least `MIN_SUBJECTS` subjects have just one.
const SINGLE_SHARE: f64 = 0.98;
const MIN_SUBJECTS: u64 = 30;
/// Another relation implies it when this share of at least `MIN_IMPLYING` facts come with its reverse.
const IMPLYING_SHARE: f64 = 0.9;
const MIN_IMPLYING: u64 = 10;

/// By relation.
pub type Schema = BTreeMap<String, Declared>;

/// What is left out is learned from the KB.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Declared {
    /// The types that the subject and the object may have. An empty list allows all.
    pub types: [Vec<Type>; 2],
    pub symmetric: Option<bool>,
    pub one_object: Option<bool>,
    pub inverse: Option<String>,
}

/// A relation whose facts nearly always come with this one's in reverse.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Implication {
    pub relation: String,
    pub share: f64,
}

#[derive(Clone, Default)]
struct Counts {
    facts: u64,
    subjects: u64,
    single_subjects: u64,
    /// For each relation, how many of its facts are these facts in reverse.
    reversed: BTreeMap<usize, u64>,
}

/// The targets of these names, in the same order.
pub fn describe(names: &[String], kb: &Kb, schema: &Schema) -> Vec<Target> {
    let counts = count(kb);
    let place = |name: &String| names.iter().position(|own| own == name).map(|place| place as u16);
    let target = |name: &String| {
        let declared = schema.get(name).cloned().unwrap_or_default();
        let id = kb.relation_id(name).map(|id| id.index());
        let own = id.map(|id| counts[id].clone()).unwrap_or_default();
        let mirrored = id.and_then(|id| own.reversed.get(&id)).map_or(0.0, |&facts| facts as f64);
        let is_symmetric = mirrored > 0.0 && mirrored >= SYMMETRIC_SHARE * own.facts as f64;
        let has_one_object = own.subjects >= MIN_SUBJECTS
            && own.single_subjects as f64 >= SINGLE_SHARE * own.subjects as f64;
        let implication = |(&other, &both): (&usize, &u64)| {
            let share = both as f64 / (counts[other].facts + 1) as f64;
            (Some(other) != id && both >= MIN_IMPLYING && share >= IMPLYING_SHARE)
                .then(|| Implication { relation: kb.relations()[other].clone(), share })
        };
        let declares_it = |(other, declared): (&String, &Declared)| {
            place(other).filter(|_| declared.inverse.as_ref() == Some(name))
        };
        Target {
            relation: name.clone(),
            symmetric: declared.symmetric.unwrap_or(is_symmetric),
            one_object: declared.one_object.unwrap_or(has_one_object),
            one_object_declared: declared.one_object.is_some(),
            inverse: declared.inverse.as_ref().and_then(place).or_else(|| schema.iter().find_map(declares_it)),
            implied_by: own.reversed.iter().filter_map(implication).collect(),
            types: declared.types,
        }
    };
    names.iter().map(target).collect()
}

fn count(kb: &Kb) -> Vec<Counts> {
    let mut counts = vec![Counts::default(); kb.relations().len()];
    for (id, _, node) in kb.entities() {
        for &(role, facts) in node.roles.iter().filter(|(role, _)| !role.is_object) {
            let own = &mut counts[role.relation.index()];
            own.facts += u64::from(facts);
            own.subjects += 1;
            own.single_subjects += u64::from(facts == 1);
        }
        for edges in node.edges.chunk_by(|a, b| a.other == b.other).filter(|all| all[0].other != id) {
            for forward in edges.iter().filter(|edge| !edge.role.is_object) {
                for backward in edges.iter().filter(|edge| edge.role.is_object) {
                    let reversed = &mut counts[forward.role.relation.index()].reversed;
                    *reversed.entry(backward.role.relation.index()).or_default() += 1;
                }
            }
        }
    }
    counts
}
