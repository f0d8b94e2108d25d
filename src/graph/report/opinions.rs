//! What a report says of a run's opinions.

use serde::{Deserialize, Serialize};

use crate::opinions::Opinion;

const EXAMPLES_PER_KIND: usize = 3;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct OpinionReport {
    pub positive: u64,
    pub negative: u64,
    /// Those of the two that a document's author holds.
    pub by_authors: u64,
    /// The surest of each polarity, of entities and of authors.
    pub examples: Vec<Opinion>,
}

impl OpinionReport {
    /// Expects them in the order of [`Opinion::sort`].
    pub fn of(all: &[Opinion]) -> Self {
        let count = |test: fn(&&Opinion) -> bool| all.iter().filter(test).count() as u64;
        let surest = |kind: [bool; 2]| {
            all.iter()
                .filter(move |opinion| [opinion.holder.is_some(), opinion.polarity > 0.0] == kind)
                .take(EXAMPLES_PER_KIND)
        };
        let kinds = [[true, false], [true, true], [false, false], [false, true]];
        Self {
            positive: count(|opinion| opinion.polarity > 0.0),
            negative: count(|opinion| opinion.polarity < 0.0),
            by_authors: count(|opinion| opinion.holder.is_none()),
            examples: kinds.into_iter().flat_map(surest).cloned().collect(),
        }
    }
}
