//! Reads a knowledge base, and looks up what it knows of entities and pairs.

mod columns;
mod index;
mod records;
mod table;

pub use columns::ColumnOrder;
pub use index::{Edge, Kb, Node, Role};

use crate::base::Progress;
use crate::input::{self, FileSummary, InputError, InputFile};
use table::TableReader;

/// Reads the KB's tables. `in_corpus` tells whether the corpus mentions an id, which shows what
/// the columns of a table without a header hold.
pub fn read(
    files: &[InputFile],
    order: Option<ColumnOrder>,
    in_corpus: &(dyn Fn(&str) -> bool + Sync),
    progress: &dyn Progress,
) -> Result<(Kb, Vec<FileSummary>), InputError> {
    progress.step("Reading the KB", files.iter().map(|file| file.bytes).sum());
    let (blocks, summaries) = input::read_all(&TableReader { order, in_corpus }, files, progress)?;
    Ok((Kb::from_facts(blocks.iter().flat_map(|block| block.facts())), summaries))
}
