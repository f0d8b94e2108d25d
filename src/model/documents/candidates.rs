//! Scores the pairs of a document, and gives the likely facts their probabilities.

use super::DocumentModel;
use super::calibration::Group;
use super::derivation::Derivation;
use super::features::{Describer, Path, View, encode};
use super::graph::{DocumentGraph, STATED};
use super::scores::PairScores;
use super::verification::verify;
use crate::dataset::align::Label;
use crate::ingest::corpus::PackedSection;
use crate::ingest::kb::Kb;
use crate::ml::encoder::EncoderError;
use crate::model::Model;
use crate::model::calibration::{ProbabilityKind, least_to_publish};
use crate::model::prediction::{Fact, Selection, kb_objection};
use crate::model::propensity::{FactPropensity, Occurrence, PairAttention, WORTH_A_REVIEW};
use crate::util::{Pair, literal_parts};

/// A path is a fact's premise if the fact's log-odds lose this much without it.
const NOTABLE_LOSS: f32 = 0.3;
/// No more of a pair's paths are tried for that.
const MAX_PATHS_TRIED: usize = 12;
/// A lower chance of being true is not worth the evidence.
const LEAST_TRUTH: f64 = 0.1;
const SECTIONS_AT_ONCE: usize = 16;

/// A possible fact of a section.
#[derive(Clone, Copy)]
pub(super) struct Candidate<'a> {
    pub graph: &'a DocumentGraph<'a>,
    pub places: [usize; 2],
    pub label: Label,
    pub truth: f64,
    pub propensity: FactPropensity,
    pub is_listed: bool,
    pub view: View,
}

/// A fact that one sentence states is left to the stacker, unless a path adds to it.
pub(super) fn adds_to_sentences(
    graph: &DocumentGraph,
    places: [usize; 2],
    label: Label,
    has_path: bool,
) -> bool {
    has_path || graph.stated_truth(places, label) < STATED
}

/// In each order of the pair.
pub(super) fn attention_to(
    graph: &DocumentGraph,
    pair: Pair,
    model: &Model,
    kb: &Kb,
) -> [PairAttention; 2] {
    let is_counted = model.propensity.has_counted(graph.section.source);
    model.propensity.attention_to(
        &Occurrence::new(pair, 1, [graph.section.source].into_iter()),
        kb,
        is_counted,
    )
}

/// Applies one model, with one KB, to any sections.
pub struct DocumentScorer<'a> {
    pub(super) model: &'a Model,
    pub(super) documents: &'a DocumentModel,
    pub(super) kb: &'a Kb,
}

impl<'a> DocumentScorer<'a> {
    /// None if the model infers nothing.
    pub fn new(model: &'a Model, kb: &'a Kb) -> Option<Self> {
        Some(Self { model, documents: model.documents.as_ref()?, kb })
    }

    /// The inferred facts of each section. `least_published` replaces the threshold for new facts.
    pub fn select(
        &self,
        sections: &[&PackedSection],
        selection: Selection,
        least_published: Option<f64>,
    ) -> Result<Vec<Vec<Fact>>, EncoderError> {
        let threshold = match selection.kind() {
            ProbabilityKind::ByText => 0.5,
            ProbabilityKind::GivenUnlisted => {
                least_published.unwrap_or(least_to_publish(self.model.beta))
            }
        };
        let mut facts = Vec::new();
        for sections in sections.chunks(SECTIONS_AT_ONCE) {
            for graph in &DocumentGraph::of_all(sections, self.model, self.kb)? {
                let mut candidates = self.candidates(graph);
                candidates.retain(|candidate| {
                    matches!(selection, Selection::Blind)
                        || !candidate.is_listed && !self.is_contested(candidate)
                });
                verify(self, &mut candidates)?;
                let fact = |candidate: &Candidate| self.fact(candidate, selection, threshold);
                facts.push(candidates.iter().filter_map(fact).collect());
            }
        }
        Ok(facts)
    }

    fn score(
        &self,
        graph: &DocumentGraph,
        places: [usize; 2],
        view: View,
        paths: &[Path],
        scores: &mut PairScores,
    ) {
        let DocumentModel { vocabulary, folds, .. } = self.documents;
        let mut features = Vec::with_capacity(64);
        Describer::describe(graph, places, &[(view, paths)], &mut features);
        encode(&mut features, vocabulary);
        let fold = graph.pair(places).fold(self.model.trained_on.seed, folds.len());
        scores.score(&folds[fold], &features, view, &self.model.targets);
    }

