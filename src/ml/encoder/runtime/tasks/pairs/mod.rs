//! Reads a pair's sentence: first with the frozen layers, whose result is kept, and then with a fold's model.

mod adam;
mod head;
mod reader;
mod training;
mod window;

use std::path::Path;

use candle_core::{Device, Tensor};
use rayon::prelude::*;

use crate::ml::encoder::runtime::batches::rows_of;
use crate::ml::encoder::runtime::loading::Loaded;
use crate::ml::encoder::runtime::store::Store;
use crate::ml::encoder::runtime::transformer::{Affine, Float, Layer, Matrix, through};
use crate::ml::encoder::{Caching, PairText, Pretrained, Result, Task, Tuning};
use crate::util::Progress;
use window::Window;

/// Goes up with any change to what the frozen layers give.
const VERSION: u32 = 1;
/// A weight and a bias for each of a layer's parts.
const TENSORS_PER_LAYER: usize = 16;

pub struct Pairs {
    model: Loaded,
    tuning: Tuning,
    /// The layers below this are frozen.
    cut: usize,
    /// The tensors of the others, before they are trained.
    pretrained: Vec<Tensor>,
    name: String,
    store: Store,
    /// Each has its head, and then its layers.
    folds: Vec<Vec<Tensor>>,
}

impl Pairs {
    pub fn open(model: &Pretrained, tuning: Tuning) -> Result<Self> {
        let model = Loaded::of(model, Task::Pairs)?;
        let depth = model.transformer.depth();
        let cut = depth.saturating_sub(tuning.layers);
        let mut pretrained = Vec::new();
        for number in cut..depth {
            pretrained.extend(
                model
                    .weights_of_layer(number)?
                    .into_iter()
                    .flat_map(|part| [part.weight, part.bias]),
            );
        }
        let name = format!("pairs{VERSION}-{}-{cut}", model.cache_name());
        Ok(Self {
            store: Store::temporary(name.clone())?,
            model,
            tuning,
            cut,
            pretrained,
            name,
            folds: Vec::new(),
        })
    }

    fn is_frozen(&self) -> bool {
        self.pretrained.is_empty()
    }

    fn width(&self) -> usize {
        self.model.transformer.width
    }

    fn device(&self) -> &Device {
        &self.model.transformer.device
    }

    /// A frozen encoder's top layer serves its own training's task, so a lower one is pooled too.
    fn features(&self) -> usize {
        self.width() * if self.is_frozen() { 8 } else { 4 }
    }

    fn shapes(&self, outputs: usize) -> Vec<Vec<usize>> {
        let layers = self.pretrained.iter().map(|tensor| tensor.dims().into());
        head::shapes(self.features(), outputs).into_iter().chain(layers).collect()
    }

    /// Also takes them through the frozen layers.
    fn windows(&self, texts: &[PairText], progress: &dyn Progress) -> Result<Vec<Window>> {
        let windows = texts
            .par_iter()
            .map(|&pair| Window::of(pair, self.tuning.masks, &self.model.tokenizer))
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

    fn embed(&self, batch: &[&Window]) -> Result<Matrix> {
        Ok(self
            .model
            .transformer
            .embeddings
            .of(&batch.iter().map(|window| &window.tokens).collect::<Vec<_>>())?)
    }

    fn encode(&self, batch: &[&Window]) -> Result<Vec<Vec<f32>>> {
        let lengths: Vec<usize> = batch.iter().map(|window| window.len()).collect();
        let (transformer, lower) = (&self.model.transformer, self.cut * 2 / 3);
        let below = transformer.through(0..lower, self.embed(batch)?, &lengths)?;
        let states = transformer.through(lower..self.cut, below.clone(), &lengths)?;
        let mut encodings = Vec::new();
        for (window, rows) in batch.iter().zip(rows_of(&lengths)) {
            if self.is_frozen() {
                let spans =
                    window.spans.iter().map(|span| rows.start + span.start..rows.start + span.end);
                let means = [&below, &states]
                    .into_iter()
                    .flat_map(|layer| spans.clone().flat_map(|span| layer.mean(span)));
                encodings.push(means.collect());
            } else {
                encodings.push(states.slice(rows).into());
            }
        }
        Ok(encodings)
    }

    /// The top layers of a fold's model.
    fn tuned_layers(&self, tensors: &[Tensor]) -> Result<Vec<Layer<Float>>> {
        let layer = |tensors: &[Tensor]| {
            let parts = std::array::from_fn(|part| Affine {
                weight: tensors[2 * part].clone(),
                bias: tensors[2 * part + 1].clone(),
            });
            Ok(Layer::new(&parts, &self.model.transformer.settings)?)
        };
        tensors.chunks(TENSORS_PER_LAYER).map(layer).collect()
    }

    /// What the head of a fold's model with these layers is given.
    fn pooled(&self, layers: &[Layer<Float>], batch: &[&Window]) -> Result<Tensor> {
        let input = if self.cut == 0 {
            self.embed(batch)?
        } else {
            let stored = batch
                .iter()
                .map(|window| self.store.get(window.key()))
                .collect::<Result<Vec<_>>>()?;
            Matrix {
                values: stored.concat(),
                width: if self.is_frozen() { self.features() } else { self.width() },
            }
        };
        let input = input.into_tensor(self.device())?;
        if self.is_frozen() {
            return Ok(input);
        }
        let lengths: Vec<usize> = batch.iter().map(|window| window.len()).collect();
        Ok(head::pooled(&through(layers, input, &lengths)?, batch)?)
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
