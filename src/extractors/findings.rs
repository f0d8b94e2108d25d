//! What the extractors find in a bag, and its pooling into one score for each.

use super::hit::{Hit, SCORE_FLOOR};
use crate::dataset::align::Label;
use crate::ml::linear::exp;
use crate::text::Doubt;

/// The source of a finding that only stands in for a costly extractor's.
pub const STAND_IN: u32 = u32::MAX;

/// A hit within its bag.
#[derive(Clone, Copy, Debug)]
pub struct Finding {
    /// A place among the model's extractors.
    pub extractor: u8,
    pub sentence: u32,
    /// In the order of the pair.
    pub label: Label,
    pub hit: Hit,
    /// Why it is no evidence, if it is none.
    pub doubt: Option<Doubt>,
}

/// What one extractor makes of a whole bag, for one possible fact.
#[derive(Clone, Copy, Debug)]
pub struct Score {
    pub extractor: u8,
    pub label: Label,
    pub doubt: Option<Doubt>,
    /// The log-odds that its clearest sentence gives.
    pub best: f32,
    /// How many sentences of that strength the whole bag is worth.
    pub support: f32,
}

impl Score {
    /// Whether the stacker, which knows so many relations, takes it.
    pub fn is_evidence(&self, learned: usize) -> bool {
        self.doubt.is_none() && usize::from(self.label.target) < learned
    }
}

/// What a filter has done with a sentence.
#[derive(Clone, Debug)]
pub struct Screened {
    pub sentence: u32,
    /// Why it is no evidence for facts, with the word or the class that shows it.
    pub barred: Option<(Doubt, String)>,
    /// The class for which its findings were turned into their opposites.
    pub reversed_as: Option<String>,
}

/// What the verifier says of one sentence and a learned relation's candidate.
#[derive(Clone, Copy, Debug)]
pub struct Verified {
    /// The least of the fact's equivalent labels, in the order of the pair.
    pub label: Label,
    pub sentence: u32,
    pub log_odds: f32,
}

#[derive(Default)]
pub struct BagFindings {
    /// Once they are pooled, sorted by label, and then by extractor, doubt and sentence.
    pub findings: Vec<Finding>,
    /// In the same order.
    pub scores: Vec<Score>,
    /// The sentences whose link no cue governs.
    pub asserted: usize,
    /// Sorted by sentence.
    pub screened: Vec<Screened>,
    pub verified: Vec<Verified>,
}

impl BagFindings {
    pub fn pool(&mut self) {
        self.findings.sort_unstable_by_key(|finding| {
            (finding.label, finding.extractor, finding.doubt, finding.sentence, finding.hit.source)
        });
        let key = |finding: &Finding| (finding.label, finding.extractor, finding.doubt);
        self.scores = self.findings.chunk_by(|a, b| key(a) == key(b)).filter_map(pool).collect();
        self.findings.retain(|finding| finding.hit.source != STAND_IN);
    }

    pub fn of(&self, label: Label) -> &[Finding] {
        let rest = &self.findings[self.findings.partition_point(|finding| finding.label < label)..];
        &rest[..rest.partition_point(|finding| finding.label == label)]
    }

    /// One extractor's findings for a fact, in the sentences that assert it.
    pub fn asserted_by(&self, extractor: u8, label: Label) -> &[Finding] {
        let all = self.of(label);
        let rest = &all[all.partition_point(|finding| finding.extractor < extractor)..];
        &rest[..rest
            .partition_point(|finding| finding.extractor == extractor && finding.doubt.is_none())]
    }

    pub fn screening_of(&self, sentence: usize) -> Option<&Screened> {
        let place =
            self.screened.binary_search_by_key(&(sentence as u32), |screened| screened.sentence);
        place.ok().map(|place| &self.screened[place])
    }
}

/// A sentence counts once, by its best hit.
fn pool(findings: &[Finding]) -> Option<Score> {
    let best_of = |findings: &[Finding]| {
        findings.iter().map(|finding| finding.hit.score()).fold(f32::MIN, f32::max)
    };
    let best = best_of(findings);
    if best <= SCORE_FLOOR {
        return None;
    }
    let sentences = findings.chunk_by(|a, b| a.sentence == b.sentence);
    let support = sentences.map(|sentence| exp(best_of(sentence) - best)).sum();
    let Finding { extractor, label, doubt, .. } = findings[0];
    Some(Score { extractor, label, doubt, best, support })
}

#[cfg(test)]
mod tests {
    use super::*;

    const LABEL: Label = Label { target: 0, reversed: false };

    fn finding(sentence: u32, score: f32, source: u32, doubt: Option<Doubt>) -> Finding {
        Finding {
            extractor: 0,
            sentence,
            label: LABEL,
            hit: Hit::supporting(LABEL, score, source),
            doubt,
        }
    }

    fn pooled(findings: &[Finding]) -> BagFindings {
        let mut found = BagFindings { findings: findings.into(), ..BagFindings::default() };
        found.pool();
        found
    }

    #[test]
    fn a_sentence_counts_once_and_a_doubted_one_apart() {
        let negated = finding(2, 5.0, 0, Some(Doubt::Negated));
        let found = pooled(&[
            negated,
            finding(0, 2.0, 0, None),
            finding(0, 1.0, 1, None),
            finding(1, 2.0, 0, None),
        ]);
        let [asserted, doubted] = found.scores[..] else { panic!("{:?}", found.scores) };
        assert_eq!((asserted.best, doubted.best), (2.0, 5.0));
        assert!((asserted.support - 2.0).abs() < 1e-3);
        assert!(asserted.is_evidence(1) && !doubted.is_evidence(1));
        assert_eq!(found.asserted_by(0, LABEL).len(), 3);
    }

    #[test]
    fn a_stand_in_gives_a_score_and_is_no_evidence_to_show() {
        let found = pooled(&[finding(0, 1.5, STAND_IN, None)]);
        assert_eq!((found.scores[0].best, found.findings.len()), (1.5, 0));
    }
}
