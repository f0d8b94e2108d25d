//! The encoder as an extractor.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::{NeuralSettings, Referral, cascade};
use crate::dataset::Examples;
use crate::dataset::align::{Bags, Label};
use crate::extractors::{Context, Extractor, ExtractorKind, Hit, SCORE_FLOOR};
use crate::ingest::corpus::{Passage, Sentence};
use crate::ml::encoder::{
    BagExample, Caching, FoldModel, PairReader, PairText, Pretrained, Result, TrainingSet, Tuning,
};
use crate::util::{Progress, Silent};

/// Each fold is scored by one of so many readers, which did not see it. Fine-tuning can afford only two.
const HEADS: usize = 4;
const TUNED_READERS: usize = 2;

#[derive(Serialize, Deserialize)]
pub struct Neural {
    model: Pretrained,
    tuning: Tuning,
    /// It is asked about the bags whose distance is below this.
    reach: f32,
    targets: usize,
    folds: Vec<FoldModel>,
    #[serde(skip)]
    reader: Option<Box<dyn PairReader>>,
}

fn text_of<'a>(sentence: Sentence<&'a str>) -> PairText<'a> {
    let [first, second] = sentence.mentions;
    let cuts = [0, first.start, first.end, second.start, second.end, sentence.text.len() as u32];
    let kind = |side: usize| sentence.typed(side).type_name();
    PairText {
        parts: std::array::from_fn(|at| &sentence.text[cuts[at] as usize..cuts[at + 1] as usize]),
        kinds: [0, 1].map(kind),
    }
}

fn label_of(output: usize) -> Label {
    Label { target: (output / 2) as u16, reversed: output % 2 == 1 }
}

impl Neural {
    /// `referrals` rest on the classifier's held-out scores.
    pub fn train(
        settings: &NeuralSettings,
        (bags, examples): (&Bags, Examples),
        referrals: &[Referral],
        folder: Option<&Path>,
        progress: &dyn Progress,
    ) -> Result<Self> {
        let NeuralSettings { model, tuning, budget } = settings.clone();
        let (reach, mut reader) = (cascade::reach(referrals, budget), model.pair_reader(tuning)?);
        folder.map(|own| reader.keep_in(own)).transpose()?;
        let most = if tuning.layers == 0 { HEADS } else { TUNED_READERS };
        let folds = (2..=most)
            .rev()
            .find(|own| examples.folds.is_multiple_of(*own))
            .unwrap_or(most.min(examples.folds));
        let targets = examples.propensities.targets();
        let example = |(index, referral): (usize, &Referral)| {
            let bag = bags.get(index);
            let propensity = |label: Label| examples.propensity(index, label);
            BagExample {
                sentences: referral
                    .sentences
                    .iter()
                    .map(|&own| {
                        (text_of(bag.sentence(own as usize)), bag.is_reversed(own as usize))
                    })
                    .collect(),
                facts: examples.labels[index]
                    .iter()
                    .map(|own| 2 * usize::from(own.target) + usize::from(own.reversed))
                    .collect(),
                propensities: (0..2 * targets).map(label_of).map(propensity).collect(),
                weight: examples.weight_of(index),
                fold: examples.fold_of(index) % folds,
            }
        };
        let bag_examples: Vec<BagExample> = referrals
            .iter()
            .enumerate()
            .filter(|own| own.1.distance < reach)
            .map(example)
            .collect();
        let folds = reader.train(
            &TrainingSet {
                examples: &bag_examples,
                folds,
                relations: targets,
                seed: examples.seed,
            },
            folder,
            progress,
        )?;
        reader.adopt(&folds, 2 * targets)?;
        Ok(Self { model, tuning, reach, targets, folds, reader: Some(reader) })
    }

    /// Loads the encoder of one that was stored.
    pub fn open(&mut self) -> Result<()> {
        self.reader
            .insert(self.model.pair_reader(self.tuning)?)
            .adopt(&self.folds, 2 * self.targets)
    }

    fn reader(&self) -> &dyn PairReader {
        self.reader.as_deref().expect("a model is opened when it is loaded")
    }

    pub fn cache(&self) -> &dyn Caching {
        self.reader()
    }

    pub fn is_asked(&self, referral: &Referral) -> bool {
        referral.distance < self.reach
    }

    /// Takes sentences with the folds that did not see them.
    pub fn read_all(
        &self,
        sentences: &[(Sentence<&str>, Option<usize>)],
        progress: &dyn Progress,
    ) -> Result<Vec<Vec<Hit>>> {
        let texts: Vec<_> = sentences
            .iter()
            .map(|&(own, fold)| (text_of(own), fold.map(|own| own % self.folds.len())))
            .collect();
        let hit = |(output, score): (usize, f32)| Hit::supporting(label_of(output), score, 0);
        let hits = |scores: Vec<f32>| {
            scores.into_iter().enumerate().filter(|own| own.1 > SCORE_FLOOR).map(hit).collect()
        };
        Ok(self.reader().read(&texts, progress)?.into_iter().map(hits).collect())
    }
}

impl Extractor for Neural {
    fn kind(&self) -> ExtractorKind {
        ExtractorKind::Neural
    }

    /// Only explanations come this way. Whatever decides a fact is read ahead, where a failure shows.
    fn read(&self, passage: &Passage, context: Context, hits: &mut Vec<Hit>) {
        hits.extend(
            self.read_all(&[(passage.sentence, context.fold)], &Silent)
                .into_iter()
                .flatten()
                .flatten(),
        );
    }
}
