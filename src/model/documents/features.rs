//! What the document's model is told about a pair. The KB's facts about the pair itself are left out.

use super::graph::{DocumentGraph, Edge, Entity, EntityMention, STATED};
use crate::dataset::features::Vocabulary;
use crate::model::stacker::{BIAS_ROW, Input};
use crate::util::hash::mix;

/// A listed fact with this chance by its sentence counts as one that the text gives too.
const WORDED: f32 = 0.1;
/// From this chance, a fact tells what role an entity plays.
const LIKELY: f32 = 0.3;
/// The words around so many of an entity's mentions count, the nearest to the other entity first.
const MENTIONS_READ: usize = 2;
/// Many features of one sort are on at once, so each counts for less.
const MINOR: f32 = 0.5;
const MEDIUM: f32 = 0.7;

/// A new document has no facts in the KB, so the model learns to score with and without them.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum View {
    Text,
    WithKb,
}

#[derive(Clone, Copy)]
pub(super) struct Feature {
    /// Its hash when the pair's first entity is the subject, and when its second is. Once encoded, its rows.
    pub keys: [u32; 2],
    value: f32,
    /// None if it holds in both.
    view: Option<View>,
}

/// Two facts that tie the pair's entities to a third, each as one of those sees it.
#[derive(Clone, Copy)]
pub(super) struct Path(pub [Edge; 2]);

#[derive(Clone, Copy)]
enum Sort {
    Kinds = 1,
    KindsAndTopic,
    TopicAndDistance,
    KindsAndDistance,
    Order,
    Stated,
    StatedLog,
    Mentions,
    FirstSentence,
    Rank,
    LastWord,
    FirstWord,
    HoldsName,
    SameLastWord,
    WordBefore,
    TwoBefore,
    ThreeBefore,
    WordAfter,
    TwoAfter,
    LongWord,
    LongWordAndNext,
    Role,
    ListedRole,
    RoleWithTopic,
    NextInList,
    Path,
    ListedPath,
}

const NO_ROW: u32 = u32::MAX;

impl Edge {
    fn is_known_in(self, view: View) -> bool {
        self.is_listed && view == View::WithKb
    }

    fn strength(self, view: View) -> f32 {
        if self.is_known_in(view) { 1.0 } else { self.truth }
    }
}

impl Path {
    /// The strongest first. The text gives at least one step of each.
    pub fn all(graph: &DocumentGraph, [first, second]: [usize; 2], view: View) -> Vec<Self> {
        let is_step = |edge: &&Edge| edge.strength(view) >= STATED;
        let mut paths = Vec::new();
        for &near in graph.entities[first].edges.iter().filter(is_step) {
            let far = graph.entities[second].edges_to(near.other).iter().filter(is_step);
            paths.extend(
                far.filter(|far| near.truth.max(far.truth) >= WORDED).map(|&far| Self([near, far])),
            );
        }
        let rank = |path: &Self| (path.strength(view), path.strength(View::Text));
        paths.sort_by(|a, b| rank(b).partial_cmp(&rank(a)).expect("chances are numbers"));
        paths
    }

    fn strength(self, view: View) -> f32 {
        self.0[0].strength(view) * self.0[1].strength(view)
    }

    pub fn roles(self) -> [u64; 2] {
        self.0.map(Edge::role)
    }
}

impl View {
    pub const BOTH: [Self; 2] = [Self::Text, Self::WithKb];

    /// The KB counts only where it gives a step of some path.
    pub fn of(graph: &DocumentGraph, places: [usize; 2]) -> Self {
        let paths = Path::all(graph, places, Self::WithKb);
        if paths.iter().flat_map(|path| path.0).any(|edge| edge.is_listed) {
            Self::WithKb
        } else {
            Self::Text
        }
    }
}

pub(super) struct Describer<'a> {
    graph: &'a DocumentGraph<'a>,
    places: [usize; 2],
    features: &'a mut Vec<Feature>,
    view: Option<View>,
}

