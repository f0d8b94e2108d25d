//! What holds for all facts of a relation: as the settings declare it, or as the KB shows it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::ingest::kb::{Kb, Type};

/// A relation that a model can find.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Target {
    pub relation: String,
    pub symmetric: bool,
    pub one_object: bool,
    pub one_object_declared: bool,
    /// The target that is this one in reverse.
    pub inverse: Option<u16>,
    /// Those that are declared for the subject and the object.
    pub types: [Vec<Type>; 2],
}

/// A relation is symmetric when the KB has this share of its facts both ways.
const SYMMETRIC_SHARE: f64 = 0.75;
/// It has one object per subject when this share of at least `MIN_SUBJECTS` subjects have just one.
const SINGLE_SHARE: f64 = 0.98;
const MIN_SUBJECTS: u64 = 30;
/// Two relations are inverses when each has this share of at least `MIN_INVERSE_FACTS` in the other.
const INVERSE_SHARE: f64 = 0.75;
const MIN_INVERSE_FACTS: u64 = 10;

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
    /// What asks a sentence for the object, if the KB has too few facts to learn from.
    pub question: Option<String>,
    /// The relation in words, for the verifier.
    #[serde(default)]
    pub says: Vec<String>,
    /// The relations that a subject and an object cannot hold beside it.
    #[serde(default)]
    pub excludes: Option<Vec<String>>,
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
    let place =
        |name: &String| names.iter().position(|other| other == name).map(|place| place as u16);
    let declared_inverse = |name: &String| {
        let declares_it = |(other, declared): (_, &'_ Declared)| {
            (declared.inverse.as_ref() == Some(name)).then_some(other)
        };
        schema
            .get(name)
            .and_then(|declared| declared.inverse.as_ref())
            .or_else(|| schema.iter().find_map(declares_it))
    };
    let learned_inverse = |name: &String| {
        let id = kb.relation_id(name)?.index();
        let (&other, &both) = counts[id].reversed.iter().max_by_key(|(_, both)| **both)?;
        let most = counts[id].facts.max(counts[other].facts);
        let is_inverse =
            other != id && both >= MIN_INVERSE_FACTS && both as f64 >= INVERSE_SHARE * most as f64;
        Some(&kb.relations()[other]).filter(|other| is_inverse && declared_inverse(other).is_none())
    };
    let inverse_of = |name: &String| {
        declared_inverse(name)
            .or_else(|| learned_inverse(name).filter(|other| learned_inverse(other) == Some(name)))
    };
    let target = |name: &String| {
        let declared = schema.get(name).cloned().unwrap_or_default();
        let id = kb.relation_id(name).map(|id| id.index());
        let relation_counts = id.map(|id| counts[id].clone()).unwrap_or_default();
        let mirrored =
            id.and_then(|id| relation_counts.reversed.get(&id)).map_or(0.0, |&facts| facts as f64);
        let is_symmetric =
            mirrored > 0.0 && mirrored >= SYMMETRIC_SHARE * relation_counts.facts as f64;
        let has_one_object = relation_counts.subjects >= MIN_SUBJECTS
            && relation_counts.single_subjects as f64
                >= SINGLE_SHARE * relation_counts.subjects as f64;
        Target {
            relation: name.clone(),
            symmetric: declared.symmetric.unwrap_or(is_symmetric),
            one_object: declared.one_object.unwrap_or(has_one_object),
            one_object_declared: declared.one_object.is_some(),
            inverse: inverse_of(name).and_then(place),
            types: declared.types,
        }
    };
    names.iter().map(target).collect()
}

fn count(kb: &Kb) -> Vec<Counts> {
    let mut counts = vec![Counts::default(); kb.relations().len()];
    for (id, _, node) in kb.entities() {
        for &(role, facts) in node.roles.iter().filter(|(role, _)| !role.is_object) {
            let role_counts = &mut counts[role.relation.index()];
            role_counts.facts += u64::from(facts);
            role_counts.subjects += 1;
            role_counts.single_subjects += u64::from(facts == 1);
        }
        for edges in node.edges.chunk_by(|a, b| a.other == b.other).filter(|all| all[0].other != id)
        {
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
