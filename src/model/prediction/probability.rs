//! Gives one possible fact of a bag its probability, and decides on it.

use super::{BagScores, Objection, Scorer};
use crate::dataset::align::{Bag, Label};
use crate::extractors::{Effect, ExtractorKind};
use crate::model::calibration::{ProbabilityKind, least_to_publish};
use crate::model::propensity::{FactPropensity, PairAttention, Reviewed, Source, WORTH_A_REVIEW};
use crate::model::stacker::{StackedScores, UNSTATED};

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
    Stacked,
    Claimed {
        by: ExtractorKind,
    },
}

#[derive(Clone, Debug)]
pub struct Prediction {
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

impl Prediction {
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
        kind: ProbabilityKind,
        threshold: Option<f64>,
        basis: Basis,
    ) -> Self {
        let probability = match kind {
            ProbabilityKind::ByText => truth,
            ProbabilityKind::GivenUnlisted => propensity.though_unlisted(truth),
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
        let rank = |prediction: &Self| {
            (
                prediction.is_sure_enough(),
                prediction.probability,
                prediction.basis != Basis::Nothing,
            )
        };
        if rank(&other) > rank(&self) { other } else { self }
    }
}

/// The fused scores that a prediction goes by, and what of the KB went into them.
#[derive(Clone, Copy)]
struct View<'a> {
    stacked: &'a StackedScores,
    hinted_entities: usize,
    known: &'a [Label],
}

impl BagScores {
    fn with_hints(&self) -> View<'_> {
        View { stacked: &self.stacked, hinted_entities: self.view, known: &self.known }
    }
}

