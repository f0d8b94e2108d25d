//! Words of opinion: how positive each is, how context changes that, and how more are found.

mod degree;
mod file;
#[cfg(test)]
mod file_tests;
pub mod growth;
mod polarity;

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::text::english::forms::plural;
use crate::text::english::opinion_words::{OpinionUse, SEEDS};
use crate::text::{Shape, Token, forms, tokens};
use crate::util::HashFilter;
use degree::is_grammar;

pub use file::{read_lexicons, write_lexicon};
pub use polarity::{Expression, balance, is_denial};

/// Words in lower case, each with a score from -1 to 1.
pub type Scores = BTreeMap<String, f32>;

#[derive(Clone)]
struct Entry {
    words: Vec<u64>,
    score: f32,
    /// How surely it is meant as an opinion. A user's score does not lower that of a seed.
    sureness: f32,
    usage: OpinionUse,
    /// An emoticon counts only between spaces, since prose has "):" too.
    stands_apart: bool,
}

/// The seeds, and the user's words over them. Only the latter are stored.
#[derive(Clone, Serialize, Deserialize)]
#[serde(from = "Scores", into = "Scores")]
pub struct Lexicon {
    added: Scores,
    /// By first word, the longest first.
    entries: FxHashMap<u64, Vec<Entry>>,
    filter: HashFilter,
}

/// An entry's spellings as tokens. Only its first word has forms.
fn spellings(entry: &str) -> Vec<Vec<Token>> {
    let (first, rest) = entry.split_once(' ').unwrap_or((entry, ""));
    let base = first.strip_prefix('~').filter(|base| base.starts_with(char::is_alphabetic));
    let firsts = base.map_or_else(|| vec![first.into()], forms);
    firsts.iter().map(|form| tokens(&format!("{form} {rest}")).collect()).collect()
}

impl Entry {
    /// A grown lexicon has faint scores of the wrong sign, which must not overturn a seed.
    fn rescore(&mut self, score: f32) {
        const TO_OVERTURN: f32 = 0.5;
        if score * self.score >= 0.0 || score.abs() >= TO_OVERTURN {
            (self.score, self.sureness) = (score, self.sureness.max(score.abs()));
        }
    }
}

impl From<Scores> for Lexicon {
    fn from(added: Scores) -> Self {
        let mut entries: FxHashMap<u64, Vec<Entry>> = FxHashMap::default();
        let seeds = SEEDS
            .iter()
            .flat_map(|&(usage, score, all)| all.split(", ").map(move |word| (word, score, usage)));
        let from_user =
            added.iter().map(|(word, &score)| (word.as_str(), score, OpinionUse::Unknown));
        for (entry, score, usage) in seeds.chain(from_user) {
            let in_plural =
                (usage == OpinionUse::Epithet).then(|| tokens(&plural(entry)).collect());
            for spelling in spellings(entry)
                .into_iter()
                .chain(in_plural)
                .filter(|spelling| !spelling.is_empty())
            {
                let words: Vec<u64> = spelling.iter().map(|token| token.word).collect();
                let same = entries.entry(words[0]).or_default();
                let mut known = same.iter_mut().filter(|entry| entry.words == words).peekable();
                if usage == OpinionUse::Unknown && known.peek().is_some() {
                    known.for_each(|entry| entry.rescore(score));
                } else if usage == OpinionUse::Unknown
                    && matches!(spelling[..], [word] if is_grammar(word))
                {
                    continue;
                } else {
                    let is_word = |token: &Token| token.shape == Shape::Lower;
                    let stands_apart = usage == OpinionUse::Unknown
                        && !(is_word(&spelling[0]) && spelling.last().is_some_and(is_word));
                    same.push(Entry { words, score, sureness: score.abs(), usage, stands_apart });
                    same.sort_by_key(|entry| std::cmp::Reverse(entry.words.len()));
                }
            }
        }
        Self { added, filter: HashFilter::of(entries.keys().copied()), entries }
    }
}

impl From<Lexicon> for Scores {
    fn from(lexicon: Lexicon) -> Self {
        lexicon.added
    }
}

impl Default for Lexicon {
    fn default() -> Self {
        Scores::new().into()
    }
}

impl Lexicon {
    /// A quick test, which never misses an entry.
    #[inline]
    pub fn may_start(&self, token: Token) -> bool {
        self.filter.may_have(token.word) && self.entries.contains_key(&token.word)
    }

    /// The uses of the entries among some tokens. It ignores their context, and so is quick.
    pub fn uses(&self, tokens: &[Token], text: &str) -> impl Iterator<Item = OpinionUse> {
        (0..tokens.len()).filter_map(move |at| Some(self.entry_at(&tokens[at..], text)?.usage))
    }

    /// The longest entry that the tokens start with.
    #[inline]
    fn entry_at(&self, tokens: &[Token], text: &str) -> Option<&Entry> {
        let first = tokens.first().filter(|token| self.filter.may_have(token.word))?;
        let fits = |entry: &&Entry| {
            let Some(same) = tokens.get(..entry.words.len()) else { return false };
            let is_apart = || {
                let (before, after) = (first.start as usize, same[same.len() - 1].end as usize);
                let around = [text[..before].chars().next_back(), text[after..].chars().next()];
                around.into_iter().flatten().all(char::is_whitespace)
            };
            same.iter().map(|token| &token.word).eq(&entry.words)
                && (!entry.stands_apart || is_apart())
        };
        self.entries.get(&first.word)?.iter().find(fits).filter(|entry| entry.score != 0.0)
    }
}
