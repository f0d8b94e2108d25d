//! Takes labelled bags through the extractors, the stacker and the calibration.

use std::path::Path;

use rayon::prelude::*;

use super::coverage::{Estimate, Given};
use super::exclusions::Exclusions;
use super::labels::Labels;
use super::stacker::{self, HeldOut, HeldOutScores};
use super::texts::read_held_out;
use super::{Feedback, Model, Resources, Stacking, TrainingSettings};
use crate::dataset::align::{Bags, Label, Negatives, Targets};
use crate::dataset::features::{FeatureGroup, Hinter};
use crate::dataset::{Examples, Propensities, Schedule};
use crate::extractors::classifier::{self, ClassifierSettings, FeatureChoice};
use crate::extractors::neural::{Neural, Questions};
use crate::extractors::patterns::{self, Learned};
use crate::extractors::rules::RuleExtractor;
use crate::extractors::{Context, ExtractorKind, Record, RuleMatch};
use crate::ingest::kb::Kb;
use crate::ml::encoder::EncoderError;
use crate::model::calibration::{Calibration, MIN_FACTS_TO_MEASURE, ProbabilityKind};
use crate::model::ensemble::{BagFindings, Ensemble};
use crate::model::propensity::{CoverageSurvey, Propensity};
use crate::opinions::Opinions;
use crate::util::Progress;

/// The quick model behind the first estimate of the propensity has this many folds.
const INITIAL_FOLDS: usize = 2;

/// What a model is made from.
#[derive(Clone, Copy)]
pub struct TrainingData<'a> {
    pub bags: &'a Bags,
    /// The first so many are a fair sample. The others are there for their verdicts.
    pub sampled: usize,
    /// The bags with an unlinked phrase, which nothing is learned from.
    pub phrase_bags: &'a Bags,
    pub kb: &'a Kb,
    pub resources: &'a Resources,
    pub feedback: &'a Feedback,
}

/// How a model was trained, and how well it did.
pub struct Training {
    pub sentences: usize,
    pub folds: usize,
    pub epochs: usize,
    pub negative_rate: f64,
    /// For each learned relation, whether it has enough facts for its figures to mean something.
    pub measured: Vec<bool>,
    pub cross_validation: CrossValidation,
    pub survey: CoverageSurvey,
    /// For each learned relation, if patterns were bootstrapped.
    pub patterns: Vec<Learned>,
    /// For each rule.
    pub rules: Vec<Record>,
}

/// What it takes to judge each training pair as if it were new.
pub struct CrossValidation {
    pub texts: HeldOutScores,
    /// For each fold, fitted to the others. Empty if nothing is learned.
    pub calibrations: Vec<Calibration>,
}

struct Trainer<'a> {
    data: TrainingData<'a>,
    targets: &'a Targets,
    settings: &'a TrainingSettings,
    /// As if the KB were complete. Each stage puts in the propensities that are known by then.
    examples: Examples<'a>,
    given: Given,
    negatives: Negatives,
    epochs: usize,
    measured: &'a [bool],
    progress: &'a dyn Progress,
}

/// What is learned from the extractors' held-out scores.
struct Calibrated {
    stacking: Option<Stacking>,
    propensity: Propensity,
    exclusions: Exclusions,
    survey: CoverageSurvey,
    fold_calibrations: Vec<Calibration>,
}

