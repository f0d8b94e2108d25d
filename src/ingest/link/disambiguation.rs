//! Chooses which of the KB's entities a referent is, if any.

use rustc_hash::FxHashSet;

use super::anchor_statistics::WINDOW;
use super::gazetteer::{Entity, Gazetteer};
use super::names::{Agreement, Kind, NameFinder, PersonName, key_of, unqualified};
use super::referents::{Referent, Referents, years_differ};
use crate::text::english::given_names::given_name;
use crate::text::{Token, tokens};
use crate::util::EntityId;

/// The likeliest entity must have this share of the weight of all.
const MIN_CHANCE: f32 = 0.7;
/// The weight of an entity that is not known: for a name that is vouched for, for one that is not, and
/// for what may be an ordinary word or anybody's first name.
const UNKNOWN_IF_ATTESTED: f32 = 0.07;
const UNKNOWN: f32 = 0.35;
const UNKNOWN_IF_DOUBTFUL: f32 = 1.5;
/// A sense gains by these factors for each word and each entity around it that goes with it, up to three of each.
const WORD_GAIN: f32 = 2.2;
const ENTITY_GAIN: f32 = 2.5;
const MOST_GAINS: usize = 3;
/// And by this for being the page's subject, or for the year or the region that the text gives.
const TRAIT_GAIN: f32 = 40.0;
/// The words around so many of a referent's names count.
const NAMES_READ: usize = 3;
/// The lead in log-odds from which a kind rules out entities of another.
const SURE_KIND: f32 = 2.0;
/// The chance of a person whose name is spelled otherwise in the KB: with more that agrees, with
/// only the middle names differing, and with a nickname.
const SUPPORTED_VARIANT: f32 = 0.93;
const FULLER_VARIANT: f32 = 0.85;
const LOOSE_VARIANT: f32 = 0.5;
/// An entity with more neighbours is no evidence for any one of them.
const MAX_NEIGHBOURS: usize = 64;

#[derive(Clone, Copy)]
pub struct Sense {
    /// A place among the gazetteer's entities.
    pub entity: u32,
    pub chance: f32,
}

#[derive(Clone, Copy)]
pub enum Choice {
    Named(Sense),
    /// The KB has that person under another form of the name.
    Variant(Sense),
    /// The same, but too doubtful to act on.
    Proposal(Sense),
    /// The KB has the name, and the text does not tell which entity it means.
    Ambiguous,
    Unknown,
}

struct Disambiguator<'a, 'g> {
    referents: &'a Referents<'a, 'g>,
    gazetteer: &'a Gazetteer,
    finder: &'a NameFinder,
    title: EntityId,
    /// The document's entities that needed no others to be sure.
    sure: FxHashSet<u32>,
    /// The people whom the KB relates to the people among those.
    relatives: Vec<(u32, PersonName)>,
}

/// For each referent.
pub fn choose(referents: &Referents, gazetteer: &Gazetteer, finder: &NameFinder) -> Vec<Choice> {
    let document = referents.document;
    let title = EntityId::of(document.subject.as_deref().unwrap_or(&document.source.title));
    let mut disambiguator = Disambiguator {
        referents,
        gazetteer,
        finder,
        title,
        sure: FxHashSet::default(),
        relatives: Vec::new(),
    };
    let mut sure = Vec::new();
    for referent in &referents.all {
        if let Choice::Named(Sense { entity, .. }) | Choice::Variant(Sense { entity, .. }) =
            disambiguator.choose(referent)
        {
            sure.push((entity, referent.kind()));
        }
    }
    disambiguator.sure = sure.iter().map(|&(entity, _)| entity).collect();
    for (person, _) in
        sure.into_iter().filter(|&(_, kind)| kind == Kind::Person).take(MAX_NEIGHBOURS)
    {
        let neighbours = &gazetteer.entities[person as usize].neighbours;
        let unmentioned = neighbours.iter().filter(|neighbour| {
            neighbours.len() <= MAX_NEIGHBOURS && !disambiguator.sure.contains(neighbour)
        });
        let named: Vec<_> = unmentioned
            .filter_map(|&neighbour| Some((neighbour, disambiguator.person_name(neighbour)?)))
            .collect();
        disambiguator.relatives.extend(named);
    }
    referents.all.iter().map(|referent| disambiguator.choose(referent)).collect()
}

