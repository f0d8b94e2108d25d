//! Chooses the facts to ask about.

use std::collections::HashMap;

use rustc_hash::FxHashSet;

use super::{Mode, Standing, Ticket};
use crate::align::Targets;
use crate::base::EntityId;
use crate::base::hash::{self, mix};
use crate::extract::Fact;

/// Stands for a fact, its mirror and its inverse.
pub(super) type Key = u64;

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
            targets.all.iter().map(|own| (&*own.relation, own.symmetric, own.inverse.map(name))),
        )
    }

    pub(super) fn key(&self, [relation, subject, object]: [&str; 3]) -> Key {
        let [subject, object] = [subject, object].map(|id| EntityId::of(id).hash());
        let own = mix(mix(hash::text(relation), subject), object);
        self.0
            .get(relation)
            .map_or(own, |other| own.min(mix(mix(hash::text(other), object), subject)))
    }

    pub(super) fn mirror(&self, fact: &Fact) -> Option<Fact> {
        let mut mirror = Fact { relation: self.0.get(&fact.relation)?.clone(), ..fact.clone() };
        std::mem::swap(&mut mirror.subject, &mut mirror.object);
        mirror
            .evidence
            .iter_mut()
            .for_each(|own| std::mem::swap(&mut own.subject, &mut own.object));
        Some(mirror)
    }
}

/// A run as a review needs it.
pub struct Reviewable {
    pub run: u64,
    pub run_id: String,
    pub mirrors: Mirrors,
    /// For each relation whose coverage was estimated, the correction that was in force.
    pub corrections: HashMap<String, f64>,
}

impl Reviewable {
    pub fn ticket(&self, fact: &Fact, mode: Mode) -> Ticket {
        let [relation, subject, object] = fact.triple().map(String::from);
        Ticket {
            correction: self
                .corrections
                .get(&relation)
                .copied()
                .filter(|_| !fact.claimed && !fact.reviewed),
            relation,
            subject,
            object,
            mode,
            run: self.run,
            run_id: self.run_id.clone(),
            probability: fact.probability,
            evidence: fact.evidence.first().cloned(),
        }
    }

    /// The facts that are still to be asked about, in order. A random sample also asks again about a
    /// fact that was reviewed in another mode, since passing over those would bias it.
    pub fn queue<'f>(
        &self,
        candidates: &'f [Fact],
        mode: Mode,
        standing: &Standing,
    ) -> Vec<&'f Fact> {
        let is_open = |fact: &&Fact| match (mode, standing.on(fact.triple())) {
            _ if fact.reviewed || fact.conflict.is_some() => false,
            (Mode::Random, Some(_)) => {
                fact.accepted && standing.on_ticket(&self.ticket(fact, mode)).is_none()
            }
            (Mode::Random, None) => fact.accepted,
            (_, verdict) => verdict.is_none(),
        };
        let mut seen = FxHashSet::default();
        let mut queue: Vec<&Fact> = candidates.iter().filter(is_open).collect();
        queue.retain(|fact| seen.insert(self.mirrors.key(fact.triple())));
        let salt = hash::text(&self.run_id);
        queue.sort_by_cached_key(|fact| {
            let distance = (fact.probability - fact.threshold.unwrap_or(1.0)).abs();
            let distance = if mode == Mode::Random { 0 } else { distance.to_bits() };
            (distance, mix(salt, self.mirrors.key(fact.triple())))
        });
        queue
    }
}
