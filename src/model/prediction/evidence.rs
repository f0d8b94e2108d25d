//! Chooses the sentences that state a fact, and those that doubt it.

use std::collections::BTreeSet;

use super::{BagScores, Basis, Doubting, Evidence, Scorer};
use crate::dataset::align::{Bag, Label};
use crate::extractors::Effect;
use crate::ingest::corpus::Passage;
use crate::model::ensemble::Finding;
use crate::text::factuality::{Doubt, speaker};

const EVIDENCE_PER_FACT: usize = 3;
const DATES_PER_FACT: usize = 20;
/// A further sentence is evidence if its log-odds are at least this, or close to the best one's.
const CLEAR_SENTENCE: f32 = 0.0;
const CLOSE_TO_BEST: f32 = 1.0;
/// A sentence doubts a fact if it would have these log-odds without its cue.
const WORDS_IT: f32 = -1.0;

/// A sentence's best finding from each extractor, the strongest first.
pub(super) type Stating = Vec<Finding>;

impl Scorer<'_> {
    /// The sentences with an asserted finding for a fact, from the clearest down.
    pub(super) fn stating(
        &self,
        bag_scores: &BagScores,
        label: Label,
        basis: Basis,
    ) -> Vec<(f32, Stating)> {
        let strength = |own: &Finding| match basis {
            Basis::Claimed { by } => {
                let mut alone = [(own.sentence, own.hit)].into_iter();
                let claim = self
                    .model
                    .ensemble
                    .extractor(own.extractor)
                    .claim(&mut alone)
                    .filter(|_| own.extractor == by);
                claim.map_or(own.hit.score().min(CLEAR_SENTENCE - 2.0 * CLOSE_TO_BEST), |claim| {
                    claim.confidence as f32
                })
            }
            _ => own.hit.score(),
        };
        let all = self.findings(bag_scores, label);
        let mut findings: Vec<(f32, Finding)> = all
            .filter(|own| own.hit.effect != Effect::Vetoes)
            .map(|own| (strength(own), *own))
            .collect();
        findings.sort_by(|a, b| a.1.sentence.cmp(&b.1.sentence).then(b.0.total_cmp(&a.0)));
        let best_of_each = |same: &[(f32, Finding)]| {
            let mut best: Stating = Vec::new();
            for &(_, finding) in same {
                if best.iter().all(|earlier| earlier.extractor != finding.extractor) {
                    best.push(finding);
                }
            }
            (same[0].0, best)
        };
        let mut ranked: Vec<_> =
            findings.chunk_by(|a, b| a.1.sentence == b.1.sentence).map(best_of_each).collect();
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        ranked
    }

    /// The places of the sentences that state a fact clearly, best first, each with its strength and a way to make its evidence.
    pub(super) fn clear_sentences(
        &self,
        bag: Bag,
        bag_scores: &BagScores,
        label: Label,
        basis: Basis,
    ) -> impl Iterator<Item = (usize, f32, impl FnOnce() -> Evidence)> {
        let ranked = self.stating(bag_scores, label, basis);
        let enough = ranked.first().map_or(0.0, |best| CLEAR_SENTENCE.min(best.0 - CLOSE_TO_BEST));
        ranked.into_iter().take_while(move |own| own.0 >= enough).map(
            move |(strength, findings)| {
                let index = findings[0].sentence as usize;
                let evidence = move || {
                    let passage = Passage::of(bag.sentence(index));
                    let agreeing = findings
                        .iter()
                        .enumerate()
                        .filter(|(rank, own)| *rank == 0 || own.hit.score() > WORDS_IT);
                    let name = |(_, own): (usize, &Finding)| {
                        self.model
                            .ensemble
                            .extractor(own.extractor)
                            .source_name(&passage, own.hit.source)
                    };
                    Evidence {
                        found_by: agreeing.map(name).collect(),
                        ..Evidence::of(bag, index, label)
                    }
                };
                (index, strength, evidence)
            },
        )
    }

    /// The sentences that state a fact most clearly, best first, and the dates of all that state it.
    pub(super) fn evidence(
        &self,
        bag: Bag,
        bag_scores: &BagScores,
        label: Label,
        basis: Basis,
    ) -> (Vec<Evidence>, Vec<String>) {
        let (mut chosen, mut dates): (Vec<Evidence>, _) = (Vec::new(), BTreeSet::new());
        for (index, _, evidence) in self.clear_sentences(bag, bag_scores, label, basis) {
            let sentence = bag.sentence(index);
            dates.extend(Some(sentence.source.date).filter(|date| !date.is_empty()));
            // A sentence that names an entity twice is in the bag twice.
            if chosen.len() < EVIDENCE_PER_FACT
                && chosen.iter().all(|own| own.text != sentence.text)
            {
                chosen.push(evidence());
            }
        }
        // The first and the last in the order of their spelling, which for ISO dates is that of time.
        let dropped = DATES_PER_FACT / 2..dates.len().saturating_sub(DATES_PER_FACT / 2);
        let kept = dates.into_iter().enumerate().filter(|(place, _)| !dropped.contains(place));
        (chosen, kept.map(|(_, date)| date.into()).collect())
    }

    /// The sentence that speaks most for a triple, even if that is little, and the KB's facts about its pair.
    pub fn best_sentence(&self, bag: Bag, label: Label) -> (Evidence, Vec<Label>) {
        let mut bag_scores = BagScores::default();
        self.read_bag(bag, &mut bag_scores);
        let stating = self.stating(&bag_scores, label, Basis::Nothing);
        let index = stating.first().map_or(0, |(_, findings)| findings[0].sentence as usize);
        (Evidence::of(bag, index, label), bag_scores.known)
    }

    /// The sentences that would state a fact, but are opinions or do not pass a screen.
    fn barred(&self, bag: Bag, bag_scores: &BagScores, label: Label) -> Vec<Doubting> {
        let all = self
            .model
            .targets
            .equivalents(label)
            .flat_map(|own| bag_scores.reading.findings_of(own));
        let worded =
            all.filter(|own| own.doubt >= Some(Doubt::Subjective) && own.hit.score() > WORDS_IT);
        let doubting = |index: usize| {
            let (doubt, cue) = self.model.ensemble.bar(&Passage::of(bag.sentence(index)))?;
            Some(Doubting {
                sentence: Evidence::of(bag, index, label),
                doubt,
                cue: cue.into(),
                speaker: None,
            })
        };
        let places: BTreeSet<usize> = worded.map(|own| own.sentence as usize).collect();
        places.into_iter().filter_map(doubting).take(EVIDENCE_PER_FACT).collect()
    }

    /// The sentences that would state a fact but for a cue. Denials come first.
    pub(super) fn doubts(&self, bag: Bag, bag_scores: &BagScores, label: Label) -> Vec<Doubting> {
        let equivalents = || self.model.targets.equivalents(label);
        let (mut doubts, mut hits): (Vec<Doubting>, _) =
            (self.barred(bag, bag_scores, label), Vec::new());
        if bag_scores.reading.asserted == bag.size() {
            return doubts;
        }
        let findings = self.findings(bag_scores, label);
        let counted: BTreeSet<u32> =
            findings.filter(|own| own.hit.score() > WORDS_IT).map(|own| own.sentence).collect();
        for index in (0..bag.size()).filter(|&index| !counted.contains(&(index as u32))) {
            let passage = Passage::of(bag.sentence(index));
            let Some(link) = &passage.link else { continue };
            let (doubt, plain) = (link.scope.doubt, passage.as_if_asserted());
            hits.clear();
            let readers = self.model.ensemble.readers(bag);
            readers.for_each(|own| own.read(&plain, self.context(bag_scores), &mut hits));
            let is_it = |own: Label| {
                equivalents().any(|wanted| wanted == own.flipped(bag.is_reversed(index)))
            };

            if hits.iter().any(|hit| is_it(hit.label) && hit.score() > WORDS_IT)
                && doubts.iter().filter(|own| own.doubt <= doubt).count() < EVIDENCE_PER_FACT
                && doubts.iter().all(|own| own.sentence.text != passage.sentence.text)
            {
                doubts.push(Doubting {
                    sentence: Evidence::of(bag, index, label),
                    doubt,
                    cue: passage.cue_text().into(),
                    speaker: speaker(passage.words()).map(|tokens| passage.text_of(tokens).into()),
                });
            }
        }
        doubts.sort_by_key(|own| own.doubt);
        doubts.truncate(EVIDENCE_PER_FACT);
        doubts
    }
}