impl<'a> Describer<'a> {
    /// Replaces `features` with the pair's, in each view that comes with its paths.
    pub fn describe(
        graph: &'a DocumentGraph,
        places: [usize; 2],
        views: &[(View, &[Path])],
        features: &'a mut Vec<Feature>,
    ) {
        features.clear();
        let mut describer = Self { graph, places, features, view: None };
        describer.add_pair();
        for side in [0, 1] {
            describer.add_entity(side);
        }
        for &(view, paths) in views {
            describer.view = Some(view);
            for side in [0, 1] {
                describer.add_roles(side, view);
                describer.add_list(side, view);
            }
            paths.iter().for_each(|&path| describer.add_path(path, view));
        }
        // Of equal features, the strongest counts.
        let key = |feature: &Feature| (feature.view, feature.keys);
        describer
            .features
            .sort_unstable_by(|a, b| key(a).cmp(&key(b)).then(b.value.total_cmp(&a.value)));
        describer.features.dedup_by_key(|feature| key(feature));
    }

    fn entity(&self, side: usize) -> &'a Entity<'a> {
        &self.graph.entities[self.places[side]]
    }

    /// `details` are those for each order of the pair.
    fn add(&mut self, sort: Sort, details: [u64; 2], value: f32) {
        let keys = details.map(|detail| mix(sort as u64, detail) as u32);
        self.features.push(Feature { keys, value, view: self.view });
    }

    /// One that tells of one entity, which is the subject in one order and the object in the other.
    fn add_for(&mut self, side: usize, sort: Sort, detail: u64, value: f32) {
        self.add(sort, [side, 1 - side].map(|role| mix(role as u64, detail)), value);
    }

    fn add_pair(&mut self) {
        let [first, second] = [0, 1].map(|side| self.entity(side));
        let orders = [(first, second), (second, first)];
        let distance: u64 = match first.distance_to(second) {
            near @ 0..3 => near.into(),
            3..5 => 3,
            _ => 4,
        };
        let kinds = orders.map(|(subject, object)| mix(subject.kind, object.kind));
        let topics = orders
            .map(|(subject, object)| u64::from(subject.is_topic) + 2 * u64::from(object.is_topic));
        let is_earlier =
            orders.map(|(subject, object)| subject.first_mention() < object.first_mention());
        self.add(Sort::Kinds, kinds, 1.0);
        self.add(Sort::KindsAndTopic, [0, 1].map(|order| mix(kinds[order], topics[order])), 1.0);
        self.add(Sort::TopicAndDistance, topics.map(|topic| mix(topic, distance)), 1.0);
        self.add(Sort::KindsAndDistance, kinds.map(|kinds| mix(kinds, distance)), 1.0);
        self.add(
            Sort::Order,
            is_earlier.map(|is_earlier| mix(is_earlier.into(), distance.min(1))),
            1.0,
        );
        if !first.words.is_empty() && first.words.last() == second.words.last() {
            self.add(Sort::SameLastWord, kinds, 1.0);
        }
        for edge in first.edges_to(self.places[1]).iter().filter(|edge| edge.sentence.is_some()) {
            let (subject, target) = (usize::from(edge.is_object), edge.target.into());
            self.add_for(subject, Sort::Stated, target, edge.truth);
            self.add_for(
                subject,
                Sort::StatedLog,
                target,
                MEDIUM * (1.0 + libm::log10f(edge.truth) / 2.0),
            );
        }
    }

    fn add_entity(&mut self, side: usize) {
        let (entity, other) = (self.entity(side), self.entity(1 - side));
        let typed = |count: usize| mix(entity.kind, count.min(8).ilog2().into());
        self.add_for(side, Sort::Mentions, typed(entity.mentions.len()), 1.0);
        self.add_for(side, Sort::FirstSentence, typed(entity.mentions[0].place as usize + 1), 1.0);
        self.add_for(
            side,
            Sort::Rank,
            mix(mix(entity.kind, entity.rank.min(3) as u64), other.is_topic.into()),
            1.0,
        );
        if let [first, .., _] = entity.words[..] {
            self.add_for(side, Sort::FirstWord, first, MINOR);
        }
        if let Some(&last) = entity.words.last() {
            self.add_for(side, Sort::LastWord, last, MEDIUM);
        }
        if !other.words.is_empty() && other.words.iter().all(|word| entity.words.contains(word)) {
            self.add_for(side, Sort::HoldsName, mix(entity.kind, other.kind), 1.0);
        }
        if !entity.is_topic {
            let mut mentions: Vec<&EntityMention> = entity.mentions.iter().collect();
            mentions.sort_by_key(|mention| other.distance_from(mention.place));
            mentions
                .into_iter()
                .take(MENTIONS_READ)
                .for_each(|mention| self.add_context(side, mention));
        }
    }

