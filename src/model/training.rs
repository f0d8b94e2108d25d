//! Takes labelled bags through the extractors, the fusion and the calibration.

use std::path::Path;

use rayon::prelude::*;

use super::labels::Labels;
use super::texts::read_held_out;
use super::{Feedback, Guidance, Model, TrainingSettings, Weighing, pilot};
use crate::align::{Bags, Label, Negatives, Targets};
use crate::base::Progress;
use crate::calibrate::{Calibration, MIN_FACTS_TO_MEASURE, Question};
use crate::classifier::{self, ClassifierSettings};
use crate::encoder::EncoderError;
use crate::extractor::{Context, ExtractorKind, Record};
use crate::features::{FeatureGroup, Hinter};
use crate::fuse::{self, HeldOut, Panel, Reading, Texts};
use crate::kb::Kb;
use crate::learn::{Examples, Schedule};
use crate::neural::{Neural, Questions};
use crate::opinions::Opinions;
use crate::patterns::{self, Learned};
use crate::rules::RuleExtractor;

/// What a model is made from.
#[derive(Clone, Copy)]
pub struct Material<'a> {
    pub bags: &'a Bags,
    /// The first so many are a fair sample. The others are there for their verdicts.
    pub sampled: usize,
    /// The bags with an unlinked phrase, which nothing is learned from.
    pub phrase_bags: &'a Bags,
    pub kb: &'a Kb,
    pub guidance: &'a Guidance,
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
    pub unseen: Unseen,
    /// For each learned relation, if patterns were bootstrapped.
    pub patterns: Vec<Learned>,
    /// For each rule.
    pub rules: Vec<Record>,
}

/// What it takes to judge each training pair as if it were new.
pub struct Unseen {
    pub texts: Texts,
    /// For each fold, fitted to the others. Empty if nothing is learned.
    pub calibrations: Vec<Calibration>,
}

struct Trainer<'a> {
    material: Material<'a>,
    targets: &'a Targets,
    settings: &'a TrainingSettings,
    examples: Examples<'a>,
    negatives: Negatives,
    epochs: usize,
    measured: &'a [bool],
    progress: &'a dyn Progress,
}

/// An encoder keeps its work in `workspace`.
pub fn train(
    material: Material,
    targets: Targets,
    settings: &TrainingSettings,
    workspace: Option<&Path>,
    progress: &dyn Progress,
) -> Result<(Model, Training), EncoderError> {
    let (bags, labels) = (material.bags, Labels::new(material, &targets));
    let related = (0..bags.len()).filter(|&bag| !labels.listed[bag].is_empty()).count();
    let mut facts = vec![0; targets.learned];
    (0..bags.len())
        .flat_map(|bag| &labels.listed[bag])
        .for_each(|own| facts[usize::from(own.target)] += 1);
    let measured: Vec<bool> = facts.iter().map(|&facts| facts >= MIN_FACTS_TO_MEASURE).collect();
    let negative_rate = settings
        .negative_rate
        .unwrap_or_else(|| Negatives::default_rate(related, bags.len() - related));
    let sentences = bags.sentence_count();
    let (folds, epochs) = (settings.folds_for(sentences), settings.epochs_for(sentences));
    let examples = labels.examples(material, settings.seed, folds);
    let negatives = Negatives::new(negative_rate, settings.seed);
    let trainer = Trainer {
        material,
        targets: &targets,
        settings,
        examples,
        negatives,
        epochs,
        measured: &measured,
        progress,
    };

    let (mut panel, coverage, mut patterns) = trainer.extractors();
    if let Some(folder) = workspace {
        panel.caches().try_for_each(|own| own.keep_in(folder))?;
    }
    panel.neural = trainer.neural(&panel, &coverage, workspace)?;
    let (texts, records) = read_held_out(&mut panel, material, &targets, examples, progress)?;
    // They learn nothing, so they join after the training.
    if let Some(asking) = &settings.questions {
        panel.questions = Questions::new(asking, &settings.schema, &targets)?;
        workspace
            .zip(panel.questions.as_ref())
            .map(|(folder, own)| own.cache().keep_in(folder))
            .transpose()?;
    }
    let (weighing, calibrations) =
        (targets.learned > 0).then(|| trainer.weighing(&texts, &coverage)).unzip();
    let of_patterns = records.of(ExtractorKind::Patterns);
    for listed in patterns.iter_mut().flat_map(|own| &mut own.patterns) {
        listed.held_out = of_patterns[listed.source];
    }
    let rules = records.of(ExtractorKind::Rules);
    if let Some(extractor) = &mut panel.rules {
        extractor.settle(&rules, |target| trainer.known_coverage(target.into(), weighing.as_ref()));
    }
    if let Some((opinions, weighing)) = panel.opinions.as_mut().zip(weighing.as_ref()) {
        let has_signal =
            |target| weighing.calibration.scale(0, target).threshold(Question::IsTrue).is_some();
        opinions.settle(|target| {
            facts.get(target).copied().filter(|_| has_signal(target)).unwrap_or(0)
        });
    }
    let trained_pairs = bags.pairs().iter().map(|pair| pair.key()).collect();
    let unseen = Unseen { texts, calibrations: calibrations.unwrap_or_default() };
    Ok((
        Model {
            targets,
            panel,
            weighing,
            beta: settings.beta,
            seed: settings.seed,
            folds,
            trained_pairs,
        },
        Training { sentences, folds, epochs, negative_rate, measured, unseen, patterns, rules },
    ))
}

