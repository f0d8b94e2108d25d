//! Takes labelled bags through the extractors, the stacker and the calibration.

use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;

use super::calibration::{Calibration, DOUBTFUL_COVERAGE, MIN_FACTS_TO_MEASURE};
use super::coverage::{Estimate, GivenCoverage};
use super::data::TrainingData;
use super::ensemble::{Ensemble, SentenceFilter};
use super::exclusions::Exclusions;
use super::held_out::{HeldOutReading, HeldOutScores, read_held_out};
use super::labels::Labels;
use super::propensity::{CoverageSurvey, Occurrence, Propensity};
use super::stacker::{self, ScoreHistograms};
use super::verification::{self, VerificationSummary};
use super::wording_check::unworded_relations;
use super::{ArgumentKinds, Model, Stacking, TrainedOn};
use crate::dataset::align::{Label, Negatives, Targets};
use crate::dataset::features::{FeatureGroup, Hinter};
use crate::dataset::{Examples, Propensities, TrainingSettings};
use crate::extractors::{Extractor, HeldOutResults, Records, RuleMatch, Trainer, TrainingInput};
use crate::ingest::kb::Kb;
use crate::ml::encoder::EncoderError;
use crate::util::Progress;

/// The quick model behind the initial estimate of the propensity has this many folds.
const INITIAL_FOLDS: usize = 2;

/// The parts that a model is put together from.
pub trait Components {
    /// A trainer for each extractor that the settings ask for.
    fn trainers<'a>(
        &self,
        input: TrainingInput<'a>,
    ) -> Result<Vec<Box<dyn Trainer + 'a>>, EncoderError>;

    fn filter(&self, targets: &Targets) -> Option<Arc<dyn SentenceFilter>>;
}

/// How a model was trained, and how well it did.
pub struct Training {
    pub sentences: usize,
    pub folds: usize,
    pub epochs: usize,
    pub negative_rate: f64,
    /// For each learned relation, whether it has enough facts for its figures to mean something.
    pub measured: Vec<bool>,
    /// With these two, each training pair can be judged as if it were new.
    pub held_out: HeldOutScores,
    /// For each fold, fitted to the others. Empty if nothing is learned.
    pub fold_calibrations: Vec<Calibration>,
    pub survey: CoverageSurvey,
    /// For each extractor that is stacked.
    pub records: Vec<Records>,
    pub verification: Option<VerificationSummary>,
}

/// What is learned from the extractors' held-out scores.
struct Calibrated {
    stacking: Option<Stacking>,
    propensity: Propensity,
    exclusions: Exclusions,
    survey: CoverageSurvey,
    fold_calibrations: Vec<Calibration>,
}

/// What the stages of one training share.
struct Stages<'a> {
    data: TrainingData<'a>,
    input: TrainingInput<'a>,
    given: &'a GivenCoverage,
}