    /// "Born in" and "directed by" mostly speak of the topic, wherever they stand.
    fn add_context(&mut self, side: usize, mention: &EntityMention) {
        let (kind, is_beside_topic) = (self.entity(side).kind, self.entity(1 - side).is_topic);
        let EntityMention { before, after, .. } = mention;
        for (sort, words) in [
            (Sort::WordBefore, &before[..1]),
            (Sort::TwoBefore, &before[..2]),
            (Sort::WordAfter, &after[..1]),
            (Sort::TwoAfter, &after[..]),
        ] {
            self.add_for(
                side,
                sort,
                words.iter().copied().fold(is_beside_topic.into(), mix),
                MINOR,
            );
        }
        if !is_beside_topic {
            return;
        }
        self.add_for(side, Sort::ThreeBefore, before.iter().copied().fold(0, mix), MINOR);
        for (steps, &word) in mention.long_words_before.iter().enumerate() {
            self.add_for(side, Sort::LongWord, mix(kind, word), MINOR / (1.0 + steps as f32 / 2.0));
            if steps == 0 {
                self.add_for(side, Sort::LongWordAndNext, mix(mix(kind, word), before[0]), MINOR);
            }
        }
    }

    fn add_roles(&mut self, side: usize, view: View) {
        let partner = self.places[1 - side];
        for &edge in &self.entity(side).edges {
            if edge.other != partner && edge.strength(view) >= LIKELY {
                let sort = if edge.is_known_in(view) { Sort::ListedRole } else { Sort::Role };
                let value = MEDIUM * edge.strength(view);
                self.add_for(side, sort, edge.role(), value);
                if self.graph.entities[edge.other].is_topic {
                    self.add_for(side, Sort::RoleWithTopic, edge.role(), value);
                }
            }
        }
    }

    /// What holds for one item of a list mostly holds for the next.
    fn add_list(&mut self, side: usize, view: View) {
        let (entity, partner) = (self.entity(side), self.entity(1 - side));
        for &edge in partner
            .edges
            .iter()
            .filter(|edge| edge.strength(view) >= STATED && edge.truth >= WORDED)
        {
            if entity.next_in_list >> edge.other & 1 == 1 {
                self.add_for(side, Sort::NextInList, edge.role(), edge.strength(view));
            }
        }
    }

    fn add_path(&mut self, path: Path, view: View) {
        let [near, far] = path.roles();
        let roles = [mix(near, far), mix(far, near)];
        self.add(Sort::Path, roles, path.strength(view));
        let listed_steps = path.0.iter().filter(|edge| edge.is_known_in(view)).count() as u64;
        if listed_steps > 0 {
            self.add(
                Sort::ListedPath,
                roles.map(|roles| mix(roles, listed_steps)),
                path.strength(view),
            );
        }
    }
}

/// Turns the features' hashes into rows, and drops those that have none.
pub(super) fn encode(features: &mut Vec<Feature>, vocabulary: &Vocabulary) {
    features.retain_mut(|feature| {
        feature.keys = feature
            .keys
            .map(|key| vocabulary.row(key).map_or(NO_ROW, |row| BIAS_ROW as u32 + 1 + row));
        feature.keys != [NO_ROW; 2]
    });
}

/// Replaces `inputs` with the encoded features of one view and order.
pub(super) fn gather(features: &[Feature], view: View, reversed: bool, inputs: &mut Vec<Input>) {
    inputs.clear();
    inputs.push(Input { row: BIAS_ROW, value: 1.0 });
    for feature in features.iter().filter(|feature| feature.view.is_none_or(|only| only == view)) {
        let row = feature.keys[usize::from(reversed)];
        if row != NO_ROW {
            inputs.push(Input { row: row as usize, value: feature.value });
        }
    }
}