impl Trainer<'_> {
    fn own_coverage(&self, target: usize) -> Option<f64> {
        self.settings.relation_coverage.get(&self.targets.all[target].relation).copied()
    }

    fn given_coverage(&self, target: usize) -> Option<f64> {
        self.own_coverage(target).or(self.settings.kb_coverage)
    }

    /// A relation's coverage, if it is given or could be estimated.
    fn known_coverage(&self, target: usize, weighing: Option<&Weighing>) -> Option<f64> {
        let is_measured = *self.measured.get(target)?;
        let calibration = &weighing?.calibration;
        let scale = calibration.scale(0, target);
        let has_own = scale.threshold(Question::IsTrue).is_some();
        let estimate = if has_own { scale.coverage } else { calibration.coverage };
        self.given_coverage(target).or(is_measured.then_some(estimate))
    }

    /// Also returns each learned relation's rough coverage.
    fn extractors(&self) -> (Panel, Vec<f64>, Vec<Learned>) {
        let Self { material: Material { bags, guidance, .. }, targets, examples, progress, .. } =
            *self;
        let Guidance { rules, lexicon, screens } = guidance;
        let is_wanted = |kind| targets.learned > 0 && self.settings.extractors.contains(&kind);
        let schedule = Schedule::new(examples, self.negatives, self.epochs, |_| false);
        let TrainingSettings { classifier: learning, without_features: without, .. } =
            self.settings;
        let classifier = is_wanted(ExtractorKind::Classifier).then(|| {
            classifier::Trainer::new(
                bags,
                targets.learned,
                &schedule,
                without,
                learning.min_feature_count,
                progress,
            )
        });
        let patterns = is_wanted(ExtractorKind::Patterns)
            .then(|| patterns::Trainer::new(bags, targets, progress));
        let rules =
            || (!rules.all().is_empty()).then(|| RuleExtractor::new(rules.clone(), targets));
        let rough = match (&classifier, self.settings.kb_coverage) {
            (_, Some(given)) => vec![given; targets.learned],
            _ if targets.learned == 0 => Vec::new(),
            (Some(classifier), None) => self.pilot_by_classifier(classifier),
            (None, None) => self.pilot_by_matching(patterns.as_ref(), rules()),
        };
        let coverage: Vec<f64> = rough
            .iter()
            .enumerate()
            .map(|(target, &rough)| self.own_coverage(target).unwrap_or(rough))
            .collect();
        let bootstrap = |trainer: patterns::Trainer| {
            progress.step("Bootstrapping patterns", 0);
            let known = |target: usize| {
                self.measured[target].then(|| coverage[target]).or(self.given_coverage(target))
            };
            trainer.fit(
                examples,
                &(0..targets.learned).map(known).collect::<Vec<_>>(),
                self.measured,
            )
        };
        let (patterns, learned) = patterns.map(bootstrap).unzip();
        let classifier = classifier.map(|trainer| {
            progress.step("Training the classifiers", (examples.folds * self.epochs) as u64);
            let fit = trainer.fit(examples, &schedule, learning, &coverage, progress);
            trainer.finish(fit)
        });
        let opinions = lexicon.clone().map(|own| Opinions::new(own, targets));
        (
            Panel {
                classifier,
                patterns,
                rules: rules(),
                opinions,
                screens: screens.clone(),
                ..Panel::default()
            },
            coverage,
            learned.unwrap_or_default(),
        )
    }

    fn neural(
        &self,
        panel: &Panel,
        coverage: &[f64],
        workspace: Option<&Path>,
    ) -> Result<Option<Neural>, EncoderError> {
        let Self { material: Material { bags, kb, .. }, examples, progress, .. } = *self;
        let train = |settings| {
            progress.step("Choosing the hard cases", 0);
            let refer = |bag: usize| {
                panel.referral(bags.get(bag), Context { kb, fold: Some(examples.fold_of(bag)) })
            };
            let referrals: Vec<_> = (0..bags.len()).into_par_iter().map(refer).collect();
            Neural::train(settings, (bags, examples), &referrals, coverage, workspace, progress)
        };
        self.settings.neural.as_ref().filter(|_| panel.classifier.is_some()).map(train).transpose()
    }

    fn pilot_by_classifier(&self, trainer: &classifier::Trainer) -> Vec<f64> {
        let (examples, epochs) =
            (Examples { folds: pilot::FOLDS, ..self.examples }, self.epochs.div_ceil(3));
        self.progress.step("Estimating the KB's coverage", (pilot::FOLDS * epochs) as u64);
        let schedule = Schedule::new(examples, self.negatives, epochs, |_| false);
        let (logistic, complete) = (ClassifierSettings::default(), vec![1.0; self.targets.learned]);
        let fit = trainer.fit(examples, &schedule, &logistic, &complete, self.progress);
        pilot::coverage(examples, self.targets.learned, |bag, scores| {
            let mut hits = Vec::new();
            trainer.hits(&fit, bag, examples.fold_of(bag), &mut hits);
            scores.extend(hits.iter().map(|hit| (hit.label, hit.score())));
        })
    }

    fn pilot_by_matching(
        &self,
        patterns: Option<&patterns::Trainer>,
        rules: Option<RuleExtractor>,
    ) -> Vec<f64> {
        let (examples, learned) =
            (Examples { folds: pilot::FOLDS, ..self.examples }, self.targets.learned);
        self.progress.step("Estimating the KB's coverage", 0);
        let patterns =
            patterns.map(|own| own.fit(examples, &vec![Some(1.0); learned], self.measured).0);
        let opinions =
            self.material.guidance.lexicon.clone().map(|own| Opinions::new(own, self.targets));
        let panel = Panel { patterns, rules, opinions, ..Panel::default() };
        pilot::coverage(examples, learned, |bag, scores: &mut Vec<(Label, f32)>| {
            let (context, mut reading) = (
                Context { kb: self.material.kb, fold: Some(examples.fold_of(bag)) },
                Reading::default(),
            );
            panel.read_plainly(self.material.bags.get(bag), context, &mut reading);
            let evidence = reading.scores.iter().filter(|own| own.is_evidence(learned));
            scores.extend(evidence.map(|own| (own.label, own.best)));
        })
    }

    fn weighing(&self, texts: &Texts, coverage: &[f64]) -> (Weighing, Vec<Calibration>) {
        let Self { targets, settings, progress, .. } = *self;
        let no_kb = Kb::default();
        let has_hints = !settings.without_features.contains(&FeatureGroup::Hints);
        let hinter = Hinter::new(if has_hints { self.material.kb } else { &no_kb });
        let learned = &targets.all[..targets.learned];
        let (fusion, held_out) =
            fuse::train(texts, &hinter, learned, self.examples, coverage, progress);
        progress.step("Calibrating", 0);
        let all = HeldOut::sum(&held_out.iter().collect::<Vec<_>>());
        let own: Vec<_> = (0..targets.learned).map(|target| self.own_coverage(target)).collect();
        let correction = self.material.feedback.correction;
        let calibration =
            Calibration::fit(&all, settings.kb_coverage, &own, correction, settings.beta);
        let without = |fold: usize| {
            let others: Vec<&HeldOut> =
                held_out[..fold].iter().chain(&held_out[fold + 1..]).collect();
            calibration.refit(&HeldOut::sum(&others), settings.beta)
        };
        let calibrations = (0..held_out.len()).into_par_iter().map(without).collect();
        (Weighing { fusion, calibration }, calibrations)
    }
}
