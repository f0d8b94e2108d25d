//! Tells a table with a column of text from other tables, and finds its columns.

use super::blocks::Block;
use super::table_head::{SEPARATORS, TopRow, find_header};
use super::table_rows::TableRows;

const TEXT_NAMES: &[&str] = &[
    "text",
    "body",
    "content",
    "article",
    "sentence",
    "abstract",
    "full_text",
    "fulltext",
    "paragraph",
    "passage",
    "story",
    "document_text",
];
const ROWS_TO_SNIFF: usize = 20;
/// Without a header, a column holds text if its cells have so many words on average.
const MIN_WORDS: usize = 4;
/// More are pair TSV with a fault.
const MAX_UNNAMED_COLUMNS: usize = 5;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TextLayout {
    pub separator: u8,
    /// Without quotes, a line break within a text is written as `\n`.
    pub has_quotes: bool,
    pub has_header: bool,
    pub width: usize,
    pub text: usize,
    /// The columns of the id, the URL, the title and the date.
    pub source: [Option<usize>; 4],
}

impl TextLayout {
    pub fn is_text_name(cell: &[u8]) -> bool {
        TEXT_NAMES.iter().any(|name| name.as_bytes().eq_ignore_ascii_case(cell.trim_ascii()))
    }

    pub fn of(head: &Block, file_name: &str) -> Option<Self> {
        let is_named_table = [".csv", ".tsv", ".xlsx"]
            .iter()
            .any(|extension| file_name.to_lowercase().contains(extension));
        let text_column = |row: &TopRow| {
            let is_header = row.cells.iter().all(|cell| cell.split(' ').count() <= MIN_WORDS)
                && (is_named_table || row.cells.len() > 1 && !row.has_spaces());
            row.column(TEXT_NAMES).filter(|&column| {
                is_header && (row.cells.len() > 1 || row.separator == b',' && column == 0)
            })
        };
        let (separator, has_header, width, text, source) =
            match find_header(head, &SEPARATORS, text_column) {
                Some((row, text)) => {
                    let names: [&[&str]; 4] = [
                        &["id", "doc_id", "docid", "document_id", "pmid", "uuid", "article_id"],
                        &["url", "link"],
                        &["title", "headline"],
                        &["date", "published", "published_at", "timestamp", "created_at"],
                    ];
                    (
                        row.separator,
                        true,
                        row.cells.len(),
                        text,
                        names.map(|names| row.column(names)),
                    )
                }
                None => {
                    let (separator, width, text) = SEPARATORS
                        .into_iter()
                        .find_map(|separator| unnamed_columns(head, separator))?;
                    (separator, false, width, text, [(text > 0).then_some(0), None, None, None])
                }
            };
        // A database's export leaves a quote as it is, where a spreadsheet would quote the cell.
        let mut cells = head
            .lines()
            .flat_map(|line| line.bytes.split(|&byte| byte == b'\t'))
            .map(String::from_utf8_lossy);
        let has_bare_quote =
            cells.any(|cell| cell.replace("\"\"", "").trim_matches('"').contains('"'));
        let has_quotes = separator != b'\t' || has_header && !has_bare_quote;
        Some(Self { separator, has_quotes, has_header, width, text, source })
    }
}

/// The separator, the number of columns, and the column of text.
fn unnamed_columns(head: &Block, separator: u8) -> Option<(u8, usize, usize)> {
    let rows = TableRows::new(head, separator, &|_| false)
        .take(ROWS_TO_SNIFF)
        .filter_map(|(_, cells)| cells.ok());
    let rows: Vec<Vec<String>> = rows.collect();
    let width = rows.first()?.len();
    // The head may end within its last row. Prose has a space after its commas, and no ids before them.
    let whole = &rows[..rows.len() - usize::from(rows.len() > 2)];
    let has_keys = separator == b'\t'
        || whole.len() > 1
            && whole.iter().all(|cells| !cells[0].contains(' '))
            && head.lines().take(2).all(|line| {
                line.bytes
                    .splitn(2, |&byte| byte == separator)
                    .nth(1)
                    .is_some_and(|rest| !rest.starts_with(b" "))
            });
    if !(2..=MAX_UNNAMED_COLUMNS).contains(&width)
        || !has_keys
        || whole.iter().filter(|cells| cells.len() == width).count() * 5 < whole.len() * 4
    {
        return None;
    }
    let words = |column: usize| {
        whole
            .iter()
            .filter_map(|cells| cells.get(column))
            .map(|cell| cell.split_whitespace().count())
            .sum::<usize>()
    };
    let text = (0..width).max_by_key(|&column| words(column))?;
    (words(text) >= MIN_WORDS * whole.len() && whole.iter().any(|cells| !cells[0].is_empty()))
        .then_some((separator, width, text))
}
