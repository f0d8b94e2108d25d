//! A parsed pattern.

use serde::{Deserialize, Serialize};

use crate::ingest::kb::Type;
use crate::text::Token;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Pattern {
    /// What stands before, between and after the slots.
    pub parts: [Vec<Step>; 3],
    /// In the order of the text.
    pub slots: [Slot; 2],
    /// Whether the object comes first.
    pub reversed: bool,
    /// Sorted words of which every match has one between its slots, if there are such.
    pub triggers: Option<Vec<u64>>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Slot {
    pub is_list: bool,
    /// Any one must fit. None allows all.
    pub types: Vec<Type>,
    pub text: String,
}

/// An element with its spelling, for messages.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Step {
    pub element: Element,
    pub text: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Element {
    One(Test),
    /// One token that starts no match of the element, or else the edge of the sentence.
    Not(Box<Element>),
    /// One or more tokens.
    Run(Test),
    /// Any tokens, up to this many.
    Gap(usize),
    /// Any one of the sequences. An empty one makes it optional.
    Either(Vec<Vec<Element>>),
    Start,
    End,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Test {
    /// Sorted hashes.
    Words(Vec<u64>),
    /// In lower case.
    Prefix(String),
    Tag {
        name: String,
        is_prefix: bool,
    },
    Capitalised,
    Number,
    /// Any token but a mark.
    Word,
}

impl Element {
    fn uses_tags(&self) -> bool {
        match self {
            Self::One(test) | Self::Run(test) => matches!(test, Test::Tag { .. }),
            Self::Either(all) => all.iter().flatten().any(Self::uses_tags),
            Self::Not(inner) => inner.uses_tags(),
            Self::Gap(_) | Self::Start | Self::End => false,
        }
    }

    /// Words of which every match has one, if there are such.
    fn needed_words(&self) -> Option<Vec<u64>> {
        match self {
            Self::One(Test::Words(words)) => Some(words.clone()),
            Self::Either(all) => {
                let each = all.iter().map(|sequence| rarest(sequence.iter()));
                each.collect::<Option<Vec<_>>>().map(|words| words.concat())
            }
            _ => None,
        }
    }

    pub fn has_negation(&self) -> bool {
        match self {
            Self::Either(all) => all.iter().flatten().any(Self::has_negation),
            _ => matches!(self, Self::Not(_)),
        }
    }

    /// How many tests a match may run for each token.
    pub fn size(&self) -> usize {
        match self {
            Self::Either(all) => 1 + all.iter().flatten().map(Self::size).sum::<usize>(),
            Self::Not(inner) => 1 + inner.size(),
            _ => 1,
        }
    }
}

/// The needed words of the element that has the fewest function words among them.
fn rarest<'a>(elements: impl Iterator<Item = &'a Element>) -> Option<Vec<u64>> {
    let common =
        |words: &Vec<u64>| words.iter().filter(|&&word| Token::is_commonplace(word)).count();
    elements.filter_map(Element::needed_words).min_by_key(common)
}

impl Pattern {
    pub fn new(parts: [Vec<Step>; 3], slots: [Slot; 2], reversed: bool) -> Self {
        let mut triggers = rarest(parts[1].iter().map(|step| &step.element));
        triggers.iter_mut().for_each(|words| words.sort_unstable());
        Self { parts, slots, reversed, triggers }
    }

    pub fn uses_tags(&self) -> bool {
        self.parts.iter().flatten().any(|step| step.element.uses_tags())
    }
}
