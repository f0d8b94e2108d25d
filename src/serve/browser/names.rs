//! Finds entities by their ids, and by what the text calls them.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use crate::ingest::kb::Kb;
use crate::model::prediction::Fact;
use crate::opinions::Opinion;
use crate::text::is_pronoun;
use crate::util::{EntityId, readable};

pub struct Names(Vec<Entry>);

#[derive(Default, Serialize)]
pub struct Entry {
    id: String,
    /// The mentions that differ from the id.
    mentions: BTreeSet<String>,
    known_facts: usize,
    new_facts: usize,
    opinions: usize,
    /// Each of its names in plain words, between bars.
    #[serde(skip)]
    words: String,
}

impl Names {
    pub fn of(kb: &Kb, candidates: &[Fact], opinions: &[Opinion]) -> Self {
        let mut all: BTreeMap<&str, Entry> = BTreeMap::new();
        for (_, id, node) in kb.entities() {
            all.entry(id).or_default().known_facts = node.edges.len();
        }
        let of_facts = candidates.iter().flat_map(|fact| {
            let mentions = fact.evidence.first().map(|evidence| {
                [evidence.subject, evidence.object].map(|span| evidence.slice(span))
            });
            let both = [&fact.subject, &fact.object].into_iter().zip(mentions.unwrap_or_default());
            both.map(|named| (named, [fact.accepted.into(), 0]))
        });
        let of_opinions =
            opinions.iter().flat_map(|Opinion { holder, target, evidence, .. }| {
                let both = holder
                    .iter()
                    .map(|id| (id, evidence.subject))
                    .chain([(target, evidence.object)]);
                both.map(|(id, span)| ((id, evidence.slice(span)), [0, 1]))
            });
        for ((id, mention), [new_facts, opinions]) in of_facts.chain(of_opinions) {
            let entry = all.entry(id).or_default();
            entry.new_facts += new_facts;
            entry.opinions += opinions;
            entry.mentions.extend(Some(mention).filter(|mention| {
                !is_pronoun(mention) && !plain(id).contains(plain(mention).trim())
            }));
        }
        let finish = |(id, entry): (&str, Entry)| {
            let names = [&readable(id)]
                .into_iter()
                .chain(&entry.mentions)
                .map(|name| plain(name))
                .chain(kb.labels(EntityId::of(id)).iter().map(|label| plain(label)))
                .collect::<Vec<_>>();
            Entry { id: id.into(), words: format!("|{}|", names.join("|")), ..entry }
        };
        Self(all.into_iter().map(finish).collect())
    }

    /// The entities that have every word: whole names first, then whole words, then the best known.
    pub fn search(&self, typed: &str) -> Vec<&Entry> {
        let wanted = plain(&readable(typed.trim()));
        let (words, whole): (Vec<&str>, _) =
            (wanted.split_whitespace().collect(), format!("|{wanted}|"));
        let has_all = |entry: &&Entry| {
            entry.id == typed
                || !words.is_empty() && words.iter().all(|word| entry.words.contains(word))
        };
        let mut found: Vec<&Entry> = self.0.iter().filter(has_all).collect();
        found.sort_by_cached_key(|entry| {
            let fit = [&whole, &wanted, wanted.trim_end()].map(|part| entry.words.contains(part));
            Reverse((fit, entry.known_facts + entry.new_facts + entry.opinions))
        });
        found
    }
}

/// Lower case without accents, and one space around each word.
fn plain(text: &str) -> String {
    let letters: String =
        text.nfkd().filter(|&c| !is_combining_mark(c)).flat_map(char::to_lowercase).collect();
    let words = letters.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.fold(" ".into(), |all, word| all + word + " ")
}
