//! Takes each document through the linker, the dates and numbers, and coreference.

use std::io;

use serde::{Deserialize, Serialize};

use super::coreference;
use super::linker::Linker;
use super::settings::LinkSettings;
use super::survey::resolve_ids;
use super::words::bytes_of;
use crate::ingest::corpus::{Annotator, Document, DocumentTokens, Linking, MarkedMention};
use crate::ingest::input::Format;
use crate::ingest::kb::Identities;
use crate::text::{DecimalMark, values};
use crate::util::Article;

/// All that reading a corpus file depends on, besides the file and the rules.
#[derive(Default, Serialize, Deserialize)]
pub struct Annotation {
    pub identities: Identities,
    /// None if all files come with their links.
    pub linker: Option<Linker>,
    coreference: bool,
}

/// Whether a file of this format may have names without links.
pub fn needs_linking(format: Format) -> bool {
    match format {
        Format::Documents { unlinked } => unlinked,
        Format::TextTable(_) => true,
        Format::PubTator | Format::Tacred => false,
        Format::Prose | Format::WikiExtractor | Format::Html | Format::Warc | Format::Tar => true,
        Format::MediaWiki => true,
        Format::Table | Format::OpenNre | Format::Wikilinks => false,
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
}

impl Annotator for Annotation {
    fn resolve<'a>(&'a self, id: &'a str) -> &'a str {
        self.identities.resolve(id)
    }

    fn annotate(&self, document: &mut Document) -> Option<DocumentTokens> {
        resolve_ids(&self.identities, document);
        document.split();
        let is_left_alone = document.linking == Linking::Given
            && (!self.coreference || document.sentences.len() < 2);
        if is_left_alone || document.linking == Linking::Pair {
            return None;
        }
        let tokens = DocumentTokens::of(document);
        if let Some(linker) = &self.linker
            && (document.linking == Linking::None
                || document.linking == Linking::Hyperlinks && self.coreference)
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

    fn check(&self) -> io::Result<()> {
        self.linker.iter().try_for_each(Linker::check).map_err(io::Error::other)
    }
}

/// Adds the dates and numbers that are in no mention.
pub fn add_values(document: &mut Document, tokens: &DocumentTokens) {
    let owners = tokens.owners(&document.mentions);
    let decimal_mark = Article::at(&document.source.url)
        .map_or(DecimalMark::Point, |article| DecimalMark::of(&article.language));
    for (first, sentence) in tokens.sentences() {
        let free = values(sentence, &document.text, decimal_mark)
            .into_iter()
            .filter(|value| value.tokens.clone().all(|at| owners[first + at].is_none()));
        document.mentions.extend(free.map(|value| {
            MarkedMention::new(bytes_of(&sentence[value.tokens]), &value.id, value.kind)
        }));
    }
    document.sort_mentions();
}
