//! Chooses the sentences that state a fact, and those that doubt it.

use std::collections::BTreeSet;

use super::{BagScores, Basis, Doubting, Evidence};
use crate::dataset::align::Label;
use crate::extractors::{Effect, Finding, Hit, Instance, Support};
use crate::ingest::corpus::{Passage, Sentence};
use crate::ml::encoder::EncoderError;
use crate::text::Doubt;
use crate::text::factuality::speaker;

pub(super) const EVIDENCE_PER_FACT: usize = 3;
const DATES_PER_FACT: usize = 20;
/// A further sentence is evidence if its log-odds are at least this, or close to the best one's.
const CLEAR_SENTENCE: f32 = 0.0;
const CLOSE_TO_BEST: f32 = 1.0;
/// A sentence doubts a fact if it would have these log-odds without its cue.
const WORDS_IT: f32 = -1.0;

/// A sentence with an asserted finding for a fact.
pub struct ClearSentence {
    pub index: usize,
    /// Log-odds, or for a claimed fact the claim's confidence.
    pub strength: f32,
    /// The best from each extractor, the strongest first.
    pub(super) findings: Vec<Finding>,
}

impl BagScores<'_> {
    /// From the clearest down.
    pub(super) fn stating(&self, label: Label, basis: Basis) -> Vec<ClearSentence> {
        let strength = |finding: &Finding| {
            let Basis::Claimed { by } = basis else { return finding.hit.score() };
            let extractor = self.model.ensemble.extractor(finding.extractor);
            match extractor.claim(Support::of_one(finding)) {
                Some(claim) if extractor.kind().name == by => claim.confidence as f32,
                _ => finding.hit.score().min(CLEAR_SENTENCE - 2.0 * CLOSE_TO_BEST),
            }
        };
        let supporting =
            self.findings(label).filter(|finding| finding.hit.effect != Effect::Vetoes);
        let mut ranked: Vec<(f32, Finding)> =
            supporting.map(|finding| (strength(finding), *finding)).collect();
        ranked.sort_by(|(a_strength, a), (b_strength, b)| {
            a.sentence.cmp(&b.sentence).then(b_strength.total_cmp(a_strength))
        });
        let sentence = |same: &[(f32, Finding)]| {
            let mut findings: Vec<Finding> = Vec::new();
            for &(_, finding) in same {
                if findings.iter().all(|earlier| earlier.extractor != finding.extractor) {
                    findings.push(finding);
                }
            }
            let (strength, best) = same[0];
            ClearSentence { index: best.sentence as usize, strength, findings }
        };
        let mut sentences: Vec<_> =
            ranked.chunk_by(|(_, a), (_, b)| a.sentence == b.sentence).map(sentence).collect();
        sentences.sort_by(|a, b| b.strength.total_cmp(&a.strength));
        sentences
    }

    /// Those that state a fact clearly, best first.
    pub fn clear_sentences(&self, label: Label, basis: Basis) -> Vec<ClearSentence> {
        let mut sentences = self.stating(label, basis);
        let enough =
            sentences.first().map_or(0.0, |best| CLEAR_SENTENCE.min(best.strength - CLOSE_TO_BEST));
        sentences.retain(|sentence| {
            sentence.strength >= enough || self.implication(label, sentence) > 0.0
        });
        self.sort_by_implication(label, &mut sentences);
        sentences
    }

    /// The verifier's log-odds. A sentence that it has not read gets 0, between yes and no.
    fn implication(&self, label: Label, sentence: &ClearSentence) -> f32 {
        let verified =
            self.verified(label).find(|verified| verified.sentence as usize == sentence.index);
        verified.map_or(0.0, |verified| verified.log_odds)
    }

    pub(super) fn sort_by_implication(&self, label: Label, sentences: &mut [ClearSentence]) {
        sentences.sort_by(|a, b| self.implication(label, b).total_cmp(&self.implication(label, a)));
    }

    /// That the links are right in the best linked of a fact's clear sentences. Their errors go together, so more of them add nothing.
    pub(super) fn link_chance(&self, label: Label) -> f64 {
        let chance = |finding: &Finding| self.bag.link_chance(finding.sentence as usize);
        let best = self.findings(label).map(|finding| finding.hit.score()).fold(f32::MIN, f32::max);
        let clear = self
            .findings(label)
            .filter(|finding| finding.hit.score() >= CLEAR_SENTENCE.min(best - CLOSE_TO_BEST));
        clear.map(chance).reduce(f64::max).unwrap_or(1.0)
    }

    pub(super) fn source_name(&self, finding: &Finding) -> String {
        let passage = self.bag.passage(finding.sentence as usize);
        self.model.ensemble.extractor(finding.extractor).source_name(&passage, finding.hit.source)
    }

    pub fn as_evidence(&self, sentence: &ClearSentence, label: Label) -> Evidence {
        let (best, others) = (&sentence.findings[0], &sentence.findings[1..]);
        let agreeing = [best]
            .into_iter()
            .chain(others.iter().filter(|finding| finding.hit.score() > WORDS_IT));
        Evidence {
            found_by: agreeing.map(|finding| self.source_name(finding)).collect(),
            ..Evidence::of(self.bag, sentence.index, label)
        }
    }

    /// The sentences that state a fact most clearly, best first, and the dates of all that state it.
    pub(super) fn evidence(&self, label: Label, basis: Basis) -> (Vec<Evidence>, Vec<String>) {
        let mut chosen: Vec<Evidence> = Vec::new();
        let mut dates = BTreeSet::new();
        for clear in self.clear_sentences(label, basis) {
            let Sentence { text, source, .. } = self.bag.sentence(clear.index);
            if !source.date.is_empty() {
                dates.insert(source.date);
            }
            // A sentence that names an entity twice is in the bag twice.
            if chosen.len() < EVIDENCE_PER_FACT
                && chosen.iter().all(|evidence| evidence.text != text)
            {
                chosen.push(self.as_evidence(&clear, label));
            }
        }
        // The first and the last in the order of their spelling, which for ISO dates is that of time.
        let dropped = DATES_PER_FACT / 2..dates.len().saturating_sub(DATES_PER_FACT / 2);
        let kept = dates.into_iter().enumerate().filter(|(place, _)| !dropped.contains(place));
        (chosen, kept.map(|(_, date)| date.into()).collect())
    }

    /// The sentence that speaks most for a triple, even if that is little.
    pub fn best_sentence(&self, label: Label) -> Evidence {
        let index = self.stating(label, Basis::Nothing).first().map_or(0, |best| best.index);
        Evidence::of(self.bag, index, label)
    }

    /// The sentences that would state a fact, but that a filter has barred.
    fn barred(&self, label: Label) -> Vec<Doubting> {
        let findings = self.model.targets.equivalents(label).flat_map(|same| self.found.of(same));
        let worded = findings.filter(|finding| {
            finding.doubt >= Some(Doubt::Subjective) && finding.hit.score() > WORDS_IT
        });
        let doubting = |index: usize| {
            let (doubt, cue) = self.found.screening_of(index)?.barred.clone()?;
            Some(Doubting {
                sentence: Evidence::of(self.bag, index, label),
                doubt,
                cue,
                speaker: None,
            })
        };
        let places: BTreeSet<usize> = worded.map(|finding| finding.sentence as usize).collect();
        places.into_iter().filter_map(doubting).take(EVIDENCE_PER_FACT).collect()
    }

    /// A sentence that words a fact, but of something other than a mention.
    fn displaced(&self, label: Label) -> Option<Doubting> {
        let is_displaced = |finding: &&Finding| {
            finding.doubt == Some(Doubt::Displaced) && finding.hit.score() > WORDS_IT
        };
        let index = self.found.of(label).iter().find(is_displaced)?.sentence as usize;
        Some(Doubting {
            sentence: Evidence::of(self.bag, index, label),
            doubt: Doubt::Displaced,
            cue: self.bag.passage(index).cue_text().into(),
            speaker: None,
        })
    }

    /// The sentences that would state a fact but for a cue. Denials come first.
    pub(super) fn doubts(&self, label: Label) -> Result<Vec<Doubting>, EncoderError> {
        let mut doubts = self.barred(label);
        if doubts.is_empty() {
            doubts.extend(self.displaced(label));
        }
        if self.found.asserted == self.bag.size() {
            return Ok(doubts);
        }
        let worded = self.findings(label).filter(|finding| finding.hit.score() > WORDS_IT);
        let counted: BTreeSet<usize> = worded.map(|finding| finding.sentence as usize).collect();
        for index in (0..self.bag.size()).filter(|index| !counted.contains(index)) {
            let passage = self.bag.passage(index);
            let Some(doubt) = passage.doubt() else { continue };
            if doubts.iter().filter(|earlier| earlier.doubt <= doubt).count() < EVIDENCE_PER_FACT
                && doubts.iter().all(|earlier| earlier.sentence.text != passage.sentence.text)
                && self.would_state(&passage, label.flipped(self.bag.is_reversed(index)))?
            {
                doubts.push(Doubting {
                    sentence: Evidence::of(self.bag, index, label),
                    doubt,
                    cue: passage.cue_text().into(),
                    speaker: speaker(passage.words()).map(|tokens| passage.text_of(tokens).into()),
                });
            }
        }
        doubts.sort_by_key(|doubting| doubting.doubt);
        doubts.truncate(EVIDENCE_PER_FACT);
        Ok(doubts)
    }

    /// Whether some extractor finds a fact, given in the order of the text, once the cue is gone.
    fn would_state(&self, passage: &Passage, label: Label) -> Result<bool, EncoderError> {
        let batch = [Instance { passage: passage.as_if_asserted(), fold: self.fold }];
        let states_it = |hit: &Hit| {
            hit.score() > WORDS_IT
                && self.model.targets.equivalents(label).any(|same| same == hit.label)
        };
        for extractor in &self.model.ensemble.extractors {
            let reads_it = self.bag.is_linked() || extractor.kind().reads_phrases;
            if reads_it && extractor.read(&batch, self.scorer.kb)?[0].iter().any(states_it) {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
