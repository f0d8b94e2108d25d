//! Takes one prediction apart.

use serde::Serialize;

use super::evidence::Stating;
use super::{Absence, BagScores, Doubting, Evidence, Prediction, Scorer};
use crate::dataset::align::{Bag, Label};
use crate::dataset::features::Hint;
use crate::extractors::{Effect, ExtractorKind, Reason};
use crate::ingest::corpus::Passage;
use crate::ml::linear::sigmoid;
use crate::model::calibration::ProbabilityKind;
use crate::model::ensemble::{Finding, Score};
use crate::model::stacker::{StackedScores, UNSTATED};

const SENTENCES_SHOWN: usize = 5;

pub struct Explanation {
    pub prediction: Prediction,
    /// What the KB's lack of the fact says, if that was asked.
    pub absence: Option<Absence>,
    pub in_kb: bool,
    /// Each sentence that a veto matches, with the rule.
    pub vetoes: Vec<(Evidence, String)>,
    /// The clearest ones, out of `all_sentences`.
    pub sentences: Vec<SentencePart>,
    pub all_sentences: usize,
    pub doubts: Vec<Doubting>,
    pub extractors: Vec<ExtractorPart>,
    /// What each of the KB's hints adds to the fused log-odds, and what all do together.
    pub hints: Vec<Reason>,
    pub all_hints: Option<f32>,
}

#[derive(Serialize)]
pub struct SentencePart {
    pub sentence: Evidence,
    /// Each extractor's probability for it, with its reasons.
    pub findings: Vec<(ExtractorKind, f32, Vec<Reason>)>,
    /// The way in which a cue governs its link, and that cue.
    pub cue: Option<(&'static str, String)>,
}

#[derive(Serialize)]
pub struct ExtractorPart {
    pub extractor: ExtractorKind,
    /// Its probability for its clearest sentence, if it has one.
    pub best: Option<f32>,
    /// What it adds to the fused log-odds. None if it is the only evidence, or nothing is fused.
    pub adds: Option<f32>,
}

impl Scorer<'_> {
    pub fn explain(&self, bag: Bag, label: Label, kind: ProbabilityKind) -> Explanation {
        let mut bag_scores = BagScores::default();
        self.read_bag(bag, &mut bag_scores);
        let is_opinion = self.model.is_opinion(&self.model.targets.of(label).relation);
        let kind = if is_opinion { ProbabilityKind::ByText } else { kind };
        let prediction = self.prediction(bag, &bag_scores, label, kind);
        let is_it = |own: Label| self.model.targets.equivalents(label).any(|wanted| wanted == own);
        let (scores, hints) = (&bag_scores.reading.scores, &bag_scores.hints);
        let log_odds = |scores: &[Score], hints: &[Hint]| {
            let mut stacked = StackedScores::default();
            let stacker = &self.model.stacking.as_ref().filter(|_| bag.is_linked())?.stacker;
            stacker.score_bag(
                scores,
                bag_scores.reading.asserted,
                hints,
                bag_scores.fold,
                &mut stacked,
            );
            stacked.score(label).filter(|&score| score != UNSTATED)
        };
        let adds = |scores: &[Score], hints: &[Hint]| {
            Some(
                log_odds(&bag_scores.reading.scores, &bag_scores.hints)? - log_odds(scores, hints)?,
            )
        };
        let part = |extractor: ExtractorKind| {
            let others: Vec<Score> =
                scores.iter().filter(|own| own.extractor != extractor).copied().collect();
            let own = scores.iter().filter(|own| {
                own.extractor == extractor && own.doubt.is_none() && is_it(own.label)
            });
            ExtractorPart {
                extractor,
                best: own.map(|own| sigmoid(own.best)).reduce(f32::max),
                adds: adds(&others, hints),
            }
        };
        let described = self.hinter.described(bag.pair, bag.names());
        let weigh = |(_, text): &(Hint, String)| {
            let others: Vec<Hint> =
                described.iter().filter(|own| own.1 != *text).map(|own| own.0).collect();
            Some(Reason { text: text.clone(), weight: adds(scores, &others)? })
        };
        Explanation {
            absence: self
                .absence(bag, &bag_scores, label, &prediction)
                .filter(|_| kind == ProbabilityKind::GivenUnlisted),
            in_kb: bag_scores.known.contains(&label),
            vetoes: self.vetoes(bag, &bag_scores, label),
            sentences: self.sentence_parts(bag, &bag_scores, label, &prediction),
            all_sentences: bag.size(),
            doubts: self.doubts(bag, &bag_scores, label),
            extractors: self.model.ensemble.extractors().map(|own| part(own.kind())).collect(),
            hints: Reason::merged(
                described.chunk_by(|a, b| a.1 == b.1).filter_map(|same| weigh(&same[0])),
            ),
            all_hints: adds(scores, &[]).filter(|_| !hints.is_empty()),
            prediction,
        }
    }

    fn vetoes(&self, bag: Bag, bag_scores: &BagScores, label: Label) -> Vec<(Evidence, String)> {
        let findings = self.findings(bag_scores, label);
        let describe = |veto: &Finding| {
            let index = veto.sentence as usize;
            let passage = Passage::of(bag.sentence(index));
            let name = self
                .model
                .ensemble
                .extractor(veto.extractor)
                .source_name(&passage, veto.hit.source);
            (Evidence::of(bag, index, label), name)
        };
        findings
            .filter(|own| own.hit.effect == Effect::Vetoes)
            .take(SENTENCES_SHOWN)
            .map(describe)
            .collect()
    }

    fn sentence_parts(
        &self,
        bag: Bag,
        bag_scores: &BagScores,
        label: Label,
        prediction: &Prediction,
    ) -> Vec<SentencePart> {
        let stating = self.stating(bag_scores, label, prediction.basis);
        let mut chosen: Vec<_> = stating
            .into_iter()
            .take(SENTENCES_SHOWN)
            .map(|(_, own)| (own[0].sentence as usize, own))
            .collect();
        let silent: Vec<usize> = (0..bag.size())
            .filter(|index| chosen.iter().all(|own| own.0 != *index))
            .take(SENTENCES_SHOWN - chosen.len())
            .collect();
        chosen.extend(silent.into_iter().map(|index| (index, Vec::new())));
        let part = |(index, findings): (usize, Stating)| {
            let passage = Passage::of(bag.sentence(index));
            let findings = findings.into_iter().map(|own| {
                let extractor = self.model.ensemble.extractor(own.extractor);
                let claim = extractor.claim(&mut [(0, own.hit)].into_iter());
                let probability =
                    claim.map_or(sigmoid(own.hit.score()), |claim| claim.confidence as f32);
                (
                    own.extractor,
                    probability,
                    extractor.reasons(&passage, self.context(bag_scores), own.hit),
                )
            });
            let is_opinion = self.model.is_opinion(&self.model.targets.of(label).relation);
            let reversal = is_opinion
                .then(|| self.model.ensemble.screens.pass(passage.sentence.text).reversed_as)
                .flatten();
            SentencePart {
                sentence: Evidence::of(bag, index, label),
                findings: findings.collect(),
                cue: reversal
                    .map(|own| ("reversed by a screen", own.into()))
                    .or(passage.doubt().map(|doubt| (doubt.name(), passage.cue_text().into()))),
            }
        };
        chosen.into_iter().map(part).collect()
    }
}
