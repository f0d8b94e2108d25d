//! A section's entities, and what its sentences and the KB say of their pairs.

use rustc_hash::FxHashSet;

use crate::dataset::align::{Bag, Bags, Label, Labeller};
use crate::ingest::corpus::{
    AnalysedDocument, AnalysedSentence, Batch, Mention, PackedSection, Section,
};
use crate::ingest::kb::Kb;
use crate::ingest::link::Kind;
use crate::ml::encoder::EncoderError;
use crate::model::Model;
use crate::model::nested_places::JOINT;
use crate::model::prediction::{Scorer, StatedFacts};
use crate::text::{Shape, is_pronoun};
use crate::util::hash::{self, mix};
use crate::util::{EntityId, Pair};

/// From this chance, a sentence states a fact. Such a fact is mostly published, and so can be a premise.
pub(super) const STATED: f32 = 0.7;
/// A content word has at least so many letters.
const LONG_WORD: u32 = 4;

pub(super) struct DocumentGraph<'a> {
    pub section: Section<'a>,
    /// In the order of their ids, so that the first of two is the first of their pair. Only those
    /// that an asserted sentence mentions.
    pub entities: Vec<Entity<'a>>,
    /// The pairs that some sentence doubts, or that a rule vetoes.
    pub doubted: FxHashSet<Pair>,
}

pub(super) struct Entity<'a> {
    pub id: EntityId,
    pub name: &'a str,
    /// The hash of its type.
    pub kind: u64,
    pub is_topic: bool,
    /// How many others of its type come before it.
    pub rank: usize,
    /// In the order of the text.
    pub mentions: Vec<EntityMention>,
    /// The hashes of the words of its first mention that is no pronoun.
    pub words: Vec<u64>,
    /// Sorted by the other entity.
    pub edges: Vec<Edge>,
    /// A bit for each entity to which a stated fact ties it.
    neighbours: u64,
    /// One for each to which the KB ties it.
    listed_neighbours: u64,
    /// And one for each of its type that stands next to it, with no more than a comma or a word between.
    pub next_in_list: u64,
}

/// A mention with the hashes of the words around it, the nearest first. Another mention counts as one word.
pub(super) struct EntityMention {
    /// Places among the section's sentences, and among that sentence's links.
    pub sentence: usize,
    pub link: usize,
    /// Its sentence's place in the whole document.
    pub place: u32,
    pub before: [u64; 3],
    pub after: [u64; 2],
    pub long_words_before: Vec<u64>,
}

/// A possible fact as one of its entities sees it.
#[derive(Clone, Copy)]
pub(super) struct Edge {
    pub other: usize,
    pub target: u16,
    pub is_object: bool,
    /// Its chance by the section's sentences.
    pub truth: f32,
    /// The clearest of those.
    pub sentence: Option<usize>,
    pub is_listed: bool,
}

impl Edge {
    pub fn role(self) -> u64 {
        2 * u64::from(self.target) + u64::from(self.is_object)
    }
}

impl Entity<'_> {
    pub fn edges_to(&self, other: usize) -> &[Edge] {
        let rest = &self.edges[self.edges.partition_point(|edge| edge.other < other)..];
        &rest[..rest.iter().take_while(|edge| edge.other == other).count()]
    }

    /// In sentences.
    pub fn distance_from(&self, place: u32) -> u32 {
        self.mentions.iter().map(|mention| mention.place.abs_diff(place)).min().unwrap_or(u32::MAX)
    }

    pub fn distance_to(&self, other: &Self) -> u32 {
        self.mentions
            .iter()
            .map(|mention| other.distance_from(mention.place))
            .min()
            .unwrap_or(u32::MAX)
    }

    /// Whether a third entity is tied to both, and to one of them by the text.
    pub fn has_path_to(&self, other: &Self) -> bool {
        self.neighbours & (other.neighbours | other.listed_neighbours)
            | self.listed_neighbours & other.neighbours
            != 0
    }

    pub fn first_mention(&self) -> (usize, usize) {
        (self.mentions[0].sentence, self.mentions[0].link)
    }
}

