//! Gives one possible fact of a bag its probability, and decides on it.

use super::{Hearing, Judge, Objection};
use crate::dataset::align::{Bag, Label};
use crate::extractors::{Effect, ExtractorKind};
use crate::model::calibration::{Question, least_to_publish};
use crate::model::ensemble::{Fused, UNSTATED};
use crate::model::propensity::{FactPropensity, PairAttention, Reviewed, Source, WORTH_A_REVIEW};

/// With these log-odds a text may mean a fact that the KB speaks against.
const PLAUSIBLE: f32 = -2.0;
/// Such a fact is listed from this probability up, by its text alone.
const CLEARLY_STATED: f64 = 0.85;
/// What is left of the patterns' claim for the worse order of a pair.
const WRONG_WAY_ROUND: f64 = 0.2;

/// What a probability rests on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Basis {
    /// No asserted sentence is evidence.
    Nothing,
    Fused,
    Claimed {
        by: ExtractorKind,
    },
}

#[derive(Clone, Debug)]
pub struct Verdict {
    pub probability: f64,
    /// The same before the KB's lack of the fact counts against it.
    pub truth: f64,
    /// None if there is no evidence.
    pub propensity: Option<FactPropensity>,
    /// None if nothing is accepted for the relation.
    pub threshold: Option<f64>,
    pub basis: Basis,
    /// What holds back a fact that the text states.
    pub objection: Option<Objection>,
    /// Whether something speaks against it, even if the text states it too weakly to list that.
    pub is_contested: bool,
    /// With an objection, the probability by the text alone.
    pub by_text: f64,
}

impl Verdict {
    fn without_evidence(threshold: Option<f64>) -> Self {
        Self {
            probability: 0.0,
            truth: 0.0,
            propensity: None,
            threshold,
            basis: Basis::Nothing,
            objection: None,
            is_contested: false,
            by_text: 0.0,
        }
    }

    fn new(
        truth: f64,
        propensity: FactPropensity,
        question: Question,
        threshold: Option<f64>,
        basis: Basis,
    ) -> Self {
        let probability = match question {
            Question::IsTrue => truth,
            Question::IsTrueThoughMissing => propensity.though_unlisted(truth),
        };
        Self {
            probability,
            truth,
            propensity: Some(propensity),
            basis,
            by_text: probability,
            ..Self::without_evidence(threshold)
        }
    }

    pub fn is_sure_enough(&self) -> bool {
        self.threshold.is_some_and(|threshold| self.probability >= threshold)
    }

    pub fn is_accepted(&self) -> bool {
        self.is_sure_enough() && self.objection.is_none()
    }

    /// Whether it would be published if it were surer, and has a fair chance of being true.
    pub fn is_worth_a_review(&self) -> bool {
        !self.is_contested
            && self.threshold.is_some()
            && self.probability > 0.0
            && self.truth.max(self.probability) >= self.least_reviewed()
    }

    fn least_reviewed(&self) -> f64 {
        self.threshold.map_or(WORTH_A_REVIEW, |threshold| WORTH_A_REVIEW.min(threshold / 2.0))
    }

    fn or_better(self, other: Self) -> Self {
        let rank = |verdict: &Self| {
            (verdict.is_sure_enough(), verdict.probability, verdict.basis != Basis::Nothing)
        };
        if rank(&other) > rank(&self) { other } else { self }
    }
}

/// The fused scores that a verdict goes by, and what of the KB went into them.
#[derive(Clone, Copy)]
struct View<'a> {
    fused: &'a Fused,
    hinted_entities: usize,
    known: &'a [Label],
}

impl Hearing {
    fn with_hints(&self) -> View<'_> {
        View { fused: &self.fused, hinted_entities: self.view, known: &self.known }
    }
}

