//! Counts what each rule and each pattern does.

use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};

use super::{BagFindings, Ensemble};
use crate::dataset::align::Label;
use crate::extractors::{Effect, ExtractorKind, Record, RuleMatch, SCORE_FLOOR};
use crate::util::Pair;

/// Another pattern overlaps only if it has these log-odds, since weak ones match nearly everything.
const ASSERTS: f32 = 0.0;

pub struct Records {
    /// By the kind of extractor, and then by source.
    counts: [Vec<[AtomicU64; 4]>; ExtractorKind::ALL.len()],
    rule_matches: Mutex<Vec<RuleMatch>>,
}

impl Records {
    pub fn new(ensemble: &Ensemble) -> Self {
        let counts = ExtractorKind::ALL.map(|kind| {
            let sources =
                ensemble.extractors().find(|own| own.kind() == kind).map_or(0, |own| own.sources());
            (0..sources).map(|_| Default::default()).collect()
        });
        Self { counts, rule_matches: Mutex::default() }
    }

    pub fn record(&self, pair: Pair, reading: &BagFindings, facts: &[Label]) {
        let mut sources = Vec::new();
        for same in reading.findings.chunk_by(|a, b| a.label == b.label) {
            let counted = same.iter().filter(|finding| {
                finding.doubt.is_none() && !self.counts[finding.extractor as usize].is_empty()
            });
            let counted = counted
                .filter(|own| own.hit.score() > SCORE_FLOOR || own.hit.effect == Effect::Vetoes);
            let asserts = |kind, score| {
                kind == ExtractorKind::Rules && score > SCORE_FLOOR || score >= ASSERTS
            };
            sources.clear();
            sources.extend(counted.clone().map(|own| {
                (own.extractor, own.hit.source, asserts(own.extractor, own.hit.score()))
            }));
            sources.sort_unstable();
            sources.dedup();
            let is_vetoed = counted.into_iter().any(|own| own.hit.effect == Effect::Vetoes);
            let is_alone = same.iter().all(|own| {
                own.extractor == ExtractorKind::Rules
                    || own.doubt.is_some()
                    || own.hit.score() < ASSERTS
            });
            let in_kb = facts.contains(&same[0].label);
            let asserting = sources.iter().filter(|own| own.2).count();
            for &(extractor, source, asserts) in &sources {
                let is_veto = extractor == ExtractorKind::Rules && !asserts;
                let conflicts =
                    if is_veto { in_kb } else { is_vetoed || !in_kb && !facts.is_empty() };
                if extractor == ExtractorKind::Rules {
                    let label = same[0].label;
                    let found = RuleMatch { rule: source, pair, label, in_kb, is_alone };
                    self.rule_matches.lock().expect("no panic").push(found);
                }
                let counts = [true, in_kb, asserting > usize::from(asserts), conflicts];
                for (sum, _) in self.counts[extractor as usize][source as usize]
                    .iter()
                    .zip(counts)
                    .filter(|own| own.1)
                {
                    sum.fetch_add(1, Ordering::Relaxed);
                }
            }
        }
    }

    pub fn of(&self, kind: ExtractorKind) -> Vec<Record> {
        let record = |counts: &[AtomicU64; 4]| {
            let [pairs, in_kb, overlap, conflicts] =
                counts.each_ref().map(|sum| sum.load(Ordering::Relaxed));
            Record { pairs, in_kb, overlap, conflicts }
        };
        self.counts[kind as usize].iter().map(record).collect()
    }

    /// Sorted by rule, and the same for any number of threads.
    pub fn into_rule_matches(self) -> Vec<RuleMatch> {
        let mut matches = self.rule_matches.into_inner().expect("no panic");
        matches.sort_unstable_by_key(|found| (found.rule, found.pair, found.label));
        matches
    }
}
