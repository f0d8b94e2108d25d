//! Decides which of a model's facts are published, once all partitions are scored.

use std::collections::HashSet;

use super::{Inputs, Scored};
use crate::dataset::align::{Label, Labeller};
use crate::evaluate::review::{Answer, EffectiveVerdicts, Log, Mirrors};
use crate::graph::history::LastNight;
use crate::ingest::kb::Kb;
use crate::model::Model;
use crate::model::prediction::{
    Conflict, Fact, Opinion, Selection, kb_objection, spell_alike, withhold_rivals,
};
use crate::util::{EntityId, Pair};

/// How a run chooses among its candidates, besides by the model's thresholds.
#[derive(Default)]
pub(super) enum Policy<'a> {
    #[default]
    ThresholdsAlone,
    /// Facts near their threshold keep this run's status.
    Steady(LastNight<'a>),
    MinPrecision(f64),
}

/// Sorts the facts, applies the verdicts, keeps any statuses, and settles the rivals. A run also gets back
/// the facts that are marked right and that the model no longer finds.
pub(super) fn settle(
    Scored { facts, opinions, states, .. }: &mut Scored,
    model: &Model,
    selection: Selection,
    inputs: &Inputs,
    log: &Log,
    policy: &Policy,
) {
    let kb = inputs.whole_kb();
    let effective = EffectiveVerdicts::of(log, Mirrors::of(&model.targets));
    if !inputs.merged.facts.is_empty() && !matches!(selection, Selection::Blind) {
        hold_to_whole_kb(facts, model, kb);
    }
    if matches!(selection, Selection::NewFacts) && !log.verdicts.is_empty() {
        let key = |fact: &Fact| (fact.relation.clone(), Pair::named(&fact.subject, &fact.object));
        let mut found: HashSet<_> = facts.iter().map(key).collect();
        // Another KB in the same folder may have other relations.
        let is_ours =
            |name: &str| model.targets.place(name).is_some() || kb.relation_id(name).is_some();
        let right = effective
            .right_facts()
            .into_iter()
            .filter(|fact| is_ours(&fact.relation) && !model.is_opinion(&fact.relation));
        facts.extend(
            right.filter(|fact| !is_in_kb(fact.triple(), model, kb) && found.insert(key(fact))),
        );
    }
    spell_alike(facts, opinions, kb);
    // One that was marked wrong while it was published as a fact stays out.
    opinions.retain(|opinion| {
        effective
            .on([opinion.relation(), &opinion.holder_id(), &opinion.target])
            .is_none_or(|verdict| verdict.answer != Answer::Wrong)
    });
    Opinion::sort(opinions);
    effective.apply(facts);
    if let Policy::Steady(last_night) = policy {
        last_night.keep_statuses(facts, states);
    }
    Fact::sort(facts);
    withhold_rivals(facts, &model.targets, kb);
}

/// The bags were scored without the merged facts. Those are not new, and they rule out what any
/// fact of the KB would.
fn hold_to_whole_kb(facts: &mut Vec<Fact>, model: &Model, kb: &Kb) {
    let (labeller, mut known) = (Labeller::new(kb, &model.targets), Vec::new());
    facts.retain_mut(|fact| {
        let Some(target) = model.targets.place(&fact.relation) else { return true };
        let (pair, reversed) = Pair::named(&fact.subject, &fact.object);
        let label = Label { target, reversed };
        labeller.label(pair, &mut known);
        if known.contains(&label) {
            return false;
        }
        let names = label.arrange([fact.subject.as_str(), &fact.object]);
        match kb_objection(model, kb, &known, label, names) {
            Some(objection) if fact.accepted => {
                fact.accepted = false;
                fact.conflict = Some(Conflict { objection, by_text: fact.probability });
                true
            }
            Some(_) => fact.conflict.is_some(),
            None => true,
        }
    });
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
        || labels.into_iter().any(|label| has(&targets.of(label).relation, label.arrange(entities)))
}