impl Judge<'_> {
    pub(super) fn verdict(
        &self,
        bag: Bag,
        hearing: &Hearing,
        label: Label,
        question: Question,
    ) -> Verdict {
        let verdict = self.unopposed(hearing, hearing.with_hints(), label, question);
        let is_plausible =
            || self.findings(hearing, label).any(|finding| finding.hit.score() > PLAUSIBLE);
        if !verdict.is_sure_enough() && !verdict.is_worth_a_review() && !is_plausible() {
            return verdict;
        }
        let Some(objection) = self.objection(bag, hearing, label) else {
            return self.beside_exclusive_facts(verdict, bag, hearing, label, question);
        };
        // The hints have learned to silence such a fact, so the text alone says whether to list it.
        let mut unhinted = Fused::default();
        if let Some(weighing) = self.model.weighing.as_ref().filter(|_| bag.is_linked()) {
            weighing.fusion.fuse(
                &hearing.reading.scores,
                hearing.reading.asserted,
                &[],
                hearing.fold,
                &mut unhinted,
            );
        }
        let text_alone = View { fused: &unhinted, hinted_entities: 0, known: &[] };
        let by_text = self.unopposed(hearing, text_alone, label, Question::IsTrue);
        let is_stated = verdict.is_sure_enough()
            || by_text.is_sure_enough() && by_text.probability >= CLEARLY_STATED;
        let probability =
            if matches!(objection, Objection::Vetoed { .. }) { 0.0 } else { verdict.probability };
        Verdict {
            probability,
            objection: is_stated.then_some(objection),
            is_contested: true,
            by_text: by_text.probability,
            ..verdict
        }
    }

    /// None if a review cannot correct the probability of such a fact. The KB may have it by now.
    pub fn reviewed(&self, bag: Bag, label: Label, is_right: bool) -> Option<Reviewed> {
        let mut hearing = Hearing::default();
        self.hear(bag, &mut hearing);
        let verdict = self.verdict(bag, &hearing, label, Question::IsTrueThoughMissing);
        let is_correctable = match self.model.propensity.source(label)? {
            Source::Settings => false,
            Source::Measured => verdict.basis != Basis::Nothing,
            Source::Borrowed => verdict.basis == Basis::Fused,
        };
        let propensity = verdict.propensity.filter(|_| is_correctable && !verdict.is_contested)?;
        Some(propensity.reviewed(verdict.truth, is_right))
    }

    /// Two facts that exclude each other cannot both be likely. Where they seem so, each keeps the
    /// chance that it is true given that they are not both true.
    fn beside_exclusive_facts(
        &self,
        verdict: Verdict,
        bag: Bag,
        hearing: &Hearing,
        label: Label,
        question: Question,
    ) -> Verdict {
        let rivals = self.model.exclusions.of(label).filter_map(|rival| {
            let verdict = self.unopposed(hearing, hearing.with_hints(), rival, question);
            let is_open =
                verdict.probability > 0.0 && self.objection(bag, hearing, rival).is_none();
            is_open.then_some((rival, verdict))
        });
        let Some((rival, other)) =
            rivals.max_by(|a, b| a.1.probability.total_cmp(&b.1.probability))
        else {
            return verdict;
        };
        let (this, that) = (verdict.probability, other.probability);
        let probability = if this + that > 1.0 {
            this * (1.0 - that) / (1.0 - this * that).max(1e-9)
        } else {
            this
        };
        let shared = Verdict { probability, ..verdict.clone() };
        let is_outdone = that >= this && other.is_sure_enough();
        if !is_outdone && shared.is_sure_enough() == verdict.is_sure_enough() {
            return shared;
        }
        let objection = Objection::excluded_by(rival, false, &self.model.targets, bag.names());
        Verdict {
            objection: verdict.is_sure_enough().then_some(objection),
            is_contested: true,
            ..shared
        }
    }

    /// The best of the fusion and the claims, for the fact and its equivalents.
    fn unopposed(
        &self,
        hearing: &Hearing,
        view: View,
        label: Label,
        question: Question,
    ) -> Verdict {
        let of_label = |label: Label| {
            let fused = self.fused(hearing, view, label, question);
            self.claimed(hearing, view, label, question).fold(fused, Verdict::or_better)
        };
        let verdicts = self.model.targets.equivalents(label).map(of_label);
        verdicts.reduce(Verdict::or_better).expect("a label is its own equivalent")
    }

    fn propensity(&self, hearing: &Hearing, view: View, label: Label) -> Option<FactPropensity> {
        let targets = &self.model.targets;
        let attention = if targets.of(label).symmetric {
            PairAttention::mean(hearing.attention)
        } else {
            hearing.attention[usize::from(label.reversed)]
        };
        let is_related = targets.has_other_fact(view.known, label);
        self.model.propensity.of(label, view.hinted_entities, attention, is_related)
    }

    fn fused(&self, hearing: &Hearing, view: View, label: Label, question: Question) -> Verdict {
        let learned = self.model.weighing.as_ref().zip(self.calibration);
        let Some(((weighing, calibration), score)) = learned.zip(view.fused.score(label)) else {
            return Verdict::without_evidence(Some(self.least_to_claim(question)));
        };
        let scale = calibration.scale(view.hinted_entities, label.target.into());
        let threshold = scale.threshold(question).map(|usual| self.threshold(usual, question));
        let Some(propensity) = self.propensity(hearing, view, label).filter(|_| score != UNSTATED)
        else {
            return Verdict::without_evidence(threshold);
        };
        let truth = weighing.fusion.clashes.factor(view.known, label) * scale.truth(score.into());
        Verdict::new(truth, propensity, question, threshold, Basis::Fused)
    }

    fn threshold(&self, usual: f64, question: Question) -> f64 {
        match question {
            Question::IsTrue => usual,
            Question::IsTrueThoughMissing => self.least_published.unwrap_or(usual),
        }
    }

    fn least_to_claim(&self, question: Question) -> f64 {
        let usual = match question {
            Question::IsTrue => 0.5,
            Question::IsTrueThoughMissing => least_to_publish(self.model.beta),
        };
        self.threshold(usual, question)
    }

    fn claimed(
        &self,
        hearing: &Hearing,
        view: View,
        label: Label,
        question: Question,
    ) -> impl Iterator<Item = Verdict> {
        self.model.panel.extractors().filter_map(move |extractor| {
            let by = extractor.kind();
            let claim_for = |label| {
                let findings = hearing.asserted(label).filter(|finding| {
                    finding.extractor == by && finding.hit.effect != Effect::Vetoes
                });
                extractor.claim(&mut findings.map(|finding| (finding.sentence, finding.hit)))
            };
            let mut claim = claim_for(label)?;
            // Loose patterns match both ways round, and the better order is the one that is meant.
            let reverse = label.flipped(true);
            let is_outdone = || {
                hearing.known.contains(&reverse)
                    || claim_for(reverse).is_some_and(|other| other.confidence >= claim.confidence)
            };
            if by == ExtractorKind::Patterns
                && !self.model.targets.of(label).symmetric
                && is_outdone()
            {
                claim.confidence *= WRONG_WAY_ROUND;
            }
            let propensity = match self.propensity(hearing, view, label) {
                Some(propensity) if self.model.propensity.is_known(label) => propensity,
                _ => FactPropensity::unmeasured(claim.coverage),
            };
            let threshold = Some(self.least_to_claim(question));
            Some(Verdict::new(
                claim.confidence,
                propensity,
                question,
                threshold,
                Basis::Claimed { by },
            ))
        })
    }
}
