//! The layers that a model has for its task, on top of the encoder.

use candle_core::Device;
use rten_simd::SimdUnaryOp;
use rten_vecmath::{Gelu, Tanh};

use super::Loading;
use super::config::{Architecture, Config};
use super::weights::Weights;
use crate::ml::encoder::Task;
use crate::ml::encoder::runtime::transformer::{ExactDense, Matrix};

pub struct TaskHead {
    /// The hidden layer of a head that classifies a whole text.
    pooler: Option<(ExactDense, Architecture)>,
    output: ExactDense,
    /// The names of its outputs.
    pub labels: Vec<String>,
}

impl TaskHead {
    /// None if the task uses the encoder's states as they are.
    pub fn read(weights: &Weights, config: &Config, task: Task) -> Loading<Option<Self>> {
        let labels: Vec<String> = config.id2label.values().cloned().collect();
        let dense = |name: &str, outputs: usize| {
            ExactDense::new(
                &weights.affine(name, &[outputs, config.hidden_size], &Device::Cpu).ok()?,
            )
            .ok()
        };
        let (pooler, output) = match task {
            Task::Pairs => return Ok(None),
            Task::Answers => (
                None,
                dense("qa_outputs", 2).ok_or("it is no model for extractive question answering")?,
            ),
            Task::Names => {
                let output = dense("classifier", labels.len())
                    .filter(|_| labels.iter().any(|label| label == "O"));
                (None, output.ok_or("it is no token classifier with a tag O")?)
            }
            Task::Entailment => {
                let [pooler, output] = match config.model_type {
                    Architecture::Bert | Architecture::Deberta => ["pooler.dense", "classifier"],
                    Architecture::DistilBert => ["pre_classifier", "classifier"],
                    Architecture::Roberta => ["classifier.dense", "classifier.out_proj"],
                };
                let layers = dense(pooler, config.hidden_size).zip(dense(output, labels.len()));
                let (pooler, output) = layers
                    .filter(|_| labels.len() > 1 && entailment_among(&labels).is_some())
                    .ok_or("it is no text classifier with a label `entailment`")?;
                (Some((pooler, config.model_type)), output)
            }
        };
        Ok(Some(Self { pooler, output, labels }))
    }

    pub fn logits(&self, states: &Matrix) -> Matrix {
        let Some((pooler, architecture)) = &self.pooler else { return self.output.apply(states) };
        let mut hidden = pooler.apply(states);
        match architecture {
            Architecture::Bert | Architecture::Roberta => Tanh {}.map_mut(&mut hidden.values),
            Architecture::Deberta => Gelu {}.map_mut(&mut hidden.values),
            Architecture::DistilBert => {
                hidden.values.iter_mut().for_each(|value| *value = value.max(0.0))
            }
        }
        self.output.apply(&hidden)
    }
}

pub fn entailment_among(labels: &[String]) -> Option<usize> {
    labels.iter().position(|label| label.eq_ignore_ascii_case("entailment"))
}
