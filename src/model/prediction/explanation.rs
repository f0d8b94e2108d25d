//! Takes one verdict apart.

use serde::Serialize;

use super::evidence::Stating;
use super::{Absence, Doubting, Evidence, Hearing, Judge, Verdict};
use crate::dataset::align::{Bag, Label};
use crate::dataset::features::{Hint, Passage};
use crate::extractors::{Effect, ExtractorKind, Reason};
use crate::ml::linear::sigmoid;
use crate::model::calibration::Question;
use crate::model::ensemble::{Finding, Fused, Score, UNSTATED};

const SENTENCES_SHOWN: usize = 5;

pub struct Explanation {
    pub verdict: Verdict,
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

impl Judge<'_> {
    pub fn explain(&self, bag: Bag, label: Label, question: Question) -> Explanation {
        let mut hearing = Hearing::default();
        self.hear(bag, &mut hearing);
        let is_opinion = self.model.is_opinion(&self.model.targets.of(label).relation);
        let question = if is_opinion { Question::IsTrue } else { question };
        let verdict = self.verdict(bag, &hearing, label, question);
        let is_it = |own: Label| self.model.targets.equivalents(label).any(|wanted| wanted == own);
        let (scores, hints) = (&hearing.reading.scores, &hearing.hints);
        let log_odds = |scores: &[Score], hints: &[Hint]| {
            let mut fused = Fused::default();
            let fusion = &self.model.weighing.as_ref().filter(|_| bag.is_linked())?.fusion;
            fusion.fuse(scores, hearing.reading.asserted, hints, hearing.fold, &mut fused);
            fused.score(label).filter(|&score| score != UNSTATED)
        };
        let adds = |scores: &[Score], hints: &[Hint]| {
            Some(log_odds(&hearing.reading.scores, &hearing.hints)? - log_odds(scores, hints)?)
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
                .absence(bag, &hearing, label, &verdict)
                .filter(|_| question == Question::IsTrueThoughMissing),
            in_kb: hearing.known.contains(&label),
            vetoes: self.vetoes(bag, &hearing, label),
            sentences: self.sentence_parts(bag, &hearing, label, &verdict),
            all_sentences: bag.size(),
            doubts: self.doubts(bag, &hearing, label),
            extractors: self.model.panel.extractors().map(|own| part(own.kind())).collect(),
            hints: Reason::merged(
                described.chunk_by(|a, b| a.1 == b.1).filter_map(|same| weigh(&same[0])),
            ),
            all_hints: adds(scores, &[]).filter(|_| !hints.is_empty()),
            verdict,
        }
    }

    fn vetoes(&self, bag: Bag, hearing: &Hearing, label: Label) -> Vec<(Evidence, String)> {
        let findings = self.findings(hearing, label);
        let describe = |veto: &Finding| {
            let index = veto.sentence as usize;
            let passage = Passage::of(bag.sentence(index));
            let name =
                self.model.panel.extractor(veto.extractor).source_name(&passage, veto.hit.source);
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
        hearing: &Hearing,
        label: Label,
        verdict: &Verdict,
    ) -> Vec<SentencePart> {
        let stating = self.stating(hearing, label, verdict.basis);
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
                let extractor = self.model.panel.extractor(own.extractor);
                let claim = extractor.claim(&mut [(0, own.hit)].into_iter());
                let probability =
                    claim.map_or(sigmoid(own.hit.score()), |claim| claim.confidence as f32);
                (
                    own.extractor,
                    probability,
                    extractor.reasons(&passage, self.context(hearing), own.hit),
                )
            });
            let is_opinion = self.model.is_opinion(&self.model.targets.of(label).relation);
            let reversal = is_opinion
                .then(|| self.model.panel.screens.pass(passage.sentence.text).reversed_as)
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
