//! Trains each fold's stacker on the other folds' held-out text scores.

use rayon::prelude::*;

use super::inputs::{Case, InputLayout};
use super::network::{Network, NetworkLearner};
use super::soft_exclusions::{Cooccurrence, SoftExclusions};
use super::{ScoreHistograms, StackedScores, Stacker};
use crate::dataset::align::{Negatives, Targets};
use crate::dataset::features::{Hint, Hinter, Sides, Vocabulary};
use crate::dataset::{Examples, Schedule};
use crate::extractors::Score;
use crate::ml::linear::{prefetch, sigmoid};
use crate::model::ensemble::Ensemble;
use crate::model::exclusions::{Coincidences, ScoredFact};
use crate::model::held_out::HeldOutScores;
use crate::util::{Draw, Progress, Ragged, Silent, hash};

const EPOCHS: usize = 6;
/// An unrelated pair is a hard negative, and is in every pass, if the first extractor scores it above
/// this or another believes it.
const HARD_SCORE: f32 = -4.0;
const EASY_NEGATIVE_RATE: f64 = 0.2;
const MAX_HINTS: usize = 20_000;
const MIN_PAIRS_PER_HINT: usize = 3;
/// Each visit shows the hints of some entities only, so that the model also works for new ones.
const VIEW_SHARES: [(Sides, f64); 4] =
    [(Sides::BOTH, 0.45), (Sides::NONE, 0.25), (Sides::FIRST, 0.15), (Sides::SECOND, 0.15)];

pub struct TrainedStacker {
    pub stacker: Stacker,
    /// How each fold scored the pairs that it did not see.
    pub histograms: Vec<ScoreHistograms>,
    pub coincidences: Vec<Coincidences>,
}

/// What one fold's network made of the pairs that it did not see.
struct FoldResults {
    histograms: ScoreHistograms,
    cooccurrence: Cooccurrence,
    coincidences: Coincidences,
}

struct StackerTrainer<'a> {
    /// It has its layout, and no networks yet.
    untrained: &'a Stacker,
    held_out: &'a HeldOutScores,
    /// For each bag, its hints as rows, and the entities that they are about.
    hints: Ragged<Hint>,
    hinted: Vec<Sides>,
    examples: Examples<'a>,
    targets: &'a Targets,
}

pub fn train(
    ensemble: &Ensemble,
    held_out: &HeldOutScores,
    hinter: &Hinter,
    targets: &Targets,
    examples: Examples,
    progress: &dyn Progress,
) -> TrainedStacker {
    let bags = examples.pairs.len();
    progress.step("Weighing text and KB hints", (examples.folds * (EPOCHS + 1)) as u64);
    let is_hard = |bag: usize| {
        let least = |score: &Score| if score.extractor == 0 { HARD_SCORE } else { 0.0 };
        held_out.scores[bag].iter().any(|score| score.best > least(score))
    };
    let schedule =
        Schedule::new(examples, Negatives::new(EASY_NEGATIVE_RATE, examples.seed), EPOCHS, is_hard);

    let hashed =
        Ragged::build(bags, &Silent, |bag, hints| hinter.hints(examples.pairs[bag], hints));
    let hinted = (0..bags).into_par_iter().map(|bag| Hint::sides(&hashed[bag])).collect();
    let sightings = schedule.sample().flat_map_iter(|bag| {
        hashed[bag].iter().flat_map(move |hint| hint.features.map(|feature| (feature, bag as u32)))
    });
    let inputs = InputLayout {
        targets: targets.learned,
        extractors: ensemble.extractors.len(),
        hints: Vocabulary::select(sightings, MIN_PAIRS_PER_HINT, MAX_HINTS),
    };
    let hints = Ragged::build(bags, &Silent, |bag, encoded| {
        encoded.extend(&hashed[bag]);
        inputs.encode_hints(encoded);
    });
    drop(hashed);

    let symmetric = targets.all[..targets.learned].iter().map(|target| target.symmetric).collect();
    let untrained = Stacker {
        inputs,
        folds: Vec::new(),
        symmetric,
        soft_exclusions: SoftExclusions::default(),
    };
    let trainer =
        StackerTrainer { untrained: &untrained, held_out, hints, hinted, examples, targets };
    let is_passed = |&place: &usize| place == 0 || ensemble.extractors[place].kind().is_statistical;
    let passed: Vec<usize> = (0..ensemble.extractors.len()).filter(is_passed).collect();
    let train_fold = |fold: usize| {
        let network = trainer.fit(fold, &schedule, &passed, progress);
        let results = trainer.score_held_out(fold, &network);
        progress.advance(1);
        (network, results)
    };
    let (folds, results): (_, Vec<FoldResults>) =
        (0..examples.folds).into_par_iter().with_max_len(1).map(train_fold).unzip();

    let (mut histograms, mut cooccurrences, mut coincidences) =
        (Vec::new(), Vec::new(), Vec::new());
    for fold in results {
        histograms.push(fold.histograms);
        cooccurrences.push(fold.cooccurrence);
        coincidences.push(fold.coincidences);
    }
    let stacker =
        Stacker { folds, soft_exclusions: SoftExclusions::find(&cooccurrences), ..untrained };
    TrainedStacker { stacker, histograms, coincidences }
}

