//! Stages that see each analysed document whole, while it is read.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::analysed::AnalysedDocument;
use super::section::PackedSection;
use super::sentence::{Mention, Source};

pub trait DocumentStage: Sync {
    /// Differs between stages that can find different things, since their findings are cached.
    fn fingerprint(&self) -> String;

    fn read(&self, document: &AnalysedDocument, output: &mut StageOutput);
}

/// What the stages add to a document's pairs of links.
#[derive(Default)]
pub struct StageOutput {
    pub pairs: Vec<PhrasePair>,
    pub excerpts: Vec<Excerpt>,
    pub sections: Vec<PackedSection>,
}

/// A pair in which a noun phrase that no link marks stands in for a mention.
pub struct PhrasePair {
    /// A place among the document's sentences.
    pub sentence: usize,
    /// In the order of the text.
    pub arguments: [Argument; 2],
}

#[derive(Clone)]
pub enum Argument {
    /// A place among the sentence's links.
    Link(usize),
    Phrase {
        bytes: Range<u32>,
        id: String,
    },
}

/// A sentence that is kept for what it says of one entity. It goes to that entity's partition.
#[derive(Clone, Serialize, Deserialize)]
pub struct Excerpt {
    pub text: String,
    /// Where `text` starts in its document, in code points.
    pub offset: u32,
    pub mention: Mention<String>,
    pub source: Source<String>,
    /// What the stage found, in a form of its own.
    pub finding: Vec<u8>,
}

impl Excerpt {
    /// About how many bytes it takes in memory.
    pub(super) fn size(&self) -> usize {
        size_of::<Self>() + self.text.len() + self.finding.len()
    }
}