impl Disambiguator<'_, '_> {
    fn entity(&self, place: u32) -> &Entity {
        &self.gazetteer.entities[place as usize]
    }

    fn kind_of(&self, entity: &Entity) -> Option<Kind> {
        self.finder.kinds.kind_of_class(&entity.class)
    }

    fn person_name(&self, place: u32) -> Option<PersonName> {
        let entity = Some(self.entity(place))
            .filter(|entity| self.kind_of(entity).is_none_or(|kind| kind == Kind::Person))?;
        let name = unqualified(&entity.label).0;
        PersonName::of(&Vec::from_iter(tokens(name)), name)
    }

    fn choose(&self, referent: &Referent) -> Choice {
        match self.by_name(referent) {
            Choice::Unknown if referent.kind() == Kind::Person => self
                .as_relative(referent)
                .or_else(|| self.by_variant(referent))
                .unwrap_or(Choice::Unknown),
            choice => choice,
        }
    }

    /// Whether the text gives another year, region or kind than the entity has.
    fn rules_out(&self, referent: &Referent, entity: &Entity) -> bool {
        let kind = referent.kind();
        let is_other_kind = self.kind_of(entity).is_some_and(|of_entity| {
            of_entity != kind && [of_entity, kind].contains(&Kind::Person)
        }) && referent.scores.lead(kind) >= SURE_KIND
            && referent.spellings.is_empty();
        let region = Some(unqualified(&entity.label).1)
            .filter(|region| !region.is_empty() && !entity.label.ends_with(')'));
        let is_elsewhere = region.is_some_and(|region| {
            !region.contains(&referent.region) && self.gazetteer.is_region(&referent.region)
        });
        years_differ(referent.year, entity.year) || is_other_kind || is_elsewhere
    }

    fn by_name(&self, referent: &Referent) -> Choice {
        let Some(known) = referent.known else { return Choice::Unknown };
        let names = &self.referents.names;
        let words = self.referents.words_of(referent.names[0]);
        let is_first_name = words.len() == 1
            && !referent.is_subject
            && referent.kind() == Kind::Person
            && given_name(words[0]).is_some();
        let is_word = known.documents[1] == 0
            && referent.names.iter().all(|&name| names[name].is_doubtful)
            && self.finder.words.is_common(words[0]);
        let mut total = if is_first_name || is_word {
            UNKNOWN_IF_DOUBTFUL
        } else if known.is_attested {
            UNKNOWN_IF_ATTESTED
        } else {
            UNKNOWN
        };
        let mut best: Option<(u32, f32)> = None;
        for &(place, weight) in
            known.senses.iter().filter(|&&(place, _)| !self.rules_out(referent, self.entity(place)))
        {
            let weight = weight * self.gain(referent, place);
            total += weight;
            best = best.filter(|&(_, most)| most >= weight).or(Some((place, weight)));
        }
        match best {
            Some((entity, weight)) if weight >= MIN_CHANCE * total => {
                Choice::Named(Sense { entity, chance: weight / total })
            }
            Some(_) if !is_first_name && !referent.is_subject => Choice::Ambiguous,
            _ => Choice::Unknown,
        }
    }

