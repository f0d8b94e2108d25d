//! The features of one sentence with two marked mentions.

use std::ops::Range;

use super::feature::{Feature, Features};
use super::kind::Kind;
use super::structure::add_structure;
use super::{FeatureGroup, Naming};
use crate::ingest::corpus::{OutlineItem, Passage};
use crate::text::{DATE_KIND, NUMBER_KIND, Shape, Token};
use crate::util::hash::{self, mix};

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
const WITHHELD: u64 = 14;

pub fn features(passage: &Passage) -> Vec<Feature> {
    read(passage, Features::new(false)).all
}

/// Each with the mention whose own feature it is, if any.
pub fn features_outside<'a>(
    groups: &'a [FeatureGroup],
    passage: &Passage,
) -> impl Iterator<Item = (Feature, Option<usize>)> + use<'a> {
    read(passage, Features::new(!groups.is_empty())).outside(groups)
}

/// Each feature with a description for a person.
pub fn described_features(
    passage: &Passage,
    naming: Naming,
) -> impl Iterator<Item = (Feature, String)> {
    read(passage, Features::new(true)).described(passage, naming)
}

fn read(passage: &Passage, features: Features) -> Features {
    let Range { start, end } = passage.core();
    let cut = end.min(start + MIDDLE_END);
    let middle: Vec<usize> =
        (start..cut).chain(cut.max(end.saturating_sub(MIDDLE_END))..end).collect();
    let [first, second] = &passage.mentions;
    let mut outline = Vec::with_capacity(middle.len() + 2);
    outline.push(OutlineItem { key: START, token: first.start });
    passage.outline(middle.iter().copied(), &mut outline);
    for item in outline.iter_mut().filter(|item| passage.is_withheld(item.token)) {
        item.key = mix(WITHHELD, item.key);
    }
    outline.push(OutlineItem { key: END, token: second.start });

    let mut wording = Wording { passage, features, middle, outline };
    let shapes = [0, 1].map(|side| {
        let shape = wording.mention(side);
        wording.features.mention_ends[side] = wording.features.all.len();
        shape
    });
    wording.between();
    wording.around();
    wording.typed(shapes);
    wording.tags();
    wording.doubt();
    add_structure(passage, &mut wording.features);
    wording.features
}

struct Wording<'a> {
    passage: &'a Passage<'a>,
    features: Features,
    middle: Vec<usize>,
    /// The middle between a start and an end mark, with each run of names or numbers as one item.
    outline: Vec<OutlineItem>,
}

/// "Never married" must not count as "married".
#[inline]
fn token_of(passage: &Passage, index: usize) -> Token {
    let token = passage.tokens[index];
    if passage.is_withheld(index) {
        Token { word: mix(WITHHELD, token.word), stem: mix(WITHHELD, token.stem), ..token }
    } else {
        token
    }
}

fn key_of(items: &[OutlineItem], seed: u64) -> u64 {
    items.iter().fold(seed, |sum, item| mix(sum, item.key))
}

fn tokens_of(items: &[OutlineItem]) -> impl Iterator<Item = usize> {
    items.iter().map(|item| item.token)
}

