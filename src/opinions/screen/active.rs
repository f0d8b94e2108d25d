//! Screens at work in a run.

use serde::{Deserialize, Serialize};

use super::Screen;
use crate::ml::encoder::{Caching, EncoderError};
use crate::util::Silent;

/// A screen, and what its classes do to a sentence.
#[derive(Clone, Serialize, Deserialize)]
pub struct ActiveScreen {
    pub screen: Screen,
    pub no_evidence: Vec<usize>,
    pub reverse: Vec<usize>,
    /// The probability that those classes need together.
    pub threshold: f32,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct ActiveScreens(pub Vec<ActiveScreen>);

#[derive(Default)]
pub struct ScreenOutcome<'a> {
    /// The class that makes it no evidence for facts.
    pub barred_as: Option<&'a str>,
    /// The one that reverses its opinions.
    pub reversed_as: Option<&'a str>,
}

impl ActiveScreens {
    pub fn open_encoders(&mut self) -> Result<(), EncoderError> {
        self.0.iter_mut().try_for_each(|own| own.screen.feature_settings.open())
    }

    pub fn caches(&self) -> impl Iterator<Item = &dyn Caching> {
        self.0
            .iter()
            .filter_map(|own| own.screen.feature_settings.reader.as_deref())
            .map(|own| own as _)
    }

    /// Has any encoders read these sentences at once, which is faster and lets a failure show.
    pub fn read_ahead(&self, sentences: &[&str]) -> Result<(), EncoderError> {
        let mut readers =
            self.0.iter().filter_map(|own| own.screen.feature_settings.reader.as_ref());
        readers.try_for_each(|own| {
            sentences.chunks(10_000).try_for_each(|part| own.read(part, &Silent).map(drop))
        })
    }

    pub fn pass(&self, sentence: &str) -> ScreenOutcome<'_> {
        let mut passed = ScreenOutcome::default();
        for ActiveScreen { screen, no_evidence, reverse, threshold } in &self.0 {
            let Some(prediction) =
                screen.predict(&[sentence], &Silent).ok().and_then(|mut own| own.pop())
            else {
                return ScreenOutcome { barred_as: Some("unread"), ..passed };
            };
            let chance = |&class: &usize| prediction.0[class];
            let class_among = |classes: &[usize]| {
                let likeliest = classes.iter().max_by(|a, b| chance(a).total_cmp(&chance(b)))?;
                (classes.iter().map(chance).sum::<f32>() >= *threshold)
                    .then_some(&*screen.classes[*likeliest])
            };
            passed.barred_as = passed.barred_as.or(class_among(no_evidence));
            passed.reversed_as = passed.reversed_as.or(class_among(reverse));
        }
        passed
    }
}
