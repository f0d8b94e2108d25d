//! The rules as part of a model, with the confidences that the KB has corrected.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::matcher::Matcher;
use super::{Rule, Rules};
use crate::dataset::align::Label;
use crate::dataset::though_unlisted;
use crate::extractors::extractor::{Extractor, Instance, Kind, Support, load_packed};
use crate::extractors::hit::{Claim, Effect, Hit, logit};
use crate::extractors::records::{HeldOutResults, RuleMatch};
use crate::extractors::training::{Prepared, TrainingInput, untrained};
use crate::ingest::corpus::Passage;
use crate::ingest::kb::Kb;
use crate::ml::encoder::EncoderError;
use crate::util::packing::pack;

pub const KIND: Kind = Kind {
    is_handmade: true,
    reads_phrases: true,
    ..Kind::new("rules", load_packed::<RuleExtractor>)
};

/// Against the KB's labels, a stated confidence weighs as much as this many pairs.
const STATED_WEIGHT: f64 = 20.0;

#[derive(Clone, Serialize, Deserialize)]
pub struct RuleExtractor {
    pub rules: Rules,
    /// For each rule. A veto of a relation that nothing gives has none.
    targets: Vec<Option<u16>>,
    /// For each rule that is no veto.
    claims: Vec<Option<Claim>>,
}

pub fn prepare(input: TrainingInput, rules: &Rules) -> Prepared<'static> {
    if rules.all().is_empty() {
        return Ok(None);
    }
    untrained(RuleExtractor::new(rules.clone(), |relation| input.targets.place(relation)))
}

impl RuleExtractor {
    /// Its claims are the confidences that the rules state.
    pub(super) fn new(rules: Rules, target_of: impl Fn(&str) -> Option<u16>) -> Self {
        let targets = rules.0.iter().map(|rule| target_of(&rule.relation)).collect();
        let stated = |rule: &Rule| Some(Claim { confidence: rule.confidence?, coverage: 0.0 });
        Self { claims: rules.0.iter().map(stated).collect(), rules, targets }
    }

    pub fn claim_of(&self, rule: usize) -> Option<Claim> {
        self.claims[rule]
    }

    fn hits(&self, passage: &Passage, kb: &Kb) -> Vec<Hit> {
        let mut matcher = Matcher::of(passage, kb);
        let mut hits = Vec::new();
        for ((rule, target), source) in self.rules.0.iter().zip(&self.targets).zip(0..) {
            let Some(target) = *target else { continue };
            rule.read(passage, &mut matcher, |reversed, spells_cue| {
                let effect = rule
                    .confidence
                    .map_or(Effect::Vetoes, |confidence| Effect::Supports(logit(confidence)));
                hits.push(Hit { label: Label { target, reversed }, effect, source, spells_cue });
            });
        }
        hits
    }
}

fn corrected_claim(rule: &Rule, matches: &[RuleMatch], results: &HeldOutResults) -> Option<Claim> {
    let stated = rule.confidence?;
    let mut measured: Vec<(&RuleMatch, f64)> = Vec::new();
    // The KB lacks unlinked phrases, and so cannot judge a rule that takes them.
    if !rule.phrases {
        measured
            .extend(matches.iter().filter_map(|found| Some((found, (results.propensity)(found)?))));
    }
    let overall = updated(stated, &measured);
    // A claim decides only where the other extractors see nothing, and it may do worse there.
    measured.retain(|(found, _)| found.is_alone);
    let in_kb = matches.iter().filter(|found| found.in_kb).count();
    Some(Claim {
        confidence: overall.min(updated(stated, &measured)),
        coverage: in_kb as f64 / (matches.len() + 1) as f64,
    })
}

/// The likeliest confidence, given a rule's matches with their propensities.
fn updated(stated: f64, matches: &[(&RuleMatch, f64)]) -> f64 {
    const ITERATIONS: usize = 50;

    if matches.is_empty() {
        return stated;
    }
    // No evidence could move a confidence of 1.
    let stated = stated.min(0.999);
    (0..ITERATIONS).fold(stated, |confidence, _| {
        let truth = |&(found, propensity): &(&RuleMatch, f64)| {
            if found.in_kb { 1.0 } else { though_unlisted(confidence, propensity) }
        };
        (STATED_WEIGHT * stated + matches.iter().map(truth).sum::<f64>())
            / (STATED_WEIGHT + matches.len() as f64)
    })
}

impl Extractor for RuleExtractor {
    fn kind(&self) -> &'static Kind {
        &KIND
    }

    fn read(&self, batch: &[Instance], kb: &Kb) -> Result<Vec<Vec<Hit>>, EncoderError> {
        Ok(batch.iter().map(|instance| self.hits(&instance.passage, kb)).collect())
    }

    fn to_bytes(&self) -> Vec<u8> {
        pack(self)
    }

    fn sources(&self) -> usize {
        self.rules.0.len()
    }

    fn source_name(&self, _passage: &Passage, source: u32) -> String {
        format!("rule {}", self.rules.0[source as usize].name)
    }

    fn claim(&self, support: Support) -> Option<Claim> {
        let claims =
            support.findings.iter().filter_map(|finding| self.claims[finding.hit.source as usize]);
        claims.max_by(|a, b| a.confidence.total_cmp(&b.confidence))
    }

    fn calibrated(&self, results: &HeldOutResults) -> Option<Arc<dyn Extractor>> {
        let all = &results.records.matches;
        let claim = |(rule, place): (&Rule, u32)| {
            let rest = &all[all.partition_point(|found| found.rule < place)..];
            corrected_claim(
                rule,
                &rest[..rest.partition_point(|found| found.rule == place)],
                results,
            )
        };
        let claims = self.rules.0.iter().zip(0..).map(claim).collect();
        Some(Arc::new(Self { claims, ..self.clone() }))
    }
}
