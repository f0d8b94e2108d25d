//! The names of entities, and how often each means which.

use std::collections::BTreeMap;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::names::{PersonName, key_of, unqualified};
use super::{CorpusSurvey, WordStats};
use crate::ingest::kb::{Identities, Kb, relation_name};
use crate::text::english::forms::plural;
use crate::text::english::name_words::NameWords;
use crate::text::{Shape, Token, WordClass, singular, tokens};
use crate::util::hash::{self, mix};
use crate::util::{Article, EntityId, NEW_PREFIX, literal_parts, readable};

const MAX_NAME_TOKENS: usize = 12;
/// What a name counts for, beside one link with it.
const TITLE: f32 = 2.0;
const ALIAS: f32 = 0.7;
const QUALIFIED: f32 = 0.3;
/// An entity that is the object of this many facts, and seldom a subject, is a class such as Actor.
const CLASS_FACTS: u32 = 5;

#[derive(Default, Serialize, Deserialize)]
pub struct Gazetteer {
    pub entities: Vec<Entity>,
    pub(super) names: FxHashMap<u64, Name>,
    /// The keys of all names, and of their starts, whatever their case.
    starts: FxHashSet<u64>,
    /// The entities whose label could be a person's, by its [`PersonName::key`].
    people: FxHashMap<u64, Vec<u32>>,
    /// The one such entity with each surname, or None if there are several.
    surnames: FxHashMap<u64, Option<u32>>,
    /// The keys of what follows the comma in titles such as "Paris, Texas".
    regions: FxHashSet<u64>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Entity {
    pub id: String,
    /// With its qualifier.
    pub label: String,
    /// That of its birth, release or founding.
    pub year: Option<u16>,
    /// Its first type in the KB, or else its commonest role.
    pub class: String,
    /// Sorted: the stems that go with it, and the entities that do.
    pub words: Vec<u64>,
    pub neighbours: Vec<u32>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Name {
    pub senses: Vec<(u32, f32)>,
    /// Whether a link or a whole title vouches for it.
    pub is_attested: bool,
    pub is_in_kb: bool,
    /// The sample's linked documents that have it, and those that link it.
    pub documents: [u32; 2],
}

#[derive(Clone, Copy, PartialEq)]
pub enum Case {
    Lower,
    Capitalised,
    Upper,
}

pub struct Match<'a> {
    pub length: usize,
    pub key: u64,
    pub case: Case,
    pub name: &'a Name,
}

impl Case {
    fn of(name: &[Token], text: &str) -> Self {
        let written = &text[super::bytes_of(name)];
        match (written.contains(char::is_uppercase), written.contains(char::is_lowercase)) {
            (false, _) => Self::Lower,
            (true, false) if written.len() > 1 => Self::Upper,
            (true, _) => Self::Capitalised,
        }
    }
}

impl Gazetteer {
    pub fn new(survey: &CorpusSurvey, kb: &Kb, identities: &Identities) -> Self {
        let mut anchors: Vec<_> = survey.anchors.iter().collect();
        anchors.par_sort_unstable();
        let mut ids: BTreeMap<EntityId, &str> =
            anchors.iter().rev().map(|((_, id), _)| (EntityId::of(id), id.as_str())).collect();
        ids.extend(kb.described_entities());
        ids.extend(kb.entities().map(|(id, name, _)| (id, name)));
        // A new entity that was merged into the KB is still found as before, and so keeps its id.
        ids.retain(|_, id| literal_parts(id).is_none() && !id.starts_with(NEW_PREFIX));
        let is_start: Vec<bool> =
            kb.relations().iter().map(|relation| dates_a_start(relation, kb)).collect();
        let places: FxHashMap<EntityId, u32> = ids.keys().copied().zip(0..).collect();
        let (mut all, mut is_written_lower) = (Self::default(), vec![false; ids.len()]);
        let mut is_linked = vec![false; ids.len()];
        for ((text, id), &count) in anchors {
            if let Some(&entity) = places.get(&EntityId::of(id)) {
                is_linked[entity as usize] = true;
                is_written_lower[entity as usize] |=
                    text.contains(char::is_lowercase) && !text.contains(char::is_uppercase);
                let is_sure = count > 1 || !is_worded(id) || spells_title(text, id);
                all.add(
                    text,
                    entity,
                    if is_sure { count as f32 } else { QUALIFIED },
                    is_sure,
                    false,
                );
            }
        }
        let mut aliases: FxHashMap<EntityId, Vec<&str>> = FxHashMap::default();
        identities
            .aliases()
            .for_each(|[from, to]| aliases.entry(EntityId::of(to)).or_default().push(from));
        for ((&id, &spelled), entity) in ids.iter().zip(0..) {
            let (node, title) = (kb.node(id), readable(spelled));
            let (name, qualifier) = unqualified(&title);
            let as_object: u32 = node
                .roles
                .iter()
                .filter(|&&(role, _)| role.is_object)
                .map(|&(_, count)| count)
                .sum();
            let is_class = as_object >= CLASS_FACTS
                && as_object as usize * 10 >= node.edges.len() * 8
                || name.contains(' ') && !name.chars().skip(1).any(char::is_uppercase);
            let mut others: Vec<String> = aliases
                .remove(&id)
                .into_iter()
                .flatten()
                .filter(|alias| is_worded(alias))
                .map(readable)
                .collect();
            others.sort_unstable();
            let labels =
                kb.labels(id).map(|label| (label, if is_worded(spelled) { ALIAS } else { TITLE }));
            let as_title = is_worded(spelled)
                .then_some((name, if qualifier.is_empty() { TITLE } else { QUALIFIED }));
            let is_in_kb = !node.edges.is_empty();
            for (name, weight) in as_title
                .into_iter()
                .chain(labels)
                .chain(others.iter().map(|alias| (alias.as_str(), ALIAS)))
            {
                // A dump has labels for most ordinary words, and nothing shows that these are wanted.
                let is_wanted = is_in_kb || is_linked[entity as usize];
                if is_wanted || name.contains(char::is_uppercase) {
                    all.add(name, entity, weight, weight > QUALIFIED, is_in_kb);
                }
                if is_wanted
                    && (is_class
                        || is_written_lower[entity as usize]
                        || !is_in_kb && !name.contains(' '))
                {
                    let lower = name
                        .chars()
                        .take(1)
                        .flat_map(char::to_lowercase)
                        .chain(name.chars().skip(1))
                        .collect::<String>();
                    all.add(&lower, entity, weight, weight > QUALIFIED, is_in_kb && is_class);
                }
            }
            let class =
                node.types.first().map(|class| kb.type_name(*class).to_owned()).or_else(|| {
                    let role = node.roles.iter().max_by_key(|&&(_, count)| count)?.0;
                    Some(format!("{} {}", kb.relations()[role.relation.index()], role.is_object))
                });
            let mut neighbours: Vec<u32> =
                node.edges.iter().filter_map(|edge| places.get(&edge.other).copied()).collect();
            neighbours.dedup();
            let mut words: Vec<u64> = tokens(qualifier)
                .filter(|token| token.has_content())
                .map(|token| token.stem)
                .collect();
            words.sort_unstable();
            let starts = node.edges.iter().filter(|edge| is_start[edge.role.relation.index()]);
            let year =
                starts.filter_map(|edge| kb.name(edge.other)).chain([qualifier]).find_map(year_of);
            let label = match kb.labels(id).next() {
                Some(label) if !is_worded(spelled) => label.into(),
                _ => title.clone(),
            };
            all.index(&label, entity);
            all.entities.push(Entity {
                id: spelled.into(),
                label,
                year,
                class: class.unwrap_or_default(),
                words,
                neighbours,
            });
        }
        all
    }

