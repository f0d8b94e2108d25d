//! The features of one sentence with two marked mentions.

use crate::base::hash::{self, mix};
use crate::corpus::Sentence;
use crate::text::{Shape, Token, tokens, tokens_before};

/// Of a longer middle, only this many tokens at each end are read.
const MIDDLE_END: usize = 24;
const MENTION_TOKENS: usize = 6;
/// The tokens that are read before and after the mentions.
const CONTEXT_TOKENS: usize = 4;
/// The words of the middle that count as near a mention.
const NEAR_WORDS: usize = 3;
// Marks that stand among the hashes of words.
const START: u64 = 11;
const END: u64 = 12;
const BEFORE: u64 = 13;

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
enum Kind {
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
}

/// Buffers for reading sentences, kept from one to the next.
#[derive(Default)]
pub struct Wording {
    features: Features,
    left: Vec<Token>,
    middle: Vec<Token>,
    right: Vec<Token>,
    mention: Vec<Token>,
    outline: Vec<u64>,
}

#[derive(Default)]
struct Features(Vec<Feature>);

impl Features {
    #[inline]
    fn add(&mut self, kind: Kind, value: u64) {
        self.add_crossed(kind, value, false);
    }

    #[inline]
    fn add_undirected(&mut self, kind: Kind, value: u64) {
        self.add_crossed(kind, value, false);
        self.add_crossed(kind, value, true);
    }

    #[inline]
    fn add_crossed(&mut self, kind: Kind, value: u64, crossed: bool) {
        self.0.push(Feature((mix(kind as u64, value) as u32) << 1 | u32::from(crossed)));
    }
}

impl Wording {
    pub fn features(&mut self, sentence: &Sentence<&str>) -> &[Feature] {
        let [left, first, middle, second, right] = sentence.parts();
        self.features.0.clear();
        tokens_before(left, CONTEXT_TOKENS, &mut self.left);
        self.right.clear();
        self.right.extend(tokens(right).take(CONTEXT_TOKENS));
        self.middle.clear();
        self.middle.extend(tokens(middle));
        let length = self.middle.len();
        if length > 2 * MIDDLE_END {
            self.middle.drain(MIDDLE_END..length - MIDDLE_END);
        }
        self.outline();

        let first_shape = self.mention(first, false);
        let second_shape = self.mention(second, true);
        let kinds = sentence
            .mentions
            .map(|mention| (!mention.kind.is_empty()).then(|| hash::text(mention.kind)));
        let types = mix(kinds[0].unwrap_or(first_shape), kinds[1].unwrap_or(second_shape));
        self.between(length);
        self.around();
        self.typed(types, kinds, length);
        self.tags(sentence.tags);
        &self.features.0
    }

    /// The middle between a start and an end mark, with each run of names or numbers as one item.
    fn outline(&mut self) {
        self.outline.clear();
        self.outline.push(START);
        for token in &self.middle {
            let item = general(*token);
            if item == token.word || self.outline.last() != Some(&item) {
                self.outline.push(item);
            }
        }
        self.outline.push(END);
    }

    fn between(&mut self, length: usize) {
        let Self { features, middle, outline, .. } = self;
        features.add(Kind::Length, bucket(length));
        for token in middle.iter() {
            features.add(Kind::MiddleWord, token.word);
            if token.shape == Shape::Lower && token.stem != token.word {
                features.add_undirected(Kind::MiddleStem, token.stem);
            }
        }
        for two in outline.windows(2) {
            features.add(Kind::Bigram, mix(two[0], two[1]));
        }
        let last = outline.len().saturating_sub(3);
        for (index, three) in outline.windows(3).enumerate() {
            if index < 2 || index + 2 > last {
                features.add(Kind::Trigram, mix(mix(three[0], three[1]), three[2]));
            }
        }
        if outline.len() <= 10 {
            features.add(Kind::Pattern, outline.iter().copied().fold(0, mix));
        }
        if middle.len() <= 12 {
            // Short words are mostly grammar, so they stay while long ones give way to their shape.
            let skeleton =
                middle.iter().map(|t| if t.stem == t.word { general(*t) } else { t.shape as u64 });
            features.add(Kind::Skeleton, skeleton.fold(0, mix));
        }
        features.add(Kind::Edges, mix(outline[1], outline[outline.len() - 2]));
        let words = middle.iter().filter(|token| token.shape == Shape::Lower);
        for token in words.clone().take(NEAR_WORDS) {
            features.add(Kind::AfterFirst, token.stem);
        }
        for token in words.rev().take(NEAR_WORDS) {
            features.add(Kind::BeforeSecond, token.stem);
        }
    }

