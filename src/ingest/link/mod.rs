//! Finds the mentions that a text does not mark: by name, by rule, and from the mentions before them.

mod anchor_statistics;
mod annotation;
mod coreference;
mod gazetteer;
mod linker;
mod names;
mod settings;
mod survey;
pub mod tagger;
mod words;

pub use annotation::{Annotation, needs_linking};
pub use linker::Linker;
pub use settings::LinkSettings;
pub use survey::CorpusSurvey;
pub use words::{WordStats, bytes_of};
