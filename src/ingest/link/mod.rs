//! Finds the mentions that a text does not mark: by name, by rule, and from the mentions before them.

mod anchor_statistics;
mod annotation;
mod coreference;
mod disambiguation;
mod gazetteer;
mod linker;
mod names;
mod new_entities;
mod referents;
mod settings;
mod survey;
pub mod tagger;
mod words;

pub use annotation::{Annotation, needs_linking};
pub use linker::{LinkHistory, Linker, LinkerInputs};
pub use names::Kind;
pub use new_entities::{Merge, MergeVerdicts, NewEntities, NewEntity, SAME_AS};
pub use settings::LinkSettings;
pub use survey::CorpusSurvey;
pub use words::{WordStats, bytes_of};
