//! Takes "born in Tarn, Lomia" for a fact about both places, where the KB gives either.
//!
//! A KB that allows one object has the town for some subjects and the country for others. The other
//! would then pass for a negative example, and the wording would seem to be wrong half of the time.

use crate::dataset::align::{Bag, Bags, Label, Targets};
use crate::ingest::kb::{Kb, Role, entity_name};
use crate::ingest::link::Kind;
use crate::util::{Ragged, Silent};

/// The KB must give each of the two places in at least this share of such sentences.
const MIN_SHARE: f64 = 0.15;
const SENTENCES_PER_BAG: usize = 8;
pub(super) const JOINT: &str = ", ";

/// A mention's place in "Tarn, Lomia", with the text on the side where the other stands.
#[derive(Clone, Copy)]
enum Position<'a> {
    Inner { after: &'a str },
    Outer { before: &'a str },
}

fn ends_in_name(text: &str) -> bool {
    text.rsplit(' ').next().is_some_and(|word| word.starts_with(char::is_uppercase))
}

/// Those of the object's mentions. A third place, as in "Tarn, Lomia, Europe", has none.
fn positions<'a>(bag: Bag<'a>, label: Label) -> impl Iterator<Item = Position<'a>> {
    (0..bag.size().min(SENTENCES_PER_BAG)).filter_map(move |index| {
        let sentence = bag.sentence(index);
        let [_, object] = label.flipped(bag.is_reversed(index)).arrange(sentence.mentions);
        if Kind::named(object.kind) != Kind::Place {
            return None;
        }
        match sentence.text[..object.start as usize]
            .strip_suffix(JOINT)
            .filter(|before| ends_in_name(before))
        {
            Some(before) => {
                let inner = before.rsplit_once(JOINT).map_or(before, |(_, inner)| inner);
                (!inner.split(' ').all(|word| word.starts_with(char::is_uppercase)))
                    .then_some(Position::Outer { before })
            }
            None => {
                let after = sentence.text[object.end as usize..].strip_prefix(JOINT)?;
                after.starts_with(char::is_uppercase).then_some(Position::Inner { after })
            }
        }
    })
}

/// Whether the KB gives the subject the place that the text names beside the object.
fn is_beside_listed_place(bag: Bag, label: Label, targets: &Targets, kb: &Kb) -> bool {
    let Some(relation) = kb.relation_id(&targets.of(label).relation) else { return false };
    let [subject, _] = label.arrange(bag.pair.entities());
    let objects = kb
        .node(subject)
        .edges
        .iter()
        .filter(|edge| edge.role == Role { relation, is_object: false });
    objects.filter_map(|edge| kb.name(edge.other)).any(|id| {
        let name = entity_name(kb, id, None);
        let name = name.split(JOINT).next().unwrap_or_default();
        let starts = |place: &str| {
            place.strip_prefix(name).is_some_and(|rest| !rest.starts_with(char::is_alphanumeric))
        };
        positions(bag, label).any(|position| match position {
            Position::Inner { after } => after
                .split(JOINT)
                .take(3)
                .take_while(|place| place.starts_with(char::is_uppercase))
                .any(starts),
            Position::Outer { before } => {
                before.strip_suffix(name).is_some_and(|rest| rest.ends_with(' '))
            }
        })
    })
}

/// Takes how often the KB gives the inner place, and the outer. A nationality is always the country, and a mayor's is always the town.
pub(super) fn takes_either([inner, outer]: [f64; 2]) -> bool {
    inner.min(outer) > MIN_SHARE * (inner + outer)
}

/// The listed facts, and those whose object lies in or around the one that is listed.
pub(super) fn with_nested_places(
    listed: Ragged<Label>,
    bags: &Bags,
    targets: &Targets,
    kb: &Kb,
) -> Ragged<Label> {
    let mut counts = vec![[0.0; 2]; targets.learned];
    for (place, bag) in bags.iter().enumerate() {
        for &label in listed[place].iter().filter(|&&label| targets.of(label).one_object) {
            if let Some(position) = positions(bag, label).next() {
                counts[usize::from(label.target)]
                    [usize::from(matches!(position, Position::Outer { .. }))] += 1.0;
            }
        }
    }
    let labels: Vec<Label> = (0..targets.learned as u16)
        .filter(|&target| takes_either(counts[usize::from(target)]))
        .flat_map(|target| [false, true].map(|reversed| Label { target, reversed }))
        .collect();
    if labels.is_empty() {
        return listed;
    }
    Ragged::build(bags.len(), &Silent, |bag, all: &mut Vec<Label>| {
        all.extend(&listed[bag]);
        all.extend(labels.iter().filter(|&&label| {
            listed[bag].is_empty() && is_beside_listed_place(bags.get(bag), label, targets, kb)
        }));
    })
}
