//! Turns sentences, and what the KB knows of their entities, into hashed features.

mod description;
mod feature;
mod group;
mod hints;
mod kind;
#[cfg(test)]
mod passage_tests;
mod structure;
mod vocabulary;
mod wording;

pub use description::Naming;
pub use feature::Feature;
pub use group::FeatureGroup;
pub use hints::{Hint, Hinter, Sides};
pub use structure::STRUCTURE_FEATURES;
pub use vocabulary::Vocabulary;
pub use wording::{described_features, features, features_outside};
