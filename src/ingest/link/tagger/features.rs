//! What the tagger is told of each token.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::clusters::Clusters;
use super::tags::Found;
use crate::ingest::link::gazetteer::{Case, Gazetteer};
use crate::ingest::link::names::{capitalised_runs, key_of, looks_personal, unqualified};
use crate::ingest::link::words::WordStats;
use crate::ml::crf::TokenFeatures;
use crate::text::english::names::{is_impersonal, is_title};
use crate::text::{Shape, Token, tokens, word_hash};
use crate::util::hash::{self, mix};
use crate::util::packing::sorted;

/// What is known of words and names without any labels.
#[derive(Clone, Copy)]
pub struct NameKnowledge<'a> {
    pub gazetteer: &'a Gazetteer,
    pub words: &'a WordStats,
}

const MAX_CLASSES: usize = 40;

/// A feature's key, from its name and its parts.
macro_rules! key {
    ($name:literal $(, $part:expr)*) => {
        [$($part as u64),*].into_iter().fold(const { word_hash($name) }, mix)
    };
}

/// What a first tagger took each word, and each whole name, for: a count for each kind.
#[derive(Default, Serialize, Deserialize)]
pub struct Votes(#[serde(serialize_with = "sorted")] FxHashMap<u64, Vec<u32>>);

/// A name as a whole, by its first word, and by its last.
fn name_keys(name: &[Token]) -> [u64; 3] {
    [
        key!("whole", key_of(name)),
        key!("first", name[0].word),
        key!("last", name[name.len() - 1].word),
    ]
}

impl Votes {
    /// The names of the entities vote for their classes, which teaches first names and words such as "College".
    pub fn of_classes(gazetteer: &Gazetteer) -> Self {
        let mut sizes: FxHashMap<&str, usize> = FxHashMap::default();
        gazetteer
            .entities
            .iter()
            .filter(|entity| !entity.class.is_empty())
            .for_each(|entity| *sizes.entry(&entity.class).or_default() += 1);
        let mut classes: Vec<&str> = sizes.keys().copied().collect();
        classes.sort_unstable_by_key(|class| (std::cmp::Reverse(sizes[class]), *class));
        classes.truncate(MAX_CLASSES);
        let mut votes = Self::default();
        for entity in &gazetteer.entities {
            let name: Vec<Token> = tokens(unqualified(&entity.label).0).collect();
            if name.is_empty() {
                continue;
            }
            let class = classes.iter().position(|class| *class == entity.class);
            votes.add(&name, class.map(|class| (0..name.len(), class)).as_slice());
        }
        votes
    }

    pub fn add(&mut self, tokens: &[Token], names: &[Found]) {
        for (span, kind) in names {
            let name = &tokens[span.clone()];
            for key in name.iter().map(|token| token.word).chain(name_keys(name)) {
                let votes = self.0.entry(key).or_default();
                votes.resize(votes.len().max(kind + 1), 0);
                votes[*kind] += 1;
            }
        }
    }

    /// Each kind with its share, which a few votes leave low.
    fn shares(&self, key: u64) -> impl Iterator<Item = (usize, f32)> {
        let votes = self.0.get(&key).map_or(&[][..], Vec::as_slice);
        let all: u32 = votes.iter().sum();
        votes
            .iter()
            .map(move |&count| count as f32 / (all + 1) as f32)
            .enumerate()
            .filter(|&(_, share)| share > 0.0)
    }
}

pub struct Features<'a> {
    pub knowledge: NameKnowledge<'a>,
    pub clusters: &'a Clusters,
    /// Over the unlabelled text, over the document at hand, and by the gazetteer's classes.
    pub votes: [&'a Votes; 3],
}

/// Such as Xx for "Ada" and X9 for "B52".
fn shape_of(word: &str) -> u64 {
    let class = |c: char| match c {
        _ if c.is_uppercase() => 'X',
        _ if c.is_lowercase() => 'x',
        _ if c.is_numeric() => '9',
        _ => c,
    };
    let start = (u64::from(word.chars().nth(1).is_none()), ' ');
    word.chars()
        .map(class)
        .fold(start, |(sum, last), character| {
            (if character == last { sum } else { mix(sum, character.into()) }, character)
        })
        .0
}

fn letters(all: impl Iterator<Item = char>, count: usize) -> u64 {
    all.take(count).fold(0, |sum, character| mix(sum, character.to_ascii_lowercase().into()))
}

impl Features<'_> {
    pub fn of(&self, tokens: &[Token], text: &str) -> Vec<TokenFeatures> {
        let mut items: Vec<TokenFeatures> = tokens.iter().map(|_| Vec::with_capacity(48)).collect();
        self.add_words(tokens, text, &mut items);
        self.add_runs(tokens, text, &mut items);
        self.add_known(tokens, text, &mut items);
        items
    }

    fn add_words(&self, tokens: &[Token], text: &str, items: &mut [TokenFeatures]) {
        let shapes: Vec<u64> = tokens.iter().map(|token| shape_of(token.text(text))).collect();
        let clusters: Vec<_> = tokens.iter().map(|&token| self.clusters.get(token)).collect();
        let word = |at: usize| tokens.get(at).map_or(0, |token| token.word);
        let shape = |at: usize| shapes.get(at).copied().unwrap_or(0);
        for ((at, &token), item) in tokens.iter().enumerate().zip(items) {
            let (before, written) = (at.wrapping_sub(1), token.text(text));
            let [lower, capitalised] = self.knowledge.words.cases(token).map(u64::from);
            let casing = if lower + capitalised == 0 {
                9
            } else {
                (4 * lower + 2) / (lower + capitalised + 1)
            };
            let mut add = |keys: &[u64]| item.extend(keys.iter().map(|&key| (key, 1.0)));
            add(&[
                key!("word", token.word),
                key!("shape", shape(at)),
                key!("shapes", shape(before), shape(at), shape(at + 1)),
                key!("casing", casing, token.shape, at == 0),
                key!("before", word(before)),
                key!("after", word(at + 1)),
            ]);
            if token.shape != Shape::Mark {
                add(&[2, 3, 4]
                    .map(|count| key!("end", letters(written.chars().rev(), count), token.shape)));
                add(&[
                    key!("start", letters(written.chars(), 3)),
                    key!("two before", word(at.wrapping_sub(2))),
                    key!("two after", word(at + 2)),
                    key!("listed", is_title(token), is_impersonal(token), token.shape),
                ]);
            }
            for (place, other) in [before, at, at + 1].into_iter().enumerate() {
                for (size, &cluster) in
                    clusters.get(other).into_iter().flatten().flatten().enumerate()
                {
                    add(&[key!("cluster", place, size, cluster)]);
                }
            }
            if token.shape != Shape::Capital {
                continue;
            }
            for (scope, votes) in self.votes.iter().enumerate() {
                item.extend(
                    votes
                        .shares(token.word)
                        .map(|(kind, share)| (key!("vote", scope, kind), share)),
                );
            }
        }
    }

    /// Each word of a run of capitalised words is told of the whole run.
    fn add_runs(&self, tokens: &[Token], text: &str, items: &mut [TokenFeatures]) {
        let word = |at: usize| tokens.get(at).map_or(0, |token| token.word);
        for run in capitalised_runs(tokens, text) {
            let (name, last, before) =
                (&tokens[run.clone()], run.end - 1, run.start.wrapping_sub(1));
            let mut keys = vec![
                key!("run before", word(before)),
                key!("run two before", word(before.wrapping_sub(1)), word(before)),
                key!("run after", word(run.end)),
                key!("run two after", word(run.end), word(run.end + 1)),
                key!("run first", word(run.start)),
                key!("run last", word(last)),
                key!("run", name.len().min(4), looks_personal(name, text)),
            ];
            let as_common = Token { shape: Shape::Lower, ..tokens[last] };
            let ends = [run.start, last, before, run.end].map(|at| tokens.get(at).copied());
            for (place, token) in ends.into_iter().chain([Some(as_common)]).enumerate() {
                let clusters =
                    token.and_then(|token| self.clusters.get(token)).into_iter().flatten();
                keys.extend(
                    clusters
                        .enumerate()
                        .map(|(size, cluster)| key!("run cluster", place, size, cluster)),
                );
            }
            let mut shared: TokenFeatures = keys.into_iter().map(|key| (key, 1.0)).collect();
            for (scope, votes) in self.votes.iter().enumerate() {
                for (part, name_key) in name_keys(name).into_iter().enumerate() {
                    shared.extend(
                        votes
                            .shares(name_key)
                            .map(|(kind, share)| (key!("run vote", scope, part, kind), share)),
                    );
                }
            }
            items[run].iter_mut().for_each(|item| item.extend(&shared));
        }
    }

    fn add_known(&self, tokens: &[Token], text: &str, items: &mut [TokenFeatures]) {
        let (NameKnowledge { gazetteer, words }, mut found, mut start) =
            (self.knowledge, Vec::new(), 0);
        while start < tokens.len() {
            gazetteer.matches(tokens, start, text, words, &mut found);
            let length = found.first().map_or(1, |longest| longest.length);
            if let Some(longest) = found.first().filter(|longest| longest.case != Case::Lower) {
                let class = gazetteer.class_of(longest.name).unwrap_or_default();
                for (at, item) in items[start..start + length].iter_mut().enumerate() {
                    item.extend(
                        [
                            key!("known", at == 0, at + 1 == length),
                            key!("known as", hash::text(class)),
                        ]
                        .map(|key| (key, 1.0)),
                    );
                }
            }
            start += length;
        }
    }
}
