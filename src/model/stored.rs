//! The sections of a model's file.

use serde::{Deserialize, Serialize};

use super::{Model, Stacking, migration};
use crate::model::ensemble::Ensemble;
use crate::util::sections::{Section, Sections};
use crate::util::versioned::{DecodeError, Versioned};

const RELATIONS: Section = Section { name: "relations", version: 1 };
const TRAINING: Section = Section { name: "training", version: 1 };
const CLASSIFIER: Section = Section { name: "classifier", version: 1 };
const PATTERNS: Section = Section { name: "patterns", version: 1 };
const RULES: Section = Section { name: "rules", version: 1 };
const OPINIONS: Section = Section { name: "opinions", version: 1 };
const NEURAL: Section = Section { name: "neural", version: 1 };
const QUESTIONS: Section = Section { name: "questions", version: 1 };
const SCREENS: Section = Section { name: "screens", version: 1 };
const CUE_EXCEPTIONS: Section = Section { name: "cue exceptions", version: 1 };
const FUSION: Section = Section { name: "fusion", version: 1 };
const CALIBRATION: Section = Section { name: "calibration", version: 1 };
const PROPENSITY: Section = Section { name: "propensity", version: 1 };
const EXCLUSIONS: Section = Section { name: "exclusions", version: 1 };

#[derive(Serialize, Deserialize)]
struct TrainingSection {
    beta: f64,
    seed: u64,
    folds: usize,
    trained_pairs: Vec<u64>,
}

impl Versioned for Model {
    const KIND: &str = "model";
    const VERSION: u32 = 4;

    fn encode(&self) -> Vec<u8> {
        let Self {
            targets,
            ensemble,
            stacking,
            propensity,
            exclusions,
            beta,
            seed,
            folds,
            trained_pairs,
        } = self;
        let Ensemble {
            classifier,
            patterns,
            rules,
            opinions,
            neural,
            questions,
            screens,
            cue_exceptions,
        } = ensemble;
        let training = TrainingSection {
            beta: *beta,
            seed: *seed,
            folds: *folds,
            trained_pairs: trained_pairs.clone(),
        };
        let mut sections = Sections::default();
        sections.put(RELATIONS, targets);
        sections.put(TRAINING, &training);
        sections.put_optional(CLASSIFIER, classifier.as_ref());
        sections.put_optional(PATTERNS, patterns.as_ref());
        sections.put_optional(RULES, rules.as_ref());
        sections.put_optional(OPINIONS, opinions.as_ref());
        sections.put_optional(NEURAL, neural.as_ref());
        sections.put_optional(QUESTIONS, questions.as_ref());
        sections.put(SCREENS, screens);
        sections.put(CUE_EXCEPTIONS, cue_exceptions);
        sections.put(PROPENSITY, propensity);
        sections.put(EXCLUSIONS, exclusions);
        if let Some(Stacking { stacker, calibration }) = stacking {
            sections.put(FUSION, stacker);
            sections.put(CALIBRATION, calibration);
        }
        sections.to_bytes()
    }

    fn decode(version: u32, body: &[u8]) -> Result<Self, DecodeError> {
        match version {
            3 => migration::from_version_3(body),
            Self::VERSION => from_sections(Sections::from_bytes(body)?),
            other => Err(DecodeError::version(other)),
        }
    }
}

fn from_sections(mut sections: Sections) -> Result<Model, DecodeError> {
    let TrainingSection { beta, seed, folds, trained_pairs } = sections.take(TRAINING)?;
    let targets = sections.take(RELATIONS)?;
    let ensemble = Ensemble {
        classifier: sections.take_optional(CLASSIFIER)?,
        patterns: sections.take_optional(PATTERNS)?,
        rules: sections.take_optional(RULES)?,
        opinions: sections.take_optional(OPINIONS)?,
        neural: sections.take_optional(NEURAL)?,
        questions: sections.take_optional(QUESTIONS)?,
        screens: sections.take(SCREENS)?,
        cue_exceptions: sections.take(CUE_EXCEPTIONS)?,
    };
    let stacking = match sections.take_optional(FUSION)? {
        Some(stacker) => Some(Stacking { stacker, calibration: sections.take(CALIBRATION)? }),
        None => None,
    };
    let (propensity, exclusions) = (sections.take(PROPENSITY)?, sections.take(EXCLUSIONS)?);
    sections.finish()?;
    Ok(Model {
        targets,
        ensemble,
        stacking,
        propensity,
        exclusions,
        beta,
        seed,
        folds,
        trained_pairs,
    })
}
