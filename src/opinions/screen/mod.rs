//! Sentence classifiers, which tell the subjective, the ironic or whatever a table teaches them.

mod active;
mod bootstrap;
mod features;
mod scores;
mod table;
mod trainer;

use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

pub use active::{ActiveScreen, ActiveScreens, ScreenOutcome};
pub use bootstrap::bootstrap;
pub use scores::Scores;
pub use table::{Row, read_rows};
pub use trainer::{Trained, train};

use crate::dataset::features::Vocabulary;
use crate::ingest::input::InputError;
use crate::ml::encoder::{EncoderError, Pretrained, SentenceReader};
use crate::opinions::lexicon::Lexicon;
use crate::util::Progress;
use crate::util::packing::{pack, unpack};
use crate::util::versioned::{DecodeError, FileError, Versioned};
use features::Described;

#[derive(Debug, thiserror::Error)]
pub enum ScreenError {
    #[error(transparent)]
    Input(#[from] InputError),
    #[error(transparent)]
    File(#[from] FileError),
    #[error(transparent)]
    Encoder(#[from] EncoderError),
    #[error("{0}")]
    Unfit(String),
}

/// How a screen reads a text.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct FeatureSettings {
    pub lexicon: Lexicon,
    pub stems: bool,
    encoder: Option<Pretrained>,
    #[serde(skip)]
    reader: Option<Arc<dyn SentenceReader>>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Screen {
    feature_settings: FeatureSettings,
    /// Sorted. A regression has none.
    pub classes: Vec<String>,
    weights: Weights,
}

#[derive(Clone, Serialize, Deserialize)]
struct Weights {
    vocabulary: Vocabulary,
    outputs: usize,
    /// A row for each measure of a text, and then one for each feature.
    rows: Vec<f32>,
}

/// Each class's probability, or a regression's one value.
pub struct ScreenOutput(pub Vec<f32>);

impl ScreenOutput {
    pub fn class(&self) -> usize {
        (0..self.0.len()).rev().max_by(|&a, &b| self.0[a].total_cmp(&self.0[b])).unwrap_or(0)
    }

    /// Takes a weighted sum for each output.
    fn of(mut sums: Vec<f32>) -> Self {
        if sums.len() > 1 {
            let most = sums.iter().copied().fold(f32::MIN, f32::max);
            sums.iter_mut().for_each(|sum| *sum = crate::ml::linear::exp(*sum - most));
            let total: f32 = sums.iter().sum();
            sums.iter_mut().for_each(|sum| *sum /= total);
        }
        Self(sums)
    }
}

impl Weights {
    fn predict(&self, text: &Described) -> ScreenOutput {
        let mut sums = vec![0.0; self.outputs];
        for (row, value) in text.inputs(&self.vocabulary) {
            let weights = &self.rows[row * self.outputs..][..self.outputs];
            sums.iter_mut().zip(weights).for_each(|(sum, weight)| *sum += weight * value);
        }
        ScreenOutput::of(sums)
    }
}

impl FeatureSettings {
    pub fn new(
        lexicon: Lexicon,
        stems: bool,
        encoder: Option<Pretrained>,
    ) -> Result<Self, EncoderError> {
        let mut feature_settings = Self { lexicon, stems, encoder, reader: None };
        feature_settings.open().map(|()| feature_settings)
    }

    fn open(&mut self) -> Result<(), EncoderError> {
        self.reader = self.encoder.as_ref().map(Pretrained::sentence_reader).transpose()?;
        Ok(())
    }

    fn describe(
        &self,
        texts: &[&str],
        progress: &dyn Progress,
    ) -> Result<Vec<Described>, EncoderError> {
        let mut all: Vec<Described> =
            texts.par_iter().map(|text| Described::of(text, self)).collect();
        if let Some(reader) = &self.reader {
            all.iter_mut()
                .zip(reader.read(texts, progress)?)
                .for_each(|(described, more)| described.measures.extend(more));
        }
        Ok(all)
    }
}

impl Versioned for Screen {
    const KIND: &str = "screen";
    const VERSION: u32 = 1;

    fn encode(&self) -> Vec<u8> {
        pack(self)
    }

    fn decode(version: u32, body: &[u8]) -> Result<Self, DecodeError> {
        match version {
            Self::VERSION => Ok(unpack(body)?),
            other => Err(DecodeError::version(other)),
        }
    }
}

impl Screen {
    pub fn load(path: &Path) -> Result<Self, ScreenError> {
        let mut screen = Self::read(path)?;
        screen.feature_settings.open()?;
        Ok(screen)
    }

    pub fn predict(
        &self,
        texts: &[&str],
        progress: &dyn Progress,
    ) -> Result<Vec<ScreenOutput>, EncoderError> {
        const TEXTS_AT_ONCE: usize = 10_000;
        let mut all = Vec::new();
        for part in texts.chunks(TEXTS_AT_ONCE) {
            all.extend(
                self.feature_settings
                    .describe(part, progress)?
                    .iter()
                    .map(|described| self.weights.predict(described)),
            );
        }
        Ok(all)
    }

    /// The place of a class, in any case. "1.0" is the class "1".
    pub fn class(&self, label: &str) -> Result<usize, String> {
        let wanted = table::class_key(label);
        self.classes.iter().position(|class| table::class_key(class) == wanted).ok_or_else(|| {
            match &self.classes[..] {
                [] => "the screen is a regression, and has no classes".into(),
                all => format!("the screen has no class {label:?}, only {}", all.join(", ")),
            }
        })
    }

    pub fn evaluate(&self, rows: &[Row], progress: &dyn Progress) -> Result<Scores, ScreenError> {
        let truth = table::targets(rows, &self.classes, |label| self.class(label))?;
        let texts: Vec<&str> = rows.iter().map(|row| row.text.as_str()).collect();
        Ok(Scores::of(&self.classes, &truth, &self.predict(&texts, progress)?))
    }
}
