//! Reads a bag with a model, and keeps what its possible facts are judged by.

use crate::dataset::align::{Bag, Label, Labeller};
use crate::dataset::features::{Hint, Hinter};
use crate::extractors::Context;
use crate::ingest::kb::Kb;
use crate::ml::encoder::EncoderError;
use crate::model::Model;
use crate::model::calibration::Calibration;
use crate::model::ensemble::{Consulted, Finding, Fused, Reading, Text};
use crate::model::propensity::PairAttention;
use crate::util::Silent;

/// Applies one model, with one KB's hints, to any bags.
pub struct Judge<'a> {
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
pub struct Hearing {
    pub(super) reading: Reading,
    pub(super) fused: Fused,
    pub(super) hints: Vec<Hint>,
    pub(super) known: Vec<Label>,
    pub(super) fold: Option<usize>,
    pub(super) view: usize,
    /// The KB's, in each order of the pair.
    pub(super) attention: [PairAttention; 2],
}

impl Hearing {
    /// The findings that count for or against a fact.
    pub(super) fn asserted(&self, label: Label) -> impl Iterator<Item = &Finding> + Clone {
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
        let Hearing { reading, hints, fold, fused, view, attention, .. } = hearing;
        if !reading.scores.is_empty() || !reading.findings.is_empty() {
            *attention = self.model.propensity.attention_to(bag, self.kb, fold.is_some());
        }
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
}
