//! Hand rules: a pattern language over tokens, the files that hold it, and its extractor.

mod examples;
mod file;
mod lists;
mod matcher;
mod parser;
mod pattern;
mod phrases;

use serde::{Deserialize, Serialize};

use crate::dataset::align::{Label, Targets};
use crate::dataset::though_unlisted;
use crate::extractors::{Claim, Context, Effect, Extractor, ExtractorKind, Hit, RuleMatch, logit};
use crate::ingest::corpus::Passage;
use crate::ingest::kb::Type;
use crate::util::hash;
use crate::util::packing::pack;
use matcher::Matcher;
use pattern::Pattern;

pub use examples::{Attempt, MarkedSentence, example_for};
pub use file::load;
pub use parser::quoted;

/// Against the KB's verdicts, a stated confidence weighs as much as this many pairs.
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
    /// Calls `found` for each order in which it matches, and tells it whether it spells the cues.
    fn read(&self, passage: &Passage, matcher: &mut Matcher, mut found: impl FnMut(bool, bool)) {
        for reversed in
            [false, true].into_iter().filter(|_| self.phrases || passage.sentence.is_linked())
        {
            let own = self.patterns.iter().filter(|pattern| pattern.reversed == reversed);
            if let Some(spells_cues) = own.filter_map(|pattern| matcher.read(pattern)).max() {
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

/// The rules as part of a model.
#[derive(Serialize, Deserialize)]
pub struct RuleExtractor {
    pub rules: Rules,
    /// For each rule. A veto of a relation that nothing gives has none.
    targets: Vec<Option<u16>>,
    /// For each rule that is no veto.
    claims: Vec<Option<Claim>>,
}

impl RuleExtractor {
    pub fn new(rules: Rules, targets: &Targets) -> Self {
        let targets = rules.0.iter().map(|rule| targets.place(&rule.relation)).collect();
        Self { claims: vec![None; rules.0.len()], rules, targets }
    }

    /// Sets the claims by what the rules matched. `propensity` gives that of a match, if its
    /// relation's coverage is measured or given.
    pub fn settle(
        &mut self,
        matches: &[RuleMatch],
        propensity: impl Fn(&RuleMatch) -> Option<f64>,
    ) {
        let claim = |((rule, target), index): ((&Rule, &Option<u16>), u32)| {
            let stated = target.and(rule.confidence)?;
            let rest = &matches[matches.partition_point(|found| found.rule < index)..];
            let matches = &rest[..rest.partition_point(|found| found.rule == index)];
            let in_kb = matches.iter().filter(|found| found.in_kb).count();
            let measurable = matches.iter().filter(|_| !rule.phrases);
            let mut measured: Vec<(&RuleMatch, f64)> =
                measurable.filter_map(|found| Some((found, propensity(found)?))).collect();
            let overall = updated(stated, &measured);
            // A claim decides only where the other extractors see nothing, and it may do worse there.
            measured.retain(|(found, _)| found.is_alone);
            Some(Claim {
                confidence: overall.min(updated(stated, &measured)),
                coverage: in_kb as f64 / (matches.len() + 1) as f64,
            })
        };
        self.claims = self.rules.0.iter().zip(&self.targets).zip(0..).map(claim).collect();
    }

    pub fn claim_of(&self, rule: usize) -> Option<Claim> {
        self.claims[rule]
    }
}

/// The likeliest confidence, given a rule's matches with their propensities.
fn updated(stated: f64, matches: &[(&RuleMatch, f64)]) -> f64 {
    if matches.is_empty() {
        return stated;
    }
    // No evidence could move a confidence of 1.
    let stated = stated.min(0.999);
    (0..50).fold(stated, |confidence, _| {
        let truth = |&(found, propensity): &(&RuleMatch, f64)| {
            if found.in_kb { 1.0 } else { though_unlisted(confidence, propensity) }
        };
        (STATED_WEIGHT * stated + matches.iter().map(truth).sum::<f64>())
            / (STATED_WEIGHT + matches.len() as f64)
    })
}

impl Extractor for RuleExtractor {
    fn kind(&self) -> ExtractorKind {
        ExtractorKind::Rules
    }

    fn read(&self, passage: &Passage, context: Context, hits: &mut Vec<Hit>) {
        let mut matcher = Matcher::of(passage, context.kb);
        for ((rule, target), source) in self.rules.0.iter().zip(&self.targets).zip(0..) {
            let Some(target) = *target else { continue };
            rule.read(passage, &mut matcher, |reversed, spells_cue| {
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

    fn claim(&self, hits: &mut dyn Iterator<Item = (u32, Hit)>) -> Option<Claim> {
        let claims = hits.filter_map(|(_, hit)| self.claims[hit.source as usize]);
        claims.max_by(|a, b| a.confidence.total_cmp(&b.confidence))
    }
}
