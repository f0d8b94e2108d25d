//! Finds the likely cause when little or nothing aligns.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::fmt;

use super::targets::MIN_PAIRS;
use super::{Bags, Summary};
use crate::ingest::kb::Kb;
use crate::util::{EntityId, NEW_PREFIX, canonical, literal_parts};

const IDS_SHOWN: usize = 4;
const BAGS_SAMPLED: usize = 20_000;
/// Alignment is poor when the KB knows less than this share of the smaller side's entities.
const POOR_SHARE: f64 = 0.05;

type Respelling = (&'static str, fn(&str) -> String);
const RESPELLINGS: [Respelling; 2] = [
    ("letter case", str::to_lowercase),
    ("a prefix, such as a URL's, that only one side has", |id| {
        id.trim_end_matches('>').rsplit(['/', '#', ':']).next().unwrap_or(id).to_owned()
    }),
];

#[derive(Debug)]
pub struct Diagnosis {
    kb_ids: Vec<String>,
    corpus_ids: Vec<String>,
    cause: String,
    /// Whether the ids themselves are at fault.
    pub ids_differ: bool,
    /// Whether they are the same ids, spelled another way.
    pub respelled: bool,
}

impl Diagnosis {
    /// Whether so few facts aligned that a diagnosis is worth its time.
    pub fn is_needed(summary: &Summary) -> bool {
        (summary.aligned_facts as f64) < POOR_SHARE * summary.kb_facts.min(summary.pairs) as f64
    }

    pub fn of(bags: &Bags, kb: &Kb) -> Self {
        let corpus: BTreeSet<&str> =
            (0..bags.len().min(BAGS_SAMPLED)).flat_map(|bag| bags.get(bag).names()).collect();
        let known: BTreeSet<&str> = kb.entities().map(|(_, name, _)| name).collect();
        let shared = corpus.iter().filter(|id| kb.name(EntityId::of(id)).is_some()).count();
        let shared_after = |respell: &dyn Fn(&str) -> String| {
            let respelled: HashSet<String> =
                corpus.iter().map(|id| respell(&canonical(id))).collect();
            known.iter().filter(|id| respelled.contains(&respell(&canonical(id)))).count()
        };
        let all_at_once = |id: &str| {
            RESPELLINGS.iter().rev().fold(id.to_owned(), |id, (_, respell)| respell(&id))
        };
        let reachable = shared_after(&all_at_once);
        let respelled = reachable > 2 * shared;
        let foreign = shared as f64 <= POOR_SHARE * corpus.len().min(known.len()) as f64;
        let cause = if corpus.is_empty() {
            "no sentence of the corpus has mentions of two entities; text without links is linked by the KB's names, and `factmill convert` shows what was read".into()
        } else if known.is_empty() {
            "the KB has no facts".into()
        } else if foreign
            && corpus.iter().filter(|id| id.starts_with(NEW_PREFIX)).count() * 2 > corpus.len()
        {
            "the text has no links, and few of its names are the KB's names. Give labels for ids that are no names, or text about the KB's entities".into()
        } else if respelled {
            let enough =
                RESPELLINGS.iter().find(|(_, respell)| shared_after(respell) * 2 > reachable);
            let how = enough.map_or("their spelling (prefix and letter case)", |(how, _)| how);
            format!("the ids differ in {how}; spell them alike on both sides")
        } else if foreign
            && kb.relations().iter().any(|relation| corpus.contains(relation.as_str()))
        {
            "the KB's relations are entities of the corpus, so its columns are in another order (see kb_columns)".into()
        } else if foreign && scheme_of(&known) == "Wikidata" && scheme_of(&corpus) != "Wikidata" {
            "the KB and the corpus use different ids, and nothing joins Wikidata's to the corpus's. A truthy dump has no sitelinks; give the JSON dump, or add a table with rows of owl:sameAs, a Wikidata id and a title".into()
        } else if foreign && scheme_of(&known) == scheme_of(&corpus) {
            format!(
                "the ids are alike, but the KB is about other entities than the corpus: it has {shared} of the {} that were sampled. Add facts about the corpus's entities, or text about the KB's",
                corpus.len()
            )
        } else if foreign {
            "the KB and the corpus use different ids".into()
        } else {
            format!(
                "the ids match, but a relation needs {MIN_PAIRS} facts whose entities share a sentence, and \
                 {MIN_PAIRS} other pairs that do"
            )
        };
        let spread = |ids: &BTreeSet<&str>| {
            let step = (ids.len() / IDS_SHOWN).max(1);
            ids.iter().step_by(step).take(IDS_SHOWN).map(|&id| id.to_owned()).collect()
        };
        Self {
            kb_ids: spread(&known),
            corpus_ids: spread(&corpus),
            cause,
            ids_differ: respelled || foreign,
            respelled,
        }
    }
}

/// The kind of id that most of these are.
fn scheme_of(ids: &BTreeSet<&str>) -> String {
    let mut counts: BTreeMap<String, usize> = BTreeMap::new();
    for id in ids.iter().filter(|id| literal_parts(id).is_none()).map(|id| canonical(id)) {
        let stem = id.trim_end_matches(|c: char| c.is_ascii_digit());
        let scheme = match id.rsplit_once(['/', ':']) {
            Some((prefix, rest)) if !rest.starts_with('_') => prefix,
            _ if stem == "Q" => "Wikidata",
            _ if stem.len() <= 2 && stem.len() < id.len() => stem,
            _ => "names",
        };
        *counts.entry(scheme.into()).or_default() += 1;
    }
    counts.into_iter().max_by_key(|&(_, count)| count).map(|(scheme, _)| scheme).unwrap_or_default()
}

impl fmt::Display for Diagnosis {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        writeln!(out, "  ids in the KB:     {}", self.kb_ids.join("  "))?;
        writeln!(out, "  ids in the corpus: {}", self.corpus_ids.join("  "))?;
        write!(out, "  likely cause: {}", self.cause)
    }
}
