//! Decides which entity each description means, and names the entities.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::census::{Census, Meaning, Sightings};
use super::description::{Description, NewEntity};
use super::merges::{Example, Merge, MergeVerdicts};
use super::namesakes::{Cluster, cluster};
use crate::ingest::link::gazetteer::Gazetteer;
use crate::ingest::link::names::key_of;
use crate::text::english::names::HIGH_OFFICES;
use crate::text::tokens;
use crate::util::hash::{self, mix};

/// The chance of a short form that always stood for the same elsewhere.
const SEEN_SHORT_FORM: f32 = 0.92;
/// That of a high office with a surname that only one person has.
const ONLY_BEARER: f32 = 0.8;
/// That of a merge which is proposed, and not made.
const PROPOSED: f32 = 0.5;
const MIN_TO_MERGE: f32 = 0.7;

#[derive(Clone, Serialize, Deserialize)]
pub struct Link {
    pub entity: String,
    pub chance: f32,
}

#[derive(Default, Serialize, Deserialize)]
pub struct NewEntities {
    /// By the description's key. One that is missing has its plain id.
    links: FxHashMap<u64, Link>,
    pub verdicts: MergeVerdicts,
    #[serde(skip)]
    entities: BTreeMap<String, NewEntity>,
    #[serde(skip)]
    earlier_ids: FxHashSet<String>,
    #[serde(skip)]
    merges: Vec<Merge>,
}

impl NewEntities {
    /// The `earlier` entities keep their ids.
    pub fn resolve(
        census: &Census,
        earlier: &[NewEntity],
        verdicts: MergeVerdicts,
        gazetteer: &Gazetteer,
    ) -> Self {
        let mut all = Self {
            entities: earlier.iter().map(|entity| (entity.id.clone(), entity.clone())).collect(),
            earlier_ids: earlier.iter().map(|entity| entity.id.clone()).collect(),
            verdicts,
            ..Self::default()
        };
        let mut earlier_by_group: FxHashMap<u64, Vec<&NewEntity>> = FxHashMap::default();
        for (entity, description) in
            earlier.iter().filter_map(|entity| Some((entity, entity.descriptions.first()?)))
        {
            earlier_by_group.entry(description.group()).or_default().push(entity);
        }
        let seen: Vec<_> = census.sightings.iter().collect();
        let regions: FxHashSet<(&str, &str)> = seen
            .iter()
            .map(|((_, description), _)| (&*description.name, &*description.region))
            .collect();
        for same in seen.chunk_by(|((one, _), _), ((other, _), _)| one == other) {
            let ((group, _), _) = same[0];
            let earlier = earlier_by_group.get(group).map_or(&[][..], Vec::as_slice);
            let members = same
                .iter()
                .map(|&((_, description), sightings)| (description, sightings))
                .collect();
            all.add_namesakes(&cluster(earlier, members, &|place, region| {
                regions.contains(&(place, region))
            }));
        }
        all.expand_short_forms(census, gazetteer);
        for ((description, entity), variant) in &census.variants {
            let entity = &gazetteer.entities[*entity as usize].id;
            all.note_merge(
                description.full_id(),
                entity,
                variant.chance,
                variant.is_linked,
                &variant.example,
            );
        }
        all
    }

    fn add_namesakes(&mut self, clusters: &[Cluster]) {
        // The best known gets the plain id.
        let mut order: Vec<usize> = (0..clusters.len()).collect();
        order.sort_by_key(|&place| {
            std::cmp::Reverse(
                clusters[place]
                    .main_member()
                    .map(|main| (main.sightings.is_title, main.sightings.documents)),
            )
        });
        let mut ids: Vec<String> = clusters
            .iter()
            .map(|cluster| cluster.earlier.map_or(String::new(), |entity| entity.id.clone()))
            .collect();
        for place in order {
            let Some(main) = clusters[place].main_member() else { continue };
            if ids[place].is_empty() {
                ids[place] = self.add_entity(main.description);
            }
            for member in &clusters[place].members {
                self.add_member(member.description, member.sightings, &ids[place], member.chance);
            }
        }
        for (cluster, id) in clusters.iter().zip(&ids) {
            if let Some((other, main)) = cluster.resembles.zip(cluster.main_member()) {
                self.note_merge(id.clone(), &ids[other], PROPOSED, false, &main.sightings.example);
            }
        }
    }

    /// Returns its id, which is the shortest that is free.
    fn add_entity(&mut self, description: &Description) -> String {
        let numbered = (2..).map(|number| format!("{}_({number})", description.plain_id()));
        let mut ids = [description.plain_id(), description.full_id()].into_iter().chain(numbered);
        let id = ids.find(|id| !self.entities.contains_key(id)).expect("the numbers do not end");
        let entity = NewEntity {
            id: id.clone(),
            label: description.name.clone(),
            kind: description.kind,
            aliases: BTreeSet::new(),
            descriptions: BTreeSet::new(),
        };
        self.entities.insert(id.clone(), entity);
        id
    }

    fn add_member(
        &mut self,
        description: &Description,
        sightings: &Sightings,
        id: &str,
        chance: f32,
    ) {
        let name = description.full_id();
        if self.verdicts.is_wrong(&name, id) {
            if let Some(entity) = self.entities.get_mut(id) {
                entity.descriptions.remove(description);
                entity.aliases.retain(|alias| {
                    *alias != description.name && !sightings.aliases.contains(alias)
                });
            }
            let apart =
                if self.entities.contains_key(&name) { name } else { self.add_entity(description) };
            return self.set_link(description, sightings, &apart, 1.0);
        }
        if chance < 1.0 {
            self.note_merge(name, id, chance, true, &sightings.example);
        }
        self.set_link(description, sightings, id, chance);
    }

