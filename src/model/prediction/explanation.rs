//! Takes one prediction apart.

use serde::Serialize;

use super::probability::Basis;
use super::{Absence, BagScores, Doubting, Evidence, Prediction};
use crate::dataset::align::Label;
use crate::dataset::features::Hint;
use crate::extractors::{Finding, Reason, Score, Support, logit, verifier};
use crate::ingest::kb::entity_name;
use crate::ml::encoder::EncoderError;
use crate::ml::linear::sigmoid;
use crate::model::calibration::ProbabilityKind;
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
    /// What each of the KB's hints adds to the combined log-odds, and what all do together.
    pub hints: Vec<Reason>,
    pub all_hints: Option<f32>,
    /// The fact as it was put to the verifier, and its chance that the clearest sentence implies that.
    pub implied: Option<(String, f32)>,
    /// What is left of its chance for the doubt about its links, and for its mentions' types.
    pub link_chance: f64,
    pub kinds_factor: f64,
}

#[derive(Serialize)]
pub struct SentencePart {
    pub sentence: Evidence,
    pub findings: Vec<FindingPart>,
    /// The way in which a cue governs its link, and that cue.
    pub cue: Option<(&'static str, String)>,
}

/// What one extractor makes of one sentence.
#[derive(Serialize)]
pub struct FindingPart {
    pub extractor: &'static str,
    pub probability: f32,
    /// Whether its reasons are weights that add up, and not the name of what matched.
    pub is_weighted: bool,
    pub reasons: Vec<Reason>,
}

#[derive(Serialize)]
pub struct ExtractorPart {
    pub extractor: &'static str,
    /// Its probability for its clearest sentence, if it has one.
    pub best: Option<f32>,
    /// What it adds to the combined log-odds. None if it is the only evidence, or there is no stacker.
    pub adds: Option<f32>,
}

impl BagScores<'_> {
    pub fn explain(
        &self,
        label: Label,
        kind: ProbabilityKind,
    ) -> Result<Explanation, EncoderError> {
        // What is reserved for another output is published whether the KB has it or not.
        let kind =
            if self.model.is_reserved(label.target) { ProbabilityKind::ByText } else { kind };
        let prediction = self.predict(label, kind);
        let describe_veto = |veto: &Finding| {
            (Evidence::of(self.bag, veto.sentence as usize, label), self.source_name(veto))
        };
        let extractors = 0..self.model.ensemble.extractors.len() as u8;
        Ok(Explanation {
            absence: match kind {
                ProbabilityKind::GivenUnlisted => self.absence(label, &prediction),
                ProbabilityKind::ByText => None,
            },
            in_kb: self.known.contains(&label),
            vetoes: self.vetoes(label).take(SENTENCES_SHOWN).map(describe_veto).collect(),
            sentences: self.sentence_parts(label, prediction.basis),
            all_sentences: self.bag.size(),
            doubts: self.doubts(label)?,
            extractors: extractors.map(|extractor| self.extractor_part(extractor, label)).collect(),
            hints: self.hint_reasons(label),
            all_hints: if self.hints.is_empty() {
                None
            } else {
                self.loss_with_only(&self.found.scores, &[], label)
            },
            implied: self.implied(label),
            link_chance: self.link_chance(label),
            kinds_factor: self.model.argument_kinds.factor(self.bag, label),
            prediction,
        })
    }

    fn implied(&self, label: Label) -> Option<(String, f32)> {
        let (verified, (_, verifier)) =
            (self.verified(label).next()?, self.model.ensemble.find::<verifier::Verifier>()?);
        let sentence = verified.sentence as usize;
        let in_text = verified.label.flipped(self.bag.is_reversed(sentence));
        let hypothesis = verifier.hypotheses_of(in_text.target).hypotheses.first()?;
        let inference = hypothesis.about(&self.bag.sentence(sentence), in_text, self.scorer.kb);
        Some((inference.hypothesis, sigmoid(verified.log_odds)))
    }

    /// What to call the pair's entities, in its order.
    pub(super) fn entity_names(&self) -> [String; 2] {
        let sentence = self.bag.sentence(0);
        [0, 1].map(|side| {
            let mention = &sentence.mentions[side ^ usize::from(self.bag.is_reversed(0))];
            entity_name(
                self.scorer.kb,
                self.bag.names()[side],
                Some(&sentence.text[mention.bytes()]),
            )
        })
    }

