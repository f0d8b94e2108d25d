//! Gives each possible fact of a bag its probability.

use super::Objection;
use crate::align::{Bag, Label, Labeller};
use crate::base::Silent;
use crate::calibrate::{Calibration, Question, least_to_publish};
use crate::encoder::EncoderError;
use crate::extractor::{Claim, Context, Effect, ExtractorKind};
use crate::features::{Hint, Hinter};
use crate::fuse::{Consulted, Finding, Fused, Reading, Text, UNSTATED};
use crate::kb::Kb;
use crate::model::Model;

/// With these log-odds a text may mean a fact that the KB speaks against.
const PLAUSIBLE: f32 = -2.0;
/// Such a fact is listed from this probability up, by its text alone.
const CLEARLY_STATED: f64 = 0.85;
/// What is left of the patterns' claim for the worse order of a pair.
const WRONG_WAY_ROUND: f64 = 0.2;

/// Applies one model, with one KB's hints, to any bags.
pub struct Judge<'a> {
    pub(super) model: &'a Model,
    pub(super) kb: &'a Kb,
    pub(super) hinter: Hinter<'a>,
    labeller: Labeller<'a>,
    calibration: Option<&'a Calibration>,
    consulted: Consulted,
}

/// What is known of the bag that was heard last.
#[derive(Default)]
pub struct Hearing {
    pub(super) reading: Reading,
    pub(super) fused: Fused,
    pub(super) hints: Vec<Hint>,
    pub(super) known: Vec<Label>,
    pub(super) fold: Option<usize>,
    view: usize,
}

/// What a probability rests on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Basis {
    /// No asserted sentence is evidence.
    Nothing,
    /// The fusion, with the KB's coverage that was assumed.
    Fused {
        coverage: f64,
    },
    Claimed {
        by: ExtractorKind,
        claim: Claim,
    },
}

impl Basis {
    pub fn coverage(self) -> Option<f64> {
        match self {
            Self::Nothing => None,
            Self::Fused { coverage } => Some(coverage),
            Self::Claimed { claim, .. } => Some(claim.coverage),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Verdict {
    pub probability: f64,
    /// None if nothing is accepted for the relation.
    pub threshold: Option<f64>,
    pub basis: Basis,
    /// What holds back a fact that the text states.
    pub objection: Option<Objection>,
    /// With an objection, the probability by the text alone.
    pub by_text: f64,
}

impl Verdict {
    fn new(probability: f64, threshold: Option<f64>, basis: Basis) -> Self {
        Self { probability, threshold, basis, objection: None, by_text: probability }
    }

    pub fn is_sure_enough(&self) -> bool {
        self.threshold.is_some_and(|threshold| self.probability >= threshold)
    }

    pub fn is_accepted(&self) -> bool {
        self.is_sure_enough() && self.objection.is_none()
    }

    fn or_better(self, other: Self) -> Self {
        let rank =
            |own: &Self| (own.is_sure_enough(), own.probability, own.basis != Basis::Nothing);
        if rank(&other) > rank(&self) { other } else { self }
    }
}

impl Hearing {
    /// The findings that count for or against a fact.
    fn asserted(&self, label: Label) -> impl Iterator<Item = &Finding> + Clone {
        self.reading.findings_of(label).iter().filter(|own| own.doubt.is_none())
    }
}

impl<'a> Judge<'a> {
    pub fn new(model: &'a Model, kb: &'a Kb) -> Self {
        let labeller = Labeller::new(kb, &model.targets);
        let calibration = model.weighing.as_ref().map(|own| &own.calibration);
        Self {
            model,
            kb,
            hinter: Hinter::new(kb),
            labeller,
            calibration,
            consulted: Consulted::default(),
        }
    }

    pub fn calibrated_by(self, calibration: &'a Calibration) -> Self {
        Self { calibration: Some(calibration), ..self }
    }

    /// Has any encoders read these bags at once.
    pub fn prepared_for<'b>(
        self,
        bags: impl Iterator<Item = Bag<'b>>,
    ) -> Result<Self, EncoderError> {
        let bags = bags.map(|own| (own, self.model.fold_for(own.pair)));
        Ok(Self { consulted: self.model.panel.consult(bags, self.kb, &Silent)?, ..self })
    }

    pub(super) fn context(&self, hearing: &Hearing) -> Context<'a> {
        Context { kb: self.kb, fold: hearing.fold }
    }

    /// The findings that count for or against a fact or its equivalents.
    pub(super) fn findings<'h>(
        &self,
        hearing: &'h Hearing,
        label: Label,
    ) -> impl Iterator<Item = &'h Finding> + use<'h> {
        self.model.targets.equivalents(label).flat_map(|own| hearing.asserted(own))
    }

    pub(super) fn hear(&self, bag: Bag, hearing: &mut Hearing) {
        hearing.fold = self.model.fold_for(bag.pair);
        self.model.panel.read(bag, self.context(hearing), &self.consulted, &mut hearing.reading);
        self.labeller.label(bag.pair, &mut hearing.known);
        self.weigh(bag, hearing);
    }

    /// Hears a training bag by its held-out scores, as if the KB had no fact about it. Patterns make
    /// no claims here, since those rest on the seeds of all folds.
    pub(super) fn hear_again(&self, bag: Bag, text: Text, hearing: &mut Hearing) {
        hearing.fold = self.model.fold_for(bag.pair);
        hearing.reading.findings.clear();
        if text.has_rule {
            self.model.panel.read_plainly(bag, self.context(hearing), &mut hearing.reading);
            hearing.reading.findings.retain(|own| own.extractor.is_handmade());
        }
        text.scores.clone_into(&mut hearing.reading.scores);
        hearing.reading.asserted = text.sentences;
        hearing.known.clear();
        self.weigh(bag, hearing);
    }