impl Scorer<'_> {
    pub(super) fn prediction(
        &self,
        bag: Bag,
        bag_scores: &BagScores,
        label: Label,
        kind: ProbabilityKind,
    ) -> Prediction {
        let prediction = self.unopposed(bag_scores, bag_scores.with_hints(), label, kind);
        let is_plausible =
            || self.findings(bag_scores, label).any(|finding| finding.hit.score() > PLAUSIBLE);
        if !prediction.is_sure_enough() && !prediction.is_worth_a_review() && !is_plausible() {
            return prediction;
        }
        let Some(objection) = self.objection(bag, bag_scores, label) else {
            return self.beside_exclusive_facts(prediction, bag, bag_scores, label, kind);
        };
        // The hints have learned to silence such a fact, so the text alone says whether to list it.
        let mut unhinted = StackedScores::default();
        if let Some(stacking) = self.model.stacking.as_ref().filter(|_| bag.is_linked()) {
            stacking.stacker.score_bag(
                &bag_scores.reading.scores,
                bag_scores.reading.asserted,
                &[],
                bag_scores.fold,
                &mut unhinted,
            );
        }
        let text_alone = View { stacked: &unhinted, hinted_entities: 0, known: &[] };
        let by_text = self.unopposed(bag_scores, text_alone, label, ProbabilityKind::ByText);
        let is_stated = prediction.is_sure_enough()
            || by_text.is_sure_enough() && by_text.probability >= CLEARLY_STATED;
        let probability = if matches!(objection, Objection::Vetoed { .. }) {
            0.0
        } else {
            prediction.probability
        };
        Prediction {
            probability,
            objection: is_stated.then_some(objection),
            is_contested: true,
            by_text: by_text.probability,
            ..prediction
        }
    }

    /// None if a review cannot correct the probability of such a fact. The KB may have it by now.
    pub fn reviewed(&self, bag: Bag, label: Label, is_right: bool) -> Option<Reviewed> {
        let mut bag_scores = BagScores::default();
        self.read_bag(bag, &mut bag_scores);
        let prediction = self.prediction(bag, &bag_scores, label, ProbabilityKind::GivenUnlisted);
        let is_correctable = match self.model.propensity.source(label)? {
            Source::Settings => false,
            Source::Measured => prediction.basis != Basis::Nothing,
            Source::Borrowed => prediction.basis == Basis::Stacked,
        };
        let propensity =
            prediction.propensity.filter(|_| is_correctable && !prediction.is_contested)?;
        Some(propensity.reviewed(prediction.truth, is_right))
    }

    /// Two facts that exclude each other cannot both be likely. Where they seem so, each keeps the
    /// chance that it is true given that they are not both true.
    fn beside_exclusive_facts(
        &self,
        prediction: Prediction,
        bag: Bag,
        bag_scores: &BagScores,
        label: Label,
        kind: ProbabilityKind,
    ) -> Prediction {
        let rivals = self.model.exclusions.of(label).filter_map(|rival| {
            let prediction = self.unopposed(bag_scores, bag_scores.with_hints(), rival, kind);
            let is_open =
                prediction.probability > 0.0 && self.objection(bag, bag_scores, rival).is_none();
            is_open.then_some((rival, prediction))
        });
        let Some((rival, other)) =
            rivals.max_by(|a, b| a.1.probability.total_cmp(&b.1.probability))
        else {
            return prediction;
        };
        let (this, that) = (prediction.probability, other.probability);
        let probability = if this + that > 1.0 {
            this * (1.0 - that) / (1.0 - this * that).max(1e-9)
        } else {
            this
        };
        let shared = Prediction { probability, ..prediction.clone() };
        let is_outdone = that >= this && other.is_sure_enough();
        if !is_outdone && shared.is_sure_enough() == prediction.is_sure_enough() {
            return shared;
        }
        let objection = Objection::excluded_by(rival, false, &self.model.targets, bag.names());
        Prediction {
            objection: prediction.is_sure_enough().then_some(objection),
            is_contested: true,
            ..shared
        }
    }

    /// The best of the stacker and the claims, for the fact and its equivalents.
    fn unopposed(
        &self,
        bag_scores: &BagScores,
        view: View,
        label: Label,
        kind: ProbabilityKind,
    ) -> Prediction {
        let of_label = |label: Label| {
            let stacked = self.stacked(bag_scores, view, label, kind);
            self.claimed(bag_scores, view, label, kind).fold(stacked, Prediction::or_better)
        };
        let predictions = self.model.targets.equivalents(label).map(of_label);
        predictions.reduce(Prediction::or_better).expect("a label is its own equivalent")
    }

    fn propensity(
        &self,
        bag_scores: &BagScores,
        view: View,
        label: Label,
    ) -> Option<FactPropensity> {
        let targets = &self.model.targets;
        let attention = if targets.of(label).symmetric {
            PairAttention::mean(bag_scores.attention)
        } else {
            bag_scores.attention[usize::from(label.reversed)]
        };
        let is_related = targets.has_other_fact(view.known, label);
        self.model.propensity.of(label, view.hinted_entities, attention, is_related)
    }

    fn stacked(
        &self,
        bag_scores: &BagScores,
        view: View,
        label: Label,
        kind: ProbabilityKind,
    ) -> Prediction {
        let learned = self.model.stacking.as_ref().zip(self.calibration);
        let Some(((stacking, calibration), score)) = learned.zip(view.stacked.score(label)) else {
            return Prediction::without_evidence(Some(self.least_to_claim(kind)));
        };
        let scale = calibration.scale(view.hinted_entities, label.target.into());
        let threshold = scale.threshold(kind).map(|usual| self.threshold(usual, kind));
        let Some(propensity) =
            self.propensity(bag_scores, view, label).filter(|_| score != UNSTATED)
        else {
            return Prediction::without_evidence(threshold);
        };
        let truth =
            stacking.stacker.soft_exclusions.factor(view.known, label) * scale.truth(score.into());
        Prediction::new(truth, propensity, kind, threshold, Basis::Stacked)
    }

    fn threshold(&self, usual: f64, kind: ProbabilityKind) -> f64 {
        match kind {
            ProbabilityKind::ByText => usual,
            ProbabilityKind::GivenUnlisted => self.least_published.unwrap_or(usual),
        }
    }

    fn least_to_claim(&self, kind: ProbabilityKind) -> f64 {
        let usual = match kind {
            ProbabilityKind::ByText => 0.5,
            ProbabilityKind::GivenUnlisted => least_to_publish(self.model.beta),
        };
        self.threshold(usual, kind)
    }

    fn claimed(
        &self,
        bag_scores: &BagScores,
        view: View,
        label: Label,
        kind: ProbabilityKind,
    ) -> impl Iterator<Item = Prediction> {
        self.model.ensemble.extractors().filter_map(move |extractor| {
            let by = extractor.kind();
            let claim_for = |label| {
                let findings = bag_scores.asserted(label).filter(|finding| {
                    finding.extractor == by && finding.hit.effect != Effect::Vetoes
                });
                extractor.claim(&mut findings.map(|finding| (finding.sentence, finding.hit)))
            };
            let mut claim = claim_for(label)?;
            // Loose patterns match both ways round, and the better order is the one that is meant.
            let reverse = label.flipped(true);
            let is_outdone = || {
                bag_scores.known.contains(&reverse)
                    || claim_for(reverse).is_some_and(|other| other.confidence >= claim.confidence)
            };
            if by == ExtractorKind::Patterns
                && !self.model.targets.of(label).symmetric
                && is_outdone()
            {
                claim.confidence *= WRONG_WAY_ROUND;
            }
            let propensity = match self.propensity(bag_scores, view, label) {
                Some(propensity) if self.model.propensity.is_known(label) => propensity,
                _ => FactPropensity::unmeasured(claim.coverage),
            };
            let threshold = Some(self.least_to_claim(kind));
            Some(Prediction::new(
                claim.confidence,
                propensity,
                kind,
                threshold,
                Basis::Claimed { by },
            ))
        })
    }
}
