//! Reads who thinks what of whom from a lexicon and the order of the words.

pub mod acts;
pub mod claims;
pub mod distance;
pub mod judgements;
mod parties;
mod stance;

pub use parties::Parties;
pub use stance::Stance;
