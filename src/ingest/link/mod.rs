//! Finds the mentions that a text does not mark: by name, by rule, and from the mentions before them.

mod anchor_statistics;
mod coreference;
mod gazetteer;
mod linker;
mod names;
mod survey;
pub mod tagger;
mod words;

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::corpus::DocumentTokens;
use crate::ingest::corpus::{Annotator, Document, Linking, MarkedMention};
use crate::ingest::input::Format;
use crate::ingest::kb::Identities;
use crate::ml::encoder::Pretrained;
use crate::text::{Token, values};

pub use linker::Linker;
pub use survey::CorpusSurvey;
pub use words::WordStats;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct LinkSettings {
    pub coreference: bool,
    /// Whether a tagger is trained from the corpus's own links.
    pub tagger_from_links: bool,
    /// Whether a name that the tagger finds and the KB lacks becomes an entity.
    pub new_entities: bool,
    /// A token classifier in the place of a trained tagger.
    pub neural_tagger: Option<Pretrained>,
}

impl Default for LinkSettings {
    fn default() -> Self {
        Self {
            coreference: true,
            tagger_from_links: false,
            new_entities: true,
            neural_tagger: None,
        }
    }
}

/// All that reading a corpus file depends on, besides the file and the rules.
#[derive(Default, Serialize, Deserialize)]
pub struct Annotation {
    pub identities: Identities,
    /// None if all files come with their links.
    pub linker: Option<Linker>,
    coreference: bool,
}

/// Whether a file of this format may have documents without links.
pub fn needs_linking(format: Format) -> bool {
    match format {
        Format::Documents { unlinked } => unlinked,
        Format::Prose | Format::WikiExtractor | Format::Html | Format::Warc | Format::Tar => true,
        Format::Table | Format::OpenNre | Format::MediaWiki | Format::Wikilinks => false,
        Format::RdfLines | Format::Rdf(_) | Format::WikidataJson => false,
    }
}

impl Annotation {
    pub fn new(settings: &LinkSettings) -> Self {
        Self { coreference: settings.coreference, ..Self::default() }
    }

    /// Differs between annotations that can treat a file of this format differently.
    pub fn fingerprint(&self, format: Format) -> String {
        let linker =
            if needs_linking(format) { self.linker.as_ref().map(Linker::digest) } else { None };
        format!("{} {} {linker:?}", self.identities.digest(), self.coreference)
    }

    fn resolve_ids(&self, document: &mut Document) {
        for id in document
            .mentions
            .iter_mut()
            .map(|mention| &mut mention.entity)
            .chain(&mut document.subject)
        {
            let resolved = self.identities.resolve(id);
            if resolved != id {
                *id = resolved.into();
            }
        }
    }
}

impl Annotator for Annotation {
    fn resolve<'a>(&'a self, id: &'a str) -> &'a str {
        self.identities.resolve(id)
    }

    fn annotate(&self, document: &mut Document) -> Option<DocumentTokens> {
        self.resolve_ids(document);
        document.split();
        let is_left_alone = document.linking == Linking::Given
            && (!self.coreference || document.sentences.len() < 2);
        if is_left_alone || document.linking == Linking::Pair {
            return None;
        }
        let tokens = DocumentTokens::of(document);
        if let Some(linker) = &self.linker
            && document.linking == Linking::None
        {
            linker.link(document, &tokens);
        }
        if document.linking != Linking::Given {
            add_values(document, &tokens);
        }
        if self.coreference {
            coreference::carry_links(document, &tokens);
        }
        Some(tokens)
    }
}

fn bytes_of(tokens: &[Token]) -> Range<usize> {
    tokens[0].start as usize..tokens[tokens.len() - 1].end as usize
}

/// Adds the dates and numbers that are in no mention.
fn add_values(document: &mut Document, tokens: &DocumentTokens) {
    let owners = tokens.owners(&document.mentions);
    for (first, sentence) in tokens.sentences() {
        let free = values(sentence, &document.text)
            .into_iter()
            .filter(|value| value.tokens.clone().all(|at| owners[first + at].is_none()));
        document.mentions.extend(free.map(|value| MarkedMention {
            bytes: bytes_of(&sentence[value.tokens]),
            entity: value.id,
            kind: value.kind.into(),
        }));
    }
    document.sort_mentions();
}
