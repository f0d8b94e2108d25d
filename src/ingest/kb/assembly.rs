//! Joins what the KB's files gave, and keeps of their descriptions only those that are needed.

use std::io;

use rustc_hash::{FxHashMap, FxHashSet};

use super::statements::{ALIAS, KEY, NAME, REDIRECT, RELATION_LABEL, SAME, TITLE, TYPE};
use super::{Choice, Facts, Identities, Kb, KbSettings, mediators};
use crate::util::{EntityId, FREEBASE};

/// `owl:sameAs` is followed this far from the facts' entities.
const SAME_AS_STEPS: usize = 3;

/// Goes through all descriptions once more.
pub type Descriptions<'a> = &'a dyn Fn(&mut dyn FnMut([&str; 3])) -> io::Result<()>;

/// Collapses Freebase's mediators. A dump without any name or type does not show which nodes those are.
pub fn without_mediators(facts: Vec<Facts>, descriptions: Descriptions) -> io::Result<Vec<Facts>> {
    let subjects: FxHashSet<&str> = facts
        .iter()
        .flat_map(Facts::facts)
        .map(|[_, subject, _]| subject)
        .filter(|subject| subject.starts_with(FREEBASE))
        .collect();
    let mut topics = FxHashSet::default();
    if !subjects.is_empty() {
        descriptions(&mut |[relation, subject, object]| {
            let topic = match relation {
                KEY => object,
                NAME | ALIAS | TITLE => subject,
                _ if object.ends_with("/common.topic") => subject,
                _ => return,
            };
            topics.extend(subjects.contains(topic).then(|| topic.to_owned()));
        })?;
    }
    Ok(if topics.is_empty() { facts } else { mediators::collapse(&facts, &topics) })
}

/// All redirects, and the other ids of the facts' entities. With no `facts`, those of all entities.
pub fn identities(
    facts: Option<&[Facts]>,
    descriptions: Descriptions,
    settings: &KbSettings,
) -> io::Result<Identities> {
    let mut needed: Option<FxHashSet<EntityId>> = None;
    let mut kept = Facts::default();
    for _ in 0..SAME_AS_STEPS {
        let mut has_grown = false;
        kept = Facts::default();
        descriptions(&mut |statement @ [relation, subject, object]| {
            let mut is_needed = |all: &[Facts]| {
                let needed = needed.get_or_insert_with(|| {
                    all.iter()
                        .flat_map(Facts::facts)
                        .flat_map(|[_, subject, object]| [subject, object].map(EntityId::of))
                        .collect()
                });
                let ids = [subject, object].map(EntityId::of);
                ids.iter().any(|entity| needed.contains(entity)) && {
                    has_grown |=
                        relation == SAME && ids.map(|entity| needed.insert(entity)).contains(&true);
                    true
                }
            };
            if relation == REDIRECT
                || [TITLE, KEY, SAME].contains(&relation) && facts.is_none_or(&mut is_needed)
            {
                kept.push(statement);
            }
        })?;
        if !has_grown {
            break;
        }
    }
    Ok(Identities::new(kept.facts(), &settings.language))
}

/// The chosen facts under their names and final ids, with the types and names of their entities and
/// of those that are `also_wanted`.
pub fn assemble(
    facts: &[&Facts],
    descriptions: Descriptions,
    identities: &Identities,
    choice: &Choice,
    also_wanted: &dyn Fn(&str) -> bool,
) -> io::Result<Kb> {
    let chosen =
        facts.iter().flat_map(|part| part.facts()).filter_map(|[relation, subject, object]| {
            let ends = [subject, object].map(|id| identities.resolve(id));
            // A redirect from a relative's name would make somebody their own spouse.
            let is_collapsed =
                ends != [subject, object] && EntityId::of(ends[0]) == EntityId::of(ends[1]);
            (!is_collapsed).then_some([choice.name(relation)?, ends[0], ends[1]])
        });
    let mut kb = Kb::from_facts(chosen);
    let is_wanted = |id: &str| kb.name(EntityId::of(id)).is_some() || also_wanted(id);
    let parts = kb.relations().iter().flat_map(|relation| labelled_parts(relation));
    let mut part_labels: FxHashMap<EntityId, Option<String>> =
        parts.map(|part| (EntityId::of(identities.resolve(part)), None)).collect();
    let mut wanted = Facts::default();
    descriptions(&mut |[relation, subject, object]| {
        let subject = identities.resolve(subject);
        if [TYPE, NAME, ALIAS].contains(&relation) && is_wanted(subject) {
            wanted.push([relation, subject, object]);
        }
        if relation == NAME
            && let Some(label) = part_labels.get_mut(&EntityId::of(subject))
            && label.as_deref().is_none_or(|label| object < label)
        {
            *label = Some(object.into());
        }
    })?;
    for [other_id, id] in identities.aliases().filter(|&[_, id]| is_wanted(id)) {
        wanted.push([REDIRECT, other_id, id]);
    }
    for relation in kb.relations() {
        let label_of = |part| part_labels[&EntityId::of(identities.resolve(part))].as_deref();
        let parts = labelled_parts(relation);
        let label = match parts[..] {
            [_, property, unit] => label_of(property)
                .map(|label| format!("{label} in {}", label_of(unit).unwrap_or(unit))),
            _ => parts.iter().find_map(|part| label_of(part)).map(String::from),
        };
        label.iter().for_each(|label| wanted.push([RELATION_LABEL, relation, label]));
    }
    kb.describe(wanted.facts());
    Ok(kb)
}

/// The ids whose labels may name a relation: its own, its Wikidata property's, and its unit's.
fn labelled_parts(relation: &str) -> Vec<&str> {
    let last = relation.rsplit('/').next().unwrap_or(relation);
    let is_numbered = |part: &str| {
        part.len() > 1
            && part.starts_with(['P', 'Q'])
            && part.bytes().skip(1).all(|byte| byte.is_ascii_digit())
    };
    let mut parts = vec![relation];
    if last.split('_').all(is_numbered) {
        parts.extend(last.split('_'));
    }
    parts
}
