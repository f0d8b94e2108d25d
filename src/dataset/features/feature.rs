//! Hashed features of a sentence.

use super::description::describe;
use super::kind::Kind;
use super::{FeatureGroup, Naming};
use crate::ingest::corpus::Passage;
use crate::util::hash::mix;

/// A feature's hash. The lowest bit says that it is crossed: its weights for the two directions
/// change places. So a word has one weight as a subject, whichever mention it stands in, and a
/// feature that is given both ways speaks for a relation in either direction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Feature(u32);

impl Feature {
    pub fn key(self) -> u32 {
        self.0 >> 1
    }

    pub fn is_crossed(self) -> bool {
        self.0 & 1 == 1
    }
}

pub(super) struct Features {
    pub all: Vec<Feature>,
    /// The mentions' own features come first, and end at these places.
    pub mention_ends: [usize; 2],
    /// Each feature's kind and tokens, if they are wanted.
    origins: Option<Vec<(Kind, Vec<usize>)>>,
}

impl Features {
    pub fn new(with_origins: bool) -> Self {
        Self {
            all: Vec::with_capacity(128),
            mention_ends: [0; 2],
            origins: with_origins.then(Vec::new),
        }
    }

    #[inline]
    pub fn add(&mut self, kind: Kind, value: u64, tokens: impl IntoIterator<Item = usize>) {
        self.add_crossed(kind, value, false, tokens);
    }

    #[inline]
    pub fn add_undirected(&mut self, kind: Kind, value: u64, tokens: [usize; 1]) {
        self.add_crossed(kind, value, false, tokens);
        self.add_crossed(kind, value, true, tokens);
    }

    #[inline]
    pub fn add_crossed(
        &mut self,
        kind: Kind,
        value: u64,
        crossed: bool,
        tokens: impl IntoIterator<Item = usize>,
    ) {
        self.all.push(Feature((mix(kind as u64, value) as u32) << 1 | u32::from(crossed)));
        if let Some(origins) = &mut self.origins {
            origins.push((kind, tokens.into_iter().collect()));
        }
    }

    pub fn described(
        self,
        passage: &Passage,
        naming: Naming,
    ) -> impl Iterator<Item = (Feature, String)> {
        let texts = self
            .origins
            .into_iter()
            .flatten()
            .map(move |(kind, tokens)| describe(kind, tokens, passage, naming));
        self.all.into_iter().zip(texts)
    }

    /// Each with the mention whose own feature it is, if any. Needs the origins, unless `groups` is empty.
    pub fn outside(
        self,
        groups: &[FeatureGroup],
    ) -> impl Iterator<Item = (Feature, Option<usize>)> {
        let Self { all, mention_ends, origins } = self;
        all.into_iter().enumerate().filter_map(move |(place, feature)| {
            let is_left_out =
                origins.as_ref().is_some_and(|origins| groups.contains(&origins[place].0.group()));
            (!is_left_out).then(|| (feature, mention_ends.iter().position(|&end| place < end)))
        })
    }
}
