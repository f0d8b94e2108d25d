//! Reads a knowledge base, and looks up what it knows of entities and pairs.

mod columns;
mod index;
mod records;
mod table;

pub use columns::ColumnOrder;
pub use index::{Edge, Kb, Node, Role};
pub use table::{Facts, TableReader};