/// An encoder keeps its work in `workspace`.
pub fn train(
    data: TrainingData,
    targets: Targets,
    settings: &TrainingSettings,
    components: &dyn Components,
    workspace: Option<&Path>,
    progress: &dyn Progress,
) -> Result<(Model, Training), EncoderError> {
    let TrainingData { bags, kb, .. } = data;
    let declared = Exclusions::declared(&targets, &settings.schema);
    let labels = Labels::new(data, &targets, &declared);
    let measured: Vec<bool> =
        labels.facts.iter().map(|&facts| facts >= MIN_FACTS_TO_MEASURE).collect();
    let related = (0..bags.len()).filter(|&bag| !labels.listed[bag].is_empty()).count();
    let negative_rate = settings
        .negative_rate
        .unwrap_or_else(|| Negatives::default_rate(related, bags.len() - related));
    let sentences = bags.sentence_count();
    let (folds, epochs) = (settings.folds_for(sentences), settings.epochs_for(sentences));
    let complete = Propensities::complete(targets.learned);
    let given = GivenCoverage::new(settings, &targets);
    let input = TrainingInput {
        bags,
        kb,
        targets: &targets,
        settings,
        examples: labels.examples(bags.pairs(), data.sampled, &complete, settings.seed, folds),
        negatives: Negatives::new(negative_rate, settings.seed),
        epochs,
        measured: &measured,
        given_coverage: &given.relations,
        workspace,
        progress,
    };
    let stages = Stages { data, input, given: &given };

    let extractors = stages.train_extractors(components.trainers(input)?)?;
    let (stacked, unstacked): (Vec<_>, Vec<_>) =
        extractors.into_iter().partition(|extractor| extractor.kind().is_stacked);
    let ensemble = Ensemble {
        extractors: stacked,
        filter: components.filter(&targets),
        ..Ensemble::default()
    };
    ensemble.keep_work_in(workspace)?;
    let HeldOutReading { scores: mut held_out, cue_exceptions, records } =
        read_held_out(&ensemble, data, &targets, input.examples, progress)?;
    let calibrated = stages.calibrate(&ensemble, &held_out, declared);
    let extractors = stages.calibrate_claims(&ensemble, &records, &calibrated, &labels.facts);

    let Calibrated { stacking, propensity, exclusions, survey, fold_calibrations } = calibrated;
    let ensemble =
        Ensemble { extractors: [extractors, unstacked].concat(), cue_exceptions, ..ensemble };
    ensemble.keep_work_in(workspace)?;
    let pairs = bags.pairs().iter().map(|pair| pair.key()).collect();
    let trained_on = TrainedOn { seed: settings.seed, folds, pairs };
    let mut model = Model {
        argument_kinds: ArgumentKinds::learn(bags, &labels.listed, targets.learned),
        name_finder: None,
        documents: None,
        targets,
        ensemble,
        stacking,
        propensity,
        verification: None,
        exclusions,
        beta: settings.beta,
        trained_on,
    };
    let mut verification_summary = None;
    if let Some(verifier) = &settings.verifier {
        let verified = verification::train(
            &model,
            data,
            &labels.listed,
            &mut held_out,
            verifier.budget,
            progress,
        )?;
        (model.verification, verification_summary) = verified.unzip();
    }
    Ok((
        model,
        Training {
            sentences,
            folds,
            epochs,
            negative_rate,
            measured,
            held_out,
            fold_calibrations,
            survey,
            records,
            verification: verification_summary,
        },
    ))
}