    fn weigh(&self, bag: Bag, hearing: &mut Hearing) {
        self.hinter.hints(bag.pair, &mut hearing.hints);
        let Hearing { reading, hints, fold, fused, view, .. } = hearing;
        if let Some(weighing) = &self.model.weighing {
            // The fusion never met a phrase.
            let scores = if bag.is_linked() { &reading.scores[..] } else { &[] };
            *view = weighing.fusion.fuse(scores, reading.asserted, hints, *fold, fused);
        }
    }

    /// The facts that the KB lacks and some sentence speaks of, or else all that it lacks.
    pub(super) fn candidates(&self, hearing: &Hearing, all: bool) -> Vec<Label> {
        let targets = &self.model.targets;
        let mut labels: Vec<Label> = if all {
            (0..targets.all.len() as u16)
                .flat_map(|target| [false, true].map(|reversed| Label { target, reversed }))
                .collect()
        } else {
            let Reading { findings, scores, .. } = &hearing.reading;
            let found = findings.chunk_by(|a, b| a.label == b.label).map(|same| same[0].label);
            let scored = scores.iter().map(|own| own.label);
            found.chain(scored).flat_map(|own| targets.equivalents(own)).collect()
        };
        labels.sort_unstable();
        labels.dedup();
        labels.retain(|label| !hearing.known.contains(label));
        labels
    }

    pub(super) fn verdict(
        &self,
        bag: Bag,
        hearing: &Hearing,
        label: Label,
        question: Question,
    ) -> Verdict {
        let best = |each: &dyn Fn(Label) -> Verdict| {
            self.model
                .targets
                .equivalents(label)
                .map(each)
                .reduce(Verdict::or_better)
                .expect("a label is its own equivalent")
        };
        let verdict = best(&|own| {
            let fused = self.fused(&hearing.fused, hearing.view, &hearing.known, own, question);
            self.claimed(hearing, own, question).fold(fused, Verdict::or_better)
        });
        let is_plausible = || self.findings(hearing, label).any(|own| own.hit.score() > PLAUSIBLE);
        if !verdict.is_sure_enough() && !is_plausible() {
            return verdict;
        }
        let Some(objection) = self.objection(bag, hearing, label) else { return verdict };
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
        let by_text = best(&|own| {
            let fused = self.fused(&unhinted, 0, &[], own, Question::IsTrue);
            self.claimed(hearing, own, Question::IsTrue).fold(fused, Verdict::or_better)
        });
        let is_stated = verdict.is_sure_enough()
            || by_text.is_sure_enough() && by_text.probability >= CLEARLY_STATED;
        let probability =
            if matches!(objection, Objection::Vetoed { .. }) { 0.0 } else { verdict.probability };
        Verdict {
            probability,
            objection: is_stated.then_some(objection),
            by_text: by_text.probability,
            ..verdict
        }
    }

    fn fused(
        &self,
        fused: &Fused,
        view: usize,
        known: &[Label],
        label: Label,
        question: Question,
    ) -> Verdict {
        let learned = self.model.weighing.as_ref().zip(self.calibration);
        let Some(((weighing, calibration), score)) = learned.zip(fused.score(label)) else {
            return Verdict::new(0.0, Some(self.least_to_claim(question)), Basis::Nothing);
        };
        let scale = calibration.scale(view, label.target.into());
        if score == UNSTATED {
            return Verdict::new(0.0, scale.threshold(question), Basis::Nothing);
        }
        let factor = weighing.fusion.clashes.factor(known, label);
        let probability = scale.discounted_probability(score.into(), factor, question);
        Verdict::new(
            probability,
            scale.threshold(question),
            Basis::Fused { coverage: scale.coverage },
        )
    }

    fn least_to_claim(&self, question: Question) -> f64 {
        match question {
            Question::IsTrue => 0.5,
            Question::IsTrueThoughMissing => least_to_publish(self.model.beta),
        }
    }

    fn claimed(
        &self,
        hearing: &Hearing,
        label: Label,
        question: Question,
    ) -> impl Iterator<Item = Verdict> {
        self.model.panel.extractors().filter_map(move |extractor| {
            let by = extractor.kind();
            let claim_for = |label| {
                let own = hearing
                    .asserted(label)
                    .filter(|own| own.extractor == by && own.hit.effect != Effect::Vetoes);
                extractor.claim(&mut own.map(|own| (own.sentence, own.hit)))
            };
            let mut claim = claim_for(label)?;
            // Loose patterns match both ways round, and the better order is the one that is meant.
            let reverse = label.flipped(true);
            let is_outdone = || {
                hearing.known.contains(&reverse)
                    || claim_for(reverse).is_some_and(|own| own.confidence >= claim.confidence)
            };
            if by == ExtractorKind::Patterns
                && !self.model.targets.of(label).symmetric
                && is_outdone()
            {
                claim.confidence *= WRONG_WAY_ROUND;
            }
            let probability = if question == Question::IsTrue {
                claim.confidence
            } else {
                claim.though_missing()
            };
            Some(Verdict::new(
                probability,
                Some(self.least_to_claim(question)),
                Basis::Claimed { by, claim },
            ))
        })
    }
}
