//! The extractors, which say what a sentence states about its two mentions.
//!
//! Each has a folder, and implements [`Trainer`] and [`Extractor`]. `pipeline/registry.rs` lists them.

mod cascade;
pub mod classifier;
mod cue_exceptions;
mod extractor;
mod findings;
mod hit;
pub mod neural;
pub mod patterns;
pub mod questions;
mod reading;
mod recorder;
mod records;
pub mod rules;
mod training;
pub mod verifier;

pub use cue_exceptions::{CueCounts, CueExceptions};
pub use extractor::{Extractor, Instance, Kind, LoadError, Support, load_packed};
pub use findings::{BagFindings, Finding, Score, Screened, Verified};
pub use hit::{Claim, Effect, Hit, Reason, SCORE_FLOOR, logit};
pub use reading::{BagInFold, Reader};
pub use recorder::Recorder;
pub use records::{HeldOutResults, Record, Records, RuleMatch};
pub use training::{Prepared, Trainer, TrainingInput, untrained};
