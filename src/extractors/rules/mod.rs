//! Hand rules: a pattern language over tokens, the files that hold it, and its extractor.

mod examples;
mod extractor;
mod file;
mod lists;
mod matcher;
mod parser;
mod pattern;
mod phrases;

use serde::{Deserialize, Serialize};

use crate::ingest::corpus::Passage;
use crate::ingest::kb::Type;
use crate::util::hash;
use crate::util::packing::pack;
use matcher::Matcher;
use pattern::Pattern;

pub use examples::{MarkedSentence, example_for};
pub use extractor::{KIND, RuleExtractor, prepare};
pub use file::load;
pub use parser::quoted;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Rule {
    pub name: String,
    pub relation: String,
    /// A veto has none.
    pub confidence: Option<f64>,
    /// Whether its slots also take unlinked noun phrases.
    phrases: bool,
    patterns: Vec<Pattern>,
}

impl Rule {
    /// Calls `found` for each order in which it matches, and tells it whether it spells the cues.
    fn read(&self, passage: &Passage, matcher: &mut Matcher, mut found: impl FnMut(bool, bool)) {
        if !self.phrases && !passage.sentence.is_linked() {
            return;
        }
        for reversed in [false, true] {
            let of_order = self.patterns.iter().filter(|pattern| pattern.reversed == reversed);
            if let Some(spells_cues) = of_order.filter_map(|pattern| matcher.read(pattern)).max() {
                found(reversed, spells_cues);
            }
        }
    }

    /// The types that each slot allows.
    pub fn slot_types(&self) -> impl Iterator<Item = &[Type]> {
        self.patterns.iter().flat_map(|pattern| &pattern.slots).map(|slot| &slot.types[..])
    }

    pub fn uses_tags(&self) -> bool {
        self.patterns.iter().any(Pattern::uses_tags)
    }
}

/// In the order of their names, so that the order of the files does not matter.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Rules(Vec<Rule>);

impl Rules {
    pub fn all(&self) -> &[Rule] {
        &self.0
    }

    pub fn vetoes(mut self) -> Self {
        self.0.retain(|rule| rule.confidence.is_none());
        self
    }

    pub fn asserted_relations(&self) -> Vec<&str> {
        let asserting = self.0.iter().filter(|rule| rule.confidence.is_some());
        asserting.map(|rule| rule.relation.as_str()).collect()
    }

    /// A hash of all that they do. Comments and examples are no part of it.
    pub fn digest(&self) -> String {
        format!("{:016x}", hash::bytes(&pack(self)))
    }
}
