//! Tells whether a premise implies a hypothesis.

use std::path::Path;

use rayon::prelude::*;
use tokenizers::{TruncationParams, TruncationStrategy};

use crate::ml::encoder::runtime::loading::{Loaded, entailment_among};
use crate::ml::encoder::runtime::store::Store;
use crate::ml::encoder::runtime::transformer::Tokens;
use crate::ml::encoder::{Caching, EntailmentModel, Inference, Pretrained, Result, Task};
use crate::util::Progress;

/// Goes up with any change to what is computed.
const VERSION: u32 = 1;
const MAX_TOKENS: usize = 256;

pub struct Entailment {
    model: Loaded,
    /// Its place among the model's labels.
    label: usize,
    store: Store,
}

impl Entailment {
    pub fn open(model: &Pretrained) -> Result<Self> {
        let mut model = Loaded::of(model, Task::Entailment)?;
        model.tokenizer.with_truncation(Some(TruncationParams {
            max_length: model.transformer.window.min(MAX_TOKENS),
            strategy: TruncationStrategy::LongestFirst,
            ..TruncationParams::default()
        }))?;
        Ok(Self {
            label: entailment_among(&model.head().labels).expect("loading has checked it"),
            store: Store::temporary(format!("entailment{VERSION}-{}", model.cache_name()))?,
            model,
        })
    }

    fn compute(&self, batch: &[&Tokens]) -> Result<Vec<Vec<f32>>> {
        let logits = self.model.classify(batch)?;
        let log_odds = |logits: &[f32]| {
            let others = logits.iter().enumerate().filter(|&(label, _)| label != self.label);
            vec![-libm::logf(others.map(|(_, logit)| libm::expf(logit - logits[self.label])).sum())]
        };
        Ok(logits.rows().map(log_odds).collect())
    }
}

impl Caching for Entailment {
    fn keep_in(&self, folder: &Path) -> Result<()> {
        self.store.keep_in(folder)
    }

    fn sweep(&self) -> Result<()> {
        self.store.sweep()
    }
}

impl EntailmentModel for Entailment {
    fn log_odds(&self, inferences: &[Inference], progress: &dyn Progress) -> Result<Vec<f32>> {
        let tokens = |inference: &Inference| {
            let pair = (inference.premise.as_str(), inference.hypothesis.as_str());
            Ok(Tokens::of(&self.model.tokenizer.encode_fast(pair, true)?))
        };
        let all = inferences.par_iter().map(tokens).collect::<Result<Vec<_>>>()?;
        self.store.fill(
            &all,
            |text| (text.key(), text.len()),
            |batch| self.compute(batch),
            progress,
        )?;
        all.iter().map(|text| Ok(self.store.get(text.key())?[0])).collect()
    }
}
