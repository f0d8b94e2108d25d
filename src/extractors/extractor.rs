//! The one interface of all extractors.

use std::any::Any;
use std::sync::Arc;

use serde::de::DeserializeOwned;

use super::findings::Finding;
use super::hit::{Claim, Hit, Reason};
use super::records::HeldOutResults;
use crate::dataset::align::Bag;
use crate::ingest::corpus::Passage;
use crate::ingest::kb::Kb;
use crate::ml::encoder::{Caching, EncoderError};
use crate::ml::linear::sigmoid;
use crate::util::packing::unpack;
use crate::util::sections::Section;
use crate::util::versioned::DecodeError;

/// What is known of an extractor before it is trained or loaded.
#[derive(Debug)]
pub struct Kind {
    /// In settings, explanations and a model's file.
    pub name: &'static str,
    /// Goes up with any change to what it stores, to its features or to their hashes.
    pub version: u32,
    pub load: Load,
    /// Whether the setting `extractors` can name it. Any other has a setting of its own.
    pub is_selectable: bool,
    /// Whether it scores by weights, and has no rules or patterns to name. The stacker starts from
    /// the mean of such scores.
    pub is_statistical: bool,
    /// Whether a person wrote it. It then learns nothing from a cue, and must spell one to count.
    pub is_handmade: bool,
    /// Whether it also reads the pairs that have an unlinked phrase.
    pub reads_phrases: bool,
    /// Whether it works out for itself which phrase a word is about, so that no hit counts as displaced.
    pub follows_structure: bool,
    /// Whether it reads only the sentences that [`Extractor::choose`] names, after the others have read.
    pub is_costly: bool,
    /// Whether it reads the training pairs for the stacker. One that only finds relations which are
    /// not learned need not.
    pub is_stacked: bool,
}

pub type Load = fn(&[u8]) -> Result<Arc<dyn Extractor>, LoadError>;

impl Kind {
    /// A cheap extractor that is on by default.
    pub const fn new(name: &'static str, load: Load) -> Self {
        Self {
            name,
            version: 1,
            load,
            is_selectable: true,
            is_statistical: false,
            is_handmade: false,
            reads_phrases: false,
            follows_structure: false,
            is_costly: false,
            is_stacked: true,
        }
    }

    pub fn section(&self) -> Section {
        Section { name: self.name, version: self.version }
    }
}

#[derive(Debug)]
pub enum LoadError {
    Decode(DecodeError),
    Encoder(EncoderError),
}

impl<E: Into<DecodeError>> From<E> for LoadError {
    fn from(error: E) -> Self {
        Self::Decode(error.into())
    }
}

/// The [`Kind::load`] of an extractor whose [`Extractor::to_bytes`] is `pack(self)`.
pub fn load_packed<E: Extractor + DeserializeOwned>(
    bytes: &[u8],
) -> Result<Arc<dyn Extractor>, LoadError> {
    Ok(Arc::new(unpack::<E>(bytes)?))
}

/// One sentence of a bag.
pub struct Instance<'a> {
    pub passage: Passage<'a>,
    /// The one fold that did not see the pair in training. None means that no fold saw it.
    pub fold: Option<usize>,
}

/// The part of a bag that a costly extractor reads.
#[derive(Default)]
pub struct Choice {
    pub sentences: Vec<u32>,
    /// Earlier findings that stand in for its own, so that the stacker does not take its silence for a no.
    pub stand_ins: Vec<Finding>,
}

/// One extractor's findings for one fact, in asserted sentences and in their order.
#[derive(Clone, Copy)]
pub struct Support<'a> {
    pub findings: &'a [Finding],
    /// Those for the fact with its subject and object exchanged, unless the relation is symmetric.
    pub for_reverse: &'a [Finding],
    pub kb_has_reverse: bool,
    /// Whether the pair is judged as if the KB had no fact about it, so that the claim must not rest on one.
    pub is_blind: bool,
}

impl<'a> Support<'a> {
    /// For an extractor whose scores are its confidence, and that owes nothing to the KB.
    pub fn claim_of_best_hit(self) -> Option<Claim> {
        let best = self.findings.iter().map(|finding| finding.hit.score()).reduce(f32::max)?;
        Some(Claim { confidence: sigmoid(best).into(), coverage: 0.0 })
    }

    /// What one finding gives by itself.
    pub fn of_one(finding: &'a Finding) -> Self {
        let findings = std::slice::from_ref(finding);
        Self { findings, for_reverse: &[], kb_has_reverse: false, is_blind: false }
    }
}

pub trait Extractor: Any + Send + Sync {
    fn kind(&self) -> &'static Kind;

    /// For each instance, what it says of any fact about its two mentions. Negation and other cues
    /// are dealt with afterwards.
    fn read(&self, batch: &[Instance], kb: &Kb) -> Result<Vec<Vec<Hit>>, EncoderError>;

    /// What [`Kind::load`] reads.
    fn to_bytes(&self) -> Vec<u8>;

    /// Only a costly extractor is asked. `earlier` are the first extractor's findings in the bag.
    fn choose(&self, bag: Bag, _earlier: &[Finding]) -> Choice {
        Choice { sentences: (0..bag.size() as u32).collect(), stand_ins: Vec::new() }
    }

    /// How many rules or patterns it has. A hit's `source` is a place among them.
    fn sources(&self) -> usize {
        0
    }

    /// Names what gave a hit.
    fn source_name(&self, _passage: &Passage, _source: u32) -> String {
        self.kind().name.into()
    }

    /// Why it gave a hit, strongest first.
    fn reasons(&self, instance: &Instance, hit: Hit) -> Vec<Reason> {
        if self.kind().is_statistical {
            return Vec::new();
        }
        vec![Reason { text: self.source_name(&instance.passage, hit.source), weight: hit.score() }]
    }

    /// Its own confidence in a fact, if it vouches for one whatever the stacker says.
    fn claim(&self, _support: Support) -> Option<Claim> {
        None
    }

    /// A copy that has learned from the held-out pairs how far its claims hold, if it can.
    fn calibrated(&self, _results: &HeldOutResults) -> Option<Arc<dyn Extractor>> {
        None
    }

    /// The relations that it reserves for another output than the facts.
    fn reserved_targets(&self) -> &[u16] {
        &[]
    }

    /// Where a pretrained model keeps what it has computed.
    fn cache(&self) -> Option<&dyn Caching> {
        None
    }
}
