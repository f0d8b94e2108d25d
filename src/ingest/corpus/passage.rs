//! One pair's view of an analysed sentence, which is what every extractor reads.

use std::ops::Range;

use crate::ingest::corpus::Sentence;
use crate::text::factuality::{LinkDoubt, Scope, find_link_doubt};
use crate::text::structure::{Displacement, displacements};
use crate::text::{Analysis, Doubt, Shape, Token, Words, insertion_at, tokens_at};

#[derive(Clone)]
pub struct Passage<'a> {
    pub sentence: Sentence<&'a str>,
    pub tokens: Vec<Token>,
    pub scopes: Vec<Scope>,
    pub mentions: [Range<usize>; 2],
    /// The cue that governs the link between the mentions, if one does.
    pub link: Option<LinkDoubt>,
    /// Whether factmill has linked a mention itself, and so may have guessed its type.
    pub is_guessed: bool,
    /// For each token that must not be taken at face value, the first token of its cue. Empty if
    /// there is no cue.
    withheld: Vec<Option<u32>>,
}

/// A token of a passage, or a run of names or numbers.
#[derive(Clone, Copy)]
pub struct OutlineItem {
    /// The word's hash, or the run's shape.
    pub key: u64,
    pub token: usize,
}

impl<'a> Passage<'a> {
    pub(super) fn new(sentence: Sentence<&'a str>, tokens: Vec<Token>, scopes: Vec<Scope>) -> Self {
        let mentions = sentence.mentions.map(|mention| tokens_at(&tokens, mention.bytes()));
        let words = Words { text: sentence.text, tokens: &tokens, mentions: &mentions };
        let link = find_link_doubt(words, &scopes);
        let withheld = withheld_tokens(tokens.len(), &scopes, link.as_ref());
        Self { sentence, tokens, scopes, mentions, link, is_guessed: false, withheld }
    }

    /// One for a sentence that a person has typed, whose `analysis` knows all its mentions.
    pub fn in_analysis(sentence: Sentence<&'a str>, analysis: &Analysis) -> Self {
        Self::new(sentence, analysis.tokens.clone(), analysis.scopes().to_vec())
    }

    /// The sentence without its cue, which shows what it would state if it were asserted.
    pub fn as_if_asserted(&self) -> Self {
        let mut plain =
            Self { link: None, withheld: Vec::new(), scopes: Vec::new(), ..self.clone() };
        let Some(LinkDoubt { scope, .. }) = &self.link else { return plain };
        let second = self.mentions[1].start;
        let cue =
            scope.cue.start..scope.head.filter(|&head| head < second).unwrap_or(scope.cue.end);
        if self.middle().contains(&cue.start) && cue.end <= second {
            plain.mentions[1] = second - cue.len()..self.mentions[1].end - cue.len();
            plain.tokens.drain(cue);
        }
        plain
    }

    /// The sentence as if it did not have some tokens, which lie outside the mentions.
    pub fn without(&self, cut: Range<usize>) -> Self {
        let mut tokens = self.tokens.clone();
        tokens.drain(cut.clone());
        let shift = |mention: Range<usize>| {
            if mention.start >= cut.end {
                mention.start - cut.len()..mention.end - cut.len()
            } else {
                mention
            }
        };
        Self {
            sentence: self.sentence,
            tokens,
            scopes: Vec::new(),
            mentions: self.mentions.clone().map(shift),
            is_guessed: self.is_guessed,
            link: None,
            withheld: Vec::new(),
        }
    }

