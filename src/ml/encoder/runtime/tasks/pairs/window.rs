//! Cuts a pair's sentence down to the tokens around its mentions, and marks those.

use std::ops::Range;

use tokenizers::Tokenizer;

use crate::ml::encoder::runtime::transformer::Tokens;
use crate::ml::encoder::{PairText, Result};
use crate::util::hash::mix;

const MAX_TOKENS: usize = 64;
const MENTION_TOKENS: usize = 8;
/// On each side, at the most and at the least.
const CONTEXT_TOKENS: [usize; 2] = [12, 4];
/// Every vocabulary has them, so no embedding must be learned.
const MARKS: [&str; 2] = ["@", "#"];
/// A word of more is no word.
const WORD_BYTES: usize = 60;

pub struct Window {
    pub tokens: Tokens,
    /// The two mentions, what lies between their words, and all.
    pub spans: [Range<usize>; 4],
}

impl Window {
    pub fn of(text: PairText, masks: bool, tokenizer: &Tokenizer) -> Result<Self> {
        let ids = |words: &mut dyn Iterator<Item = &str>| {
            let text: String = words
                .flat_map(|word| [" ", if word.len() > WORD_BYTES { "?" } else { word }])
                .collect();
            tokenizer.encode_fast(text, false).map(|encoding| encoding.get_ids().to_vec())
        };
        let first = |text: &str| ids(&mut text.split_whitespace().take(MAX_TOKENS));
        let last = |text: &str| {
            ids(&mut Vec::from_iter(text.split_whitespace().rev().take(MAX_TOKENS))
                .into_iter()
                .rev())
        };
        let tail = |ids: &[u32], count: usize| ids[ids.len().saturating_sub(count)..].to_vec();
        let [one, other] = [0, 1].map(|side| {
            let name = if masks {
                text.kinds[side].to_lowercase()
            } else {
                text.parts[1 + 2 * side].into()
            };
            let (mark, mut name) = (first(MARKS[side])?, first(&name)?);
            name.truncate(MENTION_TOKENS);
            Ok::<_, tokenizers::Error>(
                [&mark[..mark.len().min(1)], &name, &mark[..mark.len().min(1)]].concat(),
            )
        });
        let (one, other, mut middle) = (one?, other?, first(text.parts[2])?);
        let room = MAX_TOKENS - 2 - one.len() - other.len();
        let longest = room - 2 * CONTEXT_TOKENS[1];
        if middle.len() > longest {
            middle.truncate(longest / 2);
            middle.extend(tail(&last(text.parts[2])?, longest / 2));
        }
        let context = CONTEXT_TOKENS[0].min((room - middle.len()) / 2);
        let (left, mut right) = (tail(&last(text.parts[0])?, context), first(text.parts[4])?);
        right.truncate(context);
        let frame = tokenizer.encode_fast("", true)?;
        let (start, end) = frame.get_ids().split_at(frame.len().min(1));
        let begins = start.len() + left.len();
        let [after, before] = [begins + one.len(), begins + one.len() + middle.len()];
        let ids = [start, &left, &one, &middle, &other, &right, &end[..end.len().min(1)]].concat();
        let spans = [
            begins..after,
            before..before + other.len(),
            after.saturating_sub(1)..before + 1,
            0..ids.len(),
        ];
        Ok(Self { tokens: Tokens { ids, second: 0 }, spans })
    }

    pub fn len(&self) -> usize {
        self.tokens.ids.len()
    }

    pub fn key(&self) -> u64 {
        let bounds = self.spans.iter().flat_map(|span| [span.start as u64, span.end as u64]);
        bounds.fold(self.tokens.key(), mix)
    }
}
