//! How an extractor is trained.

use std::path::Path;
use std::sync::Arc;

use super::extractor::Extractor;
use crate::dataset::align::{Bags, Label, Negatives, Targets};
use crate::dataset::{Examples, TrainingSettings};
use crate::ingest::kb::Kb;
use crate::ml::encoder::EncoderError;
use crate::util::Progress;

/// What every extractor is prepared with.
#[derive(Clone, Copy)]
pub struct TrainingInput<'a> {
    pub bags: &'a Bags,
    pub kb: &'a Kb,
    pub targets: &'a Targets,
    pub settings: &'a TrainingSettings,
    /// As if the KB were complete, since the propensities are not known yet.
    pub examples: Examples<'a>,
    pub negatives: Negatives,
    pub epochs: usize,
    /// For each learned relation, whether it has enough facts for its coverage to be measured.
    pub measured: &'a [bool],
    /// For each learned relation, the coverage that the settings give.
    pub given_coverage: &'a [Option<f64>],
    /// Where a pretrained model keeps its encodings and checkpoints.
    pub workspace: Option<&'a Path>,
    pub progress: &'a dyn Progress,
}

/// None if the extractor has nothing to do in this training.
pub type Prepared<'a> = Result<Option<Box<dyn Trainer + 'a>>, EncoderError>;

/// Adds a quick model's scores for the bag with this place, from the fold that did not see it.
pub type Draft<'a> = Box<dyn Fn(usize, &mut Vec<(Label, f32)>) + Sync + 'a>;

pub trait Trainer {
    /// The losses need the KB's coverage before any model exists. The first draft that an extractor
    /// offers gives that initial estimate.
    fn draft<'a>(&'a self, _examples: Examples<'a>) -> Option<Draft<'a>> {
        None
    }

    /// Each fold must be trained without its own pairs. `earlier` are the extractors before this one.
    fn train(
        self: Box<Self>,
        examples: Examples,
        earlier: &[Arc<dyn Extractor>],
    ) -> Result<Arc<dyn Extractor>, EncoderError>;
}

/// For an extractor that learns nothing from the labels.
pub fn untrained(extractor: impl Extractor) -> Prepared<'static> {
    struct Untrained(Arc<dyn Extractor>);

    impl Trainer for Untrained {
        fn train(
            self: Box<Self>,
            _: Examples,
            _: &[Arc<dyn Extractor>],
        ) -> Result<Arc<dyn Extractor>, EncoderError> {
            Ok(self.0)
        }
    }

    Ok(Some(Box::new(Untrained(Arc::new(extractor)))))
}
