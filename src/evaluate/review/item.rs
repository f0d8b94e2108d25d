//! A fact as it is put before a reviewer.

use std::io::Read;

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use flate2::Compression;
use flate2::read::{ZlibDecoder, ZlibEncoder};
use serde::{Deserialize, Serialize};

use crate::ingest::input::checked_id;
use crate::ingest::link::SAME_AS;
use crate::model::prediction::Evidence;

/// Names the format, and keeps a spreadsheet from taking a key for a number or a formula.
pub(super) const KEY_START: &str = "k1.";
const MAX_ITEM_BYTES: u64 = 1 << 20;

/// How a fact came to be reviewed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum Mode {
    /// A random sample of the published facts and of the candidates below them, which corrects the probabilities
    #[default]
    Stratified,
    /// A random sample of the published facts alone
    Random,
    /// The candidates nearest to the threshold, which teach most
    Threshold,
    /// The facts on which reviewers disagree. A verdict on one settles it
    Disputed,
    /// The names in plain text that were taken for one entity, or nearly were, the most doubtful first
    Merges,
    /// The reviewer picked it.
    #[value(skip)]
    Chosen,
}

impl Mode {
    /// Whether chance alone, given the probabilities, decides what is drawn.
    pub fn is_sample(self) -> bool {
        matches!(self, Self::Stratified | Self::Random)
    }
}

/// All that a verdict needs, so that it can be given after its run is gone.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ReviewItem {
    pub relation: String,
    pub subject: String,
    pub object: String,
    /// What the reviewer was shown for these three, unless that was their ids.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub names: Option<[String; 3]>,
    /// The names of the files or folders of the KB that it was drawn for.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub kb: Vec<String>,
    #[serde(default = "chosen")]
    pub mode: Mode,
    #[serde(default)]
    pub run: u64,
    #[serde(default)]
    pub run_id: String,
    #[serde(default)]
    pub probability: f64,
    /// Whether it was a candidate that the run did not publish.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub runner_up: bool,
    /// Whether it was inferred from a whole document. Its evidence then joins the sentences.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub inferred: bool,
    /// In a stratified sample, one over its chance of being drawn, where a published fact has 1.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub weight: Option<f64>,
    pub evidence: Option<Evidence>,
}

fn chosen() -> Mode {
    Mode::Chosen
}

impl ReviewItem {
    pub fn triple(&self) -> [&str; 3] {
        [&self.relation, &self.subject, &self.object]
    }

    /// Whether it says that two names are of one entity. Such a verdict is for the linker.
    pub fn is_merge(&self) -> bool {
        self.relation == SAME_AS
    }

    /// Whether a run put it forward. Any other was typed, and may have a slip.
    pub fn is_drawn(&self) -> bool {
        !self.run_id.is_empty() || self.evidence.is_some()
    }

    /// The fact, for a person who need not know its ids.
    pub fn in_words(&self) -> String {
        let [relation, subject, object] =
            self.names.as_ref().map_or(self.triple(), |names| names.each_ref().map(String::as_str));
        format!("{subject} > {relation} > {object}")
    }

    /// One word of ASCII with a checksum, which comes through any spreadsheet unchanged.
    pub fn key(&self) -> String {
        let json = serde_json::to_vec(self).expect("an item is plain data");
        let mut packed = Vec::new();
        let mut encoder = ZlibEncoder::new(&json[..], Compression::default());
        encoder.read_to_end(&mut packed).expect("a slice can always be read");
        format!("{KEY_START}{}", BASE64_URL_SAFE_NO_PAD.encode(packed))
    }

    pub fn from_key(key: &str) -> Option<Self> {
        let packed = BASE64_URL_SAFE_NO_PAD.decode(key.strip_prefix(KEY_START)?).ok()?;
        let mut json = Vec::new();
        ZlibDecoder::new(&packed[..]).take(MAX_ITEM_BYTES).read_to_end(&mut json).ok()?;
        serde_json::from_slice::<Self>(&json).ok().filter(|item| item.check().is_ok())
    }

    pub(super) fn check(&self) -> Result<(), String> {
        for (id, what) in self.triple().into_iter().zip(["relation", "subject", "object"]) {
            if checked_id(id, what)? != id {
                return Err(format!("the {what} starts or ends with a space"));
            }
        }
        let is_sound = (0.0..=1.0).contains(&self.probability)
            && self.weight.is_none_or(|weight| weight > 0.0);
        is_sound.then_some(()).ok_or_else(|| "the probability or the weight is out of range".into())
    }
}
