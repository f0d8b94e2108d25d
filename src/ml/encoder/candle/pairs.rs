//! Reads a pair's sentence: first with the frozen layers, whose result is kept, and then with a fold's model.

use std::path::Path;

use candle_core::Tensor;
use rayon::prelude::*;
use tokenizers::Tokenizer;

use super::bert::{Bert, Layer, rows_of};
use super::files::Loaded;
use super::head;
use super::store::Store;
use super::window::Window;
use crate::ml::encoder::{Caching, PairText, Pretrained, Result, Task, Tuning};
use crate::util::Progress;

/// Goes up with any change to what the frozen layers give.
const VERSION: u32 = 1;

pub struct Pairs {
    pub(super) bert: Bert,
    tokenizer: Tokenizer,
    pub(super) tuning: Tuning,
    /// The layers below this are frozen.
    pub(super) cut: usize,
    pub(super) name: String,
    store: Store,
    /// Each has its head, and then its layers.
    pub folds: Vec<Vec<Tensor>>,
}

impl Pairs {
    pub fn open(model: &Pretrained, tuning: Tuning) -> Result<Self> {
        let Loaded { bert, tokenizer, digest, .. } = Loaded::of(model, Task::Pairs)?;
        let cut = bert.layers.len().saturating_sub(tuning.layers);
        let name = format!("pairs{VERSION}-{digest}-{cut}");
        Ok(Self {
            store: Store::temporary(name.clone())?,
            bert,
            tokenizer,
            tuning,
            cut,
            name,
            folds: Vec::new(),
        })
    }

    pub(super) fn is_frozen(&self) -> bool {
        self.cut == self.bert.layers.len()
    }

    /// A frozen encoder's top layer serves its own training's task, so a lower one is pooled too.
    pub(super) fn features(&self) -> usize {
        self.bert.width * if self.is_frozen() { 8 } else { 4 }
    }

    pub(super) fn shapes(&self, outputs: usize) -> Vec<Vec<usize>> {
        let layers =
            self.bert.layers[self.cut..].iter().flatten().map(|tensor| tensor.dims().into());
        head::shapes(self.features(), outputs).into_iter().chain(layers).collect()
    }

    /// Also takes them through the frozen layers.
    pub(super) fn windows(
        &self,
        texts: &[PairText],
        progress: &dyn Progress,
    ) -> Result<Vec<Window>> {
        let windows = texts
            .par_iter()
            .map(|&pair| Window::of(pair, self.tuning.masks, &self.tokenizer))
            .collect::<Result<Vec<_>>>()?;
        if self.cut > 0 {
            self.store.fill(
                &windows,
                |window| (window.key(), window.len()),
                |batch| self.encode(batch),
                progress,
            )?;
        }
        Ok(windows)
    }

    fn embed(&self, batch: &[&Window]) -> Result<Tensor> {
        Ok(self.bert.embed(&batch.iter().map(|window| &window.tokens).collect::<Vec<_>>())?)
    }

    fn encode(&self, batch: &[&Window]) -> Result<Vec<Vec<f32>>> {
        let lengths: Vec<usize> = batch.iter().map(|window| window.len()).collect();
        let (lower, upper) = self.bert.layers[..self.cut].split_at(self.cut * 2 / 3);
        let below = self.bert.through(lower, self.embed(batch)?, &lengths)?;
        let states = self.bert.through(upper, below.clone(), &lengths)?;
        if self.is_frozen() {
            return Ok(Tensor::cat(
                &[head::pooled(&below, batch)?, head::pooled(&states, batch)?],
                1,
            )?
            .to_vec2()?);
        }
        rows_of(&lengths)
            .map(|rows| Ok(states.narrow(0, rows.start, rows.len())?.flatten_all()?.to_vec1()?))
            .collect()
    }

    /// What the head of a fold's model with these layers is given.
    pub(super) fn pooled(&self, layers: &[Tensor], batch: &[&Window]) -> Result<Tensor> {
        let stored = || {
            let values = batch
                .iter()
                .map(|window| self.store.get(window.key()))
                .collect::<Result<Vec<_>>>()?
                .concat();
            let width = if self.is_frozen() { self.features() } else { self.bert.width };
            Ok(Tensor::from_vec(values, ((), width), self.bert.device())?)
        };
        if self.is_frozen() {
            return stored();
        }
        let layers: Vec<Layer> = layers.chunks(self.bert.layers[0].len()).map(Vec::from).collect();
        let lengths: Vec<usize> = batch.iter().map(|window| window.len()).collect();
        let states = self.bert.through(
            &layers,
            if self.cut == 0 { self.embed(batch) } else { stored() }?,
            &lengths,
        )?;
        Ok(head::pooled(&states, batch)?)
    }
}

impl Caching for Pairs {
    fn keep_in(&self, folder: &Path) -> Result<()> {
        self.store.keep_in(folder)
    }

    fn sweep(&self) -> Result<()> {
        self.store.sweep()
    }
}
