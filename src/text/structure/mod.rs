//! A shallow structure of an English sentence: the noun phrase around a mention, its head, and what
//! it hangs on. It is found from the closed classes of words, with no parser.

mod clauses;
mod displacement;
mod phrase;

pub use clauses::MiddleShape;
pub use displacement::{Displacement, displacements};
pub use phrase::{Attachment, Phrase, Role, Tie, is_nominal};