/// An encoder keeps its work in `workspace`.
pub fn train(
    data: TrainingData,
    targets: Targets,
    settings: &TrainingSettings,
    workspace: Option<&Path>,
    progress: &dyn Progress,
) -> Result<(Model, Training), EncoderError> {
    let declared = Exclusions::declared(&targets, &settings.schema);
    let (bags, labels) = (data.bags, Labels::new(data, &targets, &declared));
    let related = (0..bags.len()).filter(|&bag| !labels.listed[bag].is_empty()).count();
    let measured: Vec<bool> =
        labels.facts.iter().map(|&facts| facts >= MIN_FACTS_TO_MEASURE).collect();
    let negative_rate = settings
        .negative_rate
        .unwrap_or_else(|| Negatives::default_rate(related, bags.len() - related));
    let sentences = bags.sentence_count();
    let (folds, epochs) = (settings.folds_for(sentences), settings.epochs_for(sentences));
    let complete = Propensities::complete(targets.learned);
    let examples = labels.examples(data, &complete, settings.seed, folds);
    let trainer = Trainer {
        data,
        targets: &targets,
        settings,
        examples,
        given: Given::new(settings, &targets),
        negatives: Negatives::new(negative_rate, settings.seed),
        epochs,
        measured: &measured,
        progress,
    };

    let (mut ensemble, propensities, mut patterns) = trainer.extractors();
    if let Some(folder) = workspace {
        ensemble.caches().try_for_each(|own| own.keep_in(folder))?;
    }
    ensemble.neural = trainer.neural(&ensemble, &propensities, workspace)?;
    let (texts, records) = read_held_out(&mut ensemble, data, &targets, examples, progress)?;
    // They learn nothing, so they join after the training.
    if let Some(asking) = &settings.questions {
        ensemble.questions = Questions::new(asking, &settings.schema, &targets)?;
        workspace
            .zip(ensemble.questions.as_ref())
            .map(|(folder, own)| own.cache().keep_in(folder))
            .transpose()?;
    }
    let Calibrated { stacking, propensity, exclusions, survey, fold_calibrations } =
        trainer.calibrate(&texts, declared);
    let of_patterns = records.of(ExtractorKind::Patterns);
    for listed in patterns.iter_mut().flat_map(|own| &mut own.patterns) {
        listed.held_out = of_patterns[listed.source];
    }
    let rules = records.of(ExtractorKind::Rules);
    if let Some(extractor) = &mut ensemble.rules {
        let matches = records.into_rule_matches();
        extractor.settle(&matches, |found| propensity_of_match(found, &propensity, data));
    }
    if let Some((opinions, stacking)) = ensemble.opinions.as_mut().zip(stacking.as_ref()) {
        let has_signal = |target| {
            stacking.calibration.scale(0, target).threshold(ProbabilityKind::ByText).is_some()
        };
        opinions.settle(|target| {
            labels.facts.get(target).copied().filter(|_| has_signal(target)).unwrap_or(0)
        });
    }
    let trained_pairs = bags.pairs().iter().map(|pair| pair.key()).collect();
    let cross_validation = CrossValidation { texts, calibrations: fold_calibrations };
    Ok((
        Model {
            targets,
            ensemble,
            stacking,
            propensity,
            exclusions,
            beta: settings.beta,
            seed: settings.seed,
            folds,
            trained_pairs,
        },
        Training {
            sentences,
            folds,
            epochs,
            negative_rate,
            measured,
            cross_validation,
            survey,
            patterns,
            rules,
        },
    ))
}

/// None if the KB cannot measure it.
fn propensity_of_match(
    found: &RuleMatch,
    propensity: &Propensity,
    data: TrainingData,
) -> Option<f64> {
    if !propensity.is_known(found.label) {
        return None;
    }
    let attention = propensity.attention_to(data.bags.find(found.pair)?, data.kb, true);
    Some(
        propensity
            .of(found.label, 0, attention[usize::from(found.label.reversed)], false)?
            .chance(),
    )
}

