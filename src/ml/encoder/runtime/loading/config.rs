//! Reads a model's `config.json`, and refuses what the forward pass does not do.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::{Value, json};

use super::hub::CONFIG;
use super::{Loading, damaged};
use crate::ml::encoder::runtime::transformer::SUMS_AT_ONCE;

const MIN_WINDOW: usize = 64;

#[derive(Clone, Copy, Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
pub enum Architecture {
    Bert,
    DistilBert,
    #[serde(alias = "xlm-roberta")]
    Roberta,
    #[serde(rename = "deberta-v2")]
    Deberta,
}

#[derive(Deserialize)]
pub struct Config {
    pub model_type: Architecture,
    #[serde(alias = "dim")]
    pub hidden_size: usize,
    #[serde(alias = "hidden_dim")]
    pub intermediate_size: usize,
    #[serde(alias = "n_layers")]
    pub num_hidden_layers: usize,
    #[serde(alias = "n_heads")]
    pub num_attention_heads: usize,
    pub max_position_embeddings: usize,
    pub layer_norm_eps: Option<f32>,
    #[serde(default)]
    pub id2label: BTreeMap<usize, String>,
}

pub fn parse(bytes: &[u8]) -> Loading<Config> {
    let json: Value = serde_json::from_slice(bytes).map_err(|error| damaged(CONFIG, error))?;
    let Ok(architecture) = Architecture::deserialize(&json["model_type"]) else {
        return Err(format!(
            "its architecture is {}, and factmill runs BERT, DistilBERT, RoBERTa, XLM-RoBERTa and DeBERTa-v3",
            json["model_type"].as_str().unwrap_or("unknown")
        ));
    };
    let is_usual = |key: &str, usual: &str| json[key].as_str().is_none_or(|value| value == usual);
    if !(is_usual("hidden_act", "gelu")
        && is_usual("activation", "gelu")
        && is_usual("position_embedding_type", "absolute"))
    {
        return Err(
            "its architecture has another activation than gelu, or positions that are not absolute"
                .into(),
        );
    }
    if architecture == Architecture::Deberta && !is_deberta_v3(&json) {
        return Err("it is a DeBERTa of another version than 3".into());
    }
    let config: Config = serde_json::from_value(json).map_err(|error| damaged(CONFIG, error))?;
    let is_sound = config.num_hidden_layers > 0
        && config.hidden_size > 0
        && config.intermediate_size > 0
        && config.hidden_size.checked_rem(config.num_attention_heads.saturating_mul(SUMS_AT_ONCE))
            == Some(0)
        && config.max_position_embeddings >= MIN_WINDOW + 2;
    is_sound.then_some(config).ok_or(damaged(CONFIG, "its sizes do not fit"))
}

fn is_deberta_v3(json: &Value) -> bool {
    let expected = [
        ("relative_attention", json!(true)),
        ("share_att_key", json!(true)),
        ("position_biased_input", json!(false)),
        ("norm_rel_ebd", json!("layer_norm")),
        ("position_buckets", json!(256)),
    ];
    let products = json["pos_att_type"].to_string();
    expected.iter().all(|(key, value)| json[key] == *value)
        && products.contains("c2p")
        && products.contains("p2c")
        && json["conv_kernel_size"].as_u64().unwrap_or(0) == 0
}
