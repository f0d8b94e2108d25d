//! The kinds of names, and evidence for each.

use std::ops::AddAssign;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Kind {
    #[serde(rename = "PER")]
    Person,
    #[serde(rename = "LOC")]
    Place,
    #[serde(rename = "ORG")]
    Organisation,
    #[serde(rename = "MISC")]
    Other,
}

impl Kind {
    pub const ALL: [Self; 4] = [Self::Person, Self::Place, Self::Organisation, Self::Other];

    /// As CoNLL spells it.
    pub fn name(self) -> &'static str {
        ["PER", "LOC", "ORG", "MISC"][self as usize]
    }

    /// By a tagger's or a corpus's type, such as `PERSON` or `corporation`.
    pub fn named(name: &str) -> Self {
        match name.get(..3).unwrap_or_default().to_ascii_lowercase().as_str() {
            "per" => Self::Person,
            "loc" | "gpe" | "fac" => Self::Place,
            "org" | "cor" | "gro" => Self::Organisation,
            _ => Self::Other,
        }
    }
}

/// Log-odds, in the order of [`Kind::ALL`].
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct KindScores(pub [f32; 4]);

impl KindScores {
    pub fn of(kind: Kind, weight: f32) -> Self {
        let mut scores = Self::default();
        scores.add(kind, weight);
        scores
    }

    pub fn add(&mut self, kind: Kind, weight: f32) {
        self.0[kind as usize] += weight;
    }

    pub fn times(self, factor: f32) -> Self {
        Self(self.0.map(|score| score * factor))
    }

    /// Without any evidence, that is [`Kind::Other`].
    pub fn best(self) -> Kind {
        Kind::ALL
            .into_iter()
            .max_by(|&a, &b| self.0[a as usize].total_cmp(&self.0[b as usize]))
            .unwrap_or(Kind::Other)
    }

    /// How far a kind is ahead of the best of the others.
    pub fn lead(self, kind: Kind) -> f32 {
        let others = Kind::ALL.into_iter().filter(|&other| other != kind);
        self.0[kind as usize] - others.map(|other| self.0[other as usize]).fold(f32::MIN, f32::max)
    }
}

impl AddAssign for KindScores {
    fn add_assign(&mut self, other: Self) {
        self.0.iter_mut().zip(other.0).for_each(|(sum, score)| *sum += score);
    }
}
