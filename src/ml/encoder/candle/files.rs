//! Loads a model's files, and checks them against each other.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::path::Path;

use candle_core::{DType, Device, Tensor};
use serde::Deserialize;
use serde_json::Value;
use tokenizers::Tokenizer;
use tokenizers::models::wordpiece::WordPiece;
use tokenizers::normalizers::BertNormalizer;
use tokenizers::pre_tokenizers::bert::BertPreTokenizer;
use tokenizers::processors::bert::BertProcessing;

use super::bert::{Bert, Layer};
use super::hub::{self, CONFIG, TOKENIZER, VOCABULARY, WEIGHTS};
use crate::ml::encoder::{EncoderError, Pretrained, Result, Task};
use crate::util::hash::{self, mix};

const FAMILY: [&str; 4] = ["bert", "distilbert", "roberta", "xlm-roberta"];
/// A layer's parts in BERT and in DistilBERT.
const PARTS: [[&str; 2]; 8] = [
    ["attention.self.query", "attention.q_lin"],
    ["attention.self.key", "attention.k_lin"],
    ["attention.self.value", "attention.v_lin"],
    ["attention.output.dense", "attention.out_lin"],
    ["attention.output.LayerNorm", "sa_layer_norm"],
    ["intermediate.dense", "ffn.lin1"],
    ["output.dense", "ffn.lin2"],
    ["output.LayerNorm", "output_layer_norm"],
];
const MIN_WINDOW: usize = 64;

#[derive(Deserialize)]
struct Config {
    model_type: String,
    #[serde(alias = "dim")]
    hidden_size: usize,
    #[serde(alias = "hidden_dim")]
    intermediate_size: usize,
    #[serde(alias = "n_layers")]
    num_hidden_layers: usize,
    #[serde(alias = "n_heads")]
    num_attention_heads: usize,
    max_position_embeddings: usize,
    layer_norm_eps: Option<f32>,
    #[serde(default)]
    id2label: BTreeMap<usize, String>,
}

pub struct Loaded {
    pub bert: Bert,
    pub tokenizer: Tokenizer,
    /// The weight and the bias of the task's last layer, and the names of its outputs.
    pub head: Vec<Tensor>,
    pub labels: Vec<String>,
    pub digest: String,
}

impl Loaded {
    pub fn named(name: &str, task: Task, announce: &dyn Fn()) -> Result<Self> {
        let unusable = |cause| EncoderError::Unusable { name: name.into(), cause };
        Self::read(&hub::folder_of(name, announce).map_err(unusable)?, task).map_err(unusable)
    }

    pub fn of(model: &Pretrained, task: Task) -> Result<Self> {
        let cause = "its files have changed since the training; train again".into();
        Some(Self::named(&model.name, task, &|| ())?)
            .filter(|loaded| loaded.digest == model.digest)
            .ok_or(EncoderError::Unusable { name: model.name.clone(), cause })
    }

    fn read(folder: &Path, task: Task) -> std::result::Result<Self, String> {
        let mut digest = 0;
        let mut read = |name: &str| {
            let bytes = fs::read(folder.join(name))
                .map_err(|error| format!("cannot read its {name}: {error}"))?;
            digest = mix(digest, hash::bytes(&bytes));
            Ok::<_, String>(bytes)
        };
        let config = config(&read(CONFIG)?)?;
        let mut tokenizer =
            if folder.join(TOKENIZER).exists() || !folder.join(VOCABULARY[0]).exists() {
                Tokenizer::from_bytes(read(TOKENIZER)?)
            } else {
                word_pieces(&read(VOCABULARY[0])?, &read(VOCABULARY[1])?)
            }
            .map_err(|error| damaged("tokenizer", error))?;
        tokenizer
            .with_padding(None)
            .with_truncation(None)
            .map_err(|error| damaged("tokenizer", error))?;
        let device = Device::cuda_if_available(0).map_err(|error| error.to_string())?;
        let tensors = candle_core::safetensors::load_buffer(&read(WEIGHTS)?, &device);
        let weights = Weights::new(
            tensors.map_err(|error| damaged(&folder.join(WEIGHTS).display().to_string(), error))?,
        );
        let bert = weights.bert(&config, tokenizer.get_vocab_size(true))?;
        let labels: Vec<String> = config.id2label.into_values().collect();
        let head = match task {
            Task::Pairs => Ok(Vec::new()),
            Task::Answers => weights
                .affine("qa_outputs", &[2, config.hidden_size])
                .map_err(|_| "it is no model for extractive question answering"),
            Task::Names => {
                match weights.affine("classifier", &[labels.len(), config.hidden_size]) {
                    Ok(head) if labels.iter().any(|label| label == "O") => Ok(head),
                    _ => Err("it is no token classifier with a tag O"),
                }
            }
        };
        Ok(Self { bert, tokenizer, head: head?, labels, digest: format!("{digest:016x}") })
    }
}

fn damaged(what: &str, error: impl ToString) -> String {
    format!(
        "its {what} is cut short or damaged ({}); remove it, and get it again",
        error.to_string().lines().next().unwrap_or_default()
    )
}

