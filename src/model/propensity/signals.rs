//! The signs of how much attention the KB pays to a pair. The pair's own facts are left out.

use super::counts::{Counts, ListedShares, MANY_MENTIONS, Occurrence};
use crate::ingest::kb::Kb;

const MENTION_STEPS: [usize; 5] = [1, 2, 4, 8, MANY_MENTIONS];
pub(super) const SIGNALS: usize = TOPICS.len();

/// What a signal tells of.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Topic {
    /// Whether the KB has the entities at all.
    Known,
    /// How often the corpus mentions the rarer one.
    Mentions,
    /// How many other facts the KB has about them.
    Degree,
    /// The share of their other sure candidates that the KB lists.
    EntityShare,
    /// The same for their document.
    DocumentShare,
    /// The same for their file.
    FileShare,
}

impl Topic {
    /// Whether it may tell of the truth as much as of the coverage.
    pub fn is_prominence(self) -> bool {
        matches!(self, Self::Degree | Self::EntityShare)
    }
}

/// The topic of each of [`Signals::values`].
pub(super) const TOPICS: [Topic; 14] = {
    use Topic::*;
    [
        Known,
        Known,
        Known,
        Mentions,
        Mentions,
        Mentions,
        Mentions,
        Mentions,
        Degree,
        Degree,
        EntityShare,
        EntityShare,
        DocumentShare,
        FileShare,
    ]
};

/// Each array is in the pair's order.
#[derive(Clone, Copy)]
pub(super) struct Signals {
    pub other_facts: [usize; 2],
    pub rarer_mentions: usize,
    pub shares: ListedShares,
}

impl Signals {
    pub fn of(occurrence: &Occurrence, kb: &Kb, counts: &Counts, is_counted: bool) -> Self {
        let entities = occurrence.pair.entities();
        let nodes = entities.map(|entity| kb.node(entity));
        let pair_facts = nodes[0].edges_to(entities[1]).len();
        Self {
            other_facts: nodes.map(|node| node.edges.len() - pair_facts),
            rarer_mentions: counts.rarer_mentions(occurrence, is_counted),
            shares: counts.listed_shares(occurrence),
        }
    }

    /// `reversed` means that the pair's second entity is the subject.
    pub fn values(&self, reversed: bool) -> [f64; SIGNALS] {
        let (subject, object) = (usize::from(reversed), usize::from(!reversed));
        let is_unknown = self.other_facts.map(|facts| facts == 0);
        let mentions = MENTION_STEPS.map(|step| f64::from(self.rarer_mentions <= step));
        let degrees = self.other_facts.map(|facts| libm::log1p(facts as f64));
        [
            is_unknown[subject].into(),
            is_unknown[object].into(),
            (is_unknown[subject] && is_unknown[object]).into(),
            mentions[0],
            mentions[1],
            mentions[2],
            mentions[3],
            mentions[4],
            degrees[subject],
            degrees[object],
            self.shares.entities[subject],
            self.shares.entities[object],
            self.shares.document,
            self.shares.file,
        ]
    }
}
