//! Estimates the propensity as the training goes on, within what the settings give.
//!
//! The losses need it before any model exists, so a quick model gives the first estimate. The
//! extractors' held-out scores give the second, and calibration settles its levels.

use super::data::TrainingData;
use super::stacker::Histogram;
use crate::dataset::align::{Label, Targets};
use crate::dataset::{Propensities, TrainingSettings};
use crate::extractors::SCORE_FLOOR;
use crate::model::calibration::{Fitted, MIN_FACTS_TO_MEASURE, rough_coverage};
use crate::model::propensity::{Candidate, CoverageSurvey, Propensity, RelationCoverage, Source};
use crate::util::{Ragged, Silent};

/// The coverages that the settings give.
pub(super) struct GivenCoverage {
    overall: Option<f64>,
    /// For each learned relation.
    pub relations: Vec<Option<f64>>,
}

impl GivenCoverage {
    pub fn new(settings: &TrainingSettings, targets: &Targets) -> Self {
        let learned = targets.all[..targets.learned].iter();
        let relations = learned.map(|target| {
            settings.relation_coverage.get(&target.relation).copied().or(settings.kb_coverage)
        });
        Self { overall: settings.kb_coverage, relations: relations.collect() }
    }

    /// Whether the KB's labels are to be taken as the truth.
    pub fn is_complete(&self) -> bool {
        self.relations.iter().all(|&coverage| coverage == Some(1.0))
    }
}

pub(super) struct Estimate {
    pub survey: CoverageSurvey,
    pub propensities: Propensities,
}

impl Estimate {
    pub fn complete(targets: usize) -> Self {
        Self { survey: CoverageSurvey::none(), propensities: Propensities::complete(targets) }
    }

    /// `scores` adds a bag's held-out scores, with any number for one label.
    pub fn from_scores(
        data: TrainingData,
        all_targets: &Targets,
        listed: &Ragged<Label>,
        given: &GivenCoverage,
        scores: impl Fn(usize, &mut Vec<(Label, f32)>) + Sync,
    ) -> Self {
        let (TrainingData { bags, sampled, kb, .. }, targets) = (data, given.relations.len());
        let best_scores = Ragged::build(sampled, &Silent, |bag, found| {
            scores(bag, found);
            found.extend(listed[bag].iter().map(|&fact| (fact, SCORE_FLOOR)));
            found.sort_unstable_by(|a, b| a.0.cmp(&b.0).then(b.1.total_cmp(&a.1)));
            found.dedup_by_key(|(label, _)| *label);
        });
        let candidates = || {
            (0..sampled).flat_map(|bag| {
                best_scores[bag].iter().map(move |&(label, score)| Candidate {
                    bag,
                    label,
                    score,
                    is_listed: listed[bag].contains(&label),
                })
            })
        };
        let survey = CoverageSurvey::of(candidates(), bags, sampled, kb, targets);
        let mut propensities = survey.propensities(bags, kb, targets);
        let (mut histograms, mut related) =
            (vec![Histogram::default(); targets], Histogram::default());
        for Candidate { bag, label, score, is_listed } in candidates() {
            // Where the KB relates the pair another way, a high score shows confusion and not a gap.
            if is_listed || listed[bag].is_empty() {
                let exposure = propensities.exposure(bag, label);
                histograms[usize::from(label.target)].add(score, is_listed, exposure);
            }
            if score > SCORE_FLOOR && all_targets.has_other_fact(&listed[bag], label) {
                related.add(score, is_listed, 1.0);
            }
        }
        if related.facts() >= MIN_FACTS_TO_MEASURE {
            propensities.of_related_pairs = rough_coverage(&[related])[0] as f32;
        }
        for (target, rough) in rough_coverage(&histograms).into_iter().enumerate() {
            let coverage = given.relations[target];
            (propensities.levels[target], propensities.stretches[target]) = match coverage {
                Some(coverage) => survey.matching(coverage, Some(target)),
                None => (rough, 1.0),
            };
            propensities.is_complete[target] = coverage == Some(1.0);
        }
        Self { survey, propensities }
    }

    /// The levels that the settings fix: of all relations together, and of each.
    pub fn given_levels(&self, given: &GivenCoverage) -> (Option<f64>, Vec<Option<f64>>) {
        let levels = given.relations.iter().zip(&self.propensities.levels);
        (
            given.overall.map(|coverage| self.survey.matching(coverage, None).0),
            levels.map(|(coverage, &level)| coverage.and(Some(level))).collect(),
        )
    }

    /// Takes the levels from the calibration. `measured` tells which relations have enough facts.
    pub fn settle(
        self,
        fitted: &Fitted,
        given: &GivenCoverage,
        measured: &[bool],
    ) -> (Propensity, CoverageSurvey) {
        let (Self { mut survey, propensities }, calibration) = (self, &fitted.calibration);
        let relation = |target: usize| {
            let source = match given.relations[target] {
                Some(_) => Source::Settings,
                None if measured[target] => Source::Measured,
                None => Source::Borrowed,
            };
            // Scores without signal show no level, but a rule for the relation still needs one.
            let levels = if calibration.has_signal(target) || source == Source::Settings {
                calibration.levels(target)
            } else {
                [calibration.level; _]
            };
            let stretch = propensities.stretches[target];
            let coverage = given.relations[target]
                .unwrap_or_else(|| levels[0] * survey.mean_exposure(Some(target), stretch));
            RelationCoverage { levels, stretch, coverage, source }
        };
        let propensity = Propensity {
            relations: (0..measured.len()).map(relation).collect(),
            coverage: given
                .overall
                .unwrap_or_else(|| calibration.level * survey.mean_exposure(None, 1.0)),
            attention: survey.attention.take(),
            of_related_pairs: fitted.level_of_related_pairs,
            level_error: fitted.level_error,
            correction: None,
        };
        (propensity, survey)
    }
}
