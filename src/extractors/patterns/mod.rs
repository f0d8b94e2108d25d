//! Patterns that are bootstrapped from the KB's facts, in the manner of DIPRE and Snowball.

mod bootstrap;
mod catalogue;
mod index;
mod templates;
mod trainer;
mod training_pairs;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::dataset::align::Label;
use crate::extractors::{Claim, Context, Extractor, ExtractorKind, Hit, SCORE_FLOOR};
use crate::ingest::corpus::Passage;
use crate::util::HashFilter;
use templates::{Key, each_template};

pub use catalogue::{Listed, write_as_rules};
pub use trainer::{Learned, Round, Trainer};

/// The most of the doubt that a further sentence takes away, or a further pattern in one sentence.
const FURTHER_SENTENCE: f64 = 0.6;
const FURTHER_PATTERN: f64 = 0.1;
const MAX_FURTHER: usize = 4;
/// A few seeds never make a fact certain.
const MAX_CLAIM: f64 = 0.95;

/// One pattern for one relation.
#[derive(Clone, Serialize, Deserialize)]
struct Entry {
    key: Key,
    label: Label,
    /// The log-odds from each fold's seeds, and then from all seeds.
    scores: Vec<f32>,
    claim: Option<Claim>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(from = "Vec<Entry>", into = "Vec<Entry>")]
pub struct Patterns {
    /// Sorted by key.
    entries: Vec<Entry>,
    first_entry: FxHashMap<Key, u32>,
    filter: HashFilter,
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
        }
    }
}

impl From<Patterns> for Vec<Entry> {
    fn from(patterns: Patterns) -> Self {
        patterns.entries
    }
}

impl Extractor for Patterns {
    fn kind(&self) -> ExtractorKind {
        ExtractorKind::Patterns
    }

    fn read(&self, passage: &Passage, context: Context, hits: &mut Vec<Hit>) {
        each_template(passage, |template| {
            let key = template.key();
            let first = self.filter.may_have(key.hash()).then(|| self.first_entry.get(&key));
            let Some(&first) = first.flatten() else { return };
            let own = self.entries[first as usize..].iter().take_while(|entry| entry.key == key);
            for (entry, source) in own.zip(first..) {
                let score = entry.scores[context.fold.unwrap_or(entry.scores.len() - 1)];
                if score > SCORE_FLOOR || entry.claim.is_some() {
                    hits.push(Hit::supporting(entry.label, score, source));
                }
            }
        });
    }

    fn sources(&self) -> usize {
        self.entries.len()
    }

    fn source_name(&self, passage: &Passage, source: u32) -> String {
        let Entry { key, label, .. } = self.entries[source as usize];
        format!("pattern {}", templates::spell(passage, key, label.reversed).unwrap_or_default())
    }

    fn claim(&self, hits: &mut dyn Iterator<Item = (u32, Hit)>) -> Option<Claim> {
        let claimed = hits.filter_map(|(sentence, hit)| {
            Some((sentence, self.entries[hit.source as usize].claim?))
        });
        let claimed: Vec<(u32, Claim)> = claimed.collect();
        let of_sentence =
            |same: &[(u32, Claim)]| combined(same.iter().map(|own| own.1), FURTHER_PATTERN);
        combined(claimed.chunk_by(|a, b| a.0 == b.0).filter_map(of_sentence), FURTHER_SENTENCE)
    }
}

/// The best claim, raised by the next few. Weak ones add next to nothing, however many they are.
fn combined(claims: impl Iterator<Item = Claim>, weight: f64) -> Option<Claim> {
    let mut claims: Vec<Claim> = claims.collect();
    claims.sort_by(|a, b| b.confidence.total_cmp(&a.confidence));
    let (first, further) = claims.split_first()?;
    let left: f64 =
        further.iter().take(MAX_FURTHER).map(|own| 1.0 - weight * own.confidence.powi(3)).product();
    Some(Claim { confidence: MAX_CLAIM - (MAX_CLAIM - first.confidence).max(0.0) * left, ..*first })
}
