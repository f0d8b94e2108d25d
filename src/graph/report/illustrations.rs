//! Shows what a relation's scores are made of: its strongest features and its worst errors.

use serde::{Deserialize, Serialize};

use crate::dataset::align::{Bags, Label};
use crate::evaluate::{Decision, precision_by_recall};
use crate::extractors::Reason;
use crate::ingest::kb::Kb;
use crate::model::Model;
use crate::model::prediction::{Evidence, Fact, Scorer};

const FEATURES: usize = 8;
const FACTS_FOR_FEATURES: usize = 40;
const ERRORS: usize = 3;
/// Those that are shown as new facts are dropped later.
const SPARE_ERRORS: usize = super::EXAMPLES_PER_RELATION;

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

impl Illustrations {
    pub fn of(relation: &str, decisions: &[Decision], model: &Model, bags: &Bags, kb: &Kb) -> Self {
        let Some(target) = model.targets.place(relation) else { return Self::default() };
        let (scorer, is_symmetric) =
            (Scorer::new(model, kb), model.targets.all[usize::from(target)].symmetric);
        let find = |own: &Decision| {
            let (pair, reversed) = own.pair();
            Some((bags.find(pair)?, Label { target, reversed }))
        };
        let mistake = |own: &Decision| {
            let (bag, label) = find(own)?;
            let (sentence, mut known) = scorer.best_sentence(bag, label);
            known.retain(|other| model.targets.equivalents(label).all(|own| own != *other));
            let spell = |other: Label| {
                let [subject, object] = other.arrange(bag.names());
                [&model.targets.of(other).relation, subject, object].map(String::from)
            };
            let Decision { subject, object, probability, .. } = own.clone();
            Some(Mistake {
                subject,
                object,
                probability,
                sentence,
                kb_has: known.into_iter().map(spell).collect(),
                published: false,
            })
        };
        let with = |accepted: bool, is_fact: bool| {
            let distinct = decisions.iter().filter(|own| !is_symmetric || own.subject < own.object);
            distinct
                .filter(move |own| (own.accepted, own.is_fact) == (accepted, is_fact))
                .collect::<Vec<_>>()
        };
        let found = with(true, true);
        let spread = found.iter().step_by(found.len().div_ceil(FACTS_FOR_FEATURES).max(1));
        let facts: Vec<_> = spread.filter_map(|own| find(own)).collect();
        let mut wrong = with(true, false);
        wrong.sort_by_cached_key(|own| {
            let [first, second] = own.pair().0.entities();
            kb.node(first).edges_to(second).is_empty()
        });
        // Many are not ranked at all, and the alphabet should not choose among those.
        let mut missed = with(false, true);
        missed.sort_by_cached_key(|own| (own.probability.map(f64::to_bits), own.pair()));
        let classifier = model.ensemble.classifier.as_ref();
        Self {
            curve: precision_by_recall(decisions),
            features: classifier
                .map(|own| own.strongest_features(&facts, FEATURES))
                .unwrap_or_default(),
            false_positives: wrong
                .into_iter()
                .filter_map(mistake)
                .take(ERRORS + SPARE_ERRORS)
                .collect(),
            false_negatives: missed.into_iter().filter_map(mistake).take(ERRORS).collect(),
        }
    }

    /// What a run publishes is a false positive too. It is marked, and not shown a second time.
    pub(super) fn mark_published(&mut self, published: &[Fact], shown: &[Fact]) {
        let is_among = |own: &Mistake, facts: &[Fact]| {
            facts.iter().any(|fact| (&fact.subject, &fact.object) == (&own.subject, &own.object))
        };
        self.false_positives.retain(|own| !is_among(own, shown));
        self.false_positives.truncate(ERRORS);
        self.false_positives.iter_mut().for_each(|own| own.published = is_among(own, published));
    }
}
