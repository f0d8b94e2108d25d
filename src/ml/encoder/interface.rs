//! What a pretrained model can be asked, whatever library runs it.
#![cfg_attr(not(feature = "neural"), allow(dead_code))]

use std::ops::Range;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::error::Result;
use crate::util::Progress;

/// A model by its name or folder, with a hash of its files.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pretrained {
    pub name: String,
    pub(super) digest: String,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Task {
    Pairs,
    Answers,
    Names,
    Entailment,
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

pub trait WordTagger: Caching {
    /// The tag, such as `B-PER`, of each word of each sentence. Words are given as bytes of the text.
    fn tag(&self, sentences: &[(&str, Vec<Range<usize>>)]) -> Result<Vec<Vec<&str>>>;
}

pub struct Inference {
    pub premise: String,
    pub hypothesis: String,
}

pub trait EntailmentModel: Caching {
    /// That each premise implies its hypothesis.
    fn log_odds(&self, inferences: &[Inference], progress: &dyn Progress) -> Result<Vec<f32>>;
}
