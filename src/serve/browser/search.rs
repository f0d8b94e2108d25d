//! Finds entities by their names, their ids, and what the text calls them.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;
use serde::Serialize;

use crate::ingest::kb::Kb;
use crate::model::prediction::Fact;
use crate::opinions::Opinion;
use crate::text::is_pronoun;
use crate::util::{EntityId, readable};

pub struct SearchIndex {
    entries: Vec<Entry>,
    /// The place of the entity that each id stands for.
    by_id: FxHashMap<EntityId, u32>,
}

#[derive(Default, Serialize)]
pub struct Entry {
    pub id: String,
    /// Its labels, its other ids and its mentions.
    other_names: BTreeSet<String>,
    known_facts: usize,
    new_facts: usize,
    opinions: usize,
    /// Each of its names in plain words, between bars.
    #[serde(skip)]
    words: String,
}

impl SearchIndex {
    pub fn of(kb: &Kb, candidates: &[Fact], opinions: &[Opinion]) -> Self {
        let mut all: BTreeMap<&str, Entry> = BTreeMap::new();
        for (_, id, node) in kb.entities() {
            all.entry(id).or_default().known_facts = node.edges.len();
        }
        for fact in candidates {
            let best = fact.best_evidence();
            let mentions = best.map(|evidence| {
                [evidence.subject, evidence.object].map(|span| evidence.slice(span))
            });
            for (id, mention) in
                [&fact.subject, &fact.object].into_iter().zip(mentions.unwrap_or_default())
            {
                all.entry(id).or_default().mentioned_as(mention).new_facts +=
                    usize::from(fact.accepted);
            }
        }
        for Opinion { holder, target, evidence, .. } in opinions {
            for (id, span) in
                holder.iter().map(|id| (id, evidence.subject)).chain([(target, evidence.object)])
            {
                all.entry(id).or_default().mentioned_as(evidence.slice(span)).opinions += 1;
            }
        }
        let mut index = Self { entries: Vec::new(), by_id: FxHashMap::default() };
        for ((id, mut entry), place) in all.into_iter().zip(0..) {
            let (entity, name) = (EntityId::of(id), plain(&readable(id)));
            let other_ids = kb.other_ids(entity);
            index.by_id.extend(other_ids.iter().map(|other_id| (EntityId::of(other_id), place)));
            index.by_id.insert(entity, place);
            entry.other_names.extend(kb.labels(entity).map(String::from));
            entry.other_names.extend(other_ids.iter().map(|other_id| readable(other_id)));
            entry.other_names.retain(|other| !name.contains(plain(other).trim()));
            let names =
                [name].into_iter().chain(entry.other_names.iter().map(|other| plain(other)));
            let words = format!("|{}|", Vec::from_iter(names).join("|"));
            index.entries.push(Entry { id: id.into(), words, ..entry });
        }
        index
    }

    /// The entity that has this id, or had it.
    pub fn with_id(&self, id: &str) -> Option<&Entry> {
        self.by_id.get(&EntityId::of(id)).map(|&place| &self.entries[place as usize])
    }

    /// The entities that have every word: whole names first, then whole words, then the best known.
    pub fn search(&self, typed: &str) -> Vec<&Entry> {
        let wanted = plain(&readable(typed.trim()));
        let (words, whole): (Vec<&str>, _) =
            (wanted.split_whitespace().collect(), format!("|{wanted}|"));
        let by_id = self.with_id(typed.trim()).map(|entry| &entry.id);
        let has_all = |entry: &&Entry| {
            Some(&entry.id) == by_id
                || !words.is_empty() && words.iter().all(|word| entry.words.contains(word))
        };
        let mut found: Vec<&Entry> = self.entries.iter().filter(has_all).collect();
        found.sort_by_cached_key(|entry| {
            let fit = [&whole, &wanted, wanted.trim_end()].map(|part| entry.words.contains(part));
            Reverse((
                Some(&entry.id) == by_id,
                fit,
                entry.known_facts + entry.new_facts + entry.opinions,
            ))
        });
        found
    }
}

impl Entry {
    fn mentioned_as(&mut self, mention: String) -> &mut Self {
        if !is_pronoun(&mention) {
            self.other_names.insert(mention);
        }
        self
    }
}

/// Lower-case ASCII without apostrophes, as people type a name in haste, and one space around each word.
pub fn plain(text: &str) -> String {
    let letters = deunicode::deunicode(text).to_lowercase().replace('\'', "");
    let words = letters.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.fold(" ".into(), |all, word| all + word + " ")
}
