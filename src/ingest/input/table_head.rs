//! Finds the separator and the header of a table as people save it. Every reader of tables goes by this.

use super::blocks::{Block, Line};
use super::table_rows::{InCorpus, TableRows};

pub const SEPARATORS: [u8; 4] = *b"\t;,|";
/// The rows of titles and notes that may stand above a table.
pub const MAX_TITLE_ROWS: usize = 10;
const ROWS_TO_SNIFF: usize = 200;

/// The separator that splits the most rows into three cells or more. Ids hold commas more often
/// than semicolons, and never tabs, so a near tie goes to the rarer mark.
pub fn sniff_separator(head: &Block, in_corpus: InCorpus) -> u8 {
    let wide_rows = SEPARATORS.map(|separator| {
        let records = TableRows::new(head, separator, in_corpus).take(ROWS_TO_SNIFF);
        records.filter(|(_, cells)| cells.as_ref().is_ok_and(|cells| cells.len() >= 3)).count()
    });
    let most = wide_rows.into_iter().max().unwrap_or_default();
    SEPARATORS[wide_rows.iter().position(|&rows| rows * 10 >= most * 8).unwrap_or_default()]
}

/// One of a table's first rows, as one separator splits it.
pub struct TopRow<'a> {
    pub separator: u8,
    pub line: Line<'a>,
    pub cells: Vec<String>,
}

impl TopRow<'_> {
    /// The column that has one of these names, in any case. An earlier name wins.
    pub fn column(&self, names: &[&str]) -> Option<usize> {
        names
            .iter()
            .find_map(|name| self.cells.iter().position(|cell| cell.eq_ignore_ascii_case(name)))
    }

    /// Prose has a space after its commas.
    pub fn has_spaces(&self) -> bool {
        self.line.bytes.windows(2).any(|two| two == [self.separator, b' '])
    }
}

/// The first row near the top that `columns` takes for a header, by any of the separators, and the
/// columns that it finds there.
pub fn find_header<'a, Columns>(
    head: &'a Block,
    separators: &[u8],
    columns: impl Fn(&TopRow) -> Option<Columns>,
) -> Option<(TopRow<'a>, Columns)> {
    separators.iter().find_map(|&separator| {
        TableRows::new(head, separator, &|_| false).take(MAX_TITLE_ROWS + 1).find_map(
            |(line, cells)| {
                let row = TopRow { separator, line, cells: cells.ok()? };
                columns(&row).map(|found| (row, found))
            },
        )
    })
}
