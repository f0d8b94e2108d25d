//! Takes labelled bags through the classifier, the fusion and the calibration.

use serde::{Deserialize, Serialize};

use super::{Model, TrainingSettings};
use crate::align::{Bags, Labeller, Negatives, Target};
use crate::base::{Progress, Ragged, Silent};
use crate::calibrate::{Calibration, MIN_FACTS_TO_MEASURE, rough_coverage};
use crate::classifier::{SCORE_FLOOR, Trainer};
use crate::evaluate::Evaluation;
use crate::features::Hinter;
use crate::fuse::{self, HeldOut, Histogram};
use crate::kb::Kb;
use crate::learn::{Examples, Schedule};

const PILOT_FOLDS: usize = 2;

/// How a model was trained, and how well it did.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Training {
    pub sentences: usize,
    pub folds: usize,
    pub epochs: usize,
    pub negative_rate: f64,
    /// For each target, whether it has enough facts for its figures to mean something.
    pub measured: Vec<bool>,
    pub evaluation: Evaluation,
}

/// Trains a model for `targets`, of which there must be at least one.
pub fn train(
    bags: &Bags,
    kb: &Kb,
    targets: Vec<Target>,
    settings: &TrainingSettings,
    progress: &dyn Progress,
) -> (Model, Training) {
    let labeller = Labeller::new(kb, &targets);
    let labels = Ragged::build(bags.len(), &Silent, |(): &mut (), bag, labels| {
        labeller.label(bags.pairs()[bag], labels)
    });
    let related = (0..bags.len()).filter(|&bag| !labels[bag].is_empty()).count();
    let negative_rate = settings
        .negative_rate
        .unwrap_or_else(|| Negatives::default_rate(related, bags.len() - related));
    let negatives = Negatives::new(negative_rate, settings.seed);
    let (folds, epochs) =
        (settings.folds_for(bags.sentence_count()), settings.epochs_for(bags.sentence_count()));
    let examples = Examples { pairs: bags.pairs(), labels: &labels, seed: settings.seed, folds };
    let schedule = Schedule::new(examples, negatives, epochs, |_| false);

    let trainer = Trainer::new(bags, targets.len(), &schedule, progress);
    let coverage = match settings.kb_coverage {
        Some(given) => vec![given; targets.len()],
        None => pilot_coverage(&trainer, targets.len(), examples, negatives, epochs, progress),
    };
    let own: Vec<_> = targets
        .iter()
        .map(|target| settings.relation_coverage.get(&target.relation).copied())
        .collect();
    let coverage: Vec<f64> =
        own.iter().zip(coverage).map(|(own, rough)| own.unwrap_or(rough)).collect();
    progress.step("Training the classifiers", (folds * epochs) as u64);
    let fit = trainer.fit(examples, &schedule, &coverage, progress);
    let (classifier, scores) = trainer.finish(fit);
    let (fusion, held_out) =
        fuse::train(bags, &scores, &Hinter::new(kb), &targets, examples, &coverage, progress);

    progress.step("Calibrating", 0);
    let all = HeldOut::sum(&held_out.iter().collect::<Vec<_>>());
    let calibration = Calibration::fit(&all, settings.kb_coverage, &own, settings.beta);
    let measured: Vec<bool> =
        all.eligible[0].iter().map(|own| own.facts() >= MIN_FACTS_TO_MEASURE).collect();
    let evaluation = Evaluation::cross_fitted(&held_out, &calibration, &measured, settings.beta);
    let trained_pairs = bags.pairs().iter().map(|pair| pair.key()).collect();
    let model = Model {
        targets,
        classifier,
        fusion,
        calibration,
        seed: settings.seed,
        folds,
        trained_pairs,
    };
    (
        model,
        Training {
            sentences: bags.sentence_count(),
            folds,
            epochs,
            negative_rate,
            measured,
            evaluation,
        },
    )
}

/// The loss needs the KB's coverage before any model exists, so a quick model finds it roughly.
/// Training is not sensitive to an error here, and calibration estimates it again.
fn pilot_coverage(
    trainer: &Trainer,
    targets: usize,
    examples: Examples,
    negatives: Negatives,
    epochs: usize,
    progress: &dyn Progress,
) -> Vec<f64> {
    let (examples, epochs) = (Examples { folds: PILOT_FOLDS, ..examples }, epochs.div_ceil(3));
    progress.step("Estimating the KB's coverage", (PILOT_FOLDS * epochs) as u64);
    let schedule = Schedule::new(examples, negatives, epochs, |_| false);
    let scores = trainer.fit(examples, &schedule, &vec![1.0; targets], progress).held_out;
    let mut histograms = vec![Histogram::default(); targets];
    for bag in 0..examples.pairs.len() {
        let labels = &examples.labels[bag];
        // Where the KB relates the pair another way, a high score shows confusion and not a gap.
        for score in
            scores[bag].iter().filter(|score| labels.is_empty() || labels.contains(&score.label))
        {
            histograms[usize::from(score.label.target)].add(score.best, !labels.is_empty());
        }
        for label in
            labels.iter().filter(|&&label| scores[bag].iter().all(|score| score.label != label))
        {
            histograms[usize::from(label.target)].add(SCORE_FLOOR, true);
        }
    }
    rough_coverage(&histograms)
}
