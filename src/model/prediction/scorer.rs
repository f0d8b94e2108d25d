//! Has a model read bags, and gathers what their possible facts are judged by.

use crate::dataset::align::{Bag, Label, Labeller};
use crate::dataset::features::{Hint, Hinter};
use crate::extractors::verifier::Verifier;
use crate::extractors::{BagFindings, BagInFold, Finding, Instance};
use crate::ingest::kb::Kb;
use crate::ml::encoder::EncoderError;
use crate::model::Model;
use crate::model::calibration::Calibration;
use crate::model::propensity::{Occurrence, PairAttention};
use crate::model::stacker::StackedScores;
use crate::model::verification;
use crate::util::Silent;

/// Encoders are faster with many sentences at once.
const BAGS_AT_ONCE: usize = 512;

/// Applies one model, with one KB's hints, to any bags.
pub struct Scorer<'a> {
    pub(super) model: &'a Model,
    pub(super) kb: &'a Kb,
    pub(super) hinter: Hinter<'a>,
    labeller: Labeller<'a>,
    pub(super) calibration: Option<&'a Calibration>,
    /// Replaces the thresholds for new facts.
    pub(super) least_published: Option<f64>,
    verifies: bool,
    verifies_listed: bool,
}

/// All that is known of one bag.
#[derive(Clone, Copy)]
pub struct BagScores<'a> {
    pub(super) scorer: &'a Scorer<'a>,
    pub model: &'a Model,
    pub bag: Bag<'a>,
    pub found: &'a BagFindings,
    pub(super) fold: Option<usize>,
    pub(super) hints: &'a [Hint],
    pub(super) stacked: &'a StackedScores,
    /// On how many of its entities the stacker had hints.
    pub(super) view: usize,
    /// The KB's facts about the pair.
    pub known: &'a [Label],
    /// The KB's, in each order of the pair.
    pub(super) attention: [PairAttention; 2],
    /// As in [`Support`].
    pub(super) is_blind: bool,
}

/// What a [`BagScores`] borrows, kept from one bag to the next.
#[derive(Default)]
pub struct Buffers {
    hints: Vec<Hint>,
    stacked: StackedScores,
    known: Vec<Label>,
}

impl<'a> Scorer<'a> {
    pub fn new(model: &'a Model, kb: &'a Kb) -> Self {
        Self {
            model,
            kb,
            hinter: Hinter::new(kb),
            labeller: Labeller::new(kb, &model.targets),
            calibration: model.stacking.as_ref().map(|stacking| &stacking.calibration),
            least_published: None,
            verifies: true,
            verifies_listed: true,
        }
    }

    pub fn calibrated_by(self, calibration: &'a Calibration) -> Self {
        Self { calibration: Some(calibration), ..self }
    }

    /// With a probability, accepts the new facts from there up, in place of the model's thresholds.
    pub fn publishing_from(self, least_published: Option<f64>) -> Self {
        Self { least_published, ..self }
    }

    /// The verifier's time is saved where the facts that the KB has are of no interest.
    pub fn verifying_listed(self, verifies_listed: bool) -> Self {
        Self { verifies_listed, ..self }
    }

    pub fn without_verifier(self) -> Self {
        Self { verifies: false, ..self }
    }

    /// What `take` makes of each bag's scores, in the order of the bags.
    pub fn score<T>(
        &self,
        bags: &[Bag],
        mut take: impl FnMut(BagScores) -> Result<T, EncoderError>,
    ) -> Result<Vec<T>, EncoderError> {
        let (mut results, mut buffers) = (Vec::with_capacity(bags.len()), Buffers::default());
        for bags in bags.chunks(BAGS_AT_ONCE) {
            let bags: Vec<_> = bags
                .iter()
                .map(|&bag| BagInFold { bag, fold: self.model.fold_for(bag.pair) })
                .collect();
            let mut found = self.model.ensemble.read(&bags, self.kb)?;
            if self.verifies {
                self.verify(&bags, &mut found, &mut buffers)?;
            }
            for (&bag, found) in bags.iter().zip(found) {
                results.push(take(self.stack(bag, &found, &mut buffers))?);
            }
        }
        Ok(results)
    }

