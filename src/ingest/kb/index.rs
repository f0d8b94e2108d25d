//! The facts of a KB, indexed by entity.

use std::ops::Range;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::statements::{ALIAS, Facts, NAME, REDIRECT, RELATION_LABEL, TYPE};
use crate::util::{EntityId, RelationId, hash};

/// One side of a relation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Role {
    pub relation: RelationId,
    pub is_object: bool,
}

/// A fact as one of its entities sees it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Edge {
    pub other: EntityId,
    pub role: Role,
}

#[derive(Default)]
pub struct Kb {
    relations: Vec<String>,
    name_hashes: Vec<u64>,
    entities: FxHashMap<EntityId, Entry>,
    edges: Vec<Edge>,
    roles: Vec<(Role, u32)>,
    type_names: FxHashMap<u64, Box<str>>,
    descriptions: FxHashMap<EntityId, Description>,
    relation_labels: FxHashMap<Box<str>, Box<str>>,
}

/// Sorted, and without repeats.
#[derive(Default)]
struct Description {
    id: Box<str>,
    types: Vec<u64>,
    labels: Vec<Box<str>>,
    aliases: Vec<Box<str>>,
    /// The ids that redirect to it, or are the same as it.
    other_ids: Vec<Box<str>>,
}

struct Entry {
    name: Box<str>,
    edges: Range<usize>,
    roles: Range<usize>,
    digest: u64,
}

/// What the KB knows of one entity.
#[derive(Clone, Copy, Default)]
pub struct Node<'a> {
    /// Sorted by the other entity.
    pub edges: &'a [Edge],
    /// Each role that the entity plays, and in how many facts.
    pub roles: &'a [(Role, u32)],
    /// The hashes of its types.
    pub types: &'a [u64],
    /// A hash of its facts and types.
    pub digest: u64,
}

impl<'a> Node<'a> {
    pub fn edges_to(self, other: EntityId) -> &'a [Edge] {
        let rest = &self.edges[self.edges.partition_point(|edge| edge.other < other)..];
        &rest[..rest.iter().take_while(|edge| edge.other == other).count()]
    }

    /// Whether it has a role in some fact that is not about `partner`.
    pub fn plays_without(self, role: Role, partner: EntityId) -> bool {
        let count =
            self.roles.iter().find(|(held, _)| *held == role).map_or(0, |&(_, count)| count);
        count as usize > self.edges_to(partner).iter().filter(|edge| edge.role == role).count()
    }
}

