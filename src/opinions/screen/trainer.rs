//! Trains a linear model whose features are scaled by what naive Bayes makes of them, after Wang and
//! Manning (2012).

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::features::{Described, OWN_MEASURES};
use super::table::{self, Row};
use super::{FeatureSettings, Scores, Screen, ScreenError, ScreenOutput, Weights};
use crate::dataset::features::Vocabulary;
use crate::ml::linear::{Adagrad, Block, LANES, Table};
use crate::util::{Progress, hash};

const MAX_CLASSES: usize = 64;
const MAX_FEATURES: usize = 1 << 20;
const FOLDS: usize = 5;
const EPOCHS: usize = 8;
const RATE: f32 = 0.03;
const DAMPING: f32 = 0.3;
/// What each of the lexicon's counts weighs against one word, and what all of an encoding does.
const COUNT_SCALE: f32 = 0.5;
const ENCODING_SCALE: f32 = 3.0;
/// With 1, a feature would be scaled by its whole log-odds in naive Bayes, which trusts rare ones too much.
const BAYES_POWER: f32 = 0.5;
/// A squared error does not level off as a class's does, so its steps are smaller.
const REGRESSION_PACE: f32 = 0.05;

pub struct Trained {
    pub screen: Screen,
    /// Each row is predicted by a model that did not see it.
    pub scores: Scores,
}

pub(super) struct Examples {
    texts: Vec<Described>,
    targets: Vec<f32>,
    /// Hashes of the texts, so that copies share a fold and the rows' order does not matter.
    keys: Vec<u64>,
    outputs: usize,
}

/// Labels with more than two values, all numbers, train a regression unless `as_classes` is set.
pub fn train(
    rows: &[Row],
    feature_settings: FeatureSettings,
    as_classes: bool,
    seed: u64,
    progress: &dyn Progress,
) -> Result<Trained, ScreenError> {
    let classes = classes_of(rows, as_classes)?;
    let place = |label: &str| Ok(classes.partition_point(|class| *class < table::class_key(label)));
    let targets = table::targets(rows, &classes, place)?;
    let texts: Vec<&str> = rows.iter().map(|row| row.text.as_str()).collect();
    let examples =
        Examples::new(&texts, targets, classes.len().max(1), &feature_settings, seed, progress)?;
    progress.step("Training the screen", 0);
    let (weights, held_out) = rayon::join(|| examples.fit(|_| true), || examples.held_out());
    let scores = Scores::of(&classes, &examples.targets, &held_out);
    Ok(Trained { screen: Screen { feature_settings, classes, weights }, scores })
}

fn classes_of(rows: &[Row], as_classes: bool) -> Result<Vec<String>, ScreenError> {
    let mut counts: BTreeMap<String, usize> = BTreeMap::new();
    rows.iter().for_each(|row| *counts.entry(table::class_key(&row.label)).or_default() += 1);
    let numbers = counts.keys().filter(|label| table::number(label).is_some()).count();
    let unfit = |cause: String| Err(ScreenError::Unfit(cause));
    match counts.keys().next() {
        Some(only) if counts.len() == 1 => unfit(format!(
            "every row has the label {only:?}, and a screen needs two classes or more"
        )),
        // One "n/a" among numbers is a bad row, and must not turn them into classes.
        _ if numbers > 2 && !as_classes => Ok(Vec::new()),
        _ if counts.len() > MAX_CLASSES => unfit(format!(
            "there are {} different labels, and the limit is {MAX_CLASSES}; are the columns the right way round?",
            counts.len()
        )),
        _ => Ok(counts.into_keys().collect()),
    }
}

impl Examples {
    pub fn new(
        texts: &[&str],
        targets: Vec<f32>,
        outputs: usize,
        feature_settings: &FeatureSettings,
        seed: u64,
        progress: &dyn Progress,
    ) -> Result<Self, ScreenError> {
        progress.step(
            "Reading the texts",
            if feature_settings.reader.is_some() { texts.len() as u64 } else { 0 },
        );
        let key = |text: &&str| {
            crate::text::tokens(text).fold(seed, |sum, token| hash::mix(sum, token.word))
        };
        Ok(Self {
            texts: feature_settings.describe(texts, progress)?,
            targets,
            keys: texts.iter().map(key).collect(),
            outputs,
        })
    }

    pub fn held_out(&self) -> Vec<ScreenOutput> {
        let fold_of = |row: usize| (self.keys[row] % FOLDS as u64) as usize;
        let folds: Vec<Weights> =
            (0..FOLDS).into_par_iter().map(|fold| self.fit(|row| fold_of(row) != fold)).collect();
        self.texts.iter().enumerate().map(|(row, text)| folds[fold_of(row)].predict(text)).collect()
    }

    fn in_order(&self, rows: &mut [usize], epoch: usize) {
        rows.sort_by_cached_key(|&row| {
            (
                hash::mix(self.keys[row], epoch as u64),
                self.targets[row].to_bits(),
                self.texts[row].features.len(),
            )
        });
    }