    fn around(&mut self) {
        let Self { features, left, right, outline, .. } = self;
        let nearest = |side: &[Token]| {
            [0, 1].map(|index| side.get(index).map_or(END, |token| general(*token)))
        };
        let (before, after) = (nearest(left), nearest(right));
        for (kind, [one, two]) in [(Kind::Left, before), (Kind::Right, after)] {
            features.add(kind, one);
            features.add(kind, mix(one, two));
        }
        for (kind, side) in [(Kind::LeftWord, &left), (Kind::RightWord, &right)] {
            for token in side.iter().filter(|token| token.shape != Shape::Mark) {
                features.add(kind, token.stem);
            }
        }
        features.add(Kind::Frame, mix(START, mix(before[0], outline[1])));
        features.add(Kind::Frame, mix(END, mix(after[0], outline[outline.len() - 2])));
        features.add(Kind::Frame, mix(before[0], outline[outline.len() - 2]));
    }

    /// Adds a mention's own features, and returns its shape.
    fn mention(&mut self, text: &str, is_second: bool) -> u64 {
        let Self { features, mention, outline, .. } = self;
        tokens_before(text, MENTION_TOKENS, mention);
        let Some(head) = mention.first() else { return 0 };
        for token in mention.iter() {
            features.add_crossed(Kind::MentionWord, token.word, is_second);
        }
        features.add(Kind::MentionHead, mix(u64::from(is_second), head.stem));
        features.add_crossed(Kind::MentionStem, head.stem, is_second);
        features.add_undirected(Kind::EitherMention, head.stem);
        let mut ending = 0;
        for (index, letter) in text.chars().rev().take(4).enumerate() {
            ending = mix(ending, u64::from(letter));
            if index > 0 {
                features.add_crossed(Kind::MentionEnding, ending, is_second);
            }
        }
        features.add(
            Kind::HeadAndLink,
            mix(mix(u64::from(is_second), head.stem), outline[outline.len() - 2]),
        );
        let shape = mention.iter().take(3).fold(0, |sum, token| mix(sum, token.shape as u64));
        features.add_crossed(Kind::MentionShape, shape, is_second);
        head.shape as u64
    }

    /// The same words mean different relations between different kinds of entity.
    fn typed(&mut self, types: u64, kinds: [Option<u64>; 2], length: usize) {
        let Self { features, middle, outline, left, .. } = self;
        features.add(Kind::Types, types);
        features.add(Kind::Types, mix(types, bucket(length)));
        features.add(Kind::Typed, mix(mix(types, START), outline[1]));
        features.add(Kind::Typed, mix(mix(types, END), outline[outline.len() - 2]));
        features.add(
            Kind::Typed,
            mix(mix(types, BEFORE), left.first().map_or(0, |token| general(*token))),
        );
        if outline.len() <= 6 {
            features.add(Kind::Typed, outline.iter().copied().fold(types, mix));
        }
        if let [Some(first), Some(second)] = kinds {
            features.add_crossed(Kind::Types, first, false);
            features.add_crossed(Kind::Types, second, true);
            features.add_crossed(Kind::Types, mix(1, mix(first, second)), false);
            features.add_crossed(Kind::Types, mix(1, mix(second, first)), true);
            for token in middle.iter().filter(|token| token.shape == Shape::Lower) {
                features.add(Kind::Typed, mix(types, token.stem));
            }
        }
    }

    fn tags(&mut self, columns: &str) {
        if columns.is_empty() {
            return;
        }
        let mut parts = columns.split('\t').map(|part| {
            part.split_whitespace()
                .map(|tagged| hash::text(tagged.rsplit('/').next().unwrap_or(tagged)))
        });
        let [Some(mut left), Some(first), Some(middle), Some(second), Some(mut right)] =
            [(); 5].map(|()| parts.next())
        else {
            return;
        };
        let features = &mut self.features;
        features.add(Kind::Tags, mix(START, left.next_back().unwrap_or(0)));
        features.add(Kind::Tags, mix(END, right.next().unwrap_or(0)));
        for (mut mention, is_second) in [(first, false), (second, true)] {
            features.add_crossed(Kind::Tags, mention.next_back().unwrap_or(0), is_second);
        }
        let (mut previous, mut whole) = (START, START);
        for tag in middle.take(MIDDLE_END).chain([END]) {
            features.add(Kind::Tags, mix(1, mix(previous, tag)));
            (previous, whole) = (tag, mix(whole, tag));
        }
        features.add(Kind::Tags, whole);
    }
}

/// A name or a number stands for all others.
fn general(token: Token) -> u64 {
    match token.shape {
        Shape::Capital | Shape::Number => token.shape as u64,
        Shape::Lower | Shape::Mark => token.word,
    }
}

fn bucket(length: usize) -> u64 {
    [1, 2, 3, 4, 5, 7, 10, 14, 20, 30].partition_point(|&bound| bound <= length) as u64
}
