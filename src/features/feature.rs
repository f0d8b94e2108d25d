//! Hashed features of a sentence.

use super::description::describe;
use super::{FeatureGroup, Naming, Passage};
use crate::base::hash::mix;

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

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Length = 1,
    MiddleWord,
    MiddleStem,
    Bigram,
    Trigram,
    Skeleton,
    Pattern,
    AfterFirst,
    BeforeSecond,
    Edges,
    Left,
    Right,
    LeftWord,
    RightWord,
    Frame,
    MentionWord,
    MentionHead,
    MentionStem,
    MentionEnding,
    MentionShape,
    Types,
    Typed,
    Tags,
    HeadAndLink,
    EitherMention,
    Doubt,
}

impl Kind {
    fn group(self) -> FeatureGroup {
        use Kind::*;
        match self {
            MiddleWord | MiddleStem | AfterFirst | BeforeSecond | Doubt => FeatureGroup::Words,
            Bigram | Trigram | Skeleton | Pattern | Edges => FeatureGroup::Phrases,
            Length => FeatureGroup::Distance,
            Left | Right | LeftWord | RightWord | Frame => FeatureGroup::Context,
            MentionWord | MentionHead | MentionStem | MentionEnding | MentionShape
            | HeadAndLink | EitherMention => FeatureGroup::Mentions,
            Types | Typed => FeatureGroup::Types,
            Tags => FeatureGroup::Tags,
        }
    }
}

pub(super) struct Features {
    pub all: Vec<Feature>,
    /// Each feature's kind and tokens, if they are wanted.
    origins: Option<Vec<(Kind, Vec<usize>)>>,
}

impl Features {
    pub fn new(with_origins: bool) -> Self {
        Self { all: Vec::with_capacity(128), origins: with_origins.then(Vec::new) }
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

    pub fn outside(self, groups: &[FeatureGroup]) -> Vec<Feature> {
        let all = self.all.into_iter().zip(self.origins.into_iter().flatten());
        all.filter(|(_, (kind, _))| !groups.contains(&kind.group())).map(|own| own.0).collect()
    }
}
