//! Trains and calibrates the documents' model, on the sentence scores of pairs that were held out.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::DocumentModel;
use super::calibration::{DocumentCalibration, Group, HeldOut};
use super::candidates::{Candidate, DocumentScorer, adds_to_sentences, attention_to};
use super::features::{Describer, Feature, Path, View, encode, gather};
use super::gate::Gate;
use super::graph::{DocumentGraph, STATED};
use super::labels::DocumentLabeller;
use super::scores::PairScores;
use super::summary::{DocumentSummary, summary};
use super::verification::{least_verified, verify};
use crate::dataset::align::{Label, Negatives};
use crate::dataset::features::Vocabulary;
use crate::dataset::{Examples, Propensities, Schedule, TrainingSettings};
use crate::ingest::corpus::PackedSection;
use crate::ingest::kb::Kb;
use crate::ml::encoder::EncoderError;
use crate::model::calibration::{DOUBTFUL_COVERAGE, MIN_FACTS_TO_MEASURE};
use crate::model::labels::Labels;
use crate::model::propensity::Correction;
use crate::model::stacker::{Network, NetworkLearner, Start};
use crate::model::{Feedback, Model};
use crate::util::{Draw, Pair, Progress, Ragged, Silent, hash};

const FOLDS: usize = 4;
const EPOCHS: usize = 6;
/// The features are rarer than the stacker's inputs, so they take larger steps.
const STEP_FACTOR: f32 = 1.7;
const EASY_NEGATIVE_RATE: f64 = 0.2;
/// An unrelated pair is in every pass if it has a path, or a sentence gives it a fact with this chance.
const HARD_TRUTH: f32 = 0.2;
const MAX_PAIRS: usize = 150_000;
const MAX_FEATURES: usize = 20_000;
/// A feature must be seen with related pairs in so many sections, so that no document is learned by heart.
const MIN_SECTIONS: usize = 2;
const SECTIONS_AT_ONCE: usize = 16;

/// One pair in one section.
#[derive(Clone, Copy)]
struct Case<'a> {
    graph: &'a DocumentGraph<'a>,
    section: u32,
    places: [usize; 2],
}

struct DocumentTrainer<'a> {
    model: &'a Model,
    cases: &'a [Case<'a>],
    features: &'a Ragged<Feature>,
    examples: Examples<'a>,
}

/// None if there are no documents, or if they give nothing that their sentences do not.
pub fn train(
    model: &Model,
    sections: &[PackedSection],
    kb: &Kb,
    feedback: &Feedback,
    settings: &TrainingSettings,
    progress: &dyn Progress,
) -> Result<Option<(DocumentModel, DocumentSummary)>, EncoderError> {
    // In so sparse a KB, names that merely share a document would pass for facts.
    if sections.is_empty()
        || model.stacking.is_none()
        || model.propensity.coverage < DOUBTFUL_COVERAGE
    {
        return Ok(None);
    }
    progress.step("Reading whole documents", sections.len() as u64);
    let read = |sections| {
        let sections: Vec<&PackedSection> = Vec::from_iter(sections);
        progress.advance(sections.len() as u64);
        DocumentGraph::of_all(&sections, model, kb)
    };
    let graphs = sections.par_chunks(SECTIONS_AT_ONCE).map(read).collect::<Result<Vec<_>, _>>()?;
    let graphs: Vec<DocumentGraph> = graphs.into_iter().flatten().collect();
    let Some(mut documents) = fit(model, &graphs, kb, feedback, progress) else { return Ok(None) };

    let scorer = DocumentScorer { model, documents: &documents, kb };
    let candidates: Vec<Candidate> =
        graphs.par_iter().flat_map_iter(|graph| scorer.candidates(graph)).collect();
    if let Some(verifier) = &settings.verifier {
        documents.least_verified = least_verified(&candidates, verifier.budget / 3);
    }
    documents.correction =
        correction(&DocumentScorer { model, documents: &documents, kb }, &candidates, feedback)?;
    Ok(Some((documents, summary(model, &graphs, &candidates))))
}

