//! Reads a knowledge base, and looks up what it knows of entities and pairs.

mod annotated;
mod columns;
mod index;
mod records;
mod table;
mod types;

pub use annotated::AnnotatedRow;
pub use columns::ColumnOrder;
pub use index::{Edge, Kb, Node, Role};
pub use table::{Facts, TableReader};
pub use types::{Type, Typed};
