//! A sentence's tokens, its noun phrases, and the scopes of what it does not assert.

use std::cell::OnceCell;
use std::ops::Range;

use super::factuality::{Scope, scopes};
use super::phrases::noun_phrases;
use super::tokens::{Token, tokens_before, tokens_in};
use super::words::Words;

/// The tokens on each side of the mentions that [`Analysis::around`] reads.
const CONTEXT_TOKENS: usize = 60;

#[derive(Clone)]
pub struct Analysis<'a> {
    pub text: &'a str,
    /// No token crosses the edge of a mention.
    pub tokens: Vec<Token>,
    /// The tokens of each mention, in the order in which the mentions were given.
    pub mentions: Vec<Range<usize>>,
    scopes: OnceCell<Vec<Scope>>,
}

impl<'a> Analysis<'a> {
    /// `mentions` are bytes, sorted by their start. They may overlap.
    pub fn of(text: &'a str, mentions: &[Range<usize>]) -> Self {
        let mut edges: Vec<usize> =
            mentions.iter().flat_map(|bytes| [bytes.start, bytes.end]).collect();
        edges.sort_unstable();
        let mut tokens = Vec::with_capacity(text.len() / 4);
        let mut start = 0;
        for end in edges.into_iter().chain([text.len()]) {
            tokens.extend(tokens_in(text, start..end));
            start = end;
        }
        Self::new(text, tokens, mentions)
    }

    /// The same for a text that has its tokens already.
    pub fn of_tokens(text: &'a str, tokens: Vec<Token>, mentions: &[Range<usize>]) -> Self {
        let is_inside_token = |byte: usize| {
            let next = tokens.partition_point(|token| token.end as usize <= byte);
            tokens.get(next).is_some_and(|token| (token.start as usize) < byte)
        };
        if mentions.iter().any(|bytes| is_inside_token(bytes.start) || is_inside_token(bytes.end)) {
            return Self::of(text, mentions);
        }
        Self::new(text, tokens, mentions)
    }

    /// Reads only the mentions and the words near them, so that the cost does not grow with the
    /// text. There must be a mention, and none may overlap another.
    pub fn around(text: &'a str, mentions: &[Range<usize>]) -> Self {
        let mut tokens = Vec::with_capacity(64);
        let mut byte = mentions[0].start;
        tokens_before(&text[..byte], CONTEXT_TOKENS, &mut tokens);
        for mention in mentions {
            tokens.extend(tokens_in(text, byte..mention.start));
            tokens.extend(tokens_in(text, mention.clone()));
            byte = mention.end;
        }
        tokens.extend(tokens_in(text, byte..text.len()).take(CONTEXT_TOKENS));
        Self::new(text, tokens, mentions)
    }

    fn new(text: &'a str, tokens: Vec<Token>, mentions: &[Range<usize>]) -> Self {
        let mentions = mentions.iter().map(|bytes| tokens_at(&tokens, bytes.clone())).collect();
        Self { text, tokens, mentions, scopes: OnceCell::new() }
    }

    pub fn words(&self) -> Words<'_> {
        Words { text: self.text, tokens: &self.tokens, mentions: &self.mentions }
    }

    /// They are found when they are first needed.
    pub fn scopes(&self) -> &[Scope] {
        self.scopes.get_or_init(|| scopes(self.words()))
    }

    /// The tokens of the noun phrases that lie outside the mentions, in order.
    pub fn noun_phrases(&self) -> Vec<Range<usize>> {
        let end_of_text = self.tokens.len()..self.tokens.len();
        let mut phrases = Vec::new();
        let mut start = 0;
        for mention in self.mentions.iter().chain([&end_of_text]) {
            if start < mention.start {
                let found = noun_phrases(&self.tokens[start..mention.start], self.text, start == 0);
                phrases.extend(found.iter().map(|phrase| start + phrase.start..start + phrase.end));
            }
            start = start.max(mention.end);
        }
        phrases
    }

    /// Appends the tokens and the scopes. A token takes about a byte, since only its length is kept.
    pub fn pack(&self, bytes: &mut Vec<u8>) {
        let start = self.tokens.first().map_or(0, |token| token.start);
        let lengths: Vec<u32> = self.tokens.iter().map(|token| token.end - token.start).collect();
        *bytes = postcard::to_extend(&(start, lengths, self.scopes()), std::mem::take(bytes))
            .expect("a vector takes anything");
    }

    /// The tokens and the scopes that [`Self::pack`] wrote for this text.
    pub fn unpack(text: &str, bytes: &[u8]) -> (Vec<Token>, Vec<Scope>) {
        let (mut byte, lengths, scopes): (u32, Vec<u32>, Vec<Scope>) =
            postcard::from_bytes(bytes).expect("a checksum has vouched for the bytes");
        let next_token = |length: u32| {
            let token = Token::after(text, byte as usize, length as usize);
            byte = token.end;
            token
        };
        (lengths.into_iter().map(next_token).collect(), scopes)
    }
}

/// The tokens that start within some bytes.
pub fn tokens_at(tokens: &[Token], bytes: Range<usize>) -> Range<usize> {
    let place = |byte: usize| tokens.partition_point(|token| (token.start as usize) < byte);
    place(bytes.start)..place(bytes.end)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::text::tokens;
    use crate::util::testing::seeded;

    const PIECE: &str = "(Ada|never|didn't|n’t|Zoe\u{308}|É|北|19|[ .,'\u{a0}-]|x{300}){0,8}";

    proptest! {
        #![proptest_config(seeded(500))]

        #[test]
        fn an_analysis_is_the_same_however_it_is_made_and_kept(parts in [PIECE, PIECE, PIECE]) {
            let text = parts.concat();
            let mention = parts[0].len()..parts[0].len() + parts[1].len();
            let mentions = std::slice::from_ref(&mention);
            let analysis = Analysis::of(&text, mentions);

            let mut bytes = Vec::new();
            analysis.pack(&mut bytes);
            let (unpacked, scopes) = Analysis::unpack(&text, &bytes);
            prop_assert_eq!(&unpacked, &analysis.tokens);
            prop_assert_eq!(scopes, analysis.scopes());

            let reused = Analysis::of_tokens(&text, tokens(&text).collect(), mentions);
            let marked = &reused.tokens[reused.mentions[0].clone()];
            let spelled: String = marked.iter().map(|token| token.text(&text)).collect();
            prop_assert_eq!(spelled, parts[1].split_whitespace().collect::<String>());
        }
    }

    #[test]
    fn a_cue_inside_any_mention_governs_nothing() {
        let text = "Ada sang never again with Bo";
        assert_eq!(Analysis::of(text, &[0..3, 26..28]).scopes().len(), 1);
        assert!(Analysis::of(text, &[0..3, 9..20, 26..28]).scopes().is_empty());
    }
}