    fn index(&mut self, label: &str, entity: u32) {
        let (name, qualifier) = unqualified(label);
        if !qualifier.is_empty() && !label.ends_with(')') {
            self.regions.insert(key_of(&Vec::from_iter(tokens(qualifier))));
        }
        let words: Vec<Token> = tokens(name).collect();
        if let Some(person) = PersonName::of(&words, name)
            .filter(|_| !words.iter().any(|&word| NameWords::of(word).is_sure_head()))
        {
            self.people.entry(person.key()).or_default().push(entity);
            self.surnames
                .entry(person.surname)
                .and_modify(|only| *only = None)
                .or_insert(Some(entity));
        }
    }

    /// Those with the same first name and surname.
    pub fn people_like(&self, name: &PersonName) -> &[u32] {
        self.people.get(&name.key()).map_or(&[], Vec::as_slice)
    }

    /// Some(None) if several people have the surname.
    pub fn only_bearer(&self, surname: u64) -> Option<Option<u32>> {
        self.surnames.get(&surname).copied()
    }

    pub fn is_region(&self, name: &str) -> bool {
        self.regions.contains(&key_of(&Vec::from_iter(tokens(name))))
    }

    pub fn name(&self, name: &[Token], text: &str) -> Option<&Name> {
        self.names.get(&mix(key_of(name), Case::of(name, text) as u64))
    }

