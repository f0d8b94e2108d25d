//! Turns the models of earlier releases into today's sections.
//!
//! Fields are stored by their order. The types that are named here still have the order of that
//! release, so before one of them changes, copy its old form into this file.

use serde::Deserialize;

use crate::dataset::align::Targets;
use crate::dataset::features::Vocabulary;
use crate::extractors::classifier::{self, Classifier};
use crate::extractors::neural::{self, StoredNeural};
use crate::extractors::patterns::{self, Patterns};
use crate::extractors::questions::{self, StoredQuestions};
use crate::extractors::rules::{self, RuleExtractor};
use crate::extractors::{CueExceptions, Extractor};
use crate::model::calibration::Calibration;
use crate::model::propensity::{Propensity, RelationCoverage, Source};
use crate::model::stacker::{InputLayout, Network, SoftExclusions, Stacker};
use crate::model::{Exclusions, TrainedOn, stored};
use crate::opinions::screen::ActiveScreens;
use crate::opinions::{self, OpinionExtractor, OpinionFilter};
use crate::util::packing::{pack, unpack};
use crate::util::sections::Sections;
use crate::util::versioned::DecodeError;

/// One packed record.
#[derive(Deserialize)]
struct Version3 {
    targets: Targets,
    classifier: Option<Classifier>,
    patterns: Option<Patterns>,
    rules: Option<RuleExtractor>,
    opinions: Option<OpinionExtractor>,
    neural: Option<StoredNeural>,
    questions: Option<StoredQuestions>,
    screens: ActiveScreens,
    cue_exceptions: CueExceptions,
    stacking: Option<(StackerVersion3, Calibration)>,
    beta: f64,
    trained_on: TrainedOn,
}

#[derive(Deserialize)]
struct StackerVersion3 {
    targets: usize,
    /// A number for the kind of each.
    extractors: Vec<u32>,
    hints: Vocabulary,
    folds: Vec<Network>,
    symmetric: Vec<bool>,
    soft_exclusions: SoftExclusions,
}

pub(super) fn sections_of_version_3(body: &[u8]) -> Result<Sections, DecodeError> {
    let old: Version3 = unpack(body)?;
    let mut sections = Sections::default();
    let mut names = Vec::new();
    for (kind, packed) in [
        (&classifier::KIND, old.classifier.as_ref().map(Extractor::to_bytes)),
        (&patterns::KIND, old.patterns.as_ref().map(Extractor::to_bytes)),
        (&rules::KIND, old.rules.as_ref().map(Extractor::to_bytes)),
        (&opinions::KIND, old.opinions.as_ref().map(Extractor::to_bytes)),
        (&neural::KIND, old.neural.as_ref().map(pack)),
        (&questions::KIND, old.questions.as_ref().map(pack)),
    ] {
        if let Some(packed) = packed {
            sections.put_packed(kind.section(), packed);
            names.push(kind.name);
        }
    }
    sections.put(stored::EXTRACTORS, &names);
    sections.put(stored::RELATIONS, &old.targets);
    sections.put(stored::TRAINING, &(old.beta, old.trained_on));
    sections.put(stored::CUE_EXCEPTIONS, &old.cue_exceptions);
    sections.put(stored::EXCLUSIONS, &Exclusions::default());
    OpinionFilter::store_screens(&old.screens, &mut sections);

    let mut propensity = Propensity::default();
    if let Some((stacker, calibration)) = old.stacking {
        let StackerVersion3 { targets, extractors, hints, folds, symmetric, soft_exclusions } =
            stacker;
        let inputs = InputLayout { targets, extractors: extractors.len(), hints };
        sections.put(stored::STACKER, &Stacker { inputs, folds, symmetric, soft_exclusions });
        sections.put(stored::CALIBRATION, &calibration);
        propensity = uniform_propensity(&calibration, old.targets.learned);
    }
    sections.put(stored::PROPENSITY, &propensity);
    Ok(sections)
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
