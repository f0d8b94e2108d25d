//! Counts what each rule and each pattern does.

use std::sync::atomic::{AtomicU64, Ordering};

use super::{Panel, Reading};
use crate::align::Label;
use crate::extractor::{Effect, ExtractorKind, Record, SCORE_FLOOR};

/// Another pattern overlaps only if it has these log-odds, since weak ones match nearly everything.
const ASSERTS: f32 = 0.0;

/// By the kind of extractor, and then by source.
pub struct Records([Vec<[AtomicU64; 6]>; ExtractorKind::ALL.len()]);

impl Records {
    pub fn new(panel: &Panel) -> Self {
        Self(ExtractorKind::ALL.map(|kind| {
            let sources =
                panel.extractors().find(|own| own.kind() == kind).map_or(0, |own| own.sources());
            (0..sources).map(|_| Default::default()).collect()
        }))
    }

    pub fn record(&self, reading: &Reading, facts: &[Label]) {
        let mut sources = Vec::new();
        for same in reading.findings.chunk_by(|a, b| a.label == b.label) {
            let counted = same
                .iter()
                .filter(|own| own.doubt.is_none() && !self.0[own.extractor as usize].is_empty());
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
                let counts = [
                    true,
                    in_kb,
                    asserting > usize::from(asserts),
                    conflicts,
                    is_alone,
                    is_alone && in_kb,
                ];
                for (sum, _) in self.0[extractor as usize][source as usize]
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
        let record = |counts: &[AtomicU64; 6]| {
            let [pairs, in_kb, overlap, conflicts, alone @ ..] =
                counts.each_ref().map(|sum| sum.load(Ordering::Relaxed));
            Record { pairs, in_kb, overlap, conflicts, alone }
        };
        self.0[kind as usize].iter().map(record).collect()
    }
}
