//! Lets noun phrases that no link marks stand in for mentions.

use std::ops::Range;

use super::Mention;

/// The type of such a mention.
pub const PHRASE_KIND: &str = "unlinked phrase";
/// Starts a phrase's id, so that a name never passes for the entity of that spelling.
pub const PHRASE_PREFIX: &str = "phrase:";

#[derive(Clone)]
pub enum Argument {
    /// A place among the sentence's links.
    Link(usize),
    Phrase {
        bytes: Range<u32>,
        id: String,
    },
}

pub trait PhraseFinder: Sync {
    /// Differs between finders that can give different pairs.
    fn fingerprint(&self) -> String;

    /// The pairs worth keeping that have a phrase in them, each in the order of the text. `links`
    /// are sorted; a row of pair TSV does not give all of its sentence's.
    fn pairs(
        &self,
        sentence: &str,
        links: &[Mention<&str>],
        all_links_given: bool,
    ) -> Vec<[Argument; 2]>;
}

impl PhraseFinder for Vec<Box<dyn PhraseFinder>> {
    fn fingerprint(&self) -> String {
        self.iter().map(|own| own.fingerprint()).collect()
    }

    fn pairs(
        &self,
        sentence: &str,
        links: &[Mention<&str>],
        all_links_given: bool,
    ) -> Vec<[Argument; 2]> {
        self.iter().flat_map(|own| own.pairs(sentence, links, all_links_given)).collect()
    }
}
