//! Relations that one pair does not hold together, such as "increases" and "decreases".

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::dataset::align::{Label, Schema, Targets};

/// A fact counts as stated from this chance up.
const STATED: f64 = 0.5;
/// Two relations exclude each other if the KB has both this share as often as it would if both were true...
const MAX_SHARE: f64 = 0.6;
/// ...and by this many standard deviations.
const SIGNIFICANCE: f64 = 2.5;

/// Holds in both directions, and is stored in both.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Exclusion {
    target: u16,
    excluded: u16,
    /// Whether the excluded fact has the subject and the object the other way round.
    reversed: bool,
}

/// Sorted.
#[derive(Default, Serialize, Deserialize)]
pub struct Exclusions(Vec<Exclusion>);

/// A fact that the model scored, with what the KB says of it.
#[derive(Clone, Copy)]
pub struct ScoredFact {
    pub label: Label,
    pub truth: f64,
    pub propensity: f64,
    pub is_listed: bool,
}

/// For two facts that one pair's text seems to state, of which the KB has at least one: how often it
/// would have both if both were true, and how often it does.
#[derive(Default)]
pub struct Coincidences(BTreeMap<Exclusion, [f64; 2]>);

impl Coincidences {
    /// Takes the possible facts of one pair.
    pub fn record(&mut self, predictions: impl Iterator<Item = ScoredFact>) {
        let stated: Vec<ScoredFact> = predictions.filter(|fact| fact.truth >= STATED).collect();
        for (index, one) in stated.iter().enumerate() {
            for other in stated[..index].iter().filter(|other| one.is_listed || other.is_listed) {
                let both = one.propensity * other.propensity;
                let (low, high) = (one.label.min(other.label), one.label.max(other.label));
                let [expected, found] = self.0.entry(Exclusion::between(low, high)).or_default();
                *expected += both / (one.propensity + other.propensity - both);
                *found += f64::from(one.is_listed && other.is_listed);
            }
        }
    }
}

impl Exclusion {
    fn between(one: Label, other: Label) -> Self {
        Self {
            target: one.target,
            excluded: other.target,
            reversed: one.reversed != other.reversed,
        }
    }
}

impl Exclusions {
    /// Those that the schema declares, and for the other relations those that the folds show.
    pub fn learn(folds: &[Coincidences], targets: &Targets, schema: &Schema) -> Self {
        let mut sums: BTreeMap<Exclusion, [f64; 2]> = BTreeMap::new();
        for (&exclusion, [expected, found]) in folds.iter().flat_map(|fold| &fold.0) {
            let sum = sums.entry(exclusion).or_default();
            *sum = [sum[0] + expected, sum[1] + found];
        }
        let is_declared = |target: u16| {
            let declared = schema.get(&targets.all[usize::from(target)].relation);
            declared.is_some_and(|declared| declared.excludes.is_some())
        };
        let mut all = Self::declared(targets, schema).0;
        for (exclusion, [expected, found]) in sums {
            let is_rare =
                found < (MAX_SHARE * expected).min(expected - SIGNIFICANCE * expected.sqrt());
            if is_rare && !is_declared(exclusion.target) && !is_declared(exclusion.excluded) {
                all.push(exclusion);
            }
        }
        Self::closed(all, targets)
    }

    pub fn declared(targets: &Targets, schema: &Schema) -> Self {
        let mut all = Vec::new();
        for (relation, declared) in schema {
            for other in declared.excludes.iter().flatten() {
                if let Some((target, excluded)) = targets.place(relation).zip(targets.place(other))
                {
                    all.push(Exclusion { target, excluded, reversed: false });
                }
            }
        }
        Self::closed(all, targets)
    }

    /// Adds each the other way round, and for the mirrors and inverses of both facts.
    fn closed(exclusions: Vec<Exclusion>, targets: &Targets) -> Self {
        let mut all = BTreeSet::new();
        for Exclusion { target, excluded, reversed } in exclusions {
            let (one, other) =
                (Label { target, reversed: false }, Label { target: excluded, reversed });
            if !targets.has_other_fact(&[other], one) {
                continue;
            }
            for one in targets.equivalents(one) {
                for other in targets.equivalents(other) {
                    all.extend([Exclusion::between(one, other), Exclusion::between(other, one)]);
                }
            }
        }
        Self(all.into_iter().collect())
    }

    /// The facts of the same pair that cannot hold beside this one.
    pub fn of(&self, label: Label) -> impl Iterator<Item = Label> + use<'_> {
        let rest = &self.0[self.0.partition_point(|exclusion| exclusion.target < label.target)..];
        let of_target = rest.iter().take_while(move |exclusion| exclusion.target == label.target);
        of_target.map(move |exclusion| Label {
            target: exclusion.excluded,
            reversed: label.reversed != exclusion.reversed,
        })
    }
}
