//! Loads a model's files, and checks them against each other.

mod config;
mod head;
mod hub;
mod tokenizer;
mod weights;

use std::fs;
use std::path::PathBuf;

use candle_core::Device;
use rayon::prelude::*;
use tokenizers::Tokenizer;

use super::batches::rows_of;
use super::transformer::{
    Embeddings, Layer, LayerNorm, LayerSettings, LayerWeights, Layers, Matrix, Precision, Tokens,
    Transformer, lengths_of, relative,
};
use crate::ml::encoder::{EncoderError, Pretrained, Result, Task};
use crate::util::files::hashed;
use crate::util::hash::{self, mix};
use config::{Architecture, Config};
use head::TaskHead;
use hub::{CONFIG, WEIGHTS};
use weights::Weights;

pub use head::entailment_among;

/// The error is the cause, in words that follow the model's name.
type Loading<T> = std::result::Result<T, String>;

/// DeBERTa-v3 has an embedding for so many buckets of distances.
const BUCKETS: usize = 512;

pub struct Loaded {
    pub transformer: Transformer,
    pub tokenizer: Tokenizer,
    pub digest: String,
    head: Option<TaskHead>,
    config: Config,
    weights: Weights,
}

/// A model's folder, with a hash of the files that were read from it.
struct Folder {
    path: PathBuf,
    digest: u64,
}

impl Folder {
    fn has(&self, name: &str) -> bool {
        self.path.join(name).exists()
    }

    fn read(&mut self, name: &str) -> Loading<Vec<u8>> {
        let bytes = fs::read(self.path.join(name)).map_err(unreadable(name))?;
        self.digest = mix(self.digest, hash::bytes(&bytes));
        Ok(bytes)
    }

    fn weights(&mut self) -> Loading<Weights> {
        let path = self.path.join(WEIGHTS);
        self.digest = mix(self.digest, hashed(&path).map_err(unreadable(WEIGHTS))?.digest());
        Weights::open(&path)
    }
}

impl Loaded {
    pub fn named(name: &str, task: Task, announce: &dyn Fn()) -> Result<Self> {
        Self::in_precision(name, task, announce, Precision::on)
    }

    pub fn in_precision(
        name: &str,
        task: Task,
        announce: &dyn Fn(),
        precision: fn(&Device) -> Precision,
    ) -> Result<Self> {
        let unusable = |cause| EncoderError::Unusable { name: name.into(), cause };
        let path = hub::folder_of(name, announce).map_err(unusable)?;
        let device = Device::cuda_if_available(0)?;
        Self::read(Folder { path, digest: 0 }, task, precision(&device), device).map_err(unusable)
    }

    pub fn of(model: &Pretrained, task: Task) -> Result<Self> {
        let cause = "its files have changed since the training; train again".into();
        Some(Self::named(&model.name, task, &|| ())?)
            .filter(|loaded| loaded.digest == model.digest)
            .ok_or(EncoderError::Unusable { name: model.name.clone(), cause })
    }

    fn read(mut folder: Folder, task: Task, precision: Precision, device: Device) -> Loading<Self> {
        let config = config::parse(&folder.read(CONFIG)?)?;
        let tokenizer = tokenizer::read(&mut folder)?;
        let weights = folder.weights()?;
        let embeddings = embeddings(&weights, &config, tokenizer.get_vocab_size(true))?;
        let head = TaskHead::read(&weights, &config, task)?;
        let settings = layer_settings(&weights, &config)?;
        let all = (0..config.num_hidden_layers)
            .into_par_iter()
            .map(|number| weights.layer(number, &config, &device));
        let layers = match precision {
            Precision::Int8 => Layers::Int8(
                all.map(|layer| Layer::new(&layer?, &settings).map_err(failure))
                    .collect::<Loading<_>>()?,
            ),
            Precision::Float => Layers::Float(
                all.map(|layer| Layer::new(&layer?, &settings).map_err(failure))
                    .collect::<Loading<_>>()?,
            ),
        };
        let window = match config.model_type {
            Architecture::Deberta => relative::WINDOW,
            _ => config.max_position_embeddings - embeddings.first_position,
        };
        let transformer =
            Transformer { embeddings, layers, settings, device, window, width: config.hidden_size };
        Ok(Self {
            transformer,
            tokenizer,
            digest: format!("{:016x}", folder.digest),
            head,
            config,
            weights,
        })
    }

    pub fn head(&self) -> &TaskHead {
        self.head.as_ref().expect("it was loaded for a task with a head")
    }

    /// A row of logits for each text, from the state of its first token.
    pub fn classify(&self, batch: &[&Tokens]) -> Result<Matrix> {
        let states = self.transformer.encode(batch)?;
        let values =
            rows_of(&lengths_of(batch)).flat_map(|rows| states.row(rows.start)).copied().collect();
        Ok(self.head().logits(&Matrix { values, width: states.width }))
    }

    /// Tells apart all that gives other encodings.
    pub fn cache_name(&self) -> String {
        format!("{}-{}", self.digest, self.transformer.precision_name())
    }

    /// What fine-tuning starts from.
    pub fn weights_of_layer(&self, number: usize) -> Result<LayerWeights> {
        self.weights
            .layer(number, &self.config, &self.transformer.device)
            .map_err(EncoderError::Failed)
    }
}

fn norm(weights: &Weights, config: &Config, name: &str) -> Loading<LayerNorm> {
    LayerNorm::new(&weights.affine(name, &[config.hidden_size], &Device::Cpu)?, epsilon(config))
        .map_err(failure)
}

fn epsilon(config: &Config) -> f32 {
    config.layer_norm_eps.unwrap_or(1e-12)
}

fn embeddings(weights: &Weights, config: &Config, words: usize) -> Loading<Embeddings> {
    const SEGMENTS: &str = "embeddings.token_type_embeddings.weight";
    let width = config.hidden_size;
    let positions = || {
        weights
            .table("embeddings.position_embeddings.weight", [config.max_position_embeddings, width])
    };
    Ok(Embeddings {
        words: weights.stored("embeddings.word_embeddings.weight", &[words, width])?,
        positions: (config.model_type != Architecture::Deberta).then(positions).transpose()?,
        // RoBERTa counts its positions from after the padding token.
        first_position: if config.model_type == Architecture::Roberta { 2 } else { 0 },
        segments: weights.has(SEGMENTS).then(|| weights.table(SEGMENTS, [1, width])).transpose()?,
        norm: norm(weights, config, "embeddings.LayerNorm")?,
    })
}

fn layer_settings(weights: &Weights, config: &Config) -> Loading<LayerSettings> {
    let mut distances = None;
    if config.model_type == Architecture::Deberta {
        let mut buckets =
            weights.table("encoder.rel_embeddings.weight", [BUCKETS, config.hidden_size])?;
        let norm = norm(weights, config, "encoder.LayerNorm")?;
        buckets.rows_mut().for_each(|row| norm.apply(row));
        distances = Some(relative::by_distance(&buckets, config.max_position_embeddings));
    }
    Ok(LayerSettings { heads: config.num_attention_heads, epsilon: epsilon(config), distances })
}

fn unreadable(name: &str) -> impl Fn(std::io::Error) -> String {
    move |error| format!("cannot read its {name}: {error}")
}

fn failure(error: candle_core::Error) -> String {
    error.to_string()
}

fn damaged(what: &str, error: impl ToString) -> String {
    format!(
        "its {what} is cut short or damaged ({}); remove it, and get it again",
        error.to_string().lines().next().unwrap_or_default()
    )
}