impl<'a> DocumentGraph<'a> {
    /// Scores the sections' sentences together, since encoders are faster so.
    pub fn of_all(
        sections: &[&'a PackedSection],
        model: &Model,
        kb: &Kb,
    ) -> Result<Vec<Self>, EncoderError> {
        let (mut graphs, mut all_bags, mut asserted) = (Vec::new(), Vec::new(), Vec::new());
        for section in sections.iter().map(|packed| packed.unpack()) {
            let (document, mut batch) = (section.analysed(), Batch::default());
            batch.add(&document, &[]);
            all_bags.push(Bags::group(vec![batch]));
            asserted.push(Vec::from_iter(document.sentences.iter().map(is_asserted)));
            let entities = entities_of(&document, &section);
            graphs.push(Self { section, entities, doubted: FxHashSet::default() });
        }
        let bags: Vec<Bag> = all_bags.iter().flat_map(Bags::iter).collect();
        let scorer = Scorer::new(model, kb).without_verifier();
        let mut stated = scorer.score(&bags, |scores| Ok(scores.stated_facts()))?.into_iter();
        let labeller = Labeller::new(kb, &model.targets);
        for ((graph, bags), asserted) in graphs.iter_mut().zip(&all_bags).zip(&asserted) {
            for (&pair, facts) in bags.pairs().iter().zip(&mut stated) {
                graph.add_stated(pair, facts, asserted);
            }
            graph.add_listed(&labeller, kb);
        }
        Ok(graphs)
    }

    pub fn pair(&self, [first, second]: [usize; 2]) -> Pair {
        Pair::new(self.entities[first].id, self.entities[second].id)
    }

    /// The places of each pair's entities, unless it is doubted.
    pub fn pairs(&self) -> impl Iterator<Item = [usize; 2]> {
        let all = (0..self.entities.len())
            .flat_map(|second| (0..second).map(move |first| [first, second]));
        all.filter(|&places| self.doubted.is_empty() || !self.doubted.contains(&self.pair(places)))
    }

    /// The KB's facts about a pair.
    pub fn listed(&self, [first, second]: [usize; 2]) -> impl Iterator<Item = Label> {
        let edges = self.entities[first].edges_to(second).iter().filter(|edge| edge.is_listed);
        edges.map(|edge| Label { target: edge.target, reversed: edge.is_object })
    }

    /// The chance that the sentences alone give a fact.
    pub fn stated_truth(&self, [first, second]: [usize; 2], label: Label) -> f32 {
        let is_it = |edge: &&Edge| (edge.target, edge.is_object) == (label.target, label.reversed);
        self.entities[first].edges_to(second).iter().find(is_it).map_or(0.0, |edge| edge.truth)
    }

    /// The places that stand with one in a phrase such as "Tarn, Lomia", each with whether it is the outer.
    pub fn places_beside(&self, place: usize) -> impl Iterator<Item = (usize, bool)> {
        let is_place =
            |entity: &Entity| Kind::named(self.link(&entity.mentions[0]).kind) == Kind::Place;
        let entity = &self.entities[place];
        let lies_in = move |inner: &Entity, outer: &Entity| {
            inner.mentions.iter().any(|first| {
                let text = self.section.sentences[first.sentence].text;
                let mut seconds =
                    outer.mentions.iter().filter(|second| second.sentence == first.sentence);
                seconds.any(|second| {
                    text.get(self.link(first).end as usize..self.link(second).start as usize)
                        == Some(JOINT)
                })
            })
        };
        let others = self
            .entities
            .iter()
            .enumerate()
            .filter(move |(_, other)| is_place(entity) && is_place(other));
        let beside =
            others.filter(move |(_, other)| lies_in(entity, other) || lies_in(other, entity));
        beside.map(move |(place, other)| (place, lies_in(entity, other)))
    }

    pub fn link(&self, mention: &EntityMention) -> &Mention<&'a str> {
        &self.section.sentences[mention.sentence].links[mention.link]
    }

    fn add_stated(&mut self, pair: Pair, stated: StatedFacts, asserted: &[bool]) {
        if stated.is_doubted {
            self.doubted.insert(pair);
            return;
        }
        let place_of = |id| self.entities.binary_search_by_key(&id, |entity| entity.id).ok();
        let [Some(first), Some(second)] = pair.entities().map(place_of) else { return };
        for fact in stated.facts {
            let sentence =
                self.section.sentences.partition_point(|sentence| sentence.offset <= fact.offset)
                    - 1;
            if asserted[sentence] {
                self.add_edge([first, second], fact.label, fact.truth, Some(sentence));
            }
        }
    }

    /// Also sorts the edges.
    fn add_listed(&mut self, labeller: &Labeller, kb: &Kb) {
        let is_known = |&place: &usize| !kb.node(self.entities[place].id).edges.is_empty();
        let known: Vec<usize> = (0..self.entities.len()).filter(is_known).collect();
        let mut labels = Vec::new();
        for (index, &second) in known.iter().enumerate() {
            for &first in &known[..index] {
                labeller.label(self.pair([first, second]), &mut labels);
                labels.iter().for_each(|&label| self.add_edge([first, second], label, 0.0, None));
            }
        }
        for entity in &mut self.entities {
            entity.edges.sort_by_key(|edge| (edge.other, edge.role()));
            entity.edges.dedup_by(|listed, stated| {
                let is_same = (listed.other, listed.role()) == (stated.other, stated.role());
                stated.is_listed |= is_same;
                is_same
            });
        }
    }

