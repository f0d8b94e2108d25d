//! Who thinks what of whom. It is a second user of the same documents and the same model: it brings an
//! extractor, a filter and a document stage, and publishes apart from the facts.

mod author;
mod epithets;
mod extractor;
mod filter;
mod finder;
pub mod lexicon;
mod opinion;
pub mod screen;
mod wording;

pub use author::AuthorOpinions;
pub use extractor::{KIND, OpinionExtractor, RELATIONS, prepare};
pub use filter::OpinionFilter;
pub use finder::OpinionFinder;
pub use opinion::{Opinion, write_opinions};
