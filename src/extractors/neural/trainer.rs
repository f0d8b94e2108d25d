//! Trains the encoder on the bags that the classifier's held-out scores leave in doubt.

use std::sync::Arc;

use rayon::prelude::*;

use super::{StoredNeural, label_of, text_of};
use crate::dataset::align::Label;
use crate::dataset::{Examples, NeuralSettings};
use crate::extractors::cascade::Shortlist;
use crate::extractors::classifier;
use crate::extractors::cue_exceptions::CueExceptions;
use crate::extractors::extractor::Extractor;
use crate::extractors::reading::{BagInFold, Reader};
use crate::extractors::training::{Prepared, Trainer, TrainingInput};
use crate::ml::encoder::{BagExample, EncoderError, TrainingSet};

/// Each fold is scored by one of so many models, which did not see it. Fine-tuning can afford only two.
const HEADS: usize = 4;
const TUNED_MODELS: usize = 2;

struct NeuralTrainer<'a> {
    input: TrainingInput<'a>,
    settings: &'a NeuralSettings,
}

pub fn prepare(input: TrainingInput<'_>) -> Prepared<'_> {
    let has_classifier = input.targets.learned > 0 && input.settings.selects(classifier::KIND.name);
    Ok(match &input.settings.neural {
        Some(settings) if has_classifier => Some(Box::new(NeuralTrainer { input, settings })),
        _ => None,
    })
}

impl Trainer for NeuralTrainer<'_> {
    fn train(
        self: Box<Self>,
        examples: Examples,
        earlier: &[Arc<dyn Extractor>],
    ) -> Result<Arc<dyn Extractor>, EncoderError> {
        let TrainingInput { bags, kb, targets, workspace, progress, .. } = self.input;
        let NeuralSettings { model, tuning, budget } = self.settings.clone();

        progress.step("Choosing the hard cases", 0);
        let first =
            Reader { extractors: &earlier[..1], cue_exceptions: &CueExceptions::default(), kb };
        let shortlist = |bag: usize| {
            let found = first
                .read(&[BagInFold { bag: bags.get(bag), fold: Some(examples.fold_of(bag)) }])?;
            Ok(Shortlist::of(&found[0].findings))
        };
        let shortlists: Vec<Shortlist> =
            (0..bags.len()).into_par_iter().map(shortlist).collect::<Result<_, EncoderError>>()?;
        let max_distance = Shortlist::max_distance(&shortlists, budget);

        let most = if tuning.layers == 0 { HEADS } else { TUNED_MODELS };
        let models = (2..=most).rev().find(|&count| examples.folds.is_multiple_of(count));
        let models = models.unwrap_or(most.min(examples.folds));
        let example = |(index, shortlist): (usize, &Shortlist)| {
            let bag = bags.get(index);
            let sentence = |&place: &u32| {
                (text_of(bag.sentence(place as usize)), bag.is_reversed(place as usize))
            };
            let output =
                |label: &Label| 2 * usize::from(label.target) + usize::from(label.reversed);
            let propensity = |output: usize| examples.propensity(index, label_of(output));
            BagExample {
                sentences: shortlist.sentences.iter().map(sentence).collect(),
                facts: examples.labels[index].iter().map(output).collect(),
                propensities: (0..2 * targets.learned).map(propensity).collect(),
                weight: examples.weight_of(index),
                fold: examples.fold_of(index) % models,
            }
        };
        let chosen = shortlists
            .iter()
            .enumerate()
            .filter(|(_, shortlist)| shortlist.distance < max_distance);
        let training_set = TrainingSet {
            examples: &chosen.map(example).collect::<Vec<_>>(),
            folds: models,
            relations: targets.learned,
            seed: examples.seed,
        };

        let reader = model.pair_reader(tuning)?;
        if let Some(folder) = workspace {
            reader.keep_in(folder)?;
        }
        let folds = reader.train(&training_set, workspace, progress)?;
        StoredNeural { model, tuning, max_distance, targets: targets.learned, folds }
            .into_extractor(reader)
    }
}
