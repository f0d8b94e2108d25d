//! The patterns that one sentence is an instance of, from its exact words to a stem between gaps.
//!
//! Each can be spelled in the rule language, but is found by its hash.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::extractors::rules::quoted;
use crate::ingest::corpus::{OutlineItem, Passage};
use crate::text::{STEM_CHARS, Shape, is_modifier};
use crate::util::hash::{self, mix};

const MAX_EXACT: usize = 8;
/// A middle of up to this many items is also taken with a word from outside.
const MAX_FRAMED: usize = 4;
/// The most items that are kept on one side of a gap.
const MAX_EDGE: usize = 3;
const NARROW: usize = 3;
const WIDE: usize = 12;
const WIDEST: usize = 30;
const KEYWORD_BITS: u32 = 20;

/// A pattern's hash. Its lowest bits tell what it is made of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Key(u64);

impl Key {
    pub const NONE: Self = Self(u64::MAX);

    pub fn hash(self) -> u64 {
        self.0
    }

    /// A hash of the stem of its last content word.
    pub fn keyword(self) -> Option<u32> {
        Some((self.0 >> 2) as u32 % (1 << KEYWORD_BITS)).filter(|&keyword| keyword != 0)
    }

    /// 0 without gaps, 1 with narrow ones, and more with wider ones.
    pub fn looseness(self) -> u8 {
        (self.0 & 3) as u8
    }
}

#[derive(Clone, Copy)]
enum Piece {
    Slot(usize),
    Item(OutlineItem, bool),
    Stem(usize),
    Gap(usize),
}

pub struct Template<'a> {
    passage: &'a Passage<'a>,
    types: u64,
    pieces: &'a [&'a [Piece]],
}

impl Template<'_> {
    fn pieces(&self) -> impl Iterator<Item = Piece> {
        self.pieces.iter().copied().flatten().copied()
    }

    #[inline]
    pub fn key(&self) -> Key {
        let (mut sum, mut keyword, mut looseness) = (self.types, None, 0);
        self.pieces().for_each(|piece| {
            let (value, content) = match piece {
                Piece::Slot(_) => (0, None),
                Piece::Item(item, is_content) => (item.key, is_content.then_some(item.token)),
                Piece::Stem(token) => (!self.passage.tokens[token].stem, Some(token)),
                Piece::Gap(most) => {
                    looseness =
                        looseness.max(1 + u64::from(most > NARROW) + u64::from(most > WIDE));
                    (100 + most as u64, None)
                }
            };
            (sum, keyword) = (mix(sum, value), content.or(keyword));
        });
        // With gaps on both sides of its one word, a pattern says little about the mentions' roles.
        let is_floating = matches!(self.pieces, [_, _, [Piece::Stem(_)], [Piece::Gap(_)], _]);
        let looseness = (looseness + u64::from(is_floating)).min(3);
        let stem = |token: usize| {
            (mix(1, self.passage.tokens[token].stem) >> (u64::BITS - KEYWORD_BITS)).max(1)
        };
        Key((sum << KEYWORD_BITS | keyword.map_or(0, stem)) << 2 | looseness)
    }

    fn spell(&self, reversed: bool) -> Option<String> {
        let passage = self.passage;
        let spell = |piece| match piece {
            Piece::Slot(side) => {
                let role = if (side == 1) == reversed { "subject" } else { "object" };
                Some(format!("{{{role}:{}}}", passage.sentence.typed(side).type_name()))
            }
            Piece::Item(OutlineItem { token, .. }, _) => match passage.tokens[token].shape {
                Shape::Capital => Some("<name>".into()),
                Shape::Number => Some("<number>".into()),
                _ => quoted(passage.text_of(token..token + 1)),
            },
            Piece::Stem(token) => {
                let start: String =
                    passage.text_of(token..token + 1).chars().take(STEM_CHARS).collect();
                Some(
                    start.to_lowercase()
                        + if start.chars().count() == STEM_CHARS { "*" } else { "" },
                )
            }
            Piece::Gap(most) => Some(format!("...{most}")),
        };
        Some(self.pieces().map(spell).collect::<Option<Vec<_>>>()?.join(" ").replace("' s ", "'s "))
    }
}

/// The pattern with this key in the rule language, if the passage is an instance of it.
pub fn spell(passage: &Passage, key: Key, reversed: bool) -> Option<String> {
    let mut spelling = None;
    each_template(passage, |template| {
        if template.key() == key {
            spelling = template.spell(reversed);
        }
    });
    spelling
}

