//! Turns the models of earlier releases into today's.
//!
//! The types that are named here still have the layout of that release. Before one of them changes,
//! copy its old form into this file.

use serde::Deserialize;

use super::ensemble::CueExceptions;
use super::exclusions::Exclusions;
use super::stacker::Stacker;
use super::{Model, Stacking};
use crate::dataset::align::Targets;
use crate::extractors::classifier::Classifier;
use crate::extractors::neural::{Neural, Questions};
use crate::extractors::patterns::Patterns;
use crate::extractors::rules::RuleExtractor;
use crate::model::calibration::Calibration;
use crate::model::ensemble::Ensemble;
use crate::model::propensity::{Propensity, RelationCoverage, Source};
use crate::opinions::Opinions;
use crate::opinions::screen::ActiveScreens;
use crate::util::packing::unpack;
use crate::util::versioned::DecodeError;

/// One packed record, with its fields in this order.
#[derive(Deserialize)]
struct Version3 {
    targets: Targets,
    classifier: Option<Classifier>,
    patterns: Option<Patterns>,
    rules: Option<RuleExtractor>,
    opinions: Option<Opinions>,
    neural: Option<Neural>,
    questions: Option<Questions>,
    screens: ActiveScreens,
    cue_exceptions: CueExceptions,
    stacking: Option<(Stacker, Calibration)>,
    beta: f64,
    seed: u64,
    folds: usize,
    trained_pairs: Vec<u64>,
}

pub(super) fn from_version_3(body: &[u8]) -> Result<Model, DecodeError> {
    let old: Version3 = unpack(body)?;
    let ensemble = Ensemble {
        classifier: old.classifier,
        patterns: old.patterns,
        rules: old.rules,
        opinions: old.opinions,
        neural: old.neural,
        questions: old.questions,
        screens: old.screens,
        cue_exceptions: old.cue_exceptions,
    };
    let propensity = match &old.stacking {
        Some((_, calibration)) => uniform_propensity(calibration, old.targets.learned),
        None => Propensity::default(),
    };
    Ok(Model {
        propensity,
        exclusions: Exclusions::default(),
        targets: old.targets,
        ensemble,
        stacking: old.stacking.map(|(stacker, calibration)| Stacking { stacker, calibration }),
        beta: old.beta,
        seed: old.seed,
        folds: old.folds,
        trained_pairs: old.trained_pairs,
    })
}

/// Version 3 had one coverage for each relation and view, which is a propensity with equal attention to all pairs.
fn uniform_propensity(calibration: &Calibration, learned: usize) -> Propensity {
    let relation = |target: usize| {
        let levels = calibration.levels(target);
        // Its claims carry their relation's coverage, as those of a small relation still do.
        RelationCoverage { levels, stretch: 1.0, coverage: levels[0], source: Source::Borrowed }
    };
    Propensity {
        relations: (0..learned).map(relation).collect(),
        coverage: calibration.level,
        ..Propensity::default()
    }
}
