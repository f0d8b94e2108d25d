//! Finds the unlinked noun phrases that rules would take, while a corpus is read.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::Rules;
use super::matcher::{MAX_TOKENS, Matcher};
use crate::ingest::corpus::{
    AnalysedDocument, AnalysedSentence, Argument, DocumentStage, PHRASE_PREFIX, PhrasePair,
    StageOutput,
};
use crate::ingest::kb::Typed;
use crate::text::english::phrases::EMPTY_MODIFIERS;
use crate::text::{Analysis, Shape, Token, Words, singular};

const MAX_PHRASE_TOKENS: usize = 6;
const MAX_PHRASE_BYTES: usize = 200;
/// Of a longer run of common words, the first are seldom part of the phrase.
const MAX_COMMON_WORDS: usize = 3;

pub struct PhraseFinder {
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
    pub fn phrase_finder(&self) -> Option<PhraseFinder> {
        let rules = self.taking_phrases();
        let each =
            rules.0.iter().flat_map(|rule| &rule.patterns).map(|pattern| pattern.triggers.clone());
        let triggers =
            each.collect::<Option<Vec<_>>>().map(|all| all.into_iter().flatten().collect());
        (!rules.0.is_empty()).then_some(PhraseFinder { rules, triggers })
    }
}

struct Candidate {
    tokens: Range<usize>,
    argument: Argument,
}

impl PhraseFinder {
    fn is_trigger(&self, token: Token) -> bool {
        self.triggers.as_ref().is_none_or(|words| words.contains(&token.word))
    }

    /// The pairs with a phrase that some rule matches, each in the order of the text.
    pub fn pairs(&self, sentence: &AnalysedSentence, has_all_links: bool) -> Vec<[Argument; 2]> {
        let Analysis { text, tokens, .. } = &sentence.analysis;
        if !tokens.iter().any(|&token| self.is_trigger(token)) {
            return Vec::new();
        }
        let typed = |candidate: &Candidate| {
            let (bytes, kind) = match &candidate.argument {
                Argument::Link(place) => {
                    (sentence.links[*place].bytes(), sentence.links[*place].kind)
                }
                Argument::Phrase { bytes, .. } => (bytes.start as usize..bytes.end as usize, ""),
            };
            Typed { text: &text[bytes], kind, entity: "", partner: "" }
        };
        let candidates = candidates(&sentence.analysis, has_all_links);
        let mut pairs = Vec::new();
        for (index, first) in candidates.iter().enumerate() {
            let reach = first.tokens.end..tokens.len().min(first.tokens.end + MAX_TOKENS);
            let Some(trigger) = reach.clone().find(|&token| self.is_trigger(tokens[token])) else {
                continue;
            };
            let later = candidates[index + 1..]
                .iter()
                .take_while(|second| second.tokens.start <= reach.end);
            for second in
                later.filter(|second| second.tokens.start > trigger || self.triggers.is_none())
            {
                let pair = [first, second];
                let linked =
                    pair.iter().filter(|side| matches!(side.argument, Argument::Link(_))).count();
                if linked == 2 || linked == 0 && !has_all_links {
                    continue;
                }
                let mentions = pair.map(|side| side.tokens.clone());
                let matcher =
                    Matcher::bare(Words { text, tokens, mentions: &mentions }, pair.map(typed));
                let mut patterns = self.rules.0.iter().flat_map(|rule| &rule.patterns);
                if patterns.any(|pattern| matcher.matches(pattern)) {
                    pairs.push(pair.map(|side| side.argument.clone()));
                }
            }
        }
        pairs
    }
}

impl DocumentStage for PhraseFinder {
    fn fingerprint(&self) -> String {
        self.rules.digest()
    }

    fn read(&self, document: &AnalysedDocument, output: &mut StageOutput) {
        for (place, sentence) in document.sentences.iter().enumerate() {
            let pairs = self.pairs(sentence, !document.is_one_pair).into_iter();
            output.pairs.extend(pairs.map(|arguments| PhrasePair { sentence: place, arguments }));
        }
    }
}

/// The sentence's links and phrases in order. Of links that overlap, the first stays.
fn candidates(analysis: &Analysis, with_names: bool) -> Vec<Candidate> {
    let mut links: Vec<Candidate> = Vec::new();
    for (place, tokens) in analysis.mentions.iter().enumerate() {
        if links.last().is_none_or(|last| last.tokens.end <= tokens.start) {
            links.push(Candidate { tokens: tokens.clone(), argument: Argument::Link(place) });
        }
    }
    // Words that touch a link describe it, as in "the composer [Bach]", or are described by it.
    let touches_link = |phrase: &Range<usize>| {
        let follows = links.binary_search_by_key(&phrase.start, |link| link.tokens.end).is_ok();
        let precedes = links.binary_search_by_key(&phrase.end, |link| link.tokens.start).is_ok();
        precedes || follows && analysis.tokens[phrase.start].shape == Shape::Capital
    };
    let phrases = analysis.noun_phrases().into_iter().filter(|phrase| !touches_link(phrase));
    let mut all: Vec<Candidate> = phrases
        .filter_map(|phrase| candidate(analysis.text, &analysis.tokens, phrase, with_names))
        .collect();
    all.extend(links);
    all.sort_by_key(|candidate| candidate.tokens.start);
    all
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
    let phrase_tokens = &tokens[phrase.clone()];
    let bytes = phrase_tokens[0].start..head.end;
    let common_words = phrase_tokens.iter().filter(|token| token.shape == Shape::Lower).count();
    if is_name && !with_names
        || phrase_tokens.len() > MAX_PHRASE_TOKENS
        || common_words > MAX_COMMON_WORDS
        || bytes.len() > MAX_PHRASE_BYTES
    {
        return None;
    }
    let mut modifiers = text[phrase_tokens[0].start as usize..head.start as usize].to_owned();
    if !is_name && phrase.start == 0 {
        modifiers = modifiers.to_lowercase();
    }
    let head = match plural_of {
        Some(singular) if !is_name => singular,
        _ => head.text(text).into(),
    };
    let words =
        (modifiers + &head).split_whitespace().collect::<Vec<_>>().join("_").replace("_-_", "-");
    Some(Candidate {
        tokens: phrase,
        argument: Argument::Phrase { bytes, id: format!("{PHRASE_PREFIX}{words}") },
    })
}