    /// One without a sentence is the KB's.
    fn add_edge(&mut self, places: [usize; 2], label: Label, truth: f32, sentence: Option<usize>) {
        let [subject, object] = label.arrange(places);
        for (entity, other, is_object) in [(subject, object, false), (object, subject, true)] {
            let entity = &mut self.entities[entity];
            let is_listed = sentence.is_none();
            entity.edges.push(Edge {
                other,
                target: label.target,
                is_object,
                truth,
                sentence,
                is_listed,
            });
            entity.neighbours |= u64::from(truth >= STATED) << other;
            entity.listed_neighbours |= u64::from(is_listed) << other;
        }
    }
}

/// Nothing is inferred from a sentence that negates or doubts anything.
fn is_asserted(sentence: &AnalysedSentence) -> bool {
    sentence.analysis.scopes().is_empty()
}

fn entities_of<'a>(document: &AnalysedDocument<'a>, section: &Section) -> Vec<Entity<'a>> {
    let (mut entities, topic) = (Vec::<Entity>::new(), EntityId::of(section.topic));
    for (index, sentence) in
        document.sentences.iter().enumerate().filter(|(_, sentence)| is_asserted(sentence))
    {
        let words = words_of(sentence);
        for (link, (mention, tokens)) in
            sentence.links.iter().zip(&sentence.analysis.mentions).enumerate()
        {
            let (id, kind) = (EntityId::of(mention.entity), hash::text(mention.kind));
            let place =
                entities.iter().position(|entity| entity.id == id).unwrap_or(entities.len());
            if place == entities.len() {
                entities.push(Entity {
                    id,
                    name: mention.entity,
                    kind,
                    is_topic: id == topic,
                    rank: entities.iter().filter(|entity| entity.kind == kind).count(),
                    mentions: Vec::new(),
                    words: Vec::new(),
                    edges: Vec::new(),
                    neighbours: 0,
                    listed_neighbours: 0,
                    next_in_list: 0,
                });
            }
            let entity = &mut entities[place];
            if entity.words.is_empty() && !is_pronoun(&sentence.text()[mention.bytes()]) {
                entity.words.extend(tokens.clone().map(|at| plain_word(sentence, at).hash));
            }
            let before = || words[..tokens.start].iter().rev().flatten();
            let (mut nearest, mut next) = (before(), words[tokens.end..].iter().flatten());
            entity.mentions.push(EntityMention {
                sentence: index,
                link,
                place: section.sentences[index].place,
                before: std::array::from_fn(|_| nearest.next().map_or(0, |word| word.hash)),
                after: std::array::from_fn(|_| next.next().map_or(0, |word| word.hash)),
                long_words_before: before()
                    .filter(|word| word.is_long)
                    .take(4)
                    .map(|word| word.hash)
                    .collect(),
            });
        }
    }
    entities.sort_unstable_by_key(|entity| entity.id);
    note_lists(document, &mut entities);
    entities
}

fn note_lists(document: &AnalysedDocument, entities: &mut [Entity]) {
    const MAX_JOINT: usize = 2;
    for sentence in document.sentences.iter().filter(|sentence| is_asserted(sentence)) {
        for (links, tokens) in sentence.links.windows(2).zip(sentence.analysis.mentions.windows(2))
        {
            let place_of = |link: &Mention<&str>| {
                entities.binary_search_by_key(&EntityId::of(link.entity), |entity| entity.id)
            };
            if links[0].kind == links[1].kind
                && tokens[1].start <= tokens[0].end + MAX_JOINT
                && let (Ok(one), Ok(other)) = (place_of(&links[0]), place_of(&links[1]))
                && one != other
            {
                entities[one].next_in_list |= 1 << other;
                entities[other].next_in_list |= 1 << one;
            }
        }
    }
}

#[derive(Clone, Copy)]
struct Word {
    hash: u64,
    is_long: bool,
}

/// A number stands for all of its length.
fn plain_word(sentence: &AnalysedSentence, at: usize) -> Word {
    let token = sentence.analysis.tokens[at];
    match token.shape {
        Shape::Number => Word { hash: (token.end - token.start).min(5).into(), is_long: false },
        _ => Word { hash: token.word, is_long: token.end - token.start >= LONG_WORD },
    }
}

/// For each token. A mention's first token stands for its type, and its others for nothing.
fn words_of(sentence: &AnalysedSentence) -> Vec<Option<Word>> {
    let mut words: Vec<_> =
        (0..sentence.analysis.tokens.len()).map(|at| Some(plain_word(sentence, at))).collect();
    for (mention, tokens) in sentence.links.iter().zip(&sentence.analysis.mentions) {
        words[tokens.clone()].fill(None);
        if let Some(first) = words[tokens.clone()].first_mut() {
            *first = Some(Word { hash: mix(0, hash::text(mention.kind)), is_long: false });
        }
    }
    words
}
