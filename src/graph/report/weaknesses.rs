//! The relations that do badly, with what to do about each.

use serde::{Deserialize, Serialize};

use super::{RelationReport, Report};
use crate::dataset::align::RelationSummary;
use crate::model::calibration::MIN_FACTS_TO_MEASURE;

/// A relation with a lower F-score against the KB is weak.
const WEAK: f64 = 0.4;
/// With a smaller share of its facts aligned, a relation lacks text and not facts.
const FEW_ALIGNED: f64 = 0.25;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Weakness {
    NoSignal,
    LowPrecision,
    LowRecall,
    FewSentences,
    FewFacts,
}

/// The relations that are weak in one way, those with the most facts first.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct WeakRelations {
    pub weakness: Weakness,
    pub finding: String,
    pub advice: String,
    pub relations: Vec<String>,
}

impl Weakness {
    const ALL: [Self; 5] =
        [Self::NoSignal, Self::LowPrecision, Self::LowRecall, Self::FewSentences, Self::FewFacts];

    fn of(relation: &RelationReport, counts: &RelationSummary) -> Option<Self> {
        let metrics = relation.metrics;
        if !relation.learned {
            None
        } else if !relation.measured {
            let lacks_text = counts.facts >= MIN_FACTS_TO_MEASURE
                && (counts.aligned_facts as f64) < FEW_ALIGNED * counts.facts as f64;
            Some(if lacks_text { Self::FewSentences } else { Self::FewFacts })
        } else if relation.is_silent() {
            Some(Self::NoSignal)
        } else if metrics.f_beta >= WEAK {
            None
        } else if metrics.recall > 0.0 && metrics.precision < WEAK {
            Some(Self::LowPrecision)
        } else {
            Some(Self::LowRecall)
        }
    }

    fn finding(self) -> String {
        match self {
            Self::NoSignal => "The text does not tell their facts from other pairs".into(),
            Self::LowPrecision => "The KB lacks most of what is accepted for them".into(),
            Self::LowRecall => "Most of their known facts are missed".into(),
            Self::FewSentences => "The corpus mentions few of their facts".into(),
            Self::FewFacts => format!(
                "They have under {MIN_FACTS_TO_MEASURE} facts with a sentence, too few to measure"
            ),
        }
    }

    fn advice(self) -> &'static str {
        match self {
            Self::NoSignal => {
                "Read their missed facts below. If those sentences do not state them, add text that does, or leave the relation out with --relations."
            }
            Self::LowPrecision => {
                "Review their new facts. If those are true, the KB is thin there. If they are not, the verdicts teach the next run, and a veto rule stops a wording at once."
            }
            Self::LowRecall => {
                "Read their missed facts below. Write a rule for a wording that recurs, or add text that states them plainly."
            }
            Self::FewSentences => {
                "Add text about their entities, and check that it links them by the KB's ids."
            }
            Self::FewFacts => {
                "Add facts of them to the KB, or mark their candidates right or wrong, or write a rule."
            }
        }
    }
}

impl Report {
    pub(super) fn find_weak_relations(&self) -> Vec<WeakRelations> {
        let mut weak = Vec::new();
        for relation in &self.relations {
            let counts =
                self.alignment.relations.iter().find(|counts| counts.relation == relation.relation);
            let weakness = counts.and_then(|counts| Weakness::of(relation, counts));
            weak.extend(weakness.map(|weakness| (weakness, relation)));
        }
        weak.sort_by_key(|(_, relation)| std::cmp::Reverse(relation.metrics.support));
        let group = |weakness: Weakness| WeakRelations {
            weakness,
            finding: weakness.finding(),
            advice: weakness.advice().into(),
            relations: weak
                .iter()
                .filter(|&&(kind, _)| kind == weakness)
                .map(|(_, relation)| relation.relation.clone())
                .collect(),
        };
        Weakness::ALL.into_iter().map(group).filter(|group| !group.relations.is_empty()).collect()
    }
}
