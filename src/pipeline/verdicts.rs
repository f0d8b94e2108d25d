//! Gives the reviewers the last word on a model's facts.

use std::collections::HashSet;

use super::Scored;
use crate::align::Label;
use crate::base::{EntityId, Pair};
use crate::extract::{Fact, Opinion, Selection, spell_alike, withhold_rivals};
use crate::kb::Kb;
use crate::model::Model;
use crate::review::{Answer, Log, Mirrors, Standing};

/// Sorts the facts, applies the verdicts, and settles the rivals. A run also gets back the facts that
/// are marked right and that the model no longer finds.
pub(super) fn settle(
    Scored { facts, opinions, .. }: &mut Scored,
    model: &Model,
    selection: Selection,
    kb: &Kb,
    log: &Log,
) {
    let standing = Standing::of(log, Mirrors::of(&model.targets));
    if matches!(selection, Selection::NewFacts) && !log.verdicts.is_empty() {
        let key = |own: &Fact| (own.relation.clone(), Pair::named(&own.subject, &own.object));
        let mut found: HashSet<_> = facts.iter().map(key).collect();
        // Another KB in the same folder may have other relations.
        let is_ours =
            |name: &str| model.targets.place(name).is_some() || kb.relation_id(name).is_some();
        let right = standing
            .right_facts()
            .into_iter()
            .filter(|own| is_ours(&own.relation) && !model.is_opinion(&own.relation));
        facts.extend(
            right.filter(|own| !is_in_kb(own.triple(), model, kb) && found.insert(key(own))),
        );
    }
    spell_alike(facts, opinions, kb);
    // One that was marked wrong while it was published as a fact stays out.
    opinions.retain(|own| {
        standing
            .on([own.relation(), &own.holder_id(), &own.target])
            .is_none_or(|own| own.answer != Answer::Wrong)
    });
    Opinion::sort(opinions);
    standing.apply(facts);
    Fact::sort(facts);
    withhold_rivals(facts, &model.targets, kb);
}

pub(super) fn is_in_kb([relation, subject, object]: [&str; 3], model: &Model, kb: &Kb) -> bool {
    let (entities, targets) = ([subject, object].map(EntityId::of), &model.targets);
    let has = |relation: &str, [subject, object]: [EntityId; 2]| {
        kb.relation_id(relation).is_some_and(|id| kb.has(id, subject, object))
    };
    let labels = targets
        .place(relation)
        .into_iter()
        .flat_map(|target| targets.equivalents(Label { target, reversed: false }));
    has(relation, entities)
        || labels.into_iter().any(|own| has(&targets.of(own).relation, own.arrange(entities)))
}
