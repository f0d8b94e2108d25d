//! The propensity of a fact: the chance that the KB would list it if it were true.
//!
//! A fact that is true with chance `q` is listed with chance `q × c`. The extractors learn `q` from
//! what the text says. The propensity `c` is a level for each relation, which calibration finds,
//! times the [`Attention`] that the KB pays to such a pair.

mod attention;
mod correction;
mod counts;
mod fact;
mod regression;
mod signals;
mod survey;

use serde::{Deserialize, Serialize};

use crate::dataset::align::Label;
use crate::dataset::{Propensities, exposure};
use crate::ingest::corpus;
use crate::ingest::kb::Kb;

pub use attention::{Attention, PairAttention};
pub use correction::{Correction, MIN_TO_CORRECT, Reviewed};
pub use counts::Occurrence;
pub use fact::{FactPropensity, WORTH_A_REVIEW};
pub use survey::{Candidate, CoverageGroup, CoverageSurvey};

/// A pair is scored with the KB's hints on none, one or both of its entities.
pub const VIEWS: usize = 3;

#[derive(Default, Serialize, Deserialize)]
pub struct Propensity {
    /// None if all pairs are covered alike.
    pub attention: Option<Attention>,
    /// For each learned relation.
    pub relations: Vec<RelationCoverage>,
    /// The share of all true stated facts that the KB has.
    pub coverage: f64,
    /// The least propensity of a further fact about a pair that the KB relates already.
    pub of_related_pairs: f64,
    /// The standard deviation of the estimated levels, as a share of them.
    pub level_error: f64,
    pub correction: Option<Correction>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct RelationCoverage {
    /// The propensity of its best-covered pairs, in each view.
    pub levels: [f64; VIEWS],
    /// Multiplies the attention, where a given coverage is more than the attention allows.
    pub stretch: f64,
    /// The share of its true stated facts that the KB has.
    pub coverage: f64,
    pub source: Source,
}

/// Where a relation's level comes from.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Source {
    Settings,
    Measured,
    /// The relation has too few facts, so the other relations stand in for it.
    Borrowed,
}

impl Propensity {
    /// The attention to a pair in each of its orders. `is_counted` says that training saw the bag.
    pub fn attention_to(
        &self,
        occurrence: &Occurrence,
        kb: &Kb,
        is_counted: bool,
    ) -> [PairAttention; 2] {
        match &self.attention {
            Some(attention) => attention.to(occurrence, kb, is_counted),
            None => [PairAttention::FULL; 2],
        }
    }

    /// Whether training saw a document.
    pub fn has_counted(&self, source: corpus::Source<&str>) -> bool {
        self.attention.as_ref().is_some_and(|attention| attention.counts.has_document(source))
    }

    /// For training a further model on pairs with this attention.
    pub fn for_losses(&self, attention: Vec<[PairAttention; 2]>) -> Propensities {
        let shares: Vec<[f32; 2]> =
            attention.into_iter().map(|orders| orders.map(|order| order.share as f32)).collect();
        let evenness =
            shares.iter().map(|shares| f64::from(shares[0])).sum::<f64>() / shares.len() as f64;
        let mut propensities = Propensities::by_attention(shares, evenness, self.relations.len());
        for (target, relation) in self.relations.iter().enumerate() {
            propensities.levels[target] = relation.levels[0];
            propensities.stretches[target] = relation.stretch;
            propensities.is_complete[target] = relation.coverage == 1.0;
        }
        // A KB that has one fact about a pair often lacks those that follow from it.
        propensities.of_related_pairs = (self.of_related_pairs * self.coverage.sqrt()) as f32;
        propensities
    }

    /// For each learned relation, whether the settings give its coverage.
    pub fn are_given(&self) -> Vec<bool> {
        self.relations.iter().map(|relation| relation.source == Source::Settings).collect()
    }

    /// None if the relation is not learned. `is_related` says that the KB has another fact about the pair.
    pub fn of(
        &self,
        label: Label,
        view: usize,
        attention: PairAttention,
        is_related: bool,
    ) -> Option<FactPropensity> {
        let relation = self.relations.get(usize::from(label.target))?;
        let level = relation.levels[view];
        let share = exposure(attention.share, relation.stretch);
        let least = if is_related { self.of_related_pairs } else { 0.0 };
        let is_given = relation.source == Source::Settings;
        Some(FactPropensity {
            chance: least.max(level * share),
            is_raised: least > level * share,
            obscurity: attention.obscurity,
            level_error: if is_given { 0.0 } else { self.level_error },
            correction: if is_given { None } else { self.correction },
            link_chance: 1.0,
        })
    }

    /// Whether its relation's level is measured or given. The claims for any other bring their own.
    pub fn is_known(&self, label: Label) -> bool {
        self.source(label).is_some_and(|source| source != Source::Borrowed)
    }

    /// None if the relation is not learned.
    pub fn source(&self, label: Label) -> Option<Source> {
        self.relations.get(usize::from(label.target)).map(|relation| relation.source)
    }

    /// One relation's coverage, as reviews have corrected it.
    pub fn coverage_of(&self, target: usize) -> f64 {
        self.corrected_for(target, self.relations[target].coverage)
    }

    fn corrected_for(&self, target: usize, coverage: f64) -> f64 {
        let is_given = self.relations[target].source == Source::Settings;
        if is_given { coverage } else { self.corrected(coverage) }
    }

    /// An estimated coverage, as reviews have corrected it.
    pub fn corrected(&self, coverage: f64) -> f64 {
        self.correction.map_or(coverage, |correction| correction.of_coverage(coverage))
    }
}
