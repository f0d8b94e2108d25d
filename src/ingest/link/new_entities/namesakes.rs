//! Sorts the descriptions that share a name into entities.

use std::cmp::Reverse;

use super::census::Sightings;
use super::description::{Description, NewEntity};
use crate::ingest::link::names::{Agreement, key_of, without_legal_form};
use crate::ingest::link::referents::years_differ;

/// The chance of a name that differs from its entity's others in the middle names alone.
const FULLER_NAME: f32 = 0.88;
/// No more entities are told apart under one name, which keeps the work linear.
const MAX_NAMESAKES: usize = 200;

/// Whether one place lies in another.
pub(super) type LiesIn<'a> = &'a dyn Fn(&str, &str) -> bool;

pub(super) struct Cluster<'a> {
    pub earlier: Option<&'a NewEntity>,
    pub members: Vec<Member<'a>>,
    /// Another cluster that it may be the same as.
    pub resembles: Option<usize>,
}

pub(super) struct Member<'a> {
    pub description: &'a Description,
    pub sightings: &'a Sightings,
    pub chance: f32,
}

impl<'a> Cluster<'a> {
    fn descriptions(&self) -> impl Iterator<Item = &'a Description> {
        let earlier = self.earlier.into_iter().flat_map(|entity| &entity.descriptions);
        earlier.chain(self.members.iter().map(|member| member.description))
    }

    fn documents(&self) -> u32 {
        self.members.iter().map(|member| member.sightings.documents).sum::<u32>()
            + u32::from(self.earlier.is_some())
    }

    /// The member that names it: a title, or else the commonest and the shortest.
    pub fn main_member(&self) -> Option<&Member<'a>> {
        self.members.iter().min_by_key(|Member { description, sightings, .. }| {
            (
                Reverse(sightings.is_title),
                Reverse(sightings.documents),
                description.name.len(),
                *description,
            )
        })
    }

    /// The best agreement with any of its descriptions, unless one of them is of somebody else.
    fn agreement(&self, description: &Description, lies_in: LiesIn) -> Option<Agreement> {
        self.descriptions().try_fold(Agreement::Loose, |best, other| {
            Some(best.max(agreement(description, other, lies_in)?))
        })
    }
}

fn agreement(one: &Description, other: &Description, lies_in: LiesIn) -> Option<Agreement> {
    let [here, there] = [&one.region, &other.region];
    let is_elsewhere = !here.is_empty()
        && !there.is_empty()
        && here != there
        && !lies_in(here, there)
        && !lies_in(there, here);
    if is_elsewhere || years_differ(one.year, other.year) {
        return None;
    }
    let Some((name, other_name)) = one.person_name().zip(other.person_name()) else {
        let [key, other_key] =
            [one, other].map(|description| key_of(without_legal_form(&description.words())));
        return (key == other_key).then_some(Agreement::Same);
    };
    let agreement = name.agreement(&other_name)?;
    Some(if one.year.and(other.year).is_some() { Agreement::Same } else { agreement })
}

/// The entities of earlier runs come first, and keep the descriptions that they had.
pub(super) fn cluster<'a>(
    earlier: &[&'a NewEntity],
    mut seen: Vec<(&'a Description, &'a Sightings)>,
    lies_in: LiesIn,
) -> Vec<Cluster<'a>> {
    let mut clusters: Vec<Cluster> = earlier
        .iter()
        .map(|&entity| Cluster { earlier: Some(entity), members: Vec::new(), resembles: None })
        .collect();
    // Those that tell most go first, so that a vague one cannot join two namesakes.
    seen.sort_by_key(|(description, sightings)| {
        let has_trait = description.year.is_some() || !description.region.is_empty();
        (
            Reverse(has_trait),
            Reverse(description.name.split(' ').count()),
            Reverse(sightings.documents),
        )
    });
    for (description, sightings) in seen {
        let agreements: Vec<Option<Agreement>> = clusters
            .iter()
            .take(MAX_NAMESAKES)
            .map(|cluster| cluster.agreement(description, lies_in))
            .collect();
        let agreeing = |wanted: Agreement| {
            Vec::from_iter((0..agreements.len()).filter(|&place| agreements[place] == Some(wanted)))
        };
        let [same, fuller, loose] =
            [Agreement::Same, Agreement::Fuller, Agreement::Loose].map(agreeing);
        let has_had_it = |cluster: &Cluster| {
            cluster.earlier.is_some_and(|entity| entity.descriptions.contains(description))
        };
        let likeliest =
            same.iter().copied().min_by_key(|&place| Reverse(clusters[place].documents()));
        let (place, chance) =
            match (clusters.iter().position(has_had_it).or(likeliest), &fuller[..]) {
                (Some(place), _) => {
                    let rivals: u32 = same
                        .iter()
                        .filter(|&&other| other != place)
                        .map(|&other| clusters[other].documents())
                        .sum();
                    let documents = clusters[place].documents();
                    (place, documents as f32 / (documents + rivals) as f32)
                }
                (None, &[only]) => (only, 1.0),
                (None, _) => {
                    let resembles = fuller.first().or(loose.first()).copied();
                    clusters.push(Cluster { earlier: None, members: Vec::new(), resembles });
                    (clusters.len() - 1, 1.0)
                }
            };
        clusters[place].members.push(Member { description, sightings, chance });
    }
    for cluster in &mut clusters {
        let Some(main) = cluster.main_member().map(|member| member.description) else { continue };
        for member in cluster
            .members
            .iter_mut()
            .filter(|member| agreement(member.description, main, lies_in) != Some(Agreement::Same))
        {
            member.chance *= FULLER_NAME;
        }
    }
    clusters
}
