//! The sections of a model's file. Each extractor has one more, under its own name.

use super::ensemble::Ensemble;
use super::{Model, Stacking};
use crate::extractors::{Kind, LoadError};
use crate::util::sections::{Section, Sections};
use crate::util::versioned::DecodeError;

pub const RELATIONS: Section = Section { name: "relations", version: 1 };
/// The beta of the thresholds, and the pairs that were trained on.
pub const TRAINING: Section = Section { name: "training", version: 1 };
/// The extractors' names, in the order in which the stacker takes their scores.
pub const EXTRACTORS: Section = Section { name: "extractors", version: 1 };
pub const CUE_EXCEPTIONS: Section = Section { name: "cue exceptions", version: 1 };
pub const STACKER: Section = Section { name: "stacker", version: 1 };
pub const CALIBRATION: Section = Section { name: "calibration", version: 1 };
pub const PROPENSITY: Section = Section { name: "propensity", version: 1 };
pub const VERIFICATION: Section = Section { name: "verification", version: 1 };
pub const DOCUMENTS: Section = Section { name: "documents", version: 1 };
pub const EXCLUSIONS: Section = Section { name: "exclusions", version: 1 };
pub const ARGUMENT_KINDS: Section = Section { name: "argument kinds", version: 1 };
pub const NAME_FINDER: Section = Section { name: "name finder", version: 1 };

impl Model {
    pub fn to_sections(&self) -> Sections {
        let Self {
            targets,
            ensemble,
            stacking,
            propensity,
            verification,
            documents,
            exclusions,
            argument_kinds,
            name_finder,
            beta,
            trained_on,
        } = self;
        let mut sections = Sections::default();
        sections.put(RELATIONS, targets);
        sections.put(TRAINING, &(beta, trained_on));
        let names: Vec<&str> =
            ensemble.extractors.iter().map(|extractor| extractor.kind().name).collect();
        sections.put(EXTRACTORS, &names);
        for extractor in &ensemble.extractors {
            sections.put_packed(extractor.kind().section(), extractor.to_bytes());
        }
        if let Some(filter) = &ensemble.filter {
            filter.store(&mut sections);
        }
        sections.put(CUE_EXCEPTIONS, &ensemble.cue_exceptions);
        sections.put(PROPENSITY, propensity);
        sections.put(EXCLUSIONS, exclusions);
        sections.put(ARGUMENT_KINDS, argument_kinds);
        if let Some(packed) = name_finder {
            sections.put_packed(NAME_FINDER, packed.clone());
        }
        if let Some(verification) = verification {
            sections.put(VERIFICATION, verification);
        }
        if let Some(documents) = documents {
            sections.put(DOCUMENTS, documents);
        }
        if let Some(Stacking { stacker, calibration }) = stacking {
            sections.put(STACKER, stacker);
            sections.put(CALIBRATION, calibration);
        }
        sections
    }

    /// Takes all sections but the filter's. `kinds` are the extractors that this factmill has.
    pub fn from_sections(sections: &mut Sections, kinds: &[&Kind]) -> Result<Self, LoadError> {
        let mut extractors = Vec::new();
        for name in sections.take::<Vec<String>>(EXTRACTORS)? {
            let Some(kind) = kinds.iter().find(|kind| kind.name == name) else {
                return Err(DecodeError::Unknown(format!("the extractor {name}")).into());
            };
            let packed = sections.take_packed(kind.section())?.ok_or(DecodeError::Damaged)?;
            extractors.push((kind.load)(&packed)?);
        }
        let stacking = match sections.take_optional(STACKER)? {
            Some(stacker) => Some(Stacking { stacker, calibration: sections.take(CALIBRATION)? }),
            None => None,
        };
        let (beta, trained_on) = sections.take(TRAINING)?;
        Ok(Self {
            targets: sections.take(RELATIONS)?,
            ensemble: Ensemble {
                extractors,
                cue_exceptions: sections.take(CUE_EXCEPTIONS)?,
                filter: None,
            },
            stacking,
            propensity: sections.take(PROPENSITY)?,
            verification: sections.take_optional(VERIFICATION)?,
            documents: sections.take_optional(DOCUMENTS)?,
            exclusions: sections.take(EXCLUSIONS)?,
            argument_kinds: sections.take_optional(ARGUMENT_KINDS)?.unwrap_or_default(),
            name_finder: sections.take_packed(NAME_FINDER)?,
            beta,
            trained_on,
        })
    }
}
