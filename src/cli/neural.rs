//! The flags and the settings of the encoders.

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use serde::Deserialize;

use super::failure::Failure;
use super::settings::flag;
use super::terminal::tell;
use crate::dataset::align::Schema;
use crate::dataset::{DEFAULT_BUDGET, NeuralSettings, QuestionSettings};
use crate::ml::encoder::{Pretrained, Task, Tuning};

pub const BUDGET: RangeInclusive<usize> = 100..=10_000_000;
pub const LAYERS: RangeInclusive<usize> = 0..=1000;

#[derive(Clone, Copy, PartialEq, ValueEnum, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Mentions {
    Marked,
    Masked,
}

#[derive(Args, Clone, Default, PartialEq)]
#[command(next_help_heading = "Neural extractor")]
pub struct NeuralArgs {
    /// Ask this BERT-family encoder about the hard cases: a Hugging Face name or a folder
    #[arg(long, value_name = "MODEL")]
    pub neural: Option<String>,
    /// Fine-tune so many of its top layers, or `all` [default: 0, which trains a head alone]
    #[arg(long, value_name = "N", value_parser = layers)]
    pub neural_layers: Option<usize>,
    /// The most sentences of the training sample that it reads [default: 40000]
    #[arg(long, value_name = "N")]
    pub neural_budget: Option<usize>,
    /// Whether it sees the names, or only their types [default: marked]
    #[arg(long, value_name = "HOW", ignore_case = true)]
    pub neural_mentions: Option<Mentions>,
}

pub fn layers(text: &str) -> Result<usize, String> {
    if text == "all" {
        Ok(*LAYERS.end())
    } else {
        text.parse().map_err(|_| "give a number of layers, or all".into())
    }
}

/// As the settings file has them.
#[derive(Default)]
pub struct NeuralFile {
    pub args: NeuralArgs,
    pub epochs: Option<usize>,
    pub cache: Option<PathBuf>,
    pub tagger: Option<String>,
    pub question_model: Option<String>,
    pub question_threshold: Option<f64>,
}

/// A folder is stored by its whole path, so that a model can be used from anywhere.
pub fn find(name: &str, task: Task) -> Result<Pretrained, Failure> {
    let folder = Path::new(name).canonicalize().ok().filter(|own| own.is_dir());
    Pretrained::find(folder.as_deref().and_then(Path::to_str).unwrap_or(name), task, &|| {
        tell(&format!("Downloading the model {name}"))
    })
    .map_err(|error| Failure::Other(error.to_string()))
}

impl NeuralFile {
    /// Fetches and checks the model, so that a mistake shows before the corpus is read.
    pub fn extractor(&self, args: NeuralArgs) -> Result<Option<NeuralSettings>, Failure> {
        let file = &self.args;
        let Some(name) = args.neural.as_ref().or(file.neural.as_ref()) else {
            return (args == NeuralArgs::default())
                .then_some(None)
                .ok_or(Failure::Usage("the --neural-… flags need --neural MODEL".into()));
        };
        let layers =
            flag("neural-layers", args.neural_layers, LAYERS)?.or(file.neural_layers).unwrap_or(0);
        let masks = args.neural_mentions.or(file.neural_mentions) == Some(Mentions::Masked);
        let budget = flag("neural-budget", args.neural_budget, BUDGET)?
            .or(file.neural_budget)
            .unwrap_or(DEFAULT_BUDGET);
        Ok(Some(NeuralSettings {
            model: find(name, Task::Pairs)?,
            tuning: Tuning { layers, masks, epochs: self.epochs },
            budget,
        }))
    }

    pub fn questions(&self, schema: &Schema) -> Result<Option<QuestionSettings>, Failure> {
        let settings = || {
            let model = find(
                self.question_model.as_deref().unwrap_or(QuestionSettings::DEFAULT_MODEL),
                Task::Answers,
            )?;
            Ok(QuestionSettings {
                model,
                threshold: self.question_threshold.unwrap_or(QuestionSettings::DEFAULT_THRESHOLD),
            })
        };
        schema.values().any(|own| own.question.is_some()).then(settings).transpose()
    }
}