    pub fn words(&self) -> Words<'_> {
        Words { text: self.sentence.text, tokens: &self.tokens, mentions: &self.mentions }
    }

    pub fn doubt(&self) -> Option<Doubt> {
        self.link.as_ref().map(|link| link.scope.doubt)
    }

    /// The cue that governs the link, or else the word that takes a mention's place, as the text spells it.
    pub fn cue_text(&self) -> &'a str {
        if let Some(link) = &self.link {
            return self.text_of(link.scope.cue.clone());
        }
        let displacement = displacements(self.words()).into_iter().flatten().next();
        displacement.map_or("", |Displacement { head, .. }| self.text_of(head..head + 1))
    }

    pub fn middle(&self) -> Range<usize> {
        self.mentions[0].end..self.mentions[1].start
    }

    /// The middle without an insertion after the first mention, which hides how they are linked.
    pub fn core(&self) -> Range<usize> {
        let Range { start, end } = self.middle();
        start + insertion_at(&self.tokens[start..end], self.sentence.text)..end
    }

    #[inline]
    pub fn is_withheld(&self, token: usize) -> bool {
        self.cue_over(token).is_some()
    }

    /// The first token of the cue that withholds a token.
    #[inline]
    pub fn cue_over(&self, token: usize) -> Option<usize> {
        self.withheld.get(token).copied().flatten().map(|cue| cue as usize)
    }

    /// The first token of each cue that governs the link or withholds a word.
    pub fn cues(&self) -> Vec<usize> {
        let of_link = self.link.iter().flat_map(|link| &link.cues).map(|&(_, token)| token);
        let mut cues: Vec<usize> =
            self.withheld.iter().flatten().map(|&cue| cue as usize).chain(of_link).collect();
        cues.sort_unstable();
        cues.dedup();
        cues
    }

    /// A name or a number stands for all others.
    #[inline]
    pub fn item(&self, token: usize) -> OutlineItem {
        let item_token = self.tokens[token];
        let key = match item_token.shape {
            Shape::Capital | Shape::Number => item_token.shape as u64,
            Shape::Lower | Shape::Mark => item_token.word,
        };
        OutlineItem { key, token }
    }

    /// Some tokens with each run of names or numbers as one item.
    pub fn outline(&self, tokens: impl Iterator<Item = usize>, items: &mut Vec<OutlineItem>) {
        for item in tokens.map(|token| self.item(token)) {
            let is_word = item.key == self.tokens[item.token].word;
            if is_word || items.last().is_none_or(|last| last.key != item.key) {
                items.push(item);
            }
        }
    }

    /// The text from the first of some tokens to the last.
    pub fn text_of(&self, tokens: Range<usize>) -> &'a str {
        match &self.tokens[tokens] {
            [] => "",
            all => &self.sentence.text[all[0].start as usize..all[all.len() - 1].end as usize],
        }
    }

    /// Each token's part of speech, which is empty where the corpus gives none.
    pub fn tags(&self) -> Vec<&'a str> {
        let (mut tags, mut start) = (vec![""; self.tokens.len()], 0);
        for (part, column) in self.sentence.parts().into_iter().zip(self.sentence.tags.split('\t'))
        {
            let mut from = 0;
            for (word, tagged) in part.split_whitespace().zip(column.split_whitespace()) {
                from += part[from..].find(word).unwrap_or(0);
                let [first, end] = [from, from + word.len()].map(|byte| {
                    self.tokens.partition_point(|token| (token.start as usize) < start + byte)
                });
                tags[first..end].fill(tagged.rsplit('/').next().unwrap_or_default());
                from += word.len();
            }
            start += part.len();
        }
        tags
    }
}

fn withheld_tokens(tokens: usize, scopes: &[Scope], link: Option<&LinkDoubt>) -> Vec<Option<u32>> {
    if scopes.is_empty() {
        return Vec::new();
    }
    let mut withheld = vec![None; tokens];
    // In "could cause", the verb keeps its sense and the whole sentence is set aside.
    let keeps_sense = link.is_some_and(|link| !link.scope.doubt.reverses() && !link.has_aside);
    for scope in scopes.iter().filter(|scope| scope.doubt.reverses() || !keeps_sense) {
        for &token in scope.governed.iter().chain(&scope.head) {
            withheld[token] = Some(scope.cue.start as u32);
        }
    }
    withheld
}
