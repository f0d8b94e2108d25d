//! Trains the model of each fold on the bags that it will not score.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use candle_core::{Tensor, Var};
use rayon::prelude::*;

use super::adam::{Adam, RateSchedule};
use super::window::Window;
use super::{Pairs, head};
use crate::ml::encoder::runtime::store::{failed, to_bytes};
use crate::ml::encoder::{BagExample, FoldModel, Result, TrainingSet};
use crate::ml::linear::{exp, sigmoid, unlisted_slope};
use crate::util::Progress;
use crate::util::files::removed;
use crate::util::hash::{self, mix};

const HEAD_RATE: f32 = 1e-3;
/// For layers of this width. Wider ones take smaller steps.
const LAYER_RATE: (f32, f32) = (1.5e-4, 384.0);
const DROPOUT: f32 = 0.2;
/// The bags of a step, and of each of its parts, which run side by side.
const FROZEN_STEP: [usize; 2] = [64, 64];
const TUNED_STEP: [usize; 2] = [16, 8];
const SCALING_SAMPLE: usize = 256;
const CHECKPOINT_INTERVAL: Duration = Duration::from_secs(60);

type EncodedExample<'a> = (&'a BagExample<'a>, &'a [Window]);

struct Trainer<'a> {
    pairs: &'a Pairs,
    relations: usize,
    encoded_examples: Vec<EncodedExample<'a>>,
    shapes: Vec<Vec<usize>>,
    epochs: usize,
    seed: u64,
}

pub fn train(
    pairs: &Pairs,
    training_set: &TrainingSet,
    folder: Option<&Path>,
    progress: &dyn Progress,
) -> Result<Vec<FoldModel>> {
    let texts: Vec<_> = training_set
        .examples
        .iter()
        .flat_map(|example| &example.sentences)
        .map(|&(text, _)| text)
        .collect();
    progress.step("Encoding sentences", texts.len() as u64);
    let windows = pairs.windows(&texts, progress)?;
    let mut rest = &windows[..];
    let all: Vec<EncodedExample> = training_set
        .examples
        .iter()
        .map(|example| (example, rest.split_off(..example.sentences.len()).unwrap_or_default()))
        .collect();
    let (visits, usual) = if pairs.is_frozen() { (60_000, 4..=30) } else { (30_000, 2..=4) };
    let epochs = pairs
        .tuning
        .epochs
        .unwrap_or((visits / all.len().max(1)).clamp(*usual.start(), *usual.end()));
    let trainer = |fold: usize| Trainer {
        pairs,
        relations: training_set.relations,
        encoded_examples: all
            .iter()
            .filter(|&&(example, _)| example.fold != fold)
            .copied()
            .collect(),
        shapes: pairs.shapes(2 * training_set.relations),
        epochs,
        seed: mix(training_set.seed, fold as u64),
    };
    let trainers: Vec<Trainer> = (0..training_set.folds).map(trainer).collect();
    let checkpoint = |trainer: &Trainer| {
        if pairs.is_frozen() {
            return None;
        }
        Some(folder?.join(format!("{:016x}.checkpoint", trainer.digest())))
    };
    let name =
        if pairs.is_frozen() { "Training the neural heads" } else { "Fine-tuning the encoder" };
    progress.step(name, trainers.iter().map(|trainer| trainer.steps() as u64).sum());
    let folds = trainers
        .par_iter()
        .with_max_len(1)
        .map(|trainer| trainer.run(checkpoint(trainer), progress))
        .collect::<Result<_>>()?;
    trainers
        .iter()
        .filter_map(checkpoint)
        .try_for_each(|path| removed(fs::remove_file(&path)).map_err(failed(&path)))?;
    Ok(folds)
}