    pub fn fit(&self, is_taken: impl Fn(usize) -> bool) -> Weights {
        let mut rows: Vec<usize> = (0..self.texts.len()).filter(|&row| is_taken(row)).collect();
        self.in_order(&mut rows, 0);
        let sightings = rows.par_iter().flat_map_iter(|&row| {
            self.texts[row].features.iter().map(move |&feature| (feature, row as u32))
        });
        let vocabulary = Vocabulary::select(sightings, 1, MAX_FEATURES);
        let [centre, unit] = if self.outputs == 1 {
            spread(rows.iter().map(|&row| self.targets[row]))
        } else {
            [0.0, 1.0]
        };
        let scales = self.scales(&rows, &vocabulary, centre);
        let width = self.outputs.div_ceil(LANES);
        let mut learner = Adagrad::new(Table::filled(scales.len(), width, 0.0), DAMPING);

        let mut inputs = Vec::new();
        for epoch in 0..EPOCHS {
            self.in_order(&mut rows, epoch);
            for (done, &row) in rows.iter().enumerate() {
                inputs.clear();
                inputs.extend(
                    self.texts[row]
                        .inputs(&vocabulary)
                        .map(|(at, value)| (at, (value - scales[at][0]) * scales[at][1])),
                );
                let decay = 1.0 - (epoch as f32 + done as f32 / rows.len() as f32) / EPOCHS as f32;
                self.step(&mut learner, &inputs, (self.targets[row] - centre) / unit, RATE * decay);
            }
        }
        // The scales go into the weights, so that a text can be read as it is.
        let mut all = vec![0.0; scales.len() * self.outputs];
        for (at, [mean, scale]) in scales.into_iter().enumerate() {
            for (output, weight) in
                learner.weights[at].iter().flat_map(|block| block.0).take(self.outputs).enumerate()
            {
                all[at * self.outputs + output] += weight * scale * unit;
                all[output] -= weight * scale * unit * mean;
            }
        }
        all[0] += centre;
        Weights { vocabulary, outputs: self.outputs, rows: all }
    }

    /// For each row of weights, what is taken off its input, and what that is then multiplied by.
    fn scales(&self, rows: &[usize], vocabulary: &Vocabulary, centre: f32) -> Vec<[f32; 2]> {
        let measures = self.texts[0].measures.len();
        let of_measure = |at: usize| {
            let [mean, deviation] = spread(rows.iter().map(|&row| self.texts[row].measures[at]));
            let scale = if at < OWN_MEASURES {
                COUNT_SCALE
            } else {
                ENCODING_SCALE / (measures as f32).sqrt()
            };
            if at == 0 { [0.0, 1.0] } else { [mean, scale / deviation] }
        };
        let telling = self.telling(rows, vocabulary, centre).into_iter().skip(measures);
        (0..measures).map(of_measure).chain(telling.map(|scale| [0.0, scale])).collect()
    }

    fn step(&self, learner: &mut Adagrad, inputs: &[(usize, f32)], target: f32, rate: f32) {
        let sum = |column| {
            inputs.iter().fold(Block::default(), |sum, &(at, value)| {
                sum.add_scaled(*learner.weights.block(at, column), value)
            })
        };
        let sums = (0..learner.weights.width())
            .flat_map(|column| sum(column).0)
            .take(self.outputs)
            .collect();
        let ScreenOutput(mut errors) = ScreenOutput::of(sums);
        match &mut errors[..] {
            [error] => *error = REGRESSION_PACE * (*error - target).clamp(-2.0, 2.0),
            all => all[target as usize] -= 1.0,
        }
        for (column, errors) in errors.chunks(LANES).enumerate() {
            let errors =
                Block(std::array::from_fn(|lane| errors.get(lane).copied().unwrap_or(0.0)));
            inputs.iter().for_each(|&(at, value)| {
                learner.step(at, column, errors.map(|error| error * value), rate)
            });
        }
    }

    /// For each row of weights, how much likelier its feature is in some class than in the others. A
    /// regression's classes are the two sides of its `centre`.
    fn telling(&self, rows: &[usize], vocabulary: &Vocabulary, centre: f32) -> Vec<f32> {
        let (classes, size) =
            (self.outputs.max(2), self.texts[0].measures.len() + vocabulary.rows());
        let (mut counts, mut totals) = (vec![1.0f32; size * classes], vec![size as f64; classes]);
        for &row in rows {
            let class = if self.outputs == 1 {
                usize::from(self.targets[row] > centre)
            } else {
                self.targets[row] as usize
            };
            for (at, _) in self.texts[row].inputs(vocabulary) {
                counts[at * classes + class] += 1.0;
                totals[class] += 1.0;
            }
        }
        let total: f64 = totals.iter().sum();
        let most = |counts: &[f32]| {
            let sum: f32 = counts.iter().sum();
            let ratio = |(&count, &of): (&f32, &f64)| {
                libm::logf(count / (sum - count) * ((total - of) / of) as f32).abs()
            };
            libm::powf(counts.iter().zip(&totals).map(ratio).fold(0.0, f32::max) + 0.1, BAYES_POWER)
        };
        counts.chunks(classes).map(most).collect()
    }
}

/// The mean and the standard deviation, which is 1 for a constant.
fn spread(values: impl ExactSizeIterator<Item = f32> + Clone) -> [f32; 2] {
    let count = values.len().max(1) as f64;
    let mean = values.clone().map(f64::from).sum::<f64>() / count;
    let deviation =
        (values.map(|value| (f64::from(value) - mean).powi(2)).sum::<f64>() / count).sqrt();
    [mean as f32, if deviation > 1e-6 { deviation as f32 } else { 1.0 }]
}
