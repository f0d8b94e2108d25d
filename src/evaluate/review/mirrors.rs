//! Tells which facts are one and the same: a symmetric one either way round, and a fact and its inverse.

use std::collections::HashMap;

use crate::dataset::align::Targets;
use crate::model::prediction::Fact;
use crate::util::EntityId;
use crate::util::hash::{self, mix};

/// Stands for a fact, its mirror and its inverse.
pub type Key = u64;

/// For each relation that has one, the relation of its facts in reverse: itself, or its inverse.
#[derive(Clone, Default)]
pub struct Mirrors(HashMap<String, String>);

impl Mirrors {
    /// Takes each relation with whether it is symmetric, and its inverse.
    pub fn new<'a>(relations: impl Iterator<Item = (&'a str, bool, Option<&'a str>)>) -> Self {
        let mirror = |(name, symmetric, inverse): (&str, bool, Option<&str>)| {
            Some((name.into(), if symmetric { name } else { inverse? }.into()))
        };
        Self(relations.filter_map(mirror).collect())
    }

    pub fn of(targets: &Targets) -> Self {
        let name = |place: u16| targets.all[usize::from(place)].relation.as_str();
        Self::new(
            targets
                .all
                .iter()
                .map(|target| (&*target.relation, target.symmetric, target.inverse.map(name))),
        )
    }

    pub(super) fn key(&self, [relation, subject, object]: [&str; 3]) -> Key {
        let [subject, object] = [subject, object].map(|id| EntityId::of(id).hash());
        let fact_key = mix(mix(hash::text(relation), subject), object);
        self.0
            .get(relation)
            .map_or(fact_key, |other| fact_key.min(mix(mix(hash::text(other), object), subject)))
    }

    pub(super) fn mirror(&self, fact: &Fact) -> Option<Fact> {
        let mut mirror = Fact { relation: self.0.get(&fact.relation)?.clone(), ..fact.clone() };
        std::mem::swap(&mut mirror.subject, &mut mirror.object);
        mirror
            .evidence
            .iter_mut()
            .for_each(|evidence| std::mem::swap(&mut evidence.subject, &mut evidence.object));
        Some(mirror)
    }
}