fn fit(
    model: &Model,
    graphs: &[DocumentGraph],
    kb: &Kb,
    feedback: &Feedback,
    progress: &dyn Progress,
) -> Option<DocumentModel> {
    let Model { targets, trained_on, .. } = model;
    progress.step("Learning from whole documents", (FOLDS * EPOCHS) as u64);
    let gate = Gate::learn(graphs, model.propensity.coverage);
    let cases_of =
        |(graph, section)| gate.pairs_of(graph).map(move |places| Case { graph, section, places });
    let cases: Vec<Case> = graphs.iter().zip(0..).flat_map(cases_of).take(MAX_PAIRS).collect();
    let pairs: Vec<Pair> = cases.iter().map(|case| case.graph.pair(case.places)).collect();
    let labeller = DocumentLabeller::new(graphs, targets);
    let listed = Ragged::build(cases.len(), &Silent, |case, labels| {
        labeller.label(cases[case].graph, cases[case].places, labels)
    });
    let labels = Labels::of_pairs(&pairs, listed, feedback, targets, &model.exclusions);
    if labels.facts.iter().sum::<u64>() < MIN_FACTS_TO_MEASURE {
        return None;
    }

    let describe = |case: usize, features: &mut Vec<Feature>| {
        let Case { graph, places, .. } = cases[case];
        let [in_text, with_kb] = View::BOTH.map(|view| Path::all(graph, places, view));
        Describer::describe(
            graph,
            places,
            &[(View::Text, &in_text), (View::WithKb, &with_kb)],
            features,
        );
    };
    let related = (0..cases.len()).into_par_iter().filter(|&case| !labels.listed[case].is_empty());
    let sightings = related.flat_map_iter(|case| {
        let (mut features, section) = (Vec::new(), cases[case].section);
        describe(case, &mut features);
        features.into_iter().flat_map(move |feature| feature.keys.map(|key| (key, section)))
    });
    let vocabulary = Vocabulary::select(sightings, MIN_SECTIONS, MAX_FEATURES);
    let features = &Ragged::build(cases.len(), &Silent, |case, features| {
        describe(case, features);
        encode(features, &vocabulary);
    });
    let attention =
        cases.par_iter().zip(&pairs).map(|(case, &pair)| attention_to(case.graph, pair, model, kb));
    let propensities: Propensities = model.propensity.for_losses(attention.collect());
    let examples = labels.examples(&pairs, pairs.len(), &propensities, trained_on.seed, FOLDS);

    let trainer = DocumentTrainer { model, cases: &cases, features, examples };
    let schedule = Schedule::new(
        examples,
        Negatives::new(EASY_NEGATIVE_RATE, examples.seed),
        EPOCHS,
        |case| cases[case].is_hard(),
    );
    let train_fold = |fold| trainer.fit(fold, &schedule, vocabulary.rows(), progress);
    let folds: Vec<Network> = (0..FOLDS).into_par_iter().with_max_len(1).map(train_fold).collect();
    let of_case = |scores: &mut PairScores, case| trainer.held_out(case, &folds, scores);
    let held_out: Vec<HeldOut> = (0..cases.len())
        .into_par_iter()
        .map_init(PairScores::default, of_case)
        .flatten_iter()
        .collect();
    let calibration = DocumentCalibration::fit(&held_out, model)?;
    Some(DocumentModel {
        gate,
        vocabulary,
        folds,
        calibration,
        least_verified: 1.0,
        correction: None,
    })
}

impl Case<'_> {
    fn is_hard(&self) -> bool {
        let [first, second] = self.places.map(|place| &self.graph.entities[place]);
        first.has_path_to(second)
            || first.edges_to(self.places[1]).iter().any(|edge| edge.truth >= HARD_TRUTH)
    }
}

impl DocumentTrainer<'_> {
    fn fit(
        &self,
        fold: usize,
        schedule: &Schedule,
        features: usize,
        progress: &dyn Progress,
    ) -> Network {
        let examples = self.examples;
        let start = Start { rows: 1 + features, random_rows: 1 + features, passed: Vec::new() };
        let mut learner = NetworkLearner::new(
            &start,
            examples.propensities,
            hash::mix(examples.seed, fold as u64),
        );
        let mut inputs = Vec::new();
        for epoch in 0..EPOCHS {
            for (mut visit, _) in schedule.visits(epoch, fold) {
                visit.decay *= STEP_FACTOR;
                let draw = examples.pairs[visit.bag].draw(examples.seed, Draw::View { epoch });
                for reversed in [false, true] {
                    gather(
                        &self.features[visit.bag],
                        View::BOTH[draw as usize % 2],
                        reversed,
                        &mut inputs,
                    );
                    learner.visit(&inputs, examples, visit, reversed);
                }
            }
            progress.advance(1);
        }
        learner.finish()
    }

    /// Every pair calibrates the text's view, since those of new documents have no other.
    fn held_out(&self, index: usize, folds: &[Network], scores: &mut PairScores) -> Vec<HeldOut> {
        let (Case { graph, places, .. }, targets) = (self.cases[index], &self.model.targets);
        let Examples { listed, propensities, .. } = self.examples;
        let mut all = Vec::new();
        for view in View::BOTH.into_iter().filter(|&view| view <= View::of(graph, places)) {
            scores.score(
                &folds[self.examples.fold_of(index)],
                &self.features[index],
                view,
                targets,
            );
            let paths = Path::all(graph, places, view);
            for (label, score) in scores.plausible(targets) {
                if adds_to_sentences(graph, places, label, !paths.is_empty()) {
                    all.push(HeldOut {
                        group: Group::of(graph, places, view, &paths),
                        label,
                        score,
                        propensity: propensities.levels[usize::from(label.target)] as f32
                            * propensities.exposure(index, label),
                        is_listed: listed[index].contains(&label),
                        is_stated: graph.stated_truth(places, label) >= STATED,
                    });
                }
            }
        }
        all
    }
}

/// Holds the probabilities against the inferred facts of the reviewed sample.
fn correction(
    scorer: &DocumentScorer,
    candidates: &[Candidate],
    feedback: &Feedback,
) -> Result<Option<Correction>, EncoderError> {
    let mut verdicts: FxHashMap<(Pair, Label), bool> = FxHashMap::default();
    for ([relation, subject, object], is_right) in &feedback.inferred_sample {
        let (pair, reversed) = Pair::named(subject, object);
        verdicts.extend(
            scorer
                .model
                .targets
                .place(relation)
                .map(|target| ((pair, Label { target, reversed }), *is_right)),
        );
    }
    let key = |candidate: &Candidate| (candidate.graph.pair(candidate.places), candidate.label);
    let mut reviewed: Vec<Candidate> = candidates
        .iter()
        .filter(|candidate| verdicts.contains_key(&key(candidate)))
        .copied()
        .collect();
    verify(scorer, &mut reviewed)?;
    reviewed.sort_by(|a, b| key(a).cmp(&key(b)).then(b.truth.total_cmp(&a.truth)));
    reviewed.dedup_by_key(|candidate| key(candidate));
    let case = |candidate: &Candidate| {
        let propensity =
            candidate.propensity.with_link_chance(scorer.derivation(candidate).link_chance());
        propensity.reviewed(candidate.truth, verdicts[&key(candidate)])
    };
    Ok(Correction::fit(&Vec::from_iter(reviewed.iter().map(case))))
}
