//! A pretrained encoder that reads the classifier's hard cases.

mod trainer;

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::cascade::Cascade;
use super::extractor::{Extractor, Instance, Kind, LoadError};
use super::hit::{Hit, SCORE_FLOOR};
use crate::dataset::align::Label;
use crate::ingest::corpus::Sentence;
use crate::ingest::kb::Kb;
use crate::ml::encoder::{
    Caching, EncoderError, FoldModel, PairReader, PairText, Pretrained, Tuning,
};
use crate::util::Silent;
use crate::util::packing::{pack, unpack};

pub use trainer::prepare;

pub const KIND: Kind = Kind {
    is_selectable: false,
    is_statistical: true,
    is_costly: true,
    ..Kind::new("neural", load)
};

/// What was trained.
#[derive(Serialize, Deserialize)]
pub struct StoredNeural {
    model: Pretrained,
    tuning: Tuning,
    /// As in [`Cascade`].
    max_distance: f32,
    targets: usize,
    /// Each serves several of the training's folds.
    folds: Vec<FoldModel>,
}

struct Neural {
    stored: StoredNeural,
    reader: Box<dyn PairReader>,
}

impl StoredNeural {
    fn into_extractor(
        self,
        mut reader: Box<dyn PairReader>,
    ) -> Result<Arc<dyn Extractor>, EncoderError> {
        reader.adopt(&self.folds, 2 * self.targets)?;
        Ok(Arc::new(Cascade {
            max_distance: self.max_distance,
            costly: Neural { stored: self, reader },
        }))
    }
}

fn load(bytes: &[u8]) -> Result<Arc<dyn Extractor>, LoadError> {
    let stored: StoredNeural = unpack(bytes)?;
    let reader = stored.model.pair_reader(stored.tuning);
    reader.and_then(|reader| stored.into_extractor(reader)).map_err(LoadError::Encoder)
}

fn text_of<'a>(sentence: Sentence<&'a str>) -> PairText<'a> {
    let [first, second] = sentence.mentions;
    let cuts = [0, first.start, first.end, second.start, second.end, sentence.text.len() as u32];
    PairText {
        parts: std::array::from_fn(|at| &sentence.text[cuts[at] as usize..cuts[at + 1] as usize]),
        kinds: [0, 1].map(|side| sentence.typed(side).type_name()),
    }
}

/// The one that was trained without a fold.
fn model_for(fold: usize, models: usize) -> usize {
    // With this failpoint, a test shows that it would notice a leak.
    fail::fail_point!("leak", |_| (fold + 1) % models);
    fold % models
}

fn label_of(output: usize) -> Label {
    Label { target: (output / 2) as u16, reversed: output % 2 == 1 }
}

impl Extractor for Neural {
    fn kind(&self) -> &'static Kind {
        &KIND
    }

    fn read(&self, batch: &[Instance], _: &Kb) -> Result<Vec<Vec<Hit>>, EncoderError> {
        let folds = self.stored.folds.len();
        let texts: Vec<_> = batch
            .iter()
            .map(|instance| {
                (
                    text_of(instance.passage.sentence),
                    instance.fold.map(|fold| model_for(fold, folds)),
                )
            })
            .collect();
        let hits = |scores: Vec<f32>| {
            let found = scores.into_iter().enumerate().filter(|&(_, score)| score > SCORE_FLOOR);
            found.map(|(output, score)| Hit::supporting(label_of(output), score, 0)).collect()
        };
        Ok(self.reader.read(&texts, &Silent)?.into_iter().map(hits).collect())
    }

    fn to_bytes(&self) -> Vec<u8> {
        pack(&self.stored)
    }

    fn cache(&self) -> Option<&dyn Caching> {
        Some(&*self.reader)
    }
}
