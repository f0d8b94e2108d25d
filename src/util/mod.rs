//! Small types that every stage shares.

pub mod files;
pub mod hash;
mod hash_filter;
mod ids;
pub mod packing;
mod percent;
mod progress;
mod ragged;
pub mod sections;
pub mod settings;
mod sheets;
mod spelling;
pub mod stats;
#[cfg(test)]
pub mod testing;
pub mod toml_file;
pub mod versioned;

pub use hash_filter::HashFilter;
pub use ids::{Draw, EntityId, Pair, RelationId};
pub use percent::percent;
pub use progress::{Progress, Silent, Traced};
pub use ragged::{Chunk, Ragged, chunk_ranges};
pub use sheets::{inert_cell, starts_like_formula};
pub use spelling::{
    Article, FREEBASE, NEW_PREFIX, WIKIDATA, canonical, literal_id, literal_parts, readable,
};
