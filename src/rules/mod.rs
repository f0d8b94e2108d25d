//! Hand rules: a pattern language over tokens, the files that hold it, and its extractor.

mod examples;
mod file;
mod lists;
mod matcher;
mod parser;
mod pattern;
mod phrases;

use serde::{Deserialize, Serialize};

pub use examples::{Attempt, Marked, example_for};
pub use file::load;
pub use parser::quoted;

use crate::align::{Label, Targets};
use crate::base::hash;
use crate::base::packing::pack;
use crate::extractor::{Claim, Context, Effect, Extractor, ExtractorKind, Hit, Record, logit};
use crate::features::Passage;
use crate::kb::Type;
use matcher::Scene;
use pattern::Pattern;

/// A rule with this many pairs is judged by the KB alone, if its relation is measured.
const MIN_PAIRS_TO_MEASURE: u64 = 30;
/// With fewer, its stated confidence weighs as much as this many pairs.
const STATED_WEIGHT: f64 = 20.0;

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
    /// Whether the subject comes later in the text, for each order in which it matches.
    fn orders(&self, scene: &Scene) -> impl Iterator<Item = bool> {
        [false, true].into_iter().filter(|&reversed| {
            let mut own = self.patterns.iter().filter(|pattern| pattern.reversed == reversed);
            own.any(|pattern| scene.matches(pattern))
        })
    }

    /// Whether one of its own words is the cue that governs the link.
    fn spells_cue(&self, passage: &Passage) -> bool {
        passage.link.as_ref().is_some_and(|link| {
            let cue = passage.tokens[link.scope.cue.start];
            self.patterns.iter().any(|pattern| pattern.spells(cue))
        })
    }

    /// Calls `found` for each order in which it matches, and tells it whether it spells the cue.
    fn read(&self, passage: &Passage, scene: &mut Scene, mut found: impl FnMut(bool, bool)) {
        if self.phrases || passage.sentence.is_linked() {
            let spells_cue = self.spells_cue(passage);
            scene.heeds_cues = !spells_cue;
            self.orders(scene).for_each(|reversed| found(reversed, spells_cue));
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

    pub fn asserted_relations(&self) -> Vec<&str> {
        let asserting = self.0.iter().filter(|rule| rule.confidence.is_some());
        asserting.map(|rule| rule.relation.as_str()).collect()
    }

    /// A hash of all that they do. Comments and examples are no part of it.
    pub fn digest(&self) -> String {
        format!("{:016x}", hash::bytes(&pack(self)))
    }
}

/// The rules as part of a model.
#[derive(Serialize, Deserialize)]
pub struct RuleExtractor {
    pub rules: Rules,
    /// For each rule. A veto of a relation that nothing gives has none.
    targets: Vec<Option<u16>>,
    /// For each rule that the KB could not measure.
    claims: Vec<Option<Claim>>,
}

impl RuleExtractor {
    pub fn new(rules: Rules, targets: &Targets) -> Self {
        let targets = rules.0.iter().map(|rule| targets.place(&rule.relation)).collect();
        Self { claims: vec![None; rules.0.len()], rules, targets }
    }

    /// Sets the claims by what the rules did. `coverage` gives that of a relation, if it is known,
    /// and whether the relation is measured.
    pub fn settle(&mut self, records: &[Record], coverage: impl Fn(u16) -> (Option<f64>, bool)) {
        let claim = |((rule, target), record): ((&Rule, &Option<u16>), &Record)| {
            let (stated, (coverage, measured)) = (rule.confidence?, coverage((*target)?));
            let (pairs, in_kb) = (record.pairs as f64, record.in_kb as f64);
            match coverage.filter(|_| !rule.phrases) {
                Some(_) if measured && record.pairs >= MIN_PAIRS_TO_MEASURE => None,
                Some(coverage) => {
                    Some(Claim { confidence: updated(stated, pairs, in_kb, coverage), coverage })
                }
                None => Some(Claim { confidence: stated, coverage: in_kb / (pairs + 1.0) }),
            }
        };
        self.claims = self.rules.0.iter().zip(&self.targets).zip(records).map(claim).collect();
    }

    pub fn claim_of(&self, rule: usize) -> Option<Claim> {
        self.claims[rule]
    }
}

/// The likeliest confidence, given how many of a rule's pairs the KB has.
fn updated(stated: f64, pairs: f64, in_kb: f64, coverage: f64) -> f64 {
    (0..50).fold(stated, |confidence, _| {
        let true_though_missing = Claim { confidence, coverage }.though_missing();
        (STATED_WEIGHT * stated + in_kb + (pairs - in_kb) * true_though_missing)
            / (STATED_WEIGHT + pairs)
    })
}

impl Extractor for RuleExtractor {
    fn kind(&self) -> ExtractorKind {
        ExtractorKind::Rules
    }

    fn read(&self, passage: &Passage, context: Context, hits: &mut Vec<Hit>) {
        let mut scene = Scene::of(passage, context.kb);
        for ((rule, target), source) in self.rules.0.iter().zip(&self.targets).zip(0..) {
            let Some(target) = *target else { continue };
            rule.read(passage, &mut scene, |reversed, spells_cue| {
                let effect =
                    rule.confidence.map_or(Effect::Vetoes, |own| Effect::Supports(logit(own)));
                hits.push(Hit { label: Label { target, reversed }, effect, source, spells_cue });
            });
        }
    }

    fn sources(&self) -> usize {
        self.rules.0.len()
    }

    fn source_name(&self, _passage: &Passage, source: u32) -> String {
        format!("rule {}", self.rules.0[source as usize].name)
    }

    fn claim(&self, hits: &mut dyn Iterator<Item = (u32, u32)>) -> Option<Claim> {
        let claims = hits.filter_map(|(_, source)| self.claims[source as usize]);
        claims.max_by(|a, b| a.confidence.total_cmp(&b.confidence))
    }
}