impl Kb {
    /// Indexes facts given as relation, subject and object. Their order and repeats do not matter.
    pub fn from_facts<'a>(facts: impl Iterator<Item = [&'a str; 3]> + Clone) -> Self {
        let mut ids: FxHashMap<&str, _> =
            facts.clone().map(|[name, ..]| (name, RelationId(0))).collect();
        let mut relations: Vec<&str> = ids.keys().copied().collect();
        relations.sort_unstable();
        ids.extend(relations.iter().copied().zip((0..).map(RelationId)));

        let mut kb =
            Kb { relations: relations.into_iter().map(String::from).collect(), ..Kb::default() };
        let mut owned_edges = Vec::new();
        for [relation, subject, object] in facts {
            let [subject, object] = [subject, object].map(|name| {
                let id = EntityId::of(name);
                let entry = || Entry { name: name.into(), edges: 0..0, roles: 0..0, digest: 0 };
                let entry = kb.entities.entry(id).or_insert_with(entry);
                if name < &*entry.name {
                    entry.name = name.into();
                }
                id
            });
            let relation = ids[relation];
            for (owner, other, is_object) in [(subject, object, false), (object, subject, true)] {
                owned_edges.push((owner, Edge { other, role: Role { relation, is_object } }));
            }
        }
        owned_edges.par_sort_unstable();
        owned_edges.dedup();

        kb.name_hashes = kb.relations.iter().map(|name| hash::text(name)).collect();
        let mut roles = Vec::new();
        for group in owned_edges.chunk_by(|a, b| a.0 == b.0) {
            let (first_edge, first_role) = (kb.edges.len(), kb.roles.len());
            kb.edges.extend(group.iter().map(|(_, edge)| edge));
            roles.clear();
            roles.extend(group.iter().map(|(_, edge)| edge.role));
            roles.sort_unstable();
            kb.roles.extend(roles.chunk_by(|a, b| a == b).map(|same| (same[0], same.len() as u32)));
            let digest = group.iter().fold(0, |sum, (_, edge)| {
                hash::mix(hash::mix(sum, kb.role_hash(edge.role)), edge.other.hash())
            });
            let entry = kb.entities.get_mut(&group[0].0).expect("every owner was entered");
            entry.digest = digest;
            (entry.edges, entry.roles) = (first_edge..kb.edges.len(), first_role..kb.roles.len());
        }
        kb
    }

    /// Adds types, names and other ids, given as statements of the reserved relations.
    pub fn describe<'a>(&mut self, statements: impl Iterator<Item = [&'a str; 3]>) {
        for [relation, subject, object] in statements {
            if relation == RELATION_LABEL {
                self.relation_labels.insert(subject.into(), object.into());
                continue;
            }
            let id = if relation == REDIRECT { object } else { subject };
            let description = self.descriptions.entry(EntityId::of(id)).or_default();
            if description.id.is_empty() || id < &*description.id {
                description.id = id.into();
            }
            match relation {
                TYPE => {
                    description.types.push(hash::text(object));
                    self.type_names.entry(hash::text(object)).or_insert_with(|| object.into());
                }
                REDIRECT => description.other_ids.push(subject.into()),
                ALIAS => description.aliases.push(object.into()),
                _ => description.labels.push(object.into()),
            }
        }
        for Description { types, labels, aliases, other_ids, .. } in self.descriptions.values_mut()
        {
            types.sort_unstable();
            types.dedup();
            for names in [&mut *labels, &mut *aliases, other_ids] {
                names.sort_unstable();
                names.dedup();
            }
            aliases.retain(|alias| !labels.contains(alias));
        }
    }

    /// Reads back what [`Kb::to_facts`] gave.
    pub fn from_stored(stored: &Facts) -> Self {
        let describes =
            |fact: &[&str; 3]| [TYPE, NAME, ALIAS, REDIRECT, RELATION_LABEL].contains(&fact[0]);
        let mut kb = Self::from_facts(stored.facts().filter(|fact| !describes(fact)));
        kb.describe(stored.facts().filter(describes));
        kb
    }

    /// All that [`Kb::describe`] has added, sorted.
    pub fn descriptions(&self) -> Vec<[&str; 3]> {
        let mut all = Vec::new();
        for Description { id, types, labels, aliases, other_ids } in self.descriptions.values() {
            all.extend(types.iter().map(|class| [TYPE, id, self.type_name(*class)]));
            all.extend(labels.iter().map(|label| [NAME, id, label]));
            all.extend(aliases.iter().map(|alias| [ALIAS, id, alias]));
            all.extend(other_ids.iter().map(|other_id| [REDIRECT, other_id, id]));
        }
        all.extend(
            self.relation_labels.iter().map(|(relation, label)| [RELATION_LABEL, relation, label]),
        );
        all.par_sort_unstable();
        all
    }

    pub fn type_name(&self, hash: u64) -> &str {
        &self.type_names[&hash]
    }

    pub fn has_type(&self, is_it: impl Fn(&str) -> bool) -> bool {
        self.type_names.values().any(|name| is_it(name))
    }

    pub(super) fn labels_and_aliases(&self, entity: EntityId) -> (&[Box<str>], &[Box<str>]) {
        self.descriptions
            .get(&entity)
            .map_or((&[], &[]), |description| (&description.labels, &description.aliases))
    }

    /// Its labels, and then its aliases.
    pub fn labels(&self, entity: EntityId) -> impl Iterator<Item = &str> {
        let (labels, aliases) = self.labels_and_aliases(entity);
        labels.iter().chain(aliases).map(|label| &**label)
    }

    pub fn other_ids(&self, entity: EntityId) -> &[Box<str>] {
        self.descriptions.get(&entity).map_or(&[], |description| &description.other_ids)
    }

    pub(super) fn relation_label(&self, relation: &str) -> Option<&str> {
        self.relation_labels.get(relation).map(|label| &**label)
    }

    /// About how many bytes it takes in memory.
    pub fn size(&self) -> usize {
        const BYTES_PER_ENTITY: usize = 128;
        size_of_val(&self.edges[..])
            + size_of_val(&self.roles[..])
            + (self.entities.len() + self.descriptions.len()) * BYTES_PER_ENTITY
    }

    pub fn fact_count(&self) -> usize {
        self.edges.len() / 2
    }

    /// The names of the relations, in the order of their ids.
    pub fn relations(&self) -> &[String] {
        &self.relations
    }

    /// A hash of a role that goes by its relation's name, since ids differ from one KB to the next.
    pub fn role_hash(&self, role: Role) -> u64 {
        hash::mix(self.name_hashes[role.relation.index()], role.is_object.into())
    }

    pub fn relation_id(&self, name: &str) -> Option<RelationId> {
        let index = self.relations.binary_search_by(|known| known.as_str().cmp(name)).ok()?;
        Some(RelationId(index as u32))
    }

    /// An entity that the KB lacks gives an empty node.
    pub fn node(&self, entity: EntityId) -> Node<'_> {
        let node =
            self.entities.get(&entity).map_or_else(Node::default, |entry| self.node_of(entry));
        let types =
            self.descriptions.get(&entity).map_or(&[][..], |description| &description.types);
        Node { types, digest: types.iter().copied().fold(node.digest, hash::mix), ..node }
    }

    pub fn has(&self, relation: RelationId, subject: EntityId, object: EntityId) -> bool {
        let role = Role { relation, is_object: false };
        self.node(subject).edges_to(object).iter().any(|edge| edge.role == role)
    }

    pub fn has_triple(&self, [relation, subject, object]: [&str; 3]) -> bool {
        let has = |relation| self.has(relation, EntityId::of(subject), EntityId::of(object));
        self.relation_id(relation).is_some_and(has)
    }

    /// An entity's id as the input gave it.
    pub fn name(&self, entity: EntityId) -> Option<&str> {
        self.entities.get(&entity).map(|entry| &*entry.name)
    }

    /// Each entity that has facts, with its id as the input gave it and without its types, in no particular order.
    pub fn entities(&self) -> impl Iterator<Item = (EntityId, &str, Node<'_>)> {
        self.entities.iter().map(|(&id, entry)| (id, &*entry.name, self.node_of(entry)))
    }

    /// Each entity that has a type, a name or another id, in no particular order.
    pub fn described_entities(&self) -> impl Iterator<Item = (EntityId, &str)> {
        self.descriptions.iter().map(|(&id, description)| (id, &*description.id))
    }

    /// Every fact as relation, subject and object, sorted.
    pub fn sorted_facts(&self) -> Vec<[&str; 3]> {
        let mut facts = Vec::with_capacity(self.fact_count());
        for (_, subject, node) in self.entities() {
            for edge in node.edges.iter().filter(|edge| !edge.role.is_object) {
                let relation = self.relations[edge.role.relation.index()].as_str();
                facts.push([relation, subject, &self.entities[&edge.other].name]);
            }
        }
        facts.par_sort_unstable();
        facts
    }

    pub fn to_facts(&self) -> Facts {
        let mut facts = Facts::default();
        self.sorted_facts()
            .into_iter()
            .chain(self.descriptions())
            .for_each(|fact| facts.push(fact));
        facts
    }

    fn node_of(&self, entry: &Entry) -> Node<'_> {
        Node {
            edges: &self.edges[entry.edges.clone()],
            roles: &self.roles[entry.roles.clone()],
            types: &[],
            digest: entry.digest,
        }
    }
}
