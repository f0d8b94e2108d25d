//! A trained screen: its weights, its predictions and its stored form.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::error::ScreenError;
use super::features::{Described, FeatureSettings};
use super::output::ScreenOutput;
use super::scores::Scores;
use super::table::{self, Row};
use crate::dataset::features::Vocabulary;
use crate::ml::encoder::EncoderError;
use crate::util::Progress;
use crate::util::packing::{pack, unpack};
use crate::util::versioned::{DecodeError, Versioned};

#[derive(Clone, Serialize, Deserialize)]
pub struct Screen {
    pub feature_settings: FeatureSettings,
    /// Sorted. A regression has none.
    pub classes: Vec<String>,
    pub weights: Weights,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Weights {
    pub vocabulary: Vocabulary,
    pub outputs: usize,
    /// A row for each measure of a text, and then one for each feature.
    pub rows: Vec<f32>,
}

impl Weights {
    pub fn predict(&self, text: &Described) -> ScreenOutput {
        let mut sums = vec![0.0; self.outputs];
        for (row, value) in text.inputs(&self.vocabulary) {
            let weights = &self.rows[row * self.outputs..][..self.outputs];
            sums.iter_mut().zip(weights).for_each(|(sum, weight)| *sum += weight * value);
        }
        ScreenOutput::of(sums)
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
