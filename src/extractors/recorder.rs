//! Counts what each rule and each pattern does, from several threads.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

use super::extractor::Extractor;
use super::findings::{BagFindings, Finding};
use super::hit::{Effect, SCORE_FLOOR};
use super::records::{Record, Records, RuleMatch};
use crate::dataset::align::Label;
use crate::util::Pair;

/// Another pattern overlaps only if it has these log-odds, since weak ones match nearly everything.
const ASSERTS: f32 = 0.0;

/// With an entry for each extractor.
pub struct Recorder(Vec<ExtractorCounts>);

struct ExtractorCounts {
    is_handmade: bool,
    by_source: Vec<Counts>,
    matches: Mutex<Vec<RuleMatch>>,
}

/// As in [`Record`].
#[derive(Default)]
struct Counts {
    pairs: AtomicU64,
    in_kb: AtomicU64,
    overlap: AtomicU64,
    conflicts: AtomicU64,
}

/// A rule or a pattern that matched.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Matched {
    extractor: u8,
    source: u32,
    asserts: bool,
    vetoes: bool,
}

impl Recorder {
    pub fn new(extractors: &[Arc<dyn Extractor>]) -> Self {
        let counts = extractors.iter().map(|extractor| ExtractorCounts {
            is_handmade: extractor.kind().is_handmade,
            by_source: (0..extractor.sources()).map(|_| Counts::default()).collect(),
            matches: Mutex::default(),
        });
        Self(counts.collect())
    }

    fn matched(&self, finding: &Finding) -> Option<Matched> {
        let counts = &self.0[usize::from(finding.extractor)];
        let (score, vetoes) = (finding.hit.score(), finding.hit.effect == Effect::Vetoes);
        if finding.doubt.is_some() || counts.by_source.is_empty() || score <= SCORE_FLOOR && !vetoes
        {
            return None;
        }
        let asserts = !vetoes && (counts.is_handmade || score >= ASSERTS);
        Some(Matched { extractor: finding.extractor, source: finding.hit.source, asserts, vetoes })
    }

    /// `facts` are the KB's about the pair.
    pub fn record(&self, pair: Pair, found: &BagFindings, facts: &[Label]) {
        for findings in found.findings.chunk_by(|a, b| a.label == b.label) {
            let mut all: Vec<Matched> =
                findings.iter().filter_map(|finding| self.matched(finding)).collect();
            all.sort_unstable();
            all.dedup();
            let label = findings[0].label;
            let in_kb = facts.contains(&label);
            let is_vetoed = all.iter().any(|matched| matched.vetoes);
            let asserting = all.iter().filter(|matched| matched.asserts).count();
            for &Matched { extractor, source, asserts, vetoes } in &all {
                let of_extractor = &self.0[usize::from(extractor)];
                let conflicts =
                    if vetoes { in_kb } else { is_vetoed || !in_kb && !facts.is_empty() };
                let counts = &of_extractor.by_source[source as usize];
                count_if(true, &counts.pairs);
                count_if(in_kb, &counts.in_kb);
                count_if(asserting > usize::from(asserts), &counts.overlap);
                count_if(conflicts, &counts.conflicts);
                if of_extractor.is_handmade {
                    let is_alone = findings.iter().all(|other| {
                        other.extractor == extractor
                            || other.doubt.is_some()
                            || other.hit.score() < ASSERTS
                    });
                    let found = RuleMatch { rule: source, pair, label, in_kb, is_alone };
                    of_extractor.matches.lock().expect("no panic").push(found);
                }
            }
        }
    }

    /// For each extractor.
    pub fn finish(self) -> Vec<Records> {
        let record = |counts: Counts| Record {
            pairs: counts.pairs.into_inner(),
            in_kb: counts.in_kb.into_inner(),
            overlap: counts.overlap.into_inner(),
            conflicts: counts.conflicts.into_inner(),
        };
        let records = |counts: ExtractorCounts| {
            let mut matches = counts.matches.into_inner().expect("no panic");
            matches.sort_unstable_by_key(|found| (found.rule, found.pair, found.label));
            Records { by_source: counts.by_source.into_iter().map(record).collect(), matches }
        };
        self.0.into_iter().map(records).collect()
    }
}

fn count_if(holds: bool, count: &AtomicU64) {
    if holds {
        count.fetch_add(1, Ordering::Relaxed);
    }
}