impl Trainer<'_> {
    fn step_sizes(&self) -> [usize; 2] {
        if self.pairs.is_frozen() { FROZEN_STEP } else { TUNED_STEP }
    }

    fn steps(&self) -> usize {
        self.epochs * self.encoded_examples.len().div_ceil(self.step_sizes()[0])
    }

    /// Of all that its result depends on.
    fn digest(&self) -> u64 {
        let of_example = |(example, windows): &EncodedExample| {
            let sentences = windows
                .iter()
                .zip(&example.sentences)
                .map(|(window, &(_, is_reversed))| mix(window.key(), is_reversed.into()));
            let facts = example.facts.iter().map(|&output| output as u64);
            let numbers = example.propensities.iter().chain([&example.weight]);
            sentences.chain(facts).chain(numbers.map(|number| number.to_bits().into())).fold(0, mix)
        };
        let cache_key = format!(
            "{} {} {} {} {}",
            crate::VERSION,
            self.pairs.name,
            self.relations,
            self.epochs,
            self.seed
        );
        self.encoded_examples.iter().map(of_example).fold(hash::text(&cache_key), mix)
    }

    fn run(&self, checkpoint: Option<PathBuf>, progress: &dyn Progress) -> Result<FoldModel> {
        let mut adam = checkpoint
            .as_deref()
            .and_then(Adam::load)
            .map_or_else(|| self.start().map(Adam::new), Ok)?;
        if adam.steps > 0 {
            progress.warn(&format!(
                "fine-tuning goes on from a checkpoint, at step {} of {}",
                adam.steps,
                self.steps()
            ));
            progress.advance(adam.steps as u64);
        }
        let layer_rate = LAYER_RATE.0 * LAYER_RATE.1 / self.pairs.width() as f32;
        let rate = |at: usize| {
            if at < head::FIXED {
                0.0
            } else if at < head::TENSORS {
                HEAD_RATE
            } else {
                layer_rate
            }
        };
        let schedule =
            RateSchedule { steps: self.steps(), rates: (0..self.shapes.len()).map(rate).collect() };
        let (mut order, mut random, mut step) =
            (self.encoded_examples.clone(), fastrand::Rng::with_seed(self.seed), 0);
        let (mut saved, [size, part]) = (Instant::now(), self.step_sizes());
        for epoch in 0..self.epochs {
            random.shuffle(&mut order);
            for batch in order.chunks(size) {
                step += 1;
                if step <= adam.steps {
                    continue;
                }
                let tensors = self.tensors(&adam.values)?;
                let gradient = |(number, part)| {
                    self.gradients(&tensors, part, mix(mix(self.seed, step as u64), number as u64))
                };
                let parts =
                    batch.par_chunks(part).enumerate().map(gradient).collect::<Result<Vec<_>>>()?;
                adam.step(parts, 1.0 / size as f32, &schedule);
                progress.advance(1);
                let ends_epoch = step * self.epochs == (epoch + 1) * schedule.steps;
                if let Some(path) = &checkpoint
                    && (ends_epoch || saved.elapsed() > CHECKPOINT_INTERVAL)
                {
                    adam.save(path).map_err(failed(path))?;
                    saved = Instant::now();
                }
            }
        }
        Ok(FoldModel(adam.values.iter().map(|values| to_bytes(values).into()).collect()))
    }

    /// The head starts from each fact's prior, on features of the same spread.
    fn start(&self) -> Result<Vec<Vec<f32>>> {
        let (mut random, layers) = (fastrand::Rng::with_seed(!self.seed), &self.pairs.pretrained);
        let mut values: Vec<Vec<f32>> = self.shapes[..head::TENSORS]
            .iter()
            .map(|shape| {
                let reach = shape.get(1).map_or(0.0, |&inputs| 1.0 / (inputs as f32).sqrt());
                (0..shape.iter().product()).map(|_| (2.0 * random.f32() - 1.0) * reach).collect()
            })
            .collect();
        let sample: Vec<&Window> = self
            .encoded_examples
            .iter()
            .flat_map(|&(_, windows)| windows)
            .take(SCALING_SAMPLE)
            .collect();
        if sample.len() > 1 {
            let features = self.pairs.pooled(&self.pairs.tuned_layers(layers)?, &sample)?;
            (values[0], values[1]) =
                (features.mean(0)?.to_vec1()?, (features.var(0)? + 1e-2)?.powf(-0.5)?.to_vec1()?);
        }
        let mut counts = vec![0.5; self.relations];
        self.encoded_examples
            .iter()
            .flat_map(|&(example, _)| &example.facts)
            .for_each(|output| counts[output / 2] += 0.5);
        values[head::TENSORS - 1] = counts
            .iter()
            .flat_map(|count| [libm::logf(count / (self.encoded_examples.len() + 1) as f32); 2])
            .collect();
        for tensor in layers {
            values.push(tensor.flatten_all()?.to_vec1()?);
        }
        Ok(values)
    }

    fn tensors(&self, values: &[Vec<f32>]) -> Result<Vec<Tensor>> {
        let tensor = |(at, (values, shape)): (usize, (&Vec<f32>, &Vec<usize>))| {
            let device = self.pairs.device();
            Ok(if at < head::FIXED {
                Tensor::from_slice(values, &shape[..], device)?
            } else {
                Var::from_slice(values, &shape[..], device)?.into_inner()
            })
        };
        values.iter().zip(&self.shapes).enumerate().map(tensor).collect()
    }

    /// Empty for the tensors that are fixed. Any other that gets none is an error.
    fn gradients(
        &self,
        tensors: &[Tensor],
        batch: &[EncodedExample],
        seed: u64,
    ) -> Result<Vec<Vec<f32>>> {
        let (mut random, (head, layers)) =
            (fastrand::Rng::with_seed(seed), tensors.split_at(head::TENSORS));
        let thin = |tensor: Tensor| {
            let mut draws = vec![0; tensor.elem_count()];
            random.fill(&mut draws);
            let kept = draws.into_iter().map(|draw| {
                if f32::from(draw) < 255.0 * DROPOUT { 0.0 } else { 1.0 / (1.0 - DROPOUT) }
            });
            Tensor::from_iter(kept, tensor.device())?.reshape(tensor.shape())? * tensor
        };
        let windows: Vec<&Window> = batch.iter().flat_map(|&(_, windows)| windows).collect();
        let features = self.pairs.pooled(&self.pairs.tuned_layers(layers)?, &windows)?;
        let logits = head::logits(head, &features, thin)?;
        let mut errors = logits.to_vec2::<f32>()?;
        let mut rest = &mut errors[..];
        for (example, windows) in batch {
            to_errors(rest.split_off_mut(..windows.len()).unwrap_or_default(), example);
        }
        let found = (Tensor::from_vec(errors.concat(), logits.shape(), logits.device())? * logits)?
            .sum_all()?
            .backward()?;
        let of = |tensor: &Tensor| match found.get(tensor) {
            _ if !tensor.is_variable() => Ok(Vec::new()),
            Some(gradient) => Ok(gradient.flatten_all()?.to_vec1()?),
            None => {
                Err(crate::ml::encoder::EncoderError::Failed("a tensor got no gradient".into()))
            }
        };
        tensors.iter().map(of).collect()
    }
}