    /// That of the entity which a name means most often.
    pub fn class_of(&self, name: &Name) -> Option<&str> {
        let (entity, _) = name.senses.iter().max_by(|a, b| a.1.total_cmp(&b.1))?;
        Some(&*self.entities[*entity as usize].class).filter(|class| !class.is_empty())
    }

    /// A name in lower case is also entered in the other number.
    fn add(&mut self, text: &str, entity: u32, weight: f32, is_attested: bool, is_in_kb: bool) {
        let other_number = (text.len() > 3
            && text.ends_with(char::is_lowercase)
            && !text.contains(char::is_uppercase))
        .then(|| singular(text).unwrap_or_else(|| plural(text)));
        for (text, weight) in [(text, weight)]
            .into_iter()
            .chain(other_number.as_deref().map(|name| (name, weight / 4.0)))
        {
            let all: Vec<Token> = tokens(text).collect();
            let has_word = all.iter().any(|token| {
                token.shape != Shape::Number
                    && token.end - token.start > 1
                    && (token.class() == WordClass::Open
                        || text.len() > 1 && !text.contains(char::is_lowercase))
            });
            if !has_word && all.len() < 3
                || all.len() > MAX_NAME_TOKENS
                || all.iter().all(|token| matches!(token.shape, Shape::Number | Shape::Mark))
            {
                continue;
            }
            self.starts.extend((1..=all.len()).map(|length| key_of(&all[..length])));
            let name =
                self.names.entry(mix(key_of(&all), Case::of(&all, text) as u64)).or_default();
            (name.is_attested, name.is_in_kb) =
                (name.is_attested | is_attested, name.is_in_kb | is_in_kb);
            match name.senses.iter_mut().rev().take(8).find(|(sense, _)| *sense == entity) {
                Some(sense) => sense.1 += weight,
                None => name.senses.push((entity, weight)),
            }
        }
    }

    /// The names that start at a token, the longest first.
    pub fn matches<'a>(
        &'a self,
        sentence: &[Token],
        start: usize,
        text: &str,
        words: &WordStats,
        found: &mut Vec<Match<'a>>,
    ) {
        found.clear();
        let mut key = 0;
        for (token, length) in sentence[start..].iter().zip(1..) {
            if token.is(".") && length > 1 {
                continue;
            }
            key = mix(key, token.word);
            if !self.starts.contains(&key) {
                break;
            }
            let name = &sentence[start..start + length];
            let mut case = Case::of(name, text);
            let owes_its_capital = || {
                name[1..].iter().all(|token| token.shape != Shape::Capital)
                    && words.is_common(name[0])
            };
            if start == 0 && case == Case::Capitalised && owes_its_capital() {
                case = Case::Lower;
            }
            let key = mix(key, case as u64);
            found.extend(self.names.get(&key).map(|name| Match { length, key, case, name }));
        }
        found.reverse();
    }

    pub fn digest(&self) -> u64 {
        let of_name = |(key, name): (&u64, &Name)| {
            mix(*key, hash::bytes(&postcard::to_stdvec(name).expect("it is plain data")))
        };
        let of_entities =
            hash::bytes(&postcard::to_stdvec(&self.entities).expect("it is plain data"));
        self.names.iter().map(of_name).fold(of_entities, |sum, digest| sum ^ digest)
    }
}

/// Whether a relation gives the date of a birth, a release or a founding.
fn dates_a_start(relation: &str, kb: &Kb) -> bool {
    let name = relation_name(kb, relation).to_lowercase();
    ["birth", "born", "release", "publication", "inception", "found"]
        .iter()
        .any(|word| name.contains(word))
        || ["p569", "p571", "p577"].contains(&name.as_str())
}

/// That of a date, or the one that a qualifier such as "1997 film" starts with.
fn year_of(text: &str) -> Option<u16> {
    let value = literal_parts(text).map_or(text, |(value, _)| value);
    let (digits, rest) = value.split_at_checked(4)?;
    digits.parse().ok().filter(|_| !rest.starts_with(|c: char| c.is_alphanumeric()))
}

/// One link proves little if it does not: "Chile" may lead to "Chilean wine".
fn spells_title(anchor: &str, id: &str) -> bool {
    let stems: Vec<u64> = tokens(anchor).map(|token| token.stem).collect();
    tokens(unqualified(&readable(id)).0)
        .all(|token| !token.has_content() || stems.contains(&token.stem))
}

/// Whether an id is made of words, unlike `Q42` and `/m/07pd_j`.
fn is_worded(id: &str) -> bool {
    let name = readable(id);
    let is_code = name.starts_with('/')
        || !name.contains(' ') && name.chars().skip(1).all(|character| character.is_ascii_digit());
    !is_code || Article::at(id).is_some()
}
