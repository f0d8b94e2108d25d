//! Patterns that are bootstrapped from the KB's facts, in the manner of DIPRE and Snowball.

mod bootstrap;
mod catalogue;
mod index;
mod learned;
mod templates;
mod trainer;
mod training_pairs;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::extractor::{Instance, Kind, Support, load_packed};
use super::findings::Finding;
use crate::dataset::align::Label;
use crate::extractors::{Claim, Extractor, Hit, SCORE_FLOOR};
use crate::ingest::corpus::Passage;
use crate::ingest::kb::Kb;
use crate::ml::encoder::EncoderError;
use crate::ml::linear::sigmoid;
use crate::util::HashFilter;
use crate::util::packing::pack;
use templates::{Key, each_template};

pub use catalogue::write_as_rules;
pub use learned::{Learned, Listed};
pub use trainer::prepare;

pub const KIND: Kind = Kind::new("patterns", load_packed::<Patterns>);

/// The most of the doubt that a further sentence takes away, or a further pattern in one sentence.
const FURTHER_SENTENCE: f64 = 0.6;
const FURTHER_PATTERN: f64 = 0.1;
const MAX_FURTHER: usize = 4;
/// A few seeds never make a fact certain.
const MAX_CLAIM: f64 = 0.95;
/// What is left of the claim for the worse order of a pair.
const WRONG_WAY_ROUND: f64 = 0.2;

/// One pattern for one relation.
#[derive(Clone, Serialize, Deserialize)]
struct Entry {
    key: Key,
    label: Label,
    /// The log-odds from each fold's seeds, and then from all seeds.
    scores: Vec<f32>,
    claim: Option<Claim>,
}

#[derive(Deserialize)]
#[serde(from = "Vec<Entry>")]
pub struct Patterns {
    /// Sorted by key.
    entries: Vec<Entry>,
    first_entry: FxHashMap<Key, u32>,
    filter: HashFilter,
    /// For each learned relation, for the report. A model that was loaded has none.
    pub learned: Vec<Learned>,
}

impl From<Vec<Entry>> for Patterns {
    fn from(entries: Vec<Entry>) -> Self {
        let places = entries.iter().enumerate().rev();
        let first_entry: FxHashMap<_, _> =
            places.map(|(place, entry)| (entry.key, place as u32)).collect();
        Self {
            filter: HashFilter::of(first_entry.keys().map(|key| key.hash())),
            first_entry,
            entries,
            learned: Vec::new(),
        }
    }
}

impl Patterns {
    fn hits(&self, Instance { passage, fold }: &Instance) -> Vec<Hit> {
        let mut hits = Vec::new();
        each_template(passage, |template| {
            let key = template.key();
            if !self.filter.may_have(key.hash()) {
                return;
            }
            let Some(&first) = self.first_entry.get(&key) else { return };
            let entries =
                self.entries[first as usize..].iter().take_while(|entry| entry.key == key);
            for (entry, source) in entries.zip(first..) {
                let score = entry.scores[fold.unwrap_or(entry.scores.len() - 1)];
                if score > SCORE_FLOOR || entry.claim.is_some() {
                    hits.push(Hit::supporting(entry.label, score, source));
                }
            }
        });
        hits
    }

    /// The claims of each sentence's patterns, and then of the sentences, combined.
    fn claim_of(&self, findings: &[Finding], is_blind: bool) -> Option<Claim> {
        let of_pattern = |Finding { hit, .. }: &Finding| {
            let claim = self.entries[hit.source as usize].claim?;
            // A claim rests on all seeds, while a hit's score leaves out those of the pair's fold.
            let confidence = if is_blind { sigmoid(hit.score()).into() } else { claim.confidence };
            Some(Claim { confidence, ..claim })
        };
        let sentences = findings.chunk_by(|a, b| a.sentence == b.sentence);
        let of_sentence = |findings: &[Finding]| {
            combined(findings.iter().filter_map(of_pattern), FURTHER_PATTERN)
        };
        combined(sentences.filter_map(of_sentence), FURTHER_SENTENCE)
    }
}

impl Extractor for Patterns {
    fn kind(&self) -> &'static Kind {
        &KIND
    }

    fn read(&self, batch: &[Instance], _: &Kb) -> Result<Vec<Vec<Hit>>, EncoderError> {
        Ok(batch.iter().map(|instance| self.hits(instance)).collect())
    }

    fn to_bytes(&self) -> Vec<u8> {
        pack(&self.entries)
    }

    fn sources(&self) -> usize {
        self.entries.len()
    }

    fn source_name(&self, passage: &Passage, source: u32) -> String {
        let Entry { key, label, .. } = self.entries[source as usize];
        format!("pattern {}", templates::spell(passage, key, label.reversed).unwrap_or_default())
    }

    fn claim(&self, support: Support) -> Option<Claim> {
        let mut claim = self.claim_of(support.findings, support.is_blind)?;
        // Loose patterns match both ways round, and the better order is the one that is meant.
        let reverse = self.claim_of(support.for_reverse, support.is_blind);
        if support.kb_has_reverse
            || reverse.is_some_and(|reverse| reverse.confidence >= claim.confidence)
        {
            claim.confidence *= WRONG_WAY_ROUND;
        }
        Some(claim)
    }
}

/// The best claim, raised by the next few. Weak ones add next to nothing, however many they are.
fn combined(claims: impl Iterator<Item = Claim>, weight: f64) -> Option<Claim> {
    let mut claims: Vec<Claim> = claims.collect();
    claims.sort_by(|a, b| b.confidence.total_cmp(&a.confidence));
    let (first, further) = claims.split_first()?;
    let left: f64 = further
        .iter()
        .take(MAX_FURTHER)
        .map(|claim| 1.0 - weight * claim.confidence.powi(3))
        .product();
    Some(Claim { confidence: MAX_CLAIM - (MAX_CLAIM - first.confidence).max(0.0) * left, ..*first })
}
