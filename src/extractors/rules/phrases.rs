//! Finds the unlinked noun phrases that rules would take, while a corpus is read.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::Rules;
use super::matcher::{MAX_TOKENS, Matcher};
use crate::ingest::corpus::{Argument, Mention, PHRASE_PREFIX, PhraseFinder};
use crate::ingest::kb::Typed;
use crate::text::factuality::Words;
use crate::text::{Shape, Token, noun_phrases, singular, tokens, tokens_in};

const MAX_PHRASE_TOKENS: usize = 6;
const MAX_PHRASE_BYTES: usize = 200;
/// Of a longer run of common words, the first are seldom part of the phrase.
const MAX_COMMON_WORDS: usize = 3;
/// They praise or count, and are no part of what a thing is.
const EMPTY_MODIFIERS: &[&str] = &[
    "famous",
    "notable",
    "major",
    "important",
    "prominent",
    "popular",
    "great",
    "leading",
    "top",
    "different",
    "certain",
    "similar",
    "common",
    "additional",
    "multiple",
    "two",
    "three",
    "four",
    "five",
    "six",
    "seven",
    "eight",
    "nine",
    "ten",
    "successful",
    "new",
    "early",
    "large",
    "small",
];

struct Finder {
    rules: Rules,
    /// A sentence needs one of these words. None if some pattern needs no word.
    triggers: Option<FxHashSet<u64>>,
}

impl Rules {
    /// Those that reading a corpus needs.
    pub fn taking_phrases(&self) -> Self {
        Self(
            self.0
                .iter()
                .filter(|rule| rule.phrases && rule.confidence.is_some())
                .cloned()
                .collect(),
        )
    }

    /// None if no rule takes phrases.
    pub fn phrase_finder(&self) -> Option<Box<dyn PhraseFinder>> {
        let rules = self.taking_phrases();
        let each = rules.0.iter().flat_map(|rule| &rule.patterns).map(|own| own.triggers.clone());
        let triggers =
            each.collect::<Option<Vec<_>>>().map(|all| all.into_iter().flatten().collect());
        (!rules.0.is_empty()).then(|| Box::new(Finder { rules, triggers }) as _)
    }
}

struct Candidate {
    tokens: Range<usize>,
    argument: Argument,
}

impl Finder {
    fn is_trigger(&self, token: Token) -> bool {
        self.triggers.as_ref().is_none_or(|words| words.contains(&token.word))
    }
}

impl PhraseFinder for Finder {
    fn fingerprint(&self) -> String {
        self.rules.digest()
    }

    fn pairs(
        &self,
        text: &str,
        links: &[Mention<&str>],
        all_links_given: bool,
    ) -> Vec<[Argument; 2]> {
        if !tokens(text).any(|token| self.is_trigger(token)) {
            return Vec::new();
        }
        let (tokens, candidates) = candidates(text, links, all_links_given);
        let typed = |candidate: &Candidate| {
            let (bytes, kind) = match &candidate.argument {
                Argument::Link(index) => {
                    (links[*index].start..links[*index].end, links[*index].kind)
                }
                Argument::Phrase { bytes, .. } => (bytes.clone(), ""),
            };
            Typed {
                text: &text[bytes.start as usize..bytes.end as usize],
                kind,
                entity: "",
                partner: "",
            }
        };
        let mut pairs = Vec::new();
        for (index, first) in candidates.iter().enumerate() {
            let reach = first.tokens.end..tokens.len().min(first.tokens.end + MAX_TOKENS);
            let Some(trigger) = reach.clone().find(|&token| self.is_trigger(tokens[token])) else {
                continue;
            };
            let later =
                candidates[index + 1..].iter().take_while(|own| own.tokens.start <= reach.end);
            for second in later.filter(|own| own.tokens.start > trigger || self.triggers.is_none())
            {
                let pair = [first, second];
                let linked =
                    pair.iter().filter(|own| matches!(own.argument, Argument::Link(_))).count();
                if linked == 2 || linked == 0 && !all_links_given {
                    continue;
                }
                let mentions = pair.map(|own| own.tokens.clone());
                let matcher = Matcher::bare(
                    Words { text, tokens: &tokens, mentions: &mentions },
                    pair.map(typed),
                );
                if self
                    .rules
                    .0
                    .iter()
                    .flat_map(|rule| &rule.patterns)
                    .any(|own| matcher.matches(own))
                {
                    pairs.push(pair.map(|own| own.argument.clone()));
                }
            }
        }
        pairs
    }
}

/// The sentence's tokens, and its links and phrases in order. Of links that overlap, the first stays.
fn candidates(
    text: &str,
    links: &[Mention<&str>],
    with_names: bool,
) -> (Vec<Token>, Vec<Candidate>) {
    let (mut tokens, mut candidates, mut byte) = (Vec::new(), Vec::new(), 0);
    for link in links.iter().enumerate().map(Some).chain([None]) {
        let end = link.map_or(text.len(), |(_, link)| link.start as usize);
        if end < byte {
            continue;
        }
        let first = tokens.len();
        tokens.extend(tokens_in(text, byte..end));
        for phrase in noun_phrases(&tokens[first..], text, first == 0) {
            // Words that touch a link describe it, as in "the composer [Bach]", or are described by it.
            let touches = first > 0 && phrase.start == 0 && tokens[first].shape == Shape::Capital
                || link.is_some() && first + phrase.end == tokens.len();
            let phrase = first + phrase.start..first + phrase.end;
            candidates.extend(candidate(text, &tokens, phrase, with_names).filter(|_| !touches));
        }
        if let Some((index, link)) = link {
            let first = tokens.len();
            byte = link.end as usize;
            tokens.extend(tokens_in(text, end..byte));
            candidates
                .push(Candidate { tokens: first..tokens.len(), argument: Argument::Link(index) });
        }
    }
    (tokens, candidates)
}

/// A common noun's id is its singular in lower case, and a name's is its spelling.
fn candidate(
    text: &str,
    tokens: &[Token],
    mut phrase: Range<usize>,
    with_names: bool,
) -> Option<Candidate> {
    let head = tokens[phrase.end - 1];
    let plural_of = singular(&head.text(text).to_lowercase());
    let is_name = head.shape != Shape::Lower && !(phrase == (0..1) && plural_of.is_some());
    if !is_name {
        let is_empty =
            |&index: &usize| tokens[index].is_any(EMPTY_MODIFIERS) && !tokens[index + 1].is("-");
        phrase.start =
            (phrase.start..phrase.end - 1).rfind(is_empty).map_or(phrase.start, |last| last + 1);
    }
    let own = &tokens[phrase.clone()];
    let bytes = own[0].start..head.end;
    let common_words = own.iter().filter(|token| token.shape == Shape::Lower).count();
    if is_name && !with_names
        || own.len() > MAX_PHRASE_TOKENS
        || common_words > MAX_COMMON_WORDS
        || bytes.len() > MAX_PHRASE_BYTES
    {
        return None;
    }
    let mut modifiers = text[own[0].start as usize..head.start as usize].to_owned();
    if !is_name && phrase.start == 0 {
        modifiers = modifiers.to_lowercase();
    }
    let head = plural_of.filter(|_| !is_name).unwrap_or_else(|| head.text(text).into());
    let words =
        (modifiers + &head).split_whitespace().collect::<Vec<_>>().join("_").replace("_-_", "-");
    Some(Candidate {
        tokens: phrase,
        argument: Argument::Phrase { bytes, id: format!("{PHRASE_PREFIX}{words}") },
    })
}