    fn gain(&self, referent: &Referent, place: u32) -> f32 {
        let (entity, all) = (self.entity(place), &self.referents.tokens.all);
        let mut words = 0;
        if !entity.words.is_empty() {
            let around = referent.names.iter().take(NAMES_READ).flat_map(|&name| {
                let span = &self.referents.names[name].tokens;
                all[span.start.saturating_sub(WINDOW)..span.start]
                    .iter()
                    .chain(all[span.end..].iter().take(WINDOW))
            });
            words = around
                .filter(|token: &&Token| entity.words.binary_search(&token.stem).is_ok())
                .take(MOST_GAINS)
                .count();
        }
        let has_trait = referent.year.and(entity.year).is_some()
            || !referent.region.is_empty()
                && unqualified(&entity.label).1.contains(&referent.region)
            || referent.is_subject && self.title == EntityId::of(&entity.id);
        let gains = std::iter::repeat_n(WORD_GAIN, words)
            .chain(std::iter::repeat_n(ENTITY_GAIN, self.sure_neighbours(entity)));
        gains.chain(has_trait.then_some(TRAIT_GAIN)).product()
    }

    fn sure_neighbours(&self, entity: &Entity) -> usize {
        if entity.neighbours.len() < self.sure.len() {
            entity
                .neighbours
                .iter()
                .filter(|neighbour| self.sure.contains(neighbour))
                .take(MOST_GAINS)
                .count()
        } else {
            self.sure
                .iter()
                .filter(|other| entity.neighbours.binary_search(other).is_ok())
                .take(MOST_GAINS)
                .count()
        }
    }

    /// "His wife, Beatrice" is the Beatrice Rusk whom the KB relates to him, and so is "married Beatrice Otap".
    fn as_relative(&self, referent: &Referent) -> Option<Choice> {
        let is_introduced =
            referent.names.iter().any(|&name| self.referents.names[name].follows_relative);
        let lone_name = key_of(self.referents.words_of(referent.names[0]));
        let fits = |(place, relative): &&(u32, PersonName)| {
            let agrees = |spelling: &PersonName| {
                spelling.agreement(relative).is_some()
                    || spelling.is_maiden_name_of(relative)
                    || relative.is_maiden_name_of(spelling)
                    || is_introduced && spelling.first_name() == relative.first_name()
            };
            let is_named = if referent.spellings.is_empty() {
                lone_name == relative.first_name()
            } else {
                referent.spellings.iter().any(agrees)
            };
            is_named && !years_differ(referent.year, self.entity(*place).year)
        };
        let mut fitting = self.relatives.iter().filter(fits).map(|&(entity, _)| entity);
        let entity = fitting
            .next()
            .filter(|&entity| !referent.is_subject && fitting.all(|other| other == entity))?;
        Some(Choice::Variant(Sense { entity, chance: SUPPORTED_VARIANT }))
    }

    fn by_variant(&self, referent: &Referent) -> Option<Choice> {
        let mut found: Option<Sense> = None;
        for spelling in &referent.spellings {
            for &place in self.gazetteer.people_like(spelling).iter().take(MAX_NEIGHBOURS) {
                let entity = self.entity(place);
                let Some(name) =
                    self.person_name(place).filter(|_| !self.rules_out(referent, entity))
                else {
                    continue;
                };
                let Some(agreement) = spelling.agreement(&name) else { continue };
                let is_supported = referent.year.and(entity.year).is_some()
                    || self.sure_neighbours(entity) > 0 && !spelling.differs_in_generation(&name);
                let chance = match agreement {
                    _ if is_supported => SUPPORTED_VARIANT,
                    Agreement::Same | Agreement::Fuller => FULLER_VARIANT,
                    Agreement::Loose => LOOSE_VARIANT,
                };
                match found {
                    Some(earlier) if earlier.entity != place && earlier.chance == chance => {
                        return None;
                    }
                    Some(earlier) if earlier.chance >= chance => {}
                    _ => found = Some(Sense { entity: place, chance }),
                }
            }
        }
        found.map(|sense| {
            if sense.chance >= MIN_CHANCE {
                Choice::Variant(sense)
            } else {
                Choice::Proposal(sense)
            }
        })
    }
}