    /// Adds to the findings what the verifier says of the best candidates.
    fn verify(
        &self,
        bags: &[BagInFold],
        found: &mut [BagFindings],
        buffers: &mut Buffers,
    ) -> Result<(), EncoderError> {
        let Some((verification, (_, verifier))) =
            self.model.verification.as_ref().zip(self.model.ensemble.find::<Verifier>())
        else {
            return Ok(());
        };
        let mut candidates = Vec::new();
        for (place, (&bag, found)) in bags.iter().zip(&*found).enumerate() {
            let all = self
                .stack(bag, found, buffers)
                .candidates_to_verify(verifier, verification.least_truth);
            let wanted =
                all.into_iter().filter(|candidate| self.verifies_listed || !candidate.is_listed);
            candidates.extend(wanted.map(|candidate| (place, candidate)));
        }
        let asked: Vec<_> =
            candidates.iter().map(|(place, candidate)| (bags[*place].bag, candidate)).collect();
        for ((place, _), verified) in
            candidates.iter().zip(verification::verify(verifier, &asked, self.kb, &Silent)?)
        {
            found[*place].verified.extend(verified);
        }
        Ok(())
    }

    pub fn score_one<T>(
        &self,
        bag: Bag,
        take: impl FnMut(BagScores) -> Result<T, EncoderError>,
    ) -> Result<T, EncoderError> {
        Ok(self.score(&[bag], take)?.remove(0))
    }

    /// Weighs findings that are there already.
    pub fn stack<'b>(
        &'b self,
        BagInFold { bag, fold }: BagInFold<'b>,
        found: &'b BagFindings,
        Buffers { hints, stacked, known }: &'b mut Buffers,
    ) -> BagScores<'b> {
        let model = self.model;
        self.labeller.label(bag.pair, known);
        self.hinter.hints(bag.pair, hints);
        let has_findings = !found.scores.is_empty() || !found.findings.is_empty();
        let attention = if has_findings {
            model.propensity.attention_to(&Occurrence::of_bag(bag), self.kb, fold.is_some())
        } else {
            [PairAttention::FULL; 2]
        };
        let view = model.stacking.as_ref().map_or(0, |stacking| {
            // The stacker never met a phrase.
            let scores = if bag.is_linked() { &found.scores[..] } else { &[] };
            stacking.stacker.score_bag(scores, found.asserted, hints, fold, stacked)
        });
        BagScores {
            scorer: self,
            model,
            bag,
            found,
            fold,
            hints,
            stacked,
            view,
            known,
            attention,
            is_blind: false,
        }
    }
}

impl<'a> BagScores<'a> {
    /// The facts that the KB has about the pair become candidates like any other.
    pub fn with_known_as_candidates(self) -> Self {
        Self { known: &[], ..self }
    }

    pub(super) fn instance(&self, sentence: usize) -> Instance<'a> {
        Instance { passage: self.bag.passage(sentence), fold: self.fold }
    }

    /// The findings that count for or against a fact or its equivalents.
    pub(super) fn findings(&self, label: Label) -> impl Iterator<Item = &'a Finding> + use<'a> {
        let found = self.found;
        let all = self.model.targets.equivalents(label).flat_map(|same| found.of(same));
        all.filter(|finding| finding.doubt.is_none())
    }

    /// The facts that the KB lacks and some sentence speaks of.
    pub fn candidates(&self) -> Vec<Label> {
        let BagFindings { findings, scores, .. } = self.found;
        let found = findings.chunk_by(|a, b| a.label == b.label).map(|same| same[0].label);
        let labels = found.chain(scores.iter().map(|score| score.label));
        self.unknown(labels.flat_map(|label| self.model.targets.equivalents(label)).collect())
    }

    /// All facts that the KB lacks.
    pub(super) fn possible_facts(&self) -> Vec<Label> {
        let targets = 0..self.model.targets.all.len() as u16;
        self.unknown(
            targets
                .flat_map(|target| [false, true].map(|reversed| Label { target, reversed }))
                .collect(),
        )
    }

    fn unknown(&self, mut labels: Vec<Label>) -> Vec<Label> {
        labels.sort_unstable();
        labels.dedup();
        labels.retain(|label| !self.known.contains(label));
        labels
    }
}