fn config(bytes: &[u8]) -> std::result::Result<Config, String> {
    let json: Value = serde_json::from_slice(bytes).map_err(|error| damaged(CONFIG, error))?;
    let kind = json["model_type"].as_str().unwrap_or("unknown");
    let is_usual = |key: &str, usual: &str| json[key].as_str().is_none_or(|value| value == usual);
    if !FAMILY.contains(&kind) {
        return Err(format!("its architecture is {kind}, and factmill runs {}", FAMILY.join(", ")));
    } else if !(is_usual("hidden_act", "gelu")
        && is_usual("activation", "gelu")
        && is_usual("position_embedding_type", "absolute"))
    {
        return Err(
            "its architecture has another activation than gelu, or positions that are not absolute"
                .into(),
        );
    }
    let config: Config = serde_json::from_value(json).map_err(|error| damaged(CONFIG, error))?;
    let is_sound = config.num_hidden_layers > 0
        && config.hidden_size.checked_rem(config.num_attention_heads) == Some(0)
        && config.max_position_embeddings >= MIN_WINDOW + 2;
    is_sound.then_some(config).ok_or(damaged(CONFIG, "its sizes do not fit"))
}

/// Older models come with a list of word pieces alone.
fn word_pieces(list: &[u8], settings: &[u8]) -> tokenizers::Result<Tokenizer> {
    let lowers =
        serde_json::from_slice::<Value>(settings)?["do_lower_case"].as_bool().unwrap_or(true);
    let mut tokenizer =
        Tokenizer::new(WordPiece::builder().vocab(WordPiece::read_bytes(list)?).build()?);
    let [end, start] = ["[SEP]", "[CLS]"].map(|name| {
        tokenizer
            .token_to_id(name)
            .map(|id| (name.to_owned(), id))
            .ok_or("a special token is missing")
    });
    tokenizer.with_normalizer(Some(BertNormalizer::new(true, true, None, lowers)))?;
    tokenizer
        .with_pre_tokenizer(Some(BertPreTokenizer))
        .with_post_processor(Some(BertProcessing::new(end?, start?)));
    Ok(tokenizer)
}

struct Weights(HashMap<String, Tensor>);

impl Weights {
    fn new(tensors: HashMap<String, Tensor>) -> Self {
        let plain = |name: String| {
            let name = name
                .split_once('.')
                .filter(|&(family, _)| FAMILY.contains(&family))
                .map_or(&*name, |(_, rest)| rest);
            name.replace("transformer.layer", "encoder.layer")
                .replace(".gamma", ".weight")
                .replace(".beta", ".bias")
        };
        Self(tensors.into_iter().map(|(name, tensor)| (plain(name), tensor)).collect())
    }

    /// A table may have more rows than `shape` says.
    fn get(&self, name: &str, shape: &[usize]) -> std::result::Result<Tensor, String> {
        let tensor = self.0.get(name).ok_or(format!("its weights lack {name}"))?;
        let fits = tensor.dims() == shape
            || name.contains("_embeddings")
                && matches!(tensor.dims(), &[rows, width] if rows >= shape[0] && width == shape[1]);
        fits.then(|| tensor.to_dtype(DType::F32).ok())
            .flatten()
            .ok_or(format!("its {name} has the shape {:?}, and not {shape:?}", tensor.dims()))
    }

    fn affine(&self, name: &str, shape: &[usize]) -> std::result::Result<Vec<Tensor>, String> {
        Ok(vec![
            self.get(&format!("{name}.weight"), shape)?,
            self.get(&format!("{name}.bias"), &shape[..1])?,
        ])
    }

    fn bert(&self, config: &Config, words: usize) -> std::result::Result<Bert, String> {
        let (width, inner) = (config.hidden_size, config.intermediate_size);
        let square = [width, width];
        let shapes: [&[usize]; 8] = [
            &square,
            &square,
            &square,
            &square,
            &[width],
            &[inner, width],
            &[width, inner],
            &[width],
        ];
        let layer = |number: usize| {
            let name = |part: [&str; 2]| {
                format!(
                    "encoder.layer.{number}.{}",
                    part[usize::from(config.model_type == "distilbert")]
                )
            };
            let parts =
                PARTS.into_iter().zip(shapes).map(|(part, shape)| self.affine(&name(part), shape));
            Ok::<Layer, String>(parts.collect::<std::result::Result<Vec<_>, _>>()?.concat())
        };
        let table = |name: &str, rows: usize| {
            self.get(&format!("embeddings.{name}_embeddings.weight"), &[rows, width])
        };
        // RoBERTa counts its positions from after the padding token.
        let first_position = if config.model_type.ends_with("roberta") { 2 } else { 0 };
        Ok(Bert {
            words: table("word", words)?,
            positions: table("position", config.max_position_embeddings)?,
            segments: table("token_type", 1).ok(),
            norm: self.affine("embeddings.LayerNorm", &[width])?,
            layers: (0..config.num_hidden_layers)
                .map(layer)
                .collect::<std::result::Result<_, _>>()?,
            heads: config.num_attention_heads,
            epsilon: config.layer_norm_eps.unwrap_or(1e-12),
            first_position,
            window: config.max_position_embeddings - first_position as usize,
            width,
        })
    }
}