/// Turns a bag's logits into the loss's slopes. Its odds are the mean of its sentences'.
fn to_errors(logits: &mut [Vec<f32>], example: &BagExample) {
    let places = |output: usize| {
        example.sentences.iter().map(move |&(_, is_reversed)| output ^ usize::from(is_reversed))
    };
    for (output, &propensity) in example.propensities.iter().enumerate() {
        let best =
            logits.iter().zip(places(output)).map(|(row, at)| row[at]).fold(f32::MIN, f32::max);
        let sum: f32 = logits.iter().zip(places(output)).map(|(row, at)| exp(row[at] - best)).sum();
        let chance = sigmoid(best + libm::logf(sum / logits.len() as f32));
        let is_fact = example.facts.contains(&output);
        let slope = if is_fact { chance - 1.0 } else { unlisted_slope(chance, propensity) };
        logits.iter_mut().zip(places(output)).for_each(|(sentence, at)| {
            sentence[at] = example.weight * slope * exp(sentence[at] - best) / sum
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ml::encoder::{PairText, Pretrained, Task, Tuning};
    use crate::util::Silent;

    #[test]
    fn every_trainable_tensor_gets_a_gradient() {
        let model = Pretrained::find("sentence-transformers/all-MiniLM-L6-v2", Task::Pairs, &|| ())
            .unwrap();
        let pairs =
            Pairs::open(&model, Tuning { layers: usize::MAX, masks: false, epochs: None }).unwrap();
        let texts = [" founded ", " left "]
            .map(|middle| PairText { parts: ["", "Ada", middle, "Quill", "."], kinds: [""; 2] });
        let (example, windows) = (
            BagExample {
                sentences: texts.map(|text| (text, false)).into(),
                facts: vec![0],
                propensities: vec![1.0; 2],
                weight: 1.0,
                fold: 0,
            },
            pairs.windows(&texts, &Silent).unwrap(),
        );
        let trainer = Trainer {
            pairs: &pairs,
            relations: 1,
            encoded_examples: vec![(&example, &windows)],
            shapes: pairs.shapes(2),
            epochs: 1,
            seed: 0,
        };
        let gradients = trainer
            .gradients(
                &trainer.tensors(&trainer.start().unwrap()).unwrap(),
                &trainer.encoded_examples,
                0,
            )
            .unwrap();
        assert_eq!(gradients.len(), head::TENSORS + 6 * 16);
        for (at, tensor_gradient) in gradients.iter().enumerate().skip(head::FIXED) {
            // A key's bias moves all scores alike, so its true gradient is zero.
            let is_key_bias = at.checked_sub(head::TENSORS).is_some_and(|place| place % 16 == 3);
            assert!(
                tensor_gradient.iter().all(|value| value.is_finite())
                    && tensor_gradient.iter().any(|value| is_key_bias || value.abs() > 1e-6),
                "{at}"
            );
        }
    }
}
