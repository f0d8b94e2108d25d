//! Reads a knowledge base, and looks up what it knows of entities and pairs.

mod annotated;
mod assembly;
mod columns;
mod dump;
mod identities;
mod index;
mod infobox_values;
mod infoboxes;
mod labels;
mod mediators;
mod merged;
mod rdf;
mod settings;
mod statements;
mod table;
#[cfg(test)]
mod table_tests;
mod types;
mod vocabularies;
mod wikidata;

pub use annotated::AnnotatedRow;
pub use assembly::{assemble, identities, without_mediators};
pub use columns::ColumnOrder;
pub use dump::{is_table, read_dump};
pub use identities::Identities;
pub use index::{Kb, Node, Role};
pub use labels::{Labels, entity_name, relation_name};
pub use merged::Merged;
pub use settings::KbSettings;
pub use statements::{
    ALIAS, Choice, Facts, NAME, REDIRECT, RELATION_LABEL, Statements, TYPE, reserved,
};
pub use table::{TableFacts, TableReader};
pub use types::{Type, Typed};