impl StackerTrainer<'_> {
    fn case(&self, bag: usize) -> Case<'_> {
        Case {
            scores: &self.held_out.scores[bag],
            sentences: self.held_out.asserted[bag],
            hints: &self.hints[bag],
        }
    }

    fn fit(
        &self,
        fold: usize,
        schedule: &Schedule,
        passed: &[usize],
        progress: &dyn Progress,
    ) -> Network {
        let (examples, layout) = (self.examples, &self.untrained.inputs);
        let mut learner = NetworkLearner::new(
            &layout.start(passed),
            examples.propensities,
            hash::mix(examples.seed, fold as u64),
        );
        let mut inputs = Vec::new();
        for epoch in 0..EPOCHS {
            for (visit, next) in schedule.visits(epoch, fold) {
                prefetch(&self.held_out.scores[next]);
                prefetch(&self.hints[next]);
                let shown =
                    draw_view(examples.pairs[visit.bag].draw(examples.seed, Draw::View { epoch }));
                let shown = shown.within(self.hinted[visit.bag]);
                for reversed in [false, true] {
                    layout.gather(self.case(visit.bag), shown, reversed, &mut inputs);
                    learner.visit(&inputs, examples, visit, reversed);
                }
            }
            progress.advance(1);
        }
        learner.finish()
    }

    fn score_held_out(&self, fold: usize, network: &Network) -> FoldResults {
        let Examples { pairs, listed, propensities, sampled, .. } = self.examples;
        let mut histograms = ScoreHistograms::new(self.targets.learned);
        let mut cooccurrence = Cooccurrence::new(self.targets.learned);
        let mut coincidences = Coincidences::default();
        let mut stacked = StackedScores::default();
        for bag in (0..sampled).filter(|&bag| self.examples.fold_of(bag) == fold) {
            let facts = &listed[bag];
            let exposure = |label| propensities.exposure(bag, label);
            for shown in views_to_calibrate(self.hinted[bag], pairs[bag].key()) {
                self.untrained.score(
                    std::slice::from_ref(network),
                    self.case(bag),
                    shown,
                    &mut stacked,
                );
                histograms.record(shown.count(), &stacked, facts, exposure);
            }
            // The last view was the one that extraction takes.
            histograms.record_actual(&stacked, facts, self.targets);
            if facts.is_empty() {
                continue;
            }
            let scored = || {
                stacked.scores().map(|(label, score)| ScoredFact {
                    label,
                    truth: sigmoid(score).into(),
                    propensity: propensities.levels[usize::from(label.target)]
                        * f64::from(exposure(label)),
                    is_listed: facts.contains(&label),
                })
            };
            let chance_of_listing = |fact: ScoredFact| {
                (fact.label, fact.truth * f64::from(propensities.in_loss(bag, fact.label, false)))
            };
            cooccurrence.record(facts, scored().map(chance_of_listing));
            coincidences.record(scored());
        }
        FoldResults { histograms, cooccurrence, coincidences }
    }
}

fn draw_view(draw: u64) -> Sides {
    let mut left = hash::unit(draw);
    let drawn = VIEW_SHARES.into_iter().find(|(_, share)| {
        left -= share;
        left < 0.0
    });
    drawn.map_or(Sides::BOTH, |(sides, _)| sides)
}

/// No hints, those of one entity, and those of both, as far as the KB has them.
fn views_to_calibrate(known: Sides, coin: u64) -> impl Iterator<Item = Sides> {
    let one =
        if known != Sides::BOTH { known } else { [Sides::FIRST, Sides::SECOND][coin as usize % 2] };
    [Sides::NONE, one, Sides::BOTH].into_iter().take(known.count() + 1)
}
