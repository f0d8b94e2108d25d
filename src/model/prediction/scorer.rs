//! Reads a bag with a model, and keeps what its possible facts are judged by.

use crate::dataset::align::{Bag, Label, Labeller};
use crate::dataset::features::{Hint, Hinter};
use crate::extractors::Context;
use crate::ingest::kb::Kb;
use crate::ml::encoder::EncoderError;
use crate::model::Model;
use crate::model::calibration::Calibration;
use crate::model::ensemble::{BagFindings, Consulted, Finding};
use crate::model::propensity::PairAttention;
use crate::model::stacker::{HeldOutBag, StackedScores};
use crate::util::Silent;

/// Applies one model, with one KB's hints, to any bags.
pub struct Scorer<'a> {
    pub(super) model: &'a Model,
    pub(super) kb: &'a Kb,
    pub(super) hinter: Hinter<'a>,
    labeller: Labeller<'a>,
    pub(super) calibration: Option<&'a Calibration>,
    /// Replaces the thresholds for new facts.
    pub(super) least_published: Option<f64>,
    consulted: Consulted,
}

/// What is known of the bag that was heard last.
#[derive(Default)]
pub struct BagScores {
    pub(super) reading: BagFindings,
    pub(super) stacked: StackedScores,
    pub(super) hints: Vec<Hint>,
    pub(super) known: Vec<Label>,
    pub(super) fold: Option<usize>,
    pub(super) view: usize,
    /// The KB's, in each order of the pair.
    pub(super) attention: [PairAttention; 2],
}

impl BagScores {
    /// The findings that count for or against a fact.
    pub(super) fn asserted(&self, label: Label) -> impl Iterator<Item = &Finding> + Clone {
        self.reading.findings_of(label).iter().filter(|own| own.doubt.is_none())
    }
}

impl<'a> Scorer<'a> {
    pub fn new(model: &'a Model, kb: &'a Kb) -> Self {
        let labeller = Labeller::new(kb, &model.targets);
        let calibration = model.stacking.as_ref().map(|own| &own.calibration);
        Self {
            model,
            kb,
            hinter: Hinter::new(kb),
            labeller,
            calibration,
            least_published: None,
            consulted: Consulted::default(),
        }
    }

    pub fn calibrated_by(self, calibration: &'a Calibration) -> Self {
        Self { calibration: Some(calibration), ..self }
    }

    /// With a probability, accepts the new facts from there up, in place of the model's thresholds.
    pub fn publishing_from(self, least_published: Option<f64>) -> Self {
        Self { least_published, ..self }
    }

    /// Has any encoders read these bags at once.
    pub fn prepared_for<'b>(
        self,
        bags: impl Iterator<Item = Bag<'b>>,
    ) -> Result<Self, EncoderError> {
        let bags = bags.map(|own| (own, self.model.fold_for(own.pair)));
        Ok(Self { consulted: self.model.ensemble.consult(bags, self.kb, &Silent)?, ..self })
    }

    pub(super) fn context(&self, bag_scores: &BagScores) -> Context<'a> {
        Context { kb: self.kb, fold: bag_scores.fold }
    }

    /// The findings that count for or against a fact or its equivalents.
    pub(super) fn findings<'h>(
        &self,
        bag_scores: &'h BagScores,
        label: Label,
    ) -> impl Iterator<Item = &'h Finding> + use<'h> {
        self.model.targets.equivalents(label).flat_map(|own| bag_scores.asserted(own))
    }

    pub(super) fn read_bag(&self, bag: Bag, bag_scores: &mut BagScores) {
        bag_scores.fold = self.model.fold_for(bag.pair);
        self.model.ensemble.read(
            bag,
            self.context(bag_scores),
            &self.consulted,
            &mut bag_scores.reading,
        );
        self.labeller.label(bag.pair, &mut bag_scores.known);
        self.weigh(bag, bag_scores);
    }

    /// Hears a training bag by its held-out scores, as if the KB had no fact about it. Patterns make
    /// no claims here, since those rest on the seeds of all folds.
    pub(super) fn hear_again(&self, bag: Bag, text: HeldOutBag, bag_scores: &mut BagScores) {
        bag_scores.fold = self.model.fold_for(bag.pair);
        bag_scores.reading.findings.clear();
        if text.has_rule {
            self.model.ensemble.read_plainly(
                bag,
                self.context(bag_scores),
                &mut bag_scores.reading,
            );
            bag_scores.reading.findings.retain(|own| own.extractor.is_handmade());
        }
        text.scores.clone_into(&mut bag_scores.reading.scores);
        bag_scores.reading.asserted = text.sentences;
        bag_scores.known.clear();
        self.weigh(bag, bag_scores);
    }

    fn weigh(&self, bag: Bag, bag_scores: &mut BagScores) {
        self.hinter.hints(bag.pair, &mut bag_scores.hints);
        let BagScores { reading, hints, fold, stacked, view, attention, .. } = bag_scores;
        if !reading.scores.is_empty() || !reading.findings.is_empty() {
            *attention = self.model.propensity.attention_to(bag, self.kb, fold.is_some());
        }
        if let Some(stacking) = &self.model.stacking {
            // The stacker never met a phrase.
            let scores = if bag.is_linked() { &reading.scores[..] } else { &[] };
            *view = stacking.stacker.score_bag(scores, reading.asserted, hints, *fold, stacked);
        }
    }

    /// The facts that the KB lacks and some sentence speaks of, or else all that it lacks.
    pub(super) fn candidates(&self, bag_scores: &BagScores, all: bool) -> Vec<Label> {
        let targets = &self.model.targets;
        let mut labels: Vec<Label> = if all {
            (0..targets.all.len() as u16)
                .flat_map(|target| [false, true].map(|reversed| Label { target, reversed }))
                .collect()
        } else {
            let BagFindings { findings, scores, .. } = &bag_scores.reading;
            let found = findings.chunk_by(|a, b| a.label == b.label).map(|same| same[0].label);
            let scored = scores.iter().map(|own| own.label);
            found.chain(scored).flat_map(|own| targets.equivalents(own)).collect()
        };
        labels.sort_unstable();
        labels.dedup();
        labels.retain(|label| !bag_scores.known.contains(label));
        labels
    }
}
