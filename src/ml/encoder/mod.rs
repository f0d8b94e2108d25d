//! Pretrained encoders of the BERT family and DeBERTa-v3, and what they can be asked. Only the feature `neural` has any.
#![cfg_attr(not(feature = "neural"), allow(unused_variables))]

mod error;
mod interface;

#[cfg(feature = "neural")]
mod runtime;

use std::fs;
use std::path::Path;
use std::sync::Arc;

pub use error::{EncoderError, Result};
pub use interface::{
    Answer, Answerer, BagExample, Caching, EntailmentModel, FoldModel, Inference, PairReader,
    PairText, Pretrained, Query, SentenceReader, Task, TrainingSet, Tuning, WordTagger,
};

macro_rules! if_built {
    ($name:expr, $call:expr) => {{
        #[cfg(feature = "neural")]
        let result = $call;
        #[cfg(not(feature = "neural"))]
        let result = Err(EncoderError::NotBuilt($name.into()));
        result
    }};
}

impl Pretrained {
    /// Downloads it if need be, and checks that it can do the task.
    pub fn find(name: &str, task: Task, announce_download: &dyn Fn()) -> Result<Self> {
        if_built!(
            name,
            runtime::digest_of(name, task, announce_download)
                .map(|digest| Self { name: name.into(), digest })
        )
    }

    pub fn pair_reader(&self, tuning: Tuning) -> Result<Box<dyn PairReader>> {
        if_built!(
            &self.name,
            runtime::Pairs::open(self, tuning).map(|encoder| Box::new(encoder) as _)
        )
    }

    pub fn sentence_reader(&self) -> Result<Arc<dyn SentenceReader>> {
        if_built!(&self.name, runtime::Sentences::open(self).map(|encoder| Arc::new(encoder) as _))
    }

    pub fn answerer(&self) -> Result<Box<dyn Answerer>> {
        if_built!(&self.name, runtime::Answers::open(self).map(|reader| Box::new(reader) as _))
    }

    pub fn entailment_model(&self) -> Result<Arc<dyn EntailmentModel>> {
        if_built!(&self.name, runtime::Entailment::open(self).map(|model| Arc::new(model) as _))
    }

    pub fn word_tagger(&self) -> Result<Box<dyn WordTagger>> {
        if_built!(&self.name, runtime::Names::open(self).map(|tagger| Box::new(tagger) as _))
    }
}

/// Removes the checkpoints and drafts in an encoder's folder, the encodings too unless they are wanted, and
/// the folder if that was all. What stays does no harm.
pub fn clear(folder: &Path, wants_encodings: bool) {
    let kinds = &["encodings", "checkpoint", "tmp"][usize::from(wants_encodings)..];
    let files = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    for path in
        files.filter(|path| kinds.iter().any(|kind| path.extension() == Some(kind.as_ref())))
    {
        let _ = fs::remove_file(path);
    }
    let _ = fs::remove_dir(folder);
}
