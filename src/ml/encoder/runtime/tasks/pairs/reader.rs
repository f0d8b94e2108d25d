//! Trains the folds' models over the frozen layers, and scores sentences with them.

use std::path::Path;

use candle_core::Tensor;

use super::{Pairs, head, training};
use crate::ml::encoder::runtime::batches::in_batches;
use crate::ml::encoder::runtime::store::from_bytes;
use crate::ml::encoder::{FoldModel, PairReader, PairText, Result, TrainingSet};
use crate::util::Progress;

impl PairReader for Pairs {
    fn train(
        &self,
        training_set: &TrainingSet,
        folder: Option<&Path>,
        progress: &dyn Progress,
    ) -> Result<Vec<FoldModel>> {
        training::train(self, training_set, folder, progress)
    }

    fn adopt(&mut self, folds: &[FoldModel], outputs: usize) -> Result<()> {
        let tensors = |fold: &FoldModel| {
            fold.0
                .iter()
                .zip(self.shapes(outputs))
                .map(|(bytes, shape)| {
                    Ok(Tensor::from_vec(from_bytes(bytes), shape, self.device())?)
                })
                .collect()
        };
        self.folds = folds.iter().map(tensors).collect::<Result<_>>()?;
        Ok(())
    }

    fn read(
        &self,
        texts: &[(PairText, Option<usize>)],
        progress: &dyn Progress,
    ) -> Result<Vec<Vec<f32>>> {
        let windows = self.windows(
            &texts.iter().map(|&(text, _)| text).collect::<Vec<_>>(),
            &crate::util::Silent,
        )?;
        let mut sums = vec![Vec::new(); texts.len()];
        for (number, fold) in self.folds.iter().enumerate() {
            let (head, layers) = fold.split_at(head::TENSORS);
            let layers = &self.tuned_layers(layers)?;
            let places: Vec<usize> = (0..texts.len())
                .filter(|&at| texts[at].1.is_none_or(|fold| fold == number))
                .collect();
            let read = |places: &[usize]| {
                let features = self
                    .pooled(layers, &places.iter().map(|&at| &windows[at]).collect::<Vec<_>>())?;
                progress.advance(places.len() as u64);
                Ok(head::logits(head, &features, Ok)?.to_vec2::<f32>()?)
            };
            let cost = |&at: &usize| if self.is_frozen() { 2 } else { windows[at].len() };
            for (&at, logits) in places.iter().zip(in_batches(&places, cost, read)?) {
                let readers = if texts[at].1.is_some() { 1 } else { self.folds.len() };
                sums[at].resize(logits.len(), 0.0);
                sums[at]
                    .iter_mut()
                    .zip(logits)
                    .for_each(|(sum, logit)| *sum += logit / readers as f32);
            }
        }
        Ok(sums)
    }
}
