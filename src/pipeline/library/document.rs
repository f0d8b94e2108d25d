//! Documents and facts that a program holds in memory.

use std::ops::Range;

use crate::ingest::corpus::{self, MarkedMention};
use crate::ingest::input::{InputError, InputFile, NamedFormat, checked_id};
use crate::pipeline::config::Config;
use crate::pipeline::error::Error;

/// A text to learn or to extract from.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Document {
    /// What evidence calls the document. It may be empty.
    pub id: String,
    pub text: String,
    /// Without any, the text is linked by the names that the KB has.
    pub mentions: Vec<Mention>,
}

/// A piece of a document's text that stands for an entity.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Mention {
    /// Bytes into the text, as `str::find` gives them.
    pub bytes: Range<usize>,
    /// Its id, as the KB has it.
    pub entity: String,
    /// A type such as `PER`, or empty.
    pub kind: String,
}

impl Document {
    pub fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    /// Adds a mention. Its type may be empty.
    #[must_use]
    pub fn with_mention(mut self, bytes: Range<usize>, entity: &str, kind: &str) -> Self {
        self.mentions.push(Mention { bytes, entity: entity.into(), kind: kind.into() });
        self
    }

    fn to_corpus_document(&self) -> Result<corpus::Document, String> {
        let mark = |Mention { bytes, entity, kind }: &Mention| {
            if self.text.get(bytes.clone()).is_none_or(str::is_empty) {
                return Err(format!(
                    "the mention {bytes:?} is empty, lies outside the text, or splits a character"
                ));
            }
            Ok(MarkedMention::new(bytes.clone(), checked_id(entity, "entity")?, kind))
        };
        Ok(corpus::Document {
            text: self.text.clone(),
            mentions: self.mentions.iter().map(mark).collect::<Result<_, _>>()?,
            ..corpus::Document::default()
        })
    }
}

impl Config {
    /// Adds documents to the corpus. Evidence has `name` for their file, and counts them as its lines.
    pub fn add_documents(&mut self, name: &str, documents: &[Document]) -> Result<(), Error> {
        let mut lines = Vec::new();
        for (document, line) in documents.iter().zip(1..) {
            let checked =
                document.to_corpus_document().map_err(|cause| bad_item(name, line, cause))?;
            checked.write_json(&document.id, &mut lines);
        }
        let has_unlinked = documents.iter().any(|document| document.mentions.is_empty());
        let format = if has_unlinked { NamedFormat::MixedJsonl } else { NamedFormat::Jsonl };
        self.in_memory.corpus.push(InputFile::in_memory(name, format, lines));
        Ok(())
    }

    /// Adds facts to the KB, each as its relation, its subject and its object. Messages call them `name`.
    pub fn add_facts(&mut self, name: &str, facts: &[[impl AsRef<str>; 3]]) -> Result<(), Error> {
        const HEADER: [&str; 3] = ["relation", "subject", "object"];

        let mut table =
            csv::WriterBuilder::new().quote_style(csv::QuoteStyle::Always).from_writer(Vec::new());
        table.write_record(HEADER).expect("a vector takes anything");
        for (fact, line) in facts.iter().zip(1..) {
            let ids = fact.iter().zip(HEADER).map(|(id, what)| checked_id(id.as_ref(), what));
            let ids: Vec<&str> =
                ids.collect::<Result<_, _>>().map_err(|cause| bad_item(name, line, cause))?;
            table.write_record(ids).expect("a vector takes anything");
        }
        let rows = table.into_inner().expect("a vector takes anything");
        self.in_memory.kb.push(InputFile::in_memory(name, NamedFormat::Table, rows));
        Ok(())
    }
}

fn bad_item(name: &str, line: u64, cause: String) -> Error {
    InputError::Broken { path: name.into(), line, cause }.into()
}
