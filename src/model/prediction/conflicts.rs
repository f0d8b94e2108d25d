//! What holds back a fact that the text states: a verdict, a veto, the schema, the KB, or a surer rival.

use std::collections::HashMap;

use super::objection::Objection;
use super::{BagScores, Basis, Conflict, Evidence, Fact};
use crate::dataset::align::{Label, Target, Targets};
use crate::extractors::{Effect, Finding};
use crate::ingest::kb::Kb;
use crate::model::Model;
use crate::text::Period;
use crate::util::EntityId;

const OBJECTS_NAMED: usize = 3;

/// A town and its county are no rivals, unless the schema insists on one object.
fn are_rivals(target: &Target, one: EntityId, other: EntityId, kb: &Kb) -> bool {
    one != other && (target.one_object_declared || kb.node(one).edges_to(other).is_empty())
}

/// Whether a sentence gives the objects of two facts as one place, as in "Tarn, Lomia".
fn are_nested(one: &Fact, other: &Fact) -> bool {
    let adjoin = |inner: &Evidence, outer: &Evidence| {
        let joint = [inner.object[1], outer.object[0]];
        inner.text == outer.text && joint[0] + 2 == joint[1] && inner.slice(joint) == ", "
    };
    one.evidence.iter().any(|a| other.evidence.iter().any(|b| adjoin(a, b) || adjoin(b, a)))
}

impl BagScores<'_> {
    pub(super) fn objection(&self, label: Label) -> Option<Objection> {
        if let Some(veto) = self.vetoes(label).next() {
            let name = self.source_name(veto);
            return Some(Objection::Vetoed {
                rule: name.strip_prefix("rule ").unwrap_or(&name).into(),
            });
        }
        let wrong_type =
            self.model.targets.equivalents(label).find_map(|same| self.wrong_type(same));
        wrong_type.or_else(|| {
            let objection =
                kb_objection(self.model, self.scorer.kb, self.known, label, self.bag.names())?;
            objection.holds_in(self.period(label, Basis::Stacked).as_ref()).then_some(objection)
        })
    }

    pub(super) fn vetoes(&self, label: Label) -> impl Iterator<Item = &Finding> {
        self.findings(label).filter(|finding| finding.hit.effect == Effect::Vetoes)
    }

    /// One mention that fits is enough, and an entity of unknown type passes.
    fn wrong_type(&self, label: Label) -> Option<Objection> {
        let (bag, kb) = (self.bag, self.scorer.kb);
        self.model.targets.of(label).types.iter().zip(label.arrange([0, 1])).find_map(
            |(allowed, side)| {
                let mentions = (0..bag.size()).map(|index| {
                    bag.sentence(index).typed(side ^ usize::from(bag.is_reversed(index)))
                });
                let fits = mentions.flat_map(|mention| {
                    allowed.iter().filter_map(move |kind| kind.fits(mention, kb))
                });
                (!allowed.is_empty() && fits.max() == Some(false)).then(|| Objection::WrongType {
                    entity: bag.names()[side].into(),
                    allowed: allowed.clone(),
                })
            },
        )
    }
}

/// What the KB says against a fact. `known` are its facts about the pair, and `names` the pair's ids.
pub fn kb_objection(
    model: &Model,
    kb: &Kb,
    known: &[Label],
    label: Label,
    names: [&str; 2],
) -> Option<Objection> {
    let targets = &model.targets;
    let differs = targets.equivalents(label).find_map(|same| kb_differs(targets, kb, same, names));
    differs.or_else(|| {
        let rival = model.exclusions.of(label).find(|rival| known.contains(rival))?;
        Some(Objection::excluded_by(rival, true, targets, names))
    })
}

fn kb_differs(targets: &Targets, kb: &Kb, label: Label, names: [&str; 2]) -> Option<Objection> {
    let target = Some(targets.of(label)).filter(|target| target.one_object)?;
    let names = label.arrange(names);
    let [subject, object] = names.map(EntityId::of);
    let roles: Vec<_> = targets
        .equivalents(Label { reversed: false, ..label })
        .map(|same| (kb.relation_id(&targets.of(same).relation), same.reversed))
        .collect();
    let rivals = kb.node(subject).edges.iter().filter(|edge| {
        roles.contains(&(Some(edge.role.relation), edge.role.is_object))
            && are_rivals(target, object, edge.other, kb)
    });
    let mut objects: Vec<String> =
        rivals.filter_map(|edge| kb.name(edge.other)).map(String::from).collect();
    objects.sort();
    objects.dedup();
    objects.truncate(OBJECTS_NAMED);
    (!objects.is_empty()).then(|| Objection::KbDiffers {
        relation: target.relation.clone(),
        subject: names[0].into(),
        objects,
    })
}

/// Of the accepted facts that give one subject several objects where it may have one, keeps the
/// surest, or none if two are equally sure. One that is marked right stays, and a stated one beats an inferred one.
/// Expects the order of [`Fact::sort`].
pub fn withhold_rivals(facts: &mut [Fact], targets: &Targets, kb: &Kb) {
    let places: HashMap<&str, u16> =
        targets.all.iter().map(|target| target.relation.as_str()).zip(0..).collect();
    let key = |fact: &Fact| {
        (places[fact.relation.as_str()], [&fact.subject, &fact.object].map(|id| EntityId::of(id)))
    };
    let mut by_subject: HashMap<_, Vec<&Fact>> = HashMap::new();
    let is_limited = |fact: &&Fact| {
        places
            .get(fact.relation.as_str())
            .is_some_and(|&target| targets.all[usize::from(target)].one_object)
    };
    let limited = facts.iter().filter(|fact| fact.accepted).filter(is_limited);
    let rank = |fact: &Fact| (fact.reviewed || !fact.inferred, fact.probability);
    let mut in_order: Vec<&Fact> = limited.collect();
    in_order.sort_by_key(|fact| !rank(fact).0);
    for &fact in &in_order {
        let (target, [subject, _]) = key(fact);
        by_subject.entry((target, subject)).or_default().push(fact);
    }
    let mut objections = HashMap::new();
    for fact in in_order {
        let (target, entities @ [subject, object]) = key(fact);
        let label = Label { target, reversed: false };
        let mut surer =
            by_subject[&(target, subject)].iter().take_while(|other| rank(other) >= rank(fact));
        let is_rival = |other: &&&Fact| {
            let (_, [_, other_object]) = key(other);
            let target = targets.of(label);
            are_rivals(target, object, other_object, kb)
                && (target.one_object_declared || !are_nested(fact, other))
                && !Period::differ(fact.period.as_ref(), other.period.as_ref())
        };
        if let Some(rival) = surer.find(is_rival) {
            let [relation, subject, object] = rival.triple().map(String::from);
            let objection = Objection::Outranked { relation, subject, object };
            for equivalent in targets.equivalents(label) {
                objections
                    .entry((equivalent.target, equivalent.arrange(entities)))
                    .or_insert_with(|| objection.clone());
            }
        }
    }
    for fact in
        facts.iter_mut().filter(|fact| fact.accepted && !fact.reviewed && !objections.is_empty())
    {
        if let Some(objection) = objections.get(&key(fact)) {
            fact.accepted = false;
            fact.conflict =
                Some(Conflict { objection: objection.clone(), by_text: fact.probability });
        }
    }
}