    /// Those that the KB has among them.
    pub(super) fn candidates<'g>(&self, graph: &'g DocumentGraph) -> Vec<Candidate<'g>> {
        let Model { targets, propensity, .. } = self.model;
        let (mut candidates, mut scores) = (Vec::new(), PairScores::default());
        for places in self.documents.gate.pairs_of(graph) {
            let view = View::of(graph, places);
            let paths = Path::all(graph, places, view);
            self.score(graph, places, view, &paths, &mut scores);
            let (group, mut attention) = (Group::of(graph, places, view, &paths), None);
            for (label, score) in scores.plausible(targets) {
                let least = targets.least_equivalent(label);
                let Some(truth) = self.documents.calibration.truth(group, least.target, score)
                else {
                    continue;
                };
                if truth < LEAST_TRUTH
                    || !adds_to_sentences(graph, places, label, !paths.is_empty())
                {
                    continue;
                }
                let attention = *attention.get_or_insert_with(|| {
                    attention_to(graph, graph.pair(places), self.model, self.kb)
                });
                let known: Vec<Label> = graph.listed(places).collect();

                let of_fact = PairAttention::for_fact(attention, least, targets);
                let Some(propensity) =
                    propensity.of(least, 0, of_fact, targets.has_other_fact(&known, label))
                else {
                    continue;
                };
                let propensity = propensity.corrected_by(self.documents.correction);
                let is_listed = known.contains(&label);
                candidates.push(Candidate {
                    graph,
                    places,
                    label,
                    truth,
                    propensity,
                    is_listed,
                    view,
                });
            }
        }
        let is_outdone = |candidate: &Candidate, same_pair: &[Candidate]| {
            self.model.exclusions.of(candidate.label).any(|rival| {
                let of_rival =
                    same_pair.iter().filter(|other| other.label == rival).map(|other| other.truth);
                of_rival.fold(graph.stated_truth(candidate.places, rival).into(), f64::max)
                    >= candidate.truth
            })
        };
        let by_pair = candidates.chunk_by(|a, b| a.places == b.places);
        by_pair
            .flat_map(|same| same.iter().filter(|candidate| !is_outdone(candidate, same)))
            .copied()
            .collect()
    }

    /// Whether the schema or the KB objects. No sentence states it, so it is not listed as a conflict.
    fn is_contested(&self, &Candidate { graph, places, label, .. }: &Candidate) -> bool {
        let targets = &self.model.targets;
        let entities = places.map(|place| &graph.entities[place]);
        let has_wrong_type = |same: Label| {
            let [subject, object] = same.arrange(entities);
            targets.of(same).types.iter().zip([(subject, object), (object, subject)]).any(
                |(allowed, (entity, partner))| {
                    let typed = entity.mentions.iter().map(|mention| {
                        graph
                            .link(mention)
                            .typed(graph.section.sentences[mention.sentence].text, partner.name)
                    });
                    let fits = typed.flat_map(|mention| {
                        allowed.iter().filter_map(move |kind| kind.fits(mention, self.kb))
                    });
                    fits.max() == Some(false)
                },
            )
        };
        let known: Vec<Label> = graph.listed(places).collect();
        targets.equivalents(label).any(has_wrong_type)
            || kb_objection(self.model, self.kb, &known, label, entities.map(|entity| entity.name))
                .is_some()
    }

    /// By a path that matters to it, if one does. The KB's steps are the surest premises.
    pub(super) fn derivation<'g>(&self, candidate: &Candidate<'g>) -> Derivation<'g> {
        let &Candidate { graph, places, label, view, .. } = candidate;
        let (paths, mut scores) = (Path::all(graph, places, view), PairScores::default());
        let mut score_with = |paths: &[Path]| {
            self.score(graph, places, view, paths, &mut scores);
            scores.of(label, &self.model.targets)
        };
        let mut premise = None;
        if !paths.is_empty() {
            let (whole, mut best_rank) = (score_with(&paths), (0, NOTABLE_LOSS));
            for (index, path) in paths.iter().enumerate().take(MAX_PATHS_TRIED) {
                if paths[..index].iter().any(|stronger| stronger.roles() == path.roles()) {
                    continue;
                }
                let others: Vec<Path> =
                    paths.iter().copied().filter(|other| other.roles() != path.roles()).collect();
                let loss = whole - score_with(&others);
                let rank = (path.0.iter().filter(|step| step.is_listed).count(), loss);
                if loss > NOTABLE_LOSS && rank > best_rank {
                    (premise, best_rank) = (Some(*path), rank);
                }
            }
        }
        Derivation::new(graph, places, label, premise)
    }

    fn fact(&self, candidate: &Candidate, selection: Selection, threshold: f64) -> Option<Fact> {
        let &Candidate { graph, places, label, truth, propensity, .. } = candidate;
        let [subject, object] = label.arrange(places.map(|place| graph.entities[place].name));
        let is_new_fact = selection.kind() == ProbabilityKind::GivenUnlisted;
        let is_wanted = |propensity: FactPropensity| {
            let probability = propensity.probability(truth, selection.kind());
            probability >= threshold
                || selection.takes(probability)
                || is_new_fact && truth.min(probability * 2.0) >= WORTH_A_REVIEW
        };
        if !is_wanted(propensity) || literal_parts(subject).is_some() {
            return None;
        }
        let derivation = self.derivation(candidate);
        let propensity = propensity.with_link_chance(derivation.link_chance());
        let probability = propensity.probability(truth, selection.kind());
        is_wanted(propensity).then(|| Fact {
            relation: self.model.targets.of(label).relation.clone(),
            subject: subject.into(),
            object: object.into(),
            probability,
            probability_range: is_new_fact.then(|| propensity.range(probability)),
            accepted: probability >= threshold,
            threshold: Some(threshold),
            kb_coverage: propensity.chance(),
            inferred: true,
            premises: derivation.premises(&self.model.targets),
            evidence: if selection.has_evidence() { derivation.evidence() } else { Vec::new() },
            dates: Vec::from_iter(
                Some(graph.section.source.date).filter(|date| !date.is_empty()).map(String::from),
            ),
            ..Fact::default()
        })
    }
}
