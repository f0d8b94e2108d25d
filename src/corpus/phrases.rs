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
