//! Hashed features of a sentence, and their names.

use super::Passage;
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

#[derive(Clone, Copy)]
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
    fn description(self) -> &'static str {
        use Kind::*;
        match self {
            Length => "the distance between the mentions",
            MiddleWord | MiddleStem | AfterFirst | BeforeSecond => "between the mentions",
            Bigram | Trigram | Pattern | Edges | Frame => "the phrase",
            Skeleton => "the build of the words between the mentions",
            Left | LeftWord => "before the mentions,",
            Right | RightWord => "after the mentions,",
            MentionWord | MentionHead | MentionStem | EitherMention => "a mention's word",
            MentionEnding => "the ending of",
            MentionShape => "a mention's capitals and digits",
            HeadAndLink => "a mention's word with its link",
            Types => "the mentions' types",
            Typed => "the mentions' types with",
            Tags => "the parts of speech",
            Doubt => "the cue",
        }
    }

    fn is_about_a_mention(self) -> bool {
        use Kind::*;
        matches!(
            self,
            MentionWord | MentionHead | MentionStem | EitherMention | MentionEnding | HeadAndLink
        )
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

    pub fn described(self, passage: &Passage) -> impl Iterator<Item = (Feature, String)> {
        let describe = |(kind, mut tokens): (Kind, Vec<usize>)| {
            let is_at_edge = tokens.iter().any(|&token| token >= passage.tokens.len());
            tokens.retain(|&token| token < passage.tokens.len());
            tokens.sort_unstable();
            tokens.dedup();
            let mut words = Vec::new();
            for (place, &token) in tokens.iter().enumerate() {
                let mention = passage.mentions.iter().find(|own| own.contains(&token));
                let whole = mention.filter(|_| !kind.is_about_a_mention());
                let earlier_end = |before: usize| {
                    passage
                        .mentions
                        .iter()
                        .find(|own| own.contains(&before))
                        .map_or(before + 1, |own| own.end)
                };
                if place > 0 && earlier_end(tokens[place - 1]) < token {
                    words.push("…".into());
                }
                words.push(match whole {
                    Some(mention) => format!("[{}]", passage.text_of(mention.clone())),
                    None => passage.text_of(token..token + 1).to_owned(),
                });
            }
            let what = kind.description();
            match (words.is_empty(), is_at_edge) {
                (true, false) => what.into(),
                (true, true) => format!("{what} the sentence's edge"),
                (false, false) => format!("{what} \"{}\"", words.join(" ")),
                (false, true) => format!("{what} \"{}\" and the sentence's edge", words.join(" ")),
            }
        };
        self.all.into_iter().zip(self.origins.into_iter().flatten().map(describe))
    }
}
