//! What the readers ask of the linking, which comes after them.

use std::io;

use super::document::{Document, DocumentTokens};

/// Completes what a file gives with what is known from elsewhere.
pub trait Annotator: Sync {
    /// The id that an entity goes by.
    fn resolve<'a>(&'a self, id: &'a str) -> &'a str;

    /// Splits the document, resolves its ids, and adds the mentions that can be found.
    /// Returns its tokens, if it has needed them.
    fn annotate(&self, document: &mut Document) -> Option<DocumentTokens>;

    /// Fails if some document could not be annotated.
    fn check(&self) -> io::Result<()>;
}