    fn set_link(
        &mut self,
        description: &Description,
        sightings: &Sightings,
        id: &str,
        chance: f32,
    ) {
        if let Some(entity) = self.entities.get_mut(id) {
            let names = sightings.aliases.iter().chain([&description.name]);
            entity.aliases.extend(names.filter(|&name| *name != entity.label).cloned());
            if entity.descriptions.first().is_none_or(|first| first.group() == description.group())
            {
                entity.descriptions.insert(description.clone());
            }
        }
        self.links.insert(description.key(), Link { entity: id.into(), chance });
    }

    fn note_merge(
        &mut self,
        name: String,
        entity: &str,
        chance: f32,
        is_made: bool,
        example: &Example,
    ) {
        if name != entity
            && !self.verdicts.is_wrong(&name, entity)
            && self.verdicts.confirmed(&name).is_none()
        {
            self.merges.push(Merge {
                name,
                entity: entity.into(),
                chance,
                is_made,
                example: example.clone(),
            });
        }
    }

    fn expand_short_forms(&mut self, census: &Census, gazetteer: &Gazetteer) {
        let mut bearers: FxHashMap<u64, Option<String>> = FxHashMap::default();
        for (description, name) in census
            .sightings
            .keys()
            .filter_map(|(_, description)| Some((description, description.person_name()?)))
        {
            let id = self.link(description).entity;
            bearers
                .entry(name.surname)
                .and_modify(|only| drop(only.take_if(|only| *only != id)))
                .or_insert(Some(id));
        }
        for ((_, description), sightings) in &census.sightings {
            let Some(form) = description.short_form() else { continue };
            let expansion = match census.short_forms.get(&form) {
                Some(meanings) => self.usual_meaning(meanings, gazetteer),
                None => only_bearer(description, &bearers, gazetteer),
            };
            match expansion {
                Some(Link { entity, chance }) if chance < MIN_TO_MERGE => self.note_merge(
                    description.full_id(),
                    &entity,
                    chance,
                    false,
                    &sightings.example,
                ),
                Some(Link { entity, chance })
                    if !self.verdicts.is_wrong(&description.full_id(), &entity) =>
                {
                    self.add_member(description, sightings, &entity, chance)
                }
                _ => {}
            }
        }
    }

    fn usual_meaning(
        &self,
        meanings: &BTreeMap<Meaning, u32>,
        gazetteer: &Gazetteer,
    ) -> Option<Link> {
        let mut documents: BTreeMap<String, u32> = BTreeMap::new();
        for (meaning, count) in meanings {
            let id = match meaning {
                Meaning::Known(entity) => gazetteer.entities[*entity as usize].id.clone(),
                Meaning::New(description) => self.link(description).entity,
            };
            *documents.entry(id).or_default() += count;
        }
        let all: u32 = documents.values().sum();
        let (entity, count) = documents.into_iter().max_by_key(|&(_, count)| count)?;
        Some(Link { entity, chance: SEEN_SHORT_FORM * count as f32 / all as f32 })
    }

    pub fn link(&self, description: &Description) -> Link {
        let link = self
            .links
            .get(&description.key())
            .cloned()
            .unwrap_or_else(|| Link { entity: description.plain_id(), chance: 1.0 });
        let confirmed = self
            .verdicts
            .confirmed(&link.entity)
            .or_else(|| self.verdicts.confirmed(&description.full_id()));
        confirmed.map_or(link, |entity| Link { entity: entity.into(), chance: 1.0 })
    }

    pub fn digest(&self) -> u64 {
        let of_link = |(&key, link): (&u64, &Link)| {
            mix(mix(key, hash::text(&link.entity)), link.chance.to_bits().into())
        };
        self.links
            .iter()
            .map(of_link)
            .fold(hash::text(&format!("{:?}", self.verdicts)), |sum, digest| sum ^ digest)
    }

    /// The merges that bear on some entities.
    pub fn merges_of(&self, is_wanted: impl Fn(&str) -> bool) -> impl Iterator<Item = &Merge> {
        self.merges.iter().filter(move |merge| {
            is_wanted(&merge.entity) && merge.is_made || is_wanted(&merge.name)
        })
    }

    /// Some entities, and all those of earlier runs, whose ids stay taken.
    pub fn entities(&self, is_wanted: impl Fn(&str) -> bool) -> Vec<NewEntity> {
        let is_kept = |entity: &&NewEntity| {
            !entity.descriptions.is_empty()
                && (is_wanted(&entity.id) || self.earlier_ids.contains(&entity.id))
        };
        self.entities.values().filter(is_kept).cloned().collect()
    }
}

/// The one person, in the KB or in the corpus, whom a title and a surname can mean.
fn only_bearer(
    description: &Description,
    in_corpus: &FxHashMap<u64, Option<String>>,
    gazetteer: &Gazetteer,
) -> Option<Link> {
    let (title, surname) = (tokens(&description.qualifier).next()?, key_of(&description.words()));
    let entity = match (gazetteer.only_bearer(surname), in_corpus.get(&surname)) {
        (Some(known), None) => gazetteer.entities[known? as usize].id.clone(),
        (None, Some(new)) => new.clone()?,
        _ => return None,
    };
    Some(Link { entity, chance: if title.is_any(HIGH_OFFICES) { ONLY_BEARER } else { PROPOSED } })
}
