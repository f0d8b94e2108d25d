//! Gives one possible fact of a bag its probability, and decides on it.

use super::{BagScores, Objection};
use crate::dataset::align::Label;
use crate::extractors::Support;
use crate::model::calibration::{ProbabilityKind, least_to_publish};
use crate::model::propensity::{FactPropensity, PairAttention, Reviewed, Source, WORTH_A_REVIEW};
use crate::model::stacker::{StackedScores, UNSTATED};

/// With these log-odds a text may mean a fact that the KB speaks against.
const PLAUSIBLE: f32 = -2.0;
/// Such a fact is listed from this probability up, by its text alone.
const CLEARLY_STATED: f64 = 0.85;

/// What a probability rests on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Basis {
    /// No asserted sentence is evidence.
    Nothing,
    Stacked,
    Claimed {
        /// The extractor's name.
        by: &'static str,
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
        let probability = propensity.probability(truth, kind);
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

/// The stacked scores that a prediction goes by, and what of the KB went into them.
#[derive(Clone, Copy)]
struct View<'a> {
    stacked: &'a StackedScores,
    hinted_entities: usize,
    known: &'a [Label],
    /// Whether the verifier's answer and the mentions' types count.
    is_verified: bool,
}

impl BagScores<'_> {
    fn with_hints(&self) -> View<'_> {
        View {
            stacked: self.stacked,
            hinted_entities: self.view,
            known: self.known,
            is_verified: true,
        }
    }

    /// What the verifier's answer is weighed against.
    pub(super) fn unverified(&self, label: Label) -> Prediction {
        let view = View { is_verified: false, ..self.with_hints() };
        self.unopposed(view, label, ProbabilityKind::ByText)
    }

    pub fn predict(&self, label: Label, kind: ProbabilityKind) -> Prediction {
        let prediction = self.unopposed(self.with_hints(), label, kind);
        let is_plausible = || self.findings(label).any(|finding| finding.hit.score() > PLAUSIBLE);
        if !prediction.is_sure_enough() && !prediction.is_worth_a_review() && !is_plausible() {
            return prediction;
        }
        let Some(objection) = self.objection(label) else {
            return self.beside_exclusive_facts(prediction, label, kind);
        };
        // Given that the KB has another birthplace for someone, the stacker gives this one next to no
        // chance. So the score without hints decides whether it is listed as a conflict.
        let mut unhinted = StackedScores::default();
        if let Some(stacking) = &self.model.stacking
            && self.bag.is_linked()
        {
            stacking.stacker.score_bag(
                &self.found.scores,
                self.found.asserted,
                &[],
                self.fold,
                &mut unhinted,
            );
        }
        let text_alone =
            View { stacked: &unhinted, hinted_entities: 0, known: &[], is_verified: true };
        let by_text = self.unopposed(text_alone, label, ProbabilityKind::ByText);
        let is_stated = prediction.is_sure_enough()
            || by_text.is_sure_enough() && by_text.probability >= CLEARLY_STATED;
        let is_vetoed = matches!(objection, Objection::Vetoed { .. });
        Prediction {
            probability: if is_vetoed { 0.0 } else { prediction.probability },
            objection: is_stated.then_some(objection),
            is_contested: true,
            by_text: by_text.probability,
            ..prediction
        }
    }

    /// None if a review cannot correct the probability of such a fact. The KB may have it by now.
    pub fn reviewed(&self, label: Label, is_right: bool) -> Option<Reviewed> {
        let prediction = self.predict(label, ProbabilityKind::GivenUnlisted);
        let is_correctable = match self.model.propensity.source(label)? {
            Source::Settings => false,
            Source::Measured => prediction.basis != Basis::Nothing,
            Source::Borrowed => prediction.basis == Basis::Stacked,
        };
        if !is_correctable || prediction.is_contested {
            return None;
        }
        Some(prediction.propensity?.reviewed(prediction.truth, is_right))
    }

    /// Two facts that exclude each other cannot both be likely. Where they seem so, each keeps the
    /// chance that it is true given that they are not both true.
    fn beside_exclusive_facts(
        &self,
        prediction: Prediction,
        label: Label,
        kind: ProbabilityKind,
    ) -> Prediction {
        let rivals = self.model.exclusions.of(label).filter_map(|rival| {
            let prediction = self.unopposed(self.with_hints(), rival, kind);
            let is_open = prediction.probability > 0.0 && self.objection(rival).is_none();
            is_open.then_some((rival, prediction))
        });
        let Some((rival, other)) =
            rivals.max_by(|(_, a), (_, b)| a.probability.total_cmp(&b.probability))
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
        let objection = Objection::excluded_by(rival, false, &self.model.targets, self.bag.names());
        Prediction {
            objection: prediction.is_sure_enough().then_some(objection),
            is_contested: true,
            ..shared
        }
    }

    /// The best of the stacker and the claims, for the fact and its equivalents.
    fn unopposed(&self, view: View, label: Label, kind: ProbabilityKind) -> Prediction {
        let of_label = |label: Label| {
            self.claimed(view, label, kind)
                .fold(self.by_stacker(view, label, kind), Prediction::or_better)
        };
        let predictions = self.model.targets.equivalents(label).map(of_label);
        predictions.reduce(Prediction::or_better).expect("a label is its own equivalent")
    }

    fn propensity(&self, view: View, label: Label) -> Option<FactPropensity> {
        let targets = &self.model.targets;
        let attention = PairAttention::for_fact(self.attention, label, targets);
        let is_related = targets.has_other_fact(view.known, label);
        self.model.propensity.of(label, view.hinted_entities, attention, is_related)
    }

    fn by_stacker(&self, view: View, label: Label, kind: ProbabilityKind) -> Prediction {
        let (Some(stacking), Some(calibration), Some(score)) =
            (&self.model.stacking, self.scorer.calibration, view.stacked.score(label))
        else {
            return Prediction::without_evidence(Some(self.least_to_claim(kind)));
        };
        let scale = calibration.scale(view.hinted_entities, label.target.into());
        let threshold = scale.threshold(kind).map(|usual| self.threshold(usual, kind));
        match self.propensity(view, label) {
            Some(propensity) if score != UNSTATED => {
                let factor = stacking.stacker.soft_exclusions.factor(view.known, label);
                let truth = scale.truth(score.into());
                let (truth, propensity) = if view.is_verified {
                    self.anchored(label, truth, propensity)
                } else {
                    (truth, propensity)
                };
                let truth = factor * truth * self.kinds_factor(view, label);
                let propensity = propensity.with_link_chance(self.link_chance(label));
                Prediction::new(truth, propensity, kind, threshold, Basis::Stacked)
            }
            _ => Prediction::without_evidence(threshold),
        }
    }

    fn kinds_factor(&self, view: View, label: Label) -> f64 {
        if view.is_verified { self.model.argument_kinds.factor(self.bag, label) } else { 1.0 }
    }

    fn threshold(&self, usual: f64, kind: ProbabilityKind) -> f64 {
        match kind {
            ProbabilityKind::ByText => usual,
            ProbabilityKind::GivenUnlisted => self.scorer.least_published.unwrap_or(usual),
        }
    }

    fn least_to_claim(&self, kind: ProbabilityKind) -> f64 {
        let usual = match kind {
            ProbabilityKind::ByText => 0.5,
            ProbabilityKind::GivenUnlisted => least_to_publish(self.model.beta),
        };
        self.threshold(usual, kind)
    }

    fn support(&self, extractor: u8, label: Label) -> Support<'_> {
        let has_direction = !self.model.targets.of(label).symmetric;
        let reverse = label.flipped(true);
        Support {
            findings: self.found.asserted_by(extractor, label),
            for_reverse: if has_direction {
                self.found.asserted_by(extractor, reverse)
            } else {
                &[]
            },
            kb_has_reverse: has_direction && self.known.contains(&reverse),
            is_blind: self.is_blind,
        }
    }

    fn claimed(
        &self,
        view: View,
        label: Label,
        kind: ProbabilityKind,
    ) -> impl Iterator<Item = Prediction> {
        let by_extractor = self.found.of(label).chunk_by(|a, b| a.extractor == b.extractor);
        by_extractor.filter_map(move |findings| {
            let extractor = self.model.ensemble.extractor(findings[0].extractor);
            let claim = extractor.claim(self.support(findings[0].extractor, label))?;
            let propensity = match self.propensity(view, label) {
                Some(propensity) if self.model.propensity.is_known(label) => propensity,
                _ => FactPropensity::unmeasured(claim.coverage),
            };
            // A person's rule is not overruled, and a pretrained model has read the sentence already.
            let is_verified =
                view.is_verified && !extractor.kind().is_handmade && !extractor.kind().is_costly;
            let (truth, propensity) = if is_verified {
                self.anchored(label, claim.confidence, propensity)
            } else {
                (claim.confidence, propensity)
            };
            let truth = if is_verified { truth * self.kinds_factor(view, label) } else { truth };
            let propensity = propensity.with_link_chance(self.link_chance(label));
            let basis = Basis::Claimed { by: extractor.kind().name };
            Some(Prediction::new(truth, propensity, kind, Some(self.least_to_claim(kind)), basis))
        })
    }
}
