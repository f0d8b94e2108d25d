//! Trains each fold's stacker on the other folds' held-out text scores.

use rayon::prelude::*;

use super::inputs::{Case, Inputs};
use super::network::Learner;
use super::soft_exclusions::{Cooccurrence, SoftExclusions};
use super::{HeldOut, StackedScores, Stacker};
use crate::dataset::Examples;
use crate::dataset::Schedule;
use crate::dataset::align::{Negatives, Schema, Targets};
use crate::dataset::features::{Hint, Hinter, Sides, Vocabulary};
use crate::extractors::ExtractorKind;
use crate::ml::linear::{prefetch, sigmoid};
use crate::model::ensemble::Score;
use crate::model::exclusions::{Coincidences, Exclusions, ScoredFact};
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

/// What the extractors made of each bag, without having seen it.
pub struct HeldOutScores {
    pub extractors: Vec<ExtractorKind>,
    /// Only those that are evidence.
    pub scores: Ragged<Score>,
    /// How many of its sentences are asserted.
    pub sentences: Vec<usize>,
    /// Whether a rule matches it.
    pub has_rule: Vec<bool>,
}

/// One bag's part of them.
#[derive(Clone, Copy)]
pub struct HeldOutBag<'a> {
    pub scores: &'a [Score],
    pub sentences: usize,
    pub has_rule: bool,
}

impl HeldOutScores {
    pub fn of(&self, bag: usize) -> HeldOutBag<'_> {
        HeldOutBag {
            scores: &self.scores[bag],
            sentences: self.sentences[bag],
            has_rule: self.has_rule[bag],
        }
    }
}

pub struct Trained {
    pub stacker: Stacker,
    pub exclusions: Exclusions,
    /// How each fold scored the pairs that it did not see.
    pub held_out: Vec<HeldOut>,
}

pub fn train(
    texts: &HeldOutScores,
    hinter: &Hinter,
    all_targets: &Targets,
    schema: &Schema,
    examples: Examples,
    progress: &dyn Progress,
) -> Trained {
    let (targets, propensities) = (&all_targets.all[..all_targets.learned], examples.propensities);
    let (scores, bags) = (&texts.scores, examples.pairs);
    progress.step("Weighing text and KB hints", (examples.folds * (EPOCHS + 1)) as u64);
    let is_hard = |bag: usize| {
        let least =
            |score: &Score| if score.extractor == texts.extractors[0] { HARD_SCORE } else { 0.0 };
        scores[bag].iter().any(|score| score.best > least(score))
    };
    let schedule =
        Schedule::new(examples, Negatives::new(EASY_NEGATIVE_RATE, examples.seed), EPOCHS, is_hard);
    let mut hints = Ragged::build(bags.len(), &Silent, |(): &mut (), bag, hints| {
        hinter.hints(examples.pairs[bag], hints);
    });
    let known: Vec<Sides> =
        (0..bags.len()).into_par_iter().map(|bag| Hint::sides(&hints[bag])).collect();
    let sightings = schedule.sample().flat_map_iter(|bag| {
        hints[bag].iter().flat_map(move |hint| hint.features.map(|feature| (feature, bag as u32)))
    });
    let vocabulary = Vocabulary::select(sightings, MIN_PAIRS_PER_HINT, MAX_HINTS);
    let mut stacker = Stacker::new(
        Inputs { targets: targets.len(), extractors: texts.extractors.clone(), hints: vocabulary },
        targets,
    );
    hints = Ragged::build(bags.len(), &Silent, |(): &mut (), bag, encoded| {
        encoded.extend(&hints[bag]);
        stacker.inputs.encode_hints(encoded);
    });
    let case = |bag: usize| Case {
        scores: &scores[bag],
        sentences: texts.sentences[bag],
        hints: &hints[bag],
    };

    let train_fold = |fold: usize| {
        let mut learner =
            Learner::new(&stacker.inputs, propensities, hash::mix(examples.seed, fold as u64));
        let (mut inputs, mut facts) = (Vec::new(), [Vec::new(), Vec::new()]);
        for epoch in 0..EPOCHS {
            for (visit, next) in schedule.visits(epoch, fold) {
                prefetch(&scores[next]);
                prefetch(&hints[next]);
                let shown =
                    draw_view(examples.pairs[visit.bag].draw(examples.seed, Draw::View { epoch }));
                let shown = shown.within(known[visit.bag]);
                for reversed in [false, true] {
                    stacker.inputs.gather(case(visit.bag), shown, reversed, &mut inputs);
                    let both = [&examples.labels[visit.bag], examples.negatives_in(visit)];
                    for (targets, labels) in facts.iter_mut().zip(both) {
                        let own = labels.iter().filter(|label| label.reversed == reversed);
                        targets.clear();
                        targets.extend(own.map(|label| usize::from(label.target)));
                    }
                    let pair = examples.pair_factors(visit.bag)[usize::from(reversed)];
                    learner.learn(&inputs, &facts, pair, visit);
                }
            }
            progress.advance(1);
        }
        let network = learner.finish();
        let (mut held_out, mut stacked) = (HeldOut::new(targets.len()), StackedScores::default());
        let (mut together, mut coincidences) =
            (Cooccurrence::new(targets.len()), Coincidences::default());
        for bag in (0..examples.sampled).filter(|&bag| examples.fold_of(bag) == fold) {
            let (facts, exposure) =
                (&examples.listed[bag], |label| propensities.exposure(bag, label));
            for shown in views_to_calibrate(known[bag], examples.pairs[bag].key()) {
                stacker.score(std::slice::from_ref(&network), case(bag), shown, &mut stacked);
                held_out.record(shown.count(), &stacked, facts, exposure);
            }
            // The last view was the one that extraction takes.
            held_out.record_actual(&stacked, facts, all_targets);
            if !facts.is_empty() {
                let predictions = || {
                    stacked.scores().map(|(label, score)| ScoredFact {
                        label,
                        truth: sigmoid(score).into(),
                        propensity: propensities.levels[usize::from(label.target)]
                            * f64::from(exposure(label)),
                        is_listed: facts.contains(&label),
                    })
                };
                let chance_of_listing = |fact: ScoredFact| {
                    (
                        fact.label,
                        fact.truth * f64::from(propensities.in_loss(bag, fact.label, false)),
                    )
                };
                together.record(facts, predictions().map(chance_of_listing));
                coincidences.record(predictions());
            }
        }
        progress.advance(1);
        (network, (held_out, (together, coincidences)))
    };
    let (folds, (held_out, (together, coincidences))): (_, (_, (Vec<_>, Vec<_>))) =
        (0..examples.folds).into_par_iter().with_max_len(1).map(train_fold).unzip();
    stacker.folds = folds;
    stacker.soft_exclusions = SoftExclusions::find(&together);
    Trained { stacker, exclusions: Exclusions::learn(&coincidences, all_targets, schema), held_out }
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
