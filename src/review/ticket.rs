//! A fact as it is put before a reviewer.

use std::io::Read;

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use flate2::Compression;
use flate2::read::{ZlibDecoder, ZlibEncoder};
use serde::{Deserialize, Serialize};

use crate::extract::Evidence;
use crate::input::checked_id;

/// Names the format, and keeps a spreadsheet from taking a key for a number or a formula.
const KEY_START: &str = "k1.";
const MAX_TICKET_BYTES: u64 = 1 << 20;

/// How a fact came to be reviewed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum Mode {
    /// A random sample of the new facts, which measures their precision
    #[default]
    Random,
    /// The candidates nearest to the threshold, which teach most
    Threshold,
    /// The reviewer picked it.
    #[value(skip)]
    Chosen,
}

/// All that a verdict needs, so that it can be given after its run is gone.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ticket {
    pub relation: String,
    pub subject: String,
    pub object: String,
    #[serde(default = "chosen")]
    pub mode: Mode,
    #[serde(default)]
    pub run: u64,
    #[serde(default)]
    pub run_id: String,
    #[serde(default)]
    pub probability: f64,
    /// The correction of the KB's coverage that was in force, if the probability rests on that estimate.
    pub correction: Option<f64>,
    pub evidence: Option<Evidence>,
}

fn chosen() -> Mode {
    Mode::Chosen
}

impl Ticket {
    pub fn triple(&self) -> [&str; 3] {
        [&self.relation, &self.subject, &self.object]
    }

    /// One word of ASCII with a checksum, which comes through any spreadsheet unchanged.
    pub fn key(&self) -> String {
        let json = serde_json::to_vec(self).expect("a ticket is plain data");
        let mut packed = Vec::new();
        let mut encoder = ZlibEncoder::new(&json[..], Compression::default());
        encoder.read_to_end(&mut packed).expect("a slice can always be read");
        format!("{KEY_START}{}", BASE64_URL_SAFE_NO_PAD.encode(packed))
    }

    pub fn from_key(key: &str) -> Option<Self> {
        let packed = BASE64_URL_SAFE_NO_PAD.decode(key.strip_prefix(KEY_START)?).ok()?;
        let mut json = Vec::new();
        ZlibDecoder::new(&packed[..]).take(MAX_TICKET_BYTES).read_to_end(&mut json).ok()?;
        serde_json::from_slice::<Self>(&json).ok().filter(|own| own.check().is_ok())
    }

    pub(super) fn check(&self) -> Result<(), String> {
        for (id, what) in self.triple().into_iter().zip(["relation", "subject", "object"]) {
            if checked_id(id, what)? != id {
                return Err(format!("the {what} starts or ends with a space"));
            }
        }
        let is_sound =
            (0.0..=1.0).contains(&self.probability) && self.correction.is_none_or(|own| own > 0.0);
        is_sound
            .then_some(())
            .ok_or_else(|| "the probability or its correction is out of range".into())
    }
}
