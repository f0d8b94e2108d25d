//! The ways in which a sentence can fail to be evidence.

use serde::{Deserialize, Serialize};

/// The way in which a sentence stops short of asserting something.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Doubt {
    Negated,
    Denied,
    Rumoured,
    Supposed,
    Planned,
    Questioned,
    /// Said of something else, such as a mention's agent or relative.
    Displaced,
    /// One mention is a judgement of the other.
    Subjective,
    /// A screen sets the sentence aside.
    Screened,
}

impl Doubt {
    /// Those that the sentence's own words cast.
    pub const OF_CUES: [Self; 7] = [
        Self::Negated,
        Self::Denied,
        Self::Rumoured,
        Self::Supposed,
        Self::Planned,
        Self::Questioned,
        Self::Displaced,
    ];

    pub fn name(self) -> &'static str {
        [
            "negated",
            "denied",
            "rumoured",
            "supposed",
            "planned",
            "questioned",
            "displaced",
            "subjective",
            "screened",
        ][self as usize]
    }

    /// Whether it says that the opposite holds.
    pub fn reverses(self) -> bool {
        matches!(self, Self::Negated | Self::Denied)
    }
}