impl Stages<'_> {
    fn train_extractors(
        &self,
        trainers: Vec<Box<dyn Trainer + '_>>,
    ) -> Result<Vec<Arc<dyn Extractor>>, EncoderError> {
        let propensities = self.initial_estimate(&trainers).propensities;
        let examples = Examples { propensities: &propensities, ..self.input.examples };
        let mut extractors = Vec::new();
        for trainer in trainers {
            extractors.push(trainer.train(examples, &extractors)?);
        }
        Ok(extractors)
    }

    fn initial_estimate(&self, trainers: &[Box<dyn Trainer + '_>]) -> Estimate {
        let examples = Examples { folds: INITIAL_FOLDS, ..self.input.examples };
        if !self.given.is_complete()
            && let Some(draft) = trainers.iter().find_map(|trainer| trainer.draft(examples))
        {
            return self.estimate(draft);
        }
        Estimate::complete(self.input.targets.learned)
    }

    fn estimate(&self, scores: impl Fn(usize, &mut Vec<(Label, f32)>) + Sync) -> Estimate {
        Estimate::from_scores(
            self.data,
            self.input.targets,
            self.input.examples.listed,
            self.given,
            scores,
        )
    }

    /// `declared` are the exclusions that the schema gives.
    fn calibrate(
        &self,
        ensemble: &Ensemble,
        held_out: &HeldOutScores,
        declared: Exclusions,
    ) -> Calibrated {
        let TrainingInput { kb, targets, settings, measured, progress, .. } = self.input;
        if targets.learned == 0 {
            return Calibrated {
                stacking: None,
                propensity: Propensity::default(),
                exclusions: declared,
                survey: CoverageSurvey::none(),
                fold_calibrations: Vec::new(),
            };
        }
        let no_kb = Kb::default();
        let has_hints = !settings.without_features.contains(&FeatureGroup::Hints);
        let hinter = Hinter::new(if has_hints { kb } else { &no_kb });
        let (estimate, hinter) = if self.given.is_complete() {
            (Estimate::complete(targets.learned), hinter)
        } else {
            let estimate = self.estimate(|bag, scores| {
                let of_first = held_out.scores[bag].iter().filter(|score| score.extractor == 0);
                scores.extend(of_first.map(|score| (score.label, score.best)));
            });
            (estimate, hinter.without_degrees())
        };
        let examples = Examples { propensities: &estimate.propensities, ..self.input.examples };
        let trained = stacker::train(ensemble, held_out, &hinter, targets, examples, progress);

        progress.step("Calibrating", 0);
        let by_fold = &trained.histograms;
        let all = ScoreHistograms::sum(&by_fold.iter().collect::<Vec<_>>());
        let (overall_level, levels) = estimate.given_levels(self.given);
        let fit = |is_unworded: &[bool]| {
            Calibration::fit(&all, overall_level, &levels, is_unworded, settings.beta)
        };
        let mut fitted = fit(&vec![false; targets.learned]);
        let coverage = fitted.calibration.level * estimate.survey.mean_exposure(None, 1.0);
        if overall_level.is_none() && coverage < DOUBTFUL_COVERAGE {
            let mut is_unworded = unworded_relations(self.data, targets, examples.listed, held_out);
            // The small relations borrow their level, so they have none if no measured one is left.
            let mut of_measured =
                is_unworded.iter().zip(measured).filter(|(_, measured)| **measured).peekable();
            if of_measured.peek().is_some() && of_measured.all(|(&is_unworded, _)| is_unworded) {
                is_unworded.fill(true);
            }
            if is_unworded.contains(&true) {
                fitted = fit(&is_unworded);
            }
        }
        let (propensity, survey) = estimate.settle(&fitted, self.given, measured);
        let calibration = fitted.calibration;
        let without = |fold: usize| {
            let others: Vec<&ScoreHistograms> =
                by_fold[..fold].iter().chain(&by_fold[fold + 1..]).collect();
            calibration.refit(&ScoreHistograms::sum(&others), settings.beta)
        };
        Calibrated {
            fold_calibrations: (0..by_fold.len()).into_par_iter().map(without).collect(),
            exclusions: Exclusions::learn(&trained.coincidences, targets, &settings.schema),
            stacking: Some(Stacking { stacker: trained.stacker, calibration }),
            propensity,
            survey,
        }
    }

    /// The ensemble's extractors, with the claims that the held-out pairs bear out. `facts` counts
    /// the aligned facts of each learned relation.
    fn calibrate_claims(
        &self,
        ensemble: &Ensemble,
        records: &[Records],
        Calibrated { stacking, propensity, .. }: &Calibrated,
        facts: &[u64],
    ) -> Vec<Arc<dyn Extractor>> {
        let TrainingData { bags, kb, .. } = self.data;
        let propensity_of = |found: &RuleMatch| {
            if !propensity.is_known(found.label) {
                return None;
            }
            let attention =
                propensity.attention_to(&Occurrence::of_bag(bags.find(found.pair)?), kb, true);
            Some(
                propensity
                    .of(found.label, 0, attention[usize::from(found.label.reversed)], false)?
                    .chance(),
            )
        };
        let has_signal = |target| {
            stacking.as_ref().is_some_and(|stacking| stacking.calibration.has_signal(target))
        };
        let learned_facts: Vec<u64> = facts
            .iter()
            .enumerate()
            .map(|(target, &facts)| if has_signal(target) { facts } else { 0 })
            .collect();
        let calibrated = |(extractor, records): (&Arc<dyn Extractor>, &Records)| {
            let results = HeldOutResults {
                records,
                propensity: &propensity_of,
                learned_facts: &learned_facts,
            };
            extractor.calibrated(&results).unwrap_or_else(|| extractor.clone())
        };
        ensemble.extractors.iter().zip(records).map(calibrated).collect()
    }
}