/// Gaps need a content word: "X and ... Y" is right for a few seeds only by chance.
pub fn each_template(passage: &Passage, mut sink: impl FnMut(Template)) {
    let middle = passage.core();
    if middle.len() > WIDEST || is_modifier(&passage.tokens[passage.mentions[1].end..]) {
        return;
    }
    let [first_type, second_type] =
        [0, 1].map(|side| hash::text(passage.sentence.typed(side).type_name()));
    let types = mix(first_type, second_type);
    let mut emit = |pieces: &[&[Piece]]| sink(Template { passage, types, pieces });
    let contents: u64 = middle
        .clone()
        .map(|token| u64::from(passage.tokens[token].is_content_word()) << (token - middle.start))
        .sum();
    let is_content = |token: usize| match middle.contains(&token) {
        true => contents >> (token - middle.start) & 1 == 1,
        false => passage.tokens[token].is_content_word(),
    };
    let piece = |item: OutlineItem| Piece::Item(item, is_content(item.token));
    let mut items = Vec::with_capacity(middle.len());
    passage.outline(middle.clone(), &mut items);
    let exact: Vec<Piece> = items.iter().copied().map(piece).collect();
    let [first, second] = [&[Piece::Slot(0)][..], &[Piece::Slot(1)]];
    let is_meant =
        |tokens: Range<usize>| !tokens.into_iter().any(|token| passage.is_withheld(token));
    // "Does not support" can be a pattern as a whole, but none of its parts.
    if let Some(link) =
        passage.link.as_ref().filter(|link| link.scope.doubt.reverses() && !link.has_aside)
    {
        if exact.len() <= MAX_EXACT && middle.contains(&link.scope.cue.start) {
            emit(&[first, &exact, second]);
        }
        return;
    }

    let [before, after] =
        [passage.mentions[0].start.wrapping_sub(1), passage.mentions[1].end].map(|token| {
            (token < passage.tokens.len() && !passage.is_withheld(token))
                .then(|| [piece(passage.item(token))])
        });
    if exact.len() <= MAX_EXACT && is_meant(middle.clone()) {
        emit(&[first, &exact, second]);
        if exact.len() <= MAX_FRAMED {
            before.inspect(|before| emit(&[before, first, &exact, second]));
            after.inspect(|after| emit(&[first, &exact, second, after]));
        }
    }
    let gaps = |tokens: usize, widths: &'static [usize]| {
        widths.iter().filter(move |&&most| tokens <= most).map(|&most| [Piece::Gap(most)])
    };
    for kept in 1..=items.len().min(MAX_EDGE) {
        let cut = items[items.len() - kept].token;
        if is_meant(cut..middle.end) && (cut..middle.end).any(is_content) {
            for gap in gaps(cut - middle.start, &[NARROW, WIDE, WIDEST]).take(2) {
                emit(&[first, &gap, &exact[items.len() - kept..], second]);
            }
        }
        let cut = items.get(kept).map_or(middle.end, |item| item.token);
        if is_meant(middle.start..cut) && (middle.start..cut).any(is_content) {
            for gap in gaps(middle.end - cut, &[NARROW, WIDE, WIDEST]).take(2) {
                emit(&[first, &exact[..kept], &gap, second]);
            }
        }
    }
    let is_anchor = |&token: &usize| is_content(token) && !passage.is_withheld(token);
    for token in middle.clone().filter(is_anchor) {
        for lead in gaps(token - middle.start, &[NARROW, WIDE]) {
            for trail in gaps(middle.end - token - 1, &[NARROW, WIDE]) {
                let anchor = &[Piece::Stem(token)];
                emit(&[first, &lead, anchor, &trail, second]);
                // "Married in" and "married to" differ by their last word.
                if let [.., last @ Piece::Item(item, false)] = exact[..]
                    && item.token > token
                {
                    emit(&[first, &lead, anchor, &trail, &[last], second]);
                }
            }
        }
    }
    // "Born in X, Y", "the capital of X is Y".
    let start = passage.mentions[0].start;
    if exact.len() <= MAX_FRAMED && is_meant(middle.clone()) {
        let opens = |&token: &usize| {
            token == 0 && passage.tokens[0].shape == Shape::Capital && !passage.is_withheld(0)
        };
        for token in (start.saturating_sub(NARROW)..start)
            .filter(|token| is_anchor(token) || opens(token) && passage.tokens[0].has_content())
        {
            emit(&[&[Piece::Stem(token), Piece::Gap(NARROW - 1)], first, &exact, second]);
        }
    }
}
