//! The holder and the target of a possible opinion.

use std::ops::Range;

use crate::ingest::corpus::Passage;

/// The tokens of the two mentions.
pub struct Parties {
    pub holder: Range<usize>,
    pub target: Range<usize>,
}

impl Parties {
    pub fn of(passage: &Passage, holder_side: usize) -> Self {
        let [holder, target] =
            [holder_side, 1 - holder_side].map(|side| passage.mentions[side].clone());
        Self { holder, target }
    }
}