impl Wording<'_> {
    /// The first and the last item of the middle.
    fn edges(&self) -> [OutlineItem; 2] {
        [self.outline[1], self.outline[self.outline.len() - 2]]
    }

    fn between(&mut self) {
        let edges = self.edges();
        let Self { passage, features, middle, outline } = self;
        let tokens = middle.iter().map(|&index| (index, token_of(passage, index)));
        features.add(Kind::Length, bucket(middle.len()), []);
        for (index, token) in tokens.clone() {
            features.add(Kind::MiddleWord, token.word, [index]);
            if token.shape == Shape::Lower && token.stem != token.word {
                features.add_undirected(Kind::MiddleStem, token.stem, [index]);
            }
        }
        for two in outline.windows(2) {
            features.add(Kind::Bigram, key_of(two, 0), tokens_of(two));
        }
        let last = outline.len().saturating_sub(3);
        for (index, three) in outline.windows(3).enumerate() {
            if index < 2 || index + 2 > last {
                features.add(Kind::Trigram, key_of(three, 0), tokens_of(three));
            }
        }
        if outline.len() <= 10 {
            features.add(Kind::Pattern, key_of(outline, 0), tokens_of(outline));
        }
        if middle.len() <= 12 {
            // Short words are mostly grammar, so they stay while long ones give way to their shape.
            let skeleton = tokens.clone().map(|(index, token)| {
                if token.stem == token.word { passage.item(index).key } else { token.shape as u64 }
            });
            features.add(Kind::Skeleton, skeleton.fold(0, mix), []);
        }
        features.add(Kind::Edges, key_of(&edges, 0), tokens_of(&edges));
        let words = tokens.filter(|(_, token)| token.shape == Shape::Lower);
        for (index, token) in words.clone().take(NEAR_WORDS) {
            features.add(Kind::AfterFirst, token.stem, [index]);
        }
        for (index, token) in words.rev().take(NEAR_WORDS) {
            features.add(Kind::BeforeSecond, token.stem, [index]);
        }
    }

    /// The token that lies so many places before the first mention, or after the second.
    fn outside(&self, side: usize, places: usize) -> OutlineItem {
        let Passage { mentions: [first, second], tokens, .. } = self.passage;
        let index = [first.start.wrapping_sub(places + 1), second.end + places][side];
        if index < tokens.len() {
            self.passage.item(index)
        } else {
            OutlineItem { key: END, token: index }
        }
    }

    fn around(&mut self) {
        for (side, kinds) in
            [[Kind::Left, Kind::LeftWord], [Kind::Right, Kind::RightWord]].into_iter().enumerate()
        {
            let near: [OutlineItem; CONTEXT_TOKENS] =
                std::array::from_fn(|places| self.outside(side, places));
            for items in [&near[..1], &near[..2]] {
                self.features.add(kinds[0], key_of(items, 0), tokens_of(items));
            }
            for index in tokens_of(&near).filter(|&index| index < self.passage.tokens.len()) {
                let token = token_of(self.passage, index);
                if token.shape != Shape::Mark {
                    self.features.add(kinds[1], token.stem, [index]);
                }
            }
        }
        let ([before, after], [first, last]) =
            ([0, 1].map(|side| self.outside(side, 0)), self.edges());
        for (seed, two) in [(START, [before, first]), (END, [after, last]), (0, [before, last])] {
            self.features.add(Kind::Frame, key_of(&two, seed), tokens_of(&two));
        }
    }

    /// Adds a mention's own features, and returns its shape.
    fn mention(&mut self, side: usize) -> u64 {
        let (link, is_second) = (self.edges()[1], side == 1);
        let Self { passage, features, .. } = self;
        let indexes = passage.mentions[side].clone().rev().take(MENTION_TOKENS);
        let Some(last) = indexes.clone().next() else { return 0 };
        let head = passage.tokens[last];
        for index in indexes.clone() {
            features.add_crossed(Kind::MentionWord, passage.tokens[index].word, is_second, [index]);
        }
        let placed = mix(side as u64, head.stem);
        features.add(Kind::MentionHead, placed, [last]);
        features.add_crossed(Kind::MentionStem, head.stem, is_second, [last]);
        features.add_undirected(Kind::EitherMention, head.stem, [last]);
        let mut ending = 0;
        for (index, letter) in
            passage.sentence.parts()[1 + 2 * side].chars().rev().take(4).enumerate()
        {
            ending = mix(ending, u64::from(letter));
            if index > 0 {
                features.add_crossed(Kind::MentionEnding, ending, is_second, [last]);
            }
        }
        features.add(Kind::HeadAndLink, mix(placed, link.key), [last, link.token]);
        let shape =
            indexes.take(3).fold(0, |sum, index| mix(sum, passage.tokens[index].shape as u64));
        features.add_crossed(Kind::MentionShape, shape, is_second, []);
        head.shape as u64
    }

    /// The same words mean different relations between different kinds of entity.
    fn typed(&mut self, shapes: [u64; 2]) {
        let ([first, last], before) = (self.edges(), self.outside(0, 0));
        let Self { passage, features, middle, outline } = self;
        let kinds = passage
            .sentence
            .mentions
            .map(|mention| (!mention.kind.is_empty()).then(|| hash::text(mention.kind)));
        let types = mix(kinds[0].unwrap_or(shapes[0]), kinds[1].unwrap_or(shapes[1]));
        // A model that learned from names without types must know the same wordings with guessed ones.
        let is_value =
            |side: usize| [DATE_KIND, NUMBER_KIND].contains(&passage.sentence.mentions[side].kind);
        let [first_look, second_look] =
            [0, 1].map(|side| kinds[side].filter(|_| is_value(side)).unwrap_or(shapes[side]));
        let looks = mix(first_look, second_look);
        for types in
            [types].into_iter().chain((passage.is_guessed && looks != types).then_some(looks))
        {
            features.add(Kind::Types, types, []);
            features.add(Kind::Types, mix(types, bucket(middle.len())), []);
            for (mark, item) in [(START, first), (END, last), (BEFORE, before)] {
                features.add(Kind::Typed, mix(mix(types, mark), item.key), [item.token]);
            }
            if outline.len() <= 6 {
                features.add(Kind::Typed, key_of(outline, types), tokens_of(outline));
            }
        }
        if let [Some(first), Some(second)] = kinds {
            features.add_crossed(Kind::Types, first, false, []);
            features.add_crossed(Kind::Types, second, true, []);
            features.add_crossed(Kind::Types, mix(1, mix(first, second)), false, []);
            features.add_crossed(Kind::Types, mix(1, mix(second, first)), true, []);
            for &index in
                middle.iter().filter(|&&index| passage.tokens[index].shape == Shape::Lower)
            {
                features.add(Kind::Typed, mix(types, token_of(passage, index).stem), [index]);
            }
        }
    }

    fn doubt(&mut self) {
        if let Some(link) = &self.passage.link {
            self.features.add(Kind::Doubt, link.scope.doubt as u64, [link.scope.cue.start]);
        }
    }

    fn tags(&mut self) {
        let columns = self.passage.sentence.tags;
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
        features.add(Kind::Tags, mix(START, left.next_back().unwrap_or(0)), []);
        features.add(Kind::Tags, mix(END, right.next().unwrap_or(0)), []);
        for (mut mention, is_second) in [(first, false), (second, true)] {
            features.add_crossed(Kind::Tags, mention.next_back().unwrap_or(0), is_second, []);
        }
        let (mut previous, mut whole) = (START, START);
        for tag in middle.take(MIDDLE_END).chain([END]) {
            features.add(Kind::Tags, mix(1, mix(previous, tag)), []);
            (previous, whole) = (tag, mix(whole, tag));
        }
        features.add(Kind::Tags, whole, []);
    }
}

fn bucket(length: usize) -> u64 {
    [1, 2, 3, 4, 5, 7, 10, 14, 20, 30].partition_point(|&bound| bound <= length) as u64
}
