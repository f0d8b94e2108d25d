//! The extractors that factmill has.

use std::sync::Arc;

use super::input::resources::Resources;
use crate::dataset::align::Targets;
use crate::extractors::{
    Kind, Prepared, Trainer, TrainingInput, classifier, neural, patterns, questions, rules,
    verifier,
};
use crate::ml::encoder::EncoderError;
use crate::model::{Components, SentenceFilter};
use crate::opinions::{self, OpinionExtractor, OpinionFilter};

/// An extractor's kind, and how it is prepared for a training.
struct Entry(&'static Kind, for<'a> fn(TrainingInput<'a>, &Resources) -> Prepared<'a>);

/// They are trained in this order. The first that a model has leads: the KB's coverage is read off
/// its scores, and a cascade goes by its findings.
const EXTRACTORS: &[Entry] = &[
    Entry(&classifier::KIND, |input, _| classifier::prepare(input)),
    Entry(&patterns::KIND, |input, _| patterns::prepare(input)),
    Entry(&rules::KIND, |input, resources| rules::prepare(input, &resources.rules)),
    Entry(&opinions::KIND, |input, resources| opinions::prepare(input, resources.lexicon.as_ref())),
    Entry(&neural::KIND, |input, _| neural::prepare(input)),
    Entry(&questions::KIND, |input, _| questions::prepare(input)),
    Entry(&verifier::KIND, |input, _| verifier::prepare(input)),
];

pub fn kinds() -> Vec<&'static Kind> {
    EXTRACTORS.iter().map(|Entry(kind, _)| *kind).collect()
}

/// The names that the setting `extractors` takes.
pub fn selectable() -> Vec<&'static str> {
    kinds().into_iter().filter(|kind| kind.is_selectable).map(|kind| kind.name).collect()
}

impl Components for Resources {
    fn trainers<'a>(
        &self,
        input: TrainingInput<'a>,
    ) -> Result<Vec<Box<dyn Trainer + 'a>>, EncoderError> {
        let mut trainers = Vec::new();
        for Entry(kind, prepare) in EXTRACTORS {
            let is_left_out = if kind.is_selectable {
                !input.settings.selects(kind.name)
            } else {
                input.settings.ablated.as_deref() == Some(kind.name)
            };
            // Rules that are left out keep their vetoes, so the resources drop the others.
            if !is_left_out || kind.is_handmade {
                trainers.extend(prepare(input, self)?);
            }
        }
        Ok(trainers)
    }

    fn filter(&self, targets: &Targets) -> Option<Arc<dyn SentenceFilter>> {
        let opinions = self.lexicon.clone().map(|lexicon| OpinionExtractor::new(lexicon, targets));
        OpinionFilter::shared(opinions, self.screens.clone())
    }
}