impl Trainer<'_> {
    /// Also returns the first estimate of the propensities, which the extractors were trained with.
    fn extractors(&self) -> (Ensemble, Propensities, Vec<Learned>) {
        let Self { data: TrainingData { bags, resources, .. }, targets, progress, .. } = *self;
        let Resources { rules, lexicon, screens } = resources;
        let is_wanted = |kind| targets.learned > 0 && self.settings.extractors.contains(&kind);
        let schedule = Schedule::new(self.examples, self.negatives, self.epochs, |_| false);
        let TrainingSettings { classifier: learning, without_features: without, .. } =
            self.settings;
        let classifier = is_wanted(ExtractorKind::Classifier).then(|| {
            let choice = FeatureChoice {
                without,
                min_documents: learning.min_feature_count,
                incomplete_kb: (!self.given.is_complete()).then_some(self.data.kb),
            };
            classifier::Trainer::new(bags, targets.learned, &schedule, choice, progress)
        });
        let patterns = is_wanted(ExtractorKind::Patterns)
            .then(|| patterns::Trainer::new(bags, targets, progress));
        let rules =
            || (!rules.all().is_empty()).then(|| RuleExtractor::new(rules.clone(), targets));
        let Estimate { propensities, .. } = match &classifier {
            _ if self.given.is_complete() => Estimate::complete(targets.learned),
            Some(classifier) => self.pilot_by_classifier(classifier),
            None => self.pilot_by_matching(patterns.as_ref(), rules()),
        };
        let examples = Examples { propensities: &propensities, ..self.examples };
        let bootstrap = |trainer: patterns::Trainer| {
            progress.step("Bootstrapping patterns", 0);
            let known_level = |target: usize| {
                let is_known = self.measured[target] || self.given.relations[target].is_some();
                is_known.then_some(propensities.levels[target])
            };
            let levels: Vec<_> = (0..targets.learned).map(known_level).collect();
            trainer.fit(examples, &levels, self.measured)
        };
        let (patterns, learned) = patterns.map(bootstrap).unzip();
        let classifier = classifier.map(|trainer| {
            progress.step("Training the classifiers", (examples.folds * self.epochs) as u64);
            let fit = trainer.fit(examples, &schedule, learning, progress);
            trainer.finish(fit)
        });
        let opinions = lexicon.clone().map(|own| Opinions::new(own, targets));
        let ensemble = Ensemble {
            classifier,
            patterns,
            rules: rules(),
            opinions,
            screens: screens.clone(),
            ..Ensemble::default()
        };
        (ensemble, propensities, learned.unwrap_or_default())
    }

    fn neural(
        &self,
        ensemble: &Ensemble,
        propensities: &Propensities,
        workspace: Option<&Path>,
    ) -> Result<Option<Neural>, EncoderError> {
        let Self { data: TrainingData { bags, kb, .. }, progress, .. } = *self;
        let examples = Examples { propensities, ..self.examples };
        let train = |settings| {
            progress.step("Choosing the hard cases", 0);
            let refer = |bag: usize| {
                ensemble.referral(bags.get(bag), Context { kb, fold: Some(examples.fold_of(bag)) })
            };
            let referrals: Vec<_> = (0..bags.len()).into_par_iter().map(refer).collect();
            Neural::train(settings, (bags, examples), &referrals, workspace, progress)
        };
        self.settings
            .neural
            .as_ref()
            .filter(|_| ensemble.classifier.is_some())
            .map(train)
            .transpose()
    }

    fn estimate(&self, scores: impl Fn(usize, &mut Vec<(Label, f32)>) + Sync) -> Estimate {
        Estimate::from_scores(self.data, self.targets, self.examples.listed, &self.given, scores)
    }

    fn pilot_by_classifier(&self, trainer: &classifier::Trainer) -> Estimate {
        let (examples, epochs) =
            (Examples { folds: INITIAL_FOLDS, ..self.examples }, self.epochs.div_ceil(3));
        self.progress.step("Estimating the KB's coverage", (INITIAL_FOLDS * epochs) as u64);
        let schedule = Schedule::new(examples, self.negatives, epochs, |_| false);
        let fit = trainer.fit(examples, &schedule, &ClassifierSettings::default(), self.progress);
        self.estimate(|bag, scores| {
            let mut hits = Vec::new();
            trainer.hits(&fit, bag, examples.fold_of(bag), &mut hits);
            scores.extend(hits.iter().map(|hit| (hit.label, hit.score())));
        })
    }

    fn pilot_by_matching(
        &self,
        patterns: Option<&patterns::Trainer>,
        rules: Option<RuleExtractor>,
    ) -> Estimate {
        let (examples, learned) =
            (Examples { folds: INITIAL_FOLDS, ..self.examples }, self.targets.learned);
        self.progress.step("Estimating the KB's coverage", 0);
        let patterns =
            patterns.map(|own| own.fit(examples, &vec![Some(1.0); learned], self.measured).0);
        let opinions =
            self.data.resources.lexicon.clone().map(|own| Opinions::new(own, self.targets));
        let ensemble = Ensemble { patterns, rules, opinions, ..Ensemble::default() };
        self.estimate(|bag, scores| {
            let (context, mut reading) = (
                Context { kb: self.data.kb, fold: Some(examples.fold_of(bag)) },
                BagFindings::default(),
            );
            ensemble.read_plainly(self.data.bags.get(bag), context, &mut reading);
            let evidence = reading.scores.iter().filter(|own| own.is_evidence(learned));
            scores.extend(evidence.map(|own| (own.label, own.best)));
        })
    }

    /// `declared` are the exclusions that the schema gives.
    fn calibrate(&self, texts: &HeldOutScores, declared: Exclusions) -> Calibrated {
        let Self { targets, settings, progress, .. } = *self;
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
        let hinter = Hinter::new(if has_hints { self.data.kb } else { &no_kb });
        let (estimate, hinter) = if self.given.is_complete() {
            (Estimate::complete(targets.learned), hinter)
        } else {
            let estimate = self.estimate(|bag, scores| {
                let of_first =
                    texts.scores[bag].iter().filter(|score| score.extractor == texts.extractors[0]);
                scores.extend(of_first.map(|score| (score.label, score.best)));
            });
            (estimate, hinter.without_degrees())
        };
        let examples = Examples { propensities: &estimate.propensities, ..self.examples };
        let stacker::Trained { stacker, exclusions, held_out } =
            stacker::train(texts, &hinter, targets, &settings.schema, examples, progress);

        progress.step("Calibrating", 0);
        let all = HeldOut::sum(&held_out.iter().collect::<Vec<_>>());
        let (overall_level, levels) = estimate.given_levels(&self.given);
        let fitted = Calibration::fit(&all, overall_level, &levels, settings.beta);
        let (propensity, survey) = estimate.settle(&fitted, &self.given, self.measured);
        let calibration = fitted.calibration;
        let without = |fold: usize| {
            let others: Vec<&HeldOut> =
                held_out[..fold].iter().chain(&held_out[fold + 1..]).collect();
            calibration.refit(&HeldOut::sum(&others), settings.beta)
        };
        let fold_calibrations = (0..held_out.len()).into_par_iter().map(without).collect();
        let stacking = Some(Stacking { stacker, calibration });
        Calibrated { stacking, propensity, exclusions, survey, fold_calibrations }
    }
}
