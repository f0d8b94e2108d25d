//! The sentences and the premises that together give an inferred fact.

use std::ops::Range;

use super::features::Path;
use super::graph::{DocumentGraph, Entity, EntityMention};
use crate::dataset::align::{Label, Targets};
use crate::model::prediction::{Evidence, Premise};
use crate::text::is_pronoun;

const FOUND_BY: &str = "document";

pub(super) struct Derivation<'a> {
    graph: &'a DocumentGraph<'a>,
    /// In the pair's order.
    entities: [&'a Entity<'a>; 2],
    label: Label,
    path: Option<Path>,
    /// Places among the section's, in the order of the text. There are at most three.
    sentences: Vec<usize>,
}

impl<'a> Derivation<'a> {
    pub fn new(
        graph: &'a DocumentGraph,
        places: [usize; 2],
        label: Label,
        path: Option<Path>,
    ) -> Self {
        let entities = places.map(|place| &graph.entities[place]);
        let steps = path.iter().flat_map(|path| path.0);
        let mut derivation = Self {
            graph,
            entities,
            label,
            path,
            sentences: steps.filter_map(|edge| edge.sentence).collect(),
        };
        // The topic comes last, since it has the most mentions to choose from.
        let (one, other) = if entities[0].is_topic {
            (entities[1], entities[0])
        } else {
            (entities[0], entities[1])
        };
        derivation.add_sentence_of(one, |place| other.distance_from(place));
        let chosen: Vec<u32> = derivation
            .sentences
            .iter()
            .map(|&sentence| graph.section.sentences[sentence].place)
            .collect();
        derivation.add_sentence_of(other, |place| {
            chosen.iter().map(|chosen| chosen.abs_diff(place)).min().unwrap_or(0)
        });
        derivation.sentences.sort_unstable();
        derivation.sentences.dedup();
        derivation
    }

    /// Adds the nearest one that mentions an entity, unless some sentence does already.
    fn add_sentence_of(&mut self, entity: &'a Entity, distance: impl Fn(u32) -> u32) {
        if self.mentions_of(entity).next().is_none() {
            let rank = |mention: &&EntityMention| {
                let distance = distance(mention.place);
                // The topic is best shown by the sentence that introduces it.
                (
                    distance > 0,
                    distance > 0 && self.is_pronoun(mention),
                    if entity.is_topic { 0 } else { distance },
                )
            };
            self.sentences
                .extend(entity.mentions.iter().min_by_key(rank).map(|mention| mention.sentence));
        }
    }

    fn is_pronoun(&self, mention: &EntityMention) -> bool {
        is_pronoun(
            &self.graph.section.sentences[mention.sentence].text[self.graph.link(mention).bytes()],
        )
    }

    fn mentions_of(&self, entity: &'a Entity) -> impl Iterator<Item = &'a EntityMention> {
        entity.mentions.iter().filter(|mention| self.sentences.contains(&mention.sentence))
    }

    /// That both entities are linked rightly in these sentences.
    pub fn link_chance(&self) -> f64 {
        let chance = |mention: &EntityMention| {
            self.graph.section.sentences[mention.sentence].link_chances[mention.link]
        };
        let best =
            self.entities.map(|entity| self.mentions_of(entity).map(chance).fold(0.0, f32::max));
        (best[0] * best[1]).into()
    }

    /// The one about the subject comes first.
    pub fn premises(&self, targets: &Targets) -> Vec<Premise> {
        let Some(Path(steps)) = self.path else { return Vec::new() };
        let premise = |side: usize| {
            let label = Label { target: steps[side].target, reversed: steps[side].is_object };
            let [subject, object] = label
                .arrange([self.entities[side].name, self.graph.entities[steps[side].other].name]);
            Premise {
                relation: targets.of(label).relation.clone(),
                subject: subject.into(),
                object: object.into(),
                in_kb: steps[side].is_listed,
            }
        };
        self.label.arrange([0, 1]).map(premise).into()
    }

    pub fn evidence(&self) -> Vec<Evidence> {
        let section = &self.graph.section;
        let evidence = |&place: &usize| {
            let sentence = &section.sentences[place];
            let bytes_of = |entity: &'a Entity, taken: &Range<usize>| {
                let here = entity.mentions.iter().filter(|mention| mention.sentence == place);
                let mut spans = here.map(|mention| self.graph.link(mention).bytes());
                spans
                    .find(|bytes| bytes.end <= taken.start || taken.end <= bytes.start)
                    .unwrap_or(0..0)
            };
            let [subject, object] = self.label.arrange(self.entities);
            let subject = bytes_of(subject, &(0..0));
            let roles = [subject.clone(), bytes_of(object, &subject)];
            Evidence {
                found_by: vec![FOUND_BY.into()],
                ..Evidence::new(
                    sentence.text,
                    sentence.offset,
                    roles,
                    section.source_of(sentence).map(String::from),
                )
            }
        };
        self.sentences.iter().map(evidence).collect()
    }
}
