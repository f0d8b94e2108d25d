//! The groups of features that can be left out.

use std::fmt;

use clap::ValueEnum;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum FeatureGroup {
    /// Single words between the mentions
    Words,
    /// Runs of words between the mentions
    Phrases,
    /// How far apart the mentions are
    Distance,
    /// The words before and after the mentions
    Context,
    /// The mentions' own words and shapes
    Mentions,
    /// The mentions' types, alone and with the words between them
    Types,
    /// Parts of speech, where the corpus has them
    Tags,
    /// What the KB knows of the two entities
    Hints,
    /// The phrases that the mentions lie in, and what those hang on
    Structure,
}

impl fmt::Display for FeatureGroup {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(self.to_possible_value().expect("none is skipped").get_name())
    }
}
