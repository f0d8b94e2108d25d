//! Screens at work in a run.

use serde::{Deserialize, Serialize};

use super::{Screen, ScreenOutput};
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

#[derive(Clone, Default)]
pub struct ScreenOutcome<'a> {
    /// The class that makes it no evidence for facts.
    pub barred_as: Option<&'a str>,
    /// The one that reverses its opinions.
    pub reversed_as: Option<&'a str>,
}

impl ActiveScreens {
    pub fn open_encoders(&mut self) -> Result<(), EncoderError> {
        self.0.iter_mut().try_for_each(|screen| screen.screen.feature_settings.open())
    }

    pub fn caches(&self) -> impl Iterator<Item = &dyn Caching> {
        self.0
            .iter()
            .filter_map(|screen| screen.screen.feature_settings.reader.as_deref())
            .map(|reader| reader as _)
    }

    pub fn outcomes(&self, sentences: &[&str]) -> Result<Vec<ScreenOutcome<'_>>, EncoderError> {
        let mut outcomes = vec![ScreenOutcome::default(); sentences.len()];
        for active in &self.0 {
            for (outcome, chances) in
                outcomes.iter_mut().zip(active.screen.predict(sentences, &Silent)?)
            {
                outcome.barred_as =
                    outcome.barred_as.or(active.class_among(&active.no_evidence, &chances));
                outcome.reversed_as =
                    outcome.reversed_as.or(active.class_among(&active.reverse, &chances));
            }
        }
        Ok(outcomes)
    }
}

impl ActiveScreen {
    /// The likeliest of some classes, if together they reach the threshold.
    fn class_among(&self, classes: &[usize], ScreenOutput(chances): &ScreenOutput) -> Option<&str> {
        let likeliest = classes.iter().max_by(|&&a, &&b| chances[a].total_cmp(&chances[b]))?;
        let together: f32 = classes.iter().map(|&class| chances[class]).sum();
        (together >= self.threshold).then_some(&self.screen.classes[*likeliest])
    }
}
