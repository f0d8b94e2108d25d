//! Turns sentences, and what the KB knows of their entities, into hashed features.

mod hints;
mod vocabulary;
mod wording;

pub use hints::{Hint, Hinter, Sides};
pub use vocabulary::Vocabulary;
pub use wording::{Feature, Wording};