    /// What a fact's stacked log-odds lose if the stacker is told no more than this.
    fn loss_with_only(&self, scores: &[Score], hints: &[Hint], label: Label) -> Option<f32> {
        if !self.bag.is_linked() {
            return None;
        }
        let mut partial = StackedScores::default();
        self.model.stacking.as_ref()?.stacker.score_bag(
            scores,
            self.found.asserted,
            hints,
            self.fold,
            &mut partial,
        );
        let [whole, partial] = [self.stacked, &partial]
            .map(|stacked| stacked.score(label).filter(|&score| score != UNSTATED));
        Some(whole? - partial?)
    }

    fn extractor_part(&self, extractor: u8, label: Label) -> ExtractorPart {
        let name = self.model.ensemble.extractor(extractor).kind().name;
        if let Some(verified) = self.verified(label).next().filter(|_| name == verifier::KIND.name)
        {
            let [before, after] = [
                self.unverified(label),
                self.with_known_as_candidates().predict(label, ProbabilityKind::ByText),
            ];
            let adds = logit(after.truth) - logit(before.truth);
            return ExtractorPart {
                extractor: name,
                best: Some(sigmoid(verified.log_odds)),
                adds: Some(adds),
            };
        }
        let (its, others): (Vec<Score>, Vec<Score>) =
            self.found.scores.iter().partition(|score| score.extractor == extractor);
        let is_for_fact = |score: &&Score| {
            score.doubt.is_none()
                && self.model.targets.equivalents(label).any(|same| same == score.label)
        };
        ExtractorPart {
            extractor: name,
            best: its.iter().filter(is_for_fact).map(|score| sigmoid(score.best)).reduce(f32::max),
            adds: self.loss_with_only(&others, self.hints, label),
        }
    }

    fn hint_reasons(&self, label: Label) -> Vec<Reason> {
        let names = self.entity_names();
        let described =
            self.scorer.hinter.described(self.bag.pair, names.each_ref().map(String::as_str));
        let weigh = |same: &[(Hint, String)]| {
            let (_, text) = &same[0];
            let others: Vec<Hint> = described
                .iter()
                .filter(|(_, other)| other != text)
                .map(|&(hint, _)| hint)
                .collect();
            Some(Reason {
                text: text.clone(),
                weight: self.loss_with_only(&self.found.scores, &others, label)?,
            })
        };
        Reason::merged(described.chunk_by(|(_, a), (_, b)| a == b).filter_map(weigh))
    }

    /// The clearest sentences, and if those are few, some that state nothing.
    fn sentence_parts(&self, label: Label, basis: Basis) -> Vec<SentencePart> {
        let mut stating = self.stating(label, basis);
        self.sort_by_implication(label, &mut stating);
        let silent = (0..self.bag.size())
            .filter(|&index| stating.iter().all(|sentence| sentence.index != index));
        let all = stating
            .iter()
            .map(|sentence| (sentence.index, &sentence.findings[..]))
            .chain(silent.map(|index| (index, &[][..])));
        all.take(SENTENCES_SHOWN)
            .map(|(index, findings)| self.sentence_part(index, findings, label))
            .collect()
    }

    fn sentence_part(&self, index: usize, findings: &[Finding], label: Label) -> SentencePart {
        let instance = self.instance(index);
        let finding_part = |finding: &Finding| {
            let extractor = self.model.ensemble.extractor(finding.extractor);
            let claim = extractor.claim(Support::of_one(finding));
            FindingPart {
                extractor: extractor.kind().name,
                probability: claim
                    .map_or(sigmoid(finding.hit.score()), |claim| claim.confidence as f32),
                is_weighted: extractor.kind().is_statistical,
                reasons: extractor.reasons(&instance, finding.hit),
            }
        };
        let cue = match self
            .found
            .screening_of(index)
            .and_then(|screened| screened.reversed_as.clone())
        {
            Some(class) if self.model.is_reserved(label.target) => {
                Some(("reversed by a screen", class))
            }
            _ => instance
                .passage
                .doubt()
                .map(|doubt| (doubt.name(), instance.passage.cue_text().into())),
        };
        SentencePart {
            sentence: Evidence::of(self.bag, index, label),
            findings: findings.iter().map(finding_part).collect(),
            cue,
        }
    }
}
