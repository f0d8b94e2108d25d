//! Shows what a relation's scores are made of: its strongest features and its worst errors.

use serde::{Deserialize, Serialize};

use crate::dataset::align::{Bags, Label};
use crate::evaluate::{Decision, precision_by_recall};
use crate::extractors::Reason;
use crate::extractors::classifier::Classifier;
use crate::ingest::kb::Kb;
use crate::ml::encoder::EncoderError;
use crate::model::Model;
use crate::model::prediction::{BagScores, Evidence, Fact, Scorer};

pub(super) const EXAMPLES_PER_RELATION: usize = 5;
const FEATURES: usize = 8;
const FACTS_FOR_FEATURES: usize = 40;
const ERRORS: usize = 3;
/// Those that are shown as new facts are dropped later.
const SPARE_ERRORS: usize = EXAMPLES_PER_RELATION;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Illustrations {
    /// Recall, precision and probability.
    pub curve: Vec<[f64; 3]>,
    pub features: Vec<Reason>,
    /// Accepted, though the KB lacks them. Those whose pair it relates in another way come first.
    pub false_positives: Vec<Mistake>,
    /// The KB's facts that got the lowest probabilities.
    pub false_negatives: Vec<Mistake>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Mistake {
    pub subject: String,
    pub object: String,
    pub probability: Option<f64>,
    pub sentence: Evidence,
    /// The KB's other facts about the pair.
    pub kb_has: Vec<[String; 3]>,
    /// Whether the run takes it for a new fact.
    pub published: bool,
}

impl Mistake {
    fn of(decision: &Decision, scores: BagScores, label: Label) -> Self {
        let targets = &scores.model.targets;
        let others = scores
            .known
            .iter()
            .filter(|&&other| targets.equivalents(label).all(|same| same != other));
        let spell = |&other: &Label| {
            let [subject, object] = other.arrange(scores.bag.names());
            [&targets.of(other).relation, subject, object].map(String::from)
        };
        let Decision { subject, object, probability, .. } = decision.clone();
        Self {
            subject,
            object,
            probability,
            sentence: scores.best_sentence(label),
            kb_has: others.map(spell).collect(),
            published: false,
        }
    }
}

impl Illustrations {
    pub fn of(
        relation: &str,
        decisions: &[Decision],
        model: &Model,
        bags: &Bags,
        kb: &Kb,
    ) -> Result<Self, EncoderError> {
        let Some(target) = model.targets.place(relation) else { return Ok(Self::default()) };
        let (scorer, is_symmetric) =
            (Scorer::new(model, kb), model.targets.all[usize::from(target)].symmetric);
        let find = |decision: &Decision| {
            let (pair, reversed) = decision.pair();
            Some((bags.find(pair)?, Label { target, reversed }))
        };
        let mistakes = |decisions: Vec<&Decision>, count: usize| {
            let in_sample =
                decisions.into_iter().filter_map(|decision| Some((decision, find(decision)?)));
            let mistake = |(decision, (bag, label))| {
                scorer.score_one(bag, |scores| Ok(Mistake::of(decision, scores, label)))
            };
            in_sample.take(count).map(mistake).collect::<Result<_, _>>()
        };
        let with = |accepted: bool, is_fact: bool| {
            let distinct = decisions
                .iter()
                .filter(|decision| !is_symmetric || decision.subject < decision.object);
            distinct
                .filter(move |decision| {
                    (decision.accepted, decision.is_fact) == (accepted, is_fact)
                })
                .collect::<Vec<_>>()
        };
        let found = with(true, true);
        let spread = found.iter().step_by(found.len().div_ceil(FACTS_FOR_FEATURES).max(1));
        let facts: Vec<_> = spread.filter_map(|decision| find(decision)).collect();
        let mut wrong = with(true, false);
        wrong.sort_by_cached_key(|decision| {
            let [first, second] = decision.pair().0.entities();
            kb.node(first).edges_to(second).is_empty()
        });
        // Many are not ranked at all, and the alphabet should not choose among those.
        let mut missed = with(false, true);
        missed.sort_by_cached_key(|decision| {
            (decision.probability.map(f64::to_bits), decision.pair())
        });
        let classifier = model.ensemble.find::<Classifier>();
        Ok(Self {
            curve: precision_by_recall(decisions),
            features: classifier
                .map(|(_, classifier)| classifier.strongest_features(&facts, FEATURES))
                .unwrap_or_default(),
            false_positives: mistakes(wrong, ERRORS + SPARE_ERRORS)?,
            false_negatives: mistakes(missed, ERRORS)?,
        })
    }

    /// What a run publishes is a false positive too. It is marked, and not shown a second time.
    pub(super) fn beside_published(mut self, published: &[Fact], shown: &[Fact]) -> Self {
        let is_among = |mistake: &Mistake, facts: &[Fact]| {
            facts
                .iter()
                .any(|fact| (&fact.subject, &fact.object) == (&mistake.subject, &mistake.object))
        };
        self.false_positives.retain(|mistake| !is_among(mistake, shown));
        self.false_positives.truncate(ERRORS);
        self.false_positives
            .iter_mut()
            .for_each(|mistake| mistake.published = is_among(mistake, published));
        self
    }
}
