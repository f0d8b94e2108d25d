//! Pretrained encoders of the BERT family, and what they can be asked. Only the feature `neural` has any.
#![cfg_attr(not(feature = "neural"), allow(unused_variables))]

#[cfg(feature = "neural")]
mod candle;

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};

use serde::{Deserialize, Serialize};

use crate::util::Progress;

#[derive(Debug, thiserror::Error)]
pub enum EncoderError {
    #[error(
        "this build cannot run the model {0}; install factmill with `cargo install --locked --path . --features neural`"
    )]
    NotBuilt(String),
    #[error("cannot use the model {name}: {cause}")]
    Unusable { name: String, cause: String },
    #[error("cannot keep the encoder's work in {}: {source}", path.display())]
    Store { path: PathBuf, source: io::Error },
    #[error("the encoder failed: {0}")]
    Failed(String),
}

pub type Result<T> = std::result::Result<T, EncoderError>;

/// A model by its name or folder, with a hash of its files.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pretrained {
    pub name: String,
    digest: String,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Task {
    Pairs,
    Answers,
    Names,
}

/// How a pair's sentence is read.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tuning {
    /// The top layers that are trained. With none, only a head is.
    pub layers: usize,
    /// Whether a mention is replaced by its type.
    pub masks: bool,
    pub epochs: Option<usize>,
}

#[derive(Clone, Copy)]
pub struct PairText<'a> {
    /// The text before, a mention, the middle, a mention, the rest.
    pub parts: [&'a str; 5],
    pub kinds: [&'a str; 2],
}

/// A bag to learn from. The outputs `2r` and `2r + 1` are a relation in the pair's order and in reverse.
pub struct BagExample<'a> {
    /// Each with whether it names the pair in reverse.
    pub sentences: Vec<(PairText<'a>, bool)>,
    pub facts: Vec<usize>,
    /// For each output, the chance that it would be among `facts` if it were true.
    pub propensities: Vec<f32>,
    pub weight: f32,
    /// The one that must not see it.
    pub fold: usize,
}

pub struct TrainingSet<'a> {
    pub examples: &'a [BagExample<'a>],
    pub folds: usize,
    pub relations: usize,
    pub seed: u64,
}

/// The trained tensors of one fold's reader, in half precision.
#[derive(Clone, Serialize, Deserialize)]
pub struct FoldModel(pub Vec<serde_bytes::ByteBuf>);

/// What was computed once is kept by its content.
pub trait Caching: Send + Sync {
    /// Until this is called, it is kept in a temporary file.
    fn keep_in(&self, folder: &Path) -> Result<()>;

    /// Drops what has not been used since, if that is much.
    fn sweep(&self) -> Result<()>;
}

pub trait PairReader: Caching {
    /// Checkpoints go to `folder`, and are taken up from there.
    fn train(
        &self,
        training_set: &TrainingSet,
        folder: Option<&Path>,
        progress: &dyn Progress,
    ) -> Result<Vec<FoldModel>>;

    fn adopt(&mut self, folds: &[FoldModel], outputs: usize) -> Result<()>;

    /// The log-odds of each output, by one fold's model or by the mean of all.
    fn read(
        &self,
        texts: &[(PairText, Option<usize>)],
        progress: &dyn Progress,
    ) -> Result<Vec<Vec<f32>>>;
}

pub trait SentenceReader: Caching {
    fn read(&self, texts: &[&str], progress: &dyn Progress) -> Result<Vec<Vec<f32>>>;
}

pub struct Query<'a> {
    pub question: String,
    pub text: &'a str,
    /// The bytes that the question is about, which are no answer.
    pub subject: Range<usize>,
    /// The one answer to weigh, if the best is not wanted.
    pub only: Option<Range<usize>>,
}

pub struct Answer {
    pub bytes: Range<usize>,
    /// Its share among all spans.
    pub share: f32,
    /// Its start's and its end's logits, which are low where the text has no answer.
    pub strength: f32,
}

pub trait Answerer: Caching {
    fn answer(&self, queries: &[Query]) -> Result<Vec<Option<Answer>>>;
}

pub trait WordTagger: Send + Sync {
    /// The tag, such as `B-PER`, of each word of each sentence. Words are given as bytes of the text.
    fn tag(&self, sentences: &[(&str, Vec<Range<usize>>)]) -> Result<Vec<Vec<&str>>>;
}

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
            candle::digest_of(name, task, announce_download)
                .map(|digest| Self { name: name.into(), digest })
        )
    }

    pub fn pair_reader(&self, tuning: Tuning) -> Result<Box<dyn PairReader>> {
        if_built!(
            &self.name,
            candle::Pairs::open(self, tuning).map(|encoder| Box::new(encoder) as _)
        )
    }

    pub fn sentence_reader(&self) -> Result<Arc<dyn SentenceReader>> {
        if_built!(&self.name, candle::Sentences::open(self).map(|encoder| Arc::new(encoder) as _))
    }

    pub fn answerer(&self) -> Result<Box<dyn Answerer>> {
        if_built!(&self.name, candle::Answers::open(self).map(|reader| Box::new(reader) as _))
    }

    pub fn word_tagger(&self) -> Result<Box<dyn WordTagger>> {
        if_built!(&self.name, candle::Names::open(self).map(|tagger| Box::new(tagger) as _))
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
