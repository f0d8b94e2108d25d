//! Reads a table of texts with their labels, as people save it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use unicode_normalization::UnicodeNormalization;

use super::ScreenError;
use crate::ingest::input::{
    Block, InputError, InputFile, Rows, SEPARATORS, TableRows, TopRow, find_header, list_files,
    parse_number, read_whole,
};

const MAX_ROWS: usize = 500_000;
const TEXT_COLUMNS: &[&str] = &["text", "sentence", "tweet"];
const LABEL_COLUMNS: &[&str] = &["label", "class", "score", "rating"];

pub struct Row {
    pub label: String,
    pub text: String,
    pub path: Arc<Path>,
    pub line: u64,
}

/// Without `needs_labels`, they are left empty, and a file without a header has a text on each line.
pub fn read_rows(paths: &[PathBuf], needs_labels: bool) -> Result<Vec<Row>, InputError> {
    let mut all = Vec::new();
    for file in list_files(paths)? {
        read(&file, needs_labels, &mut all)?;
        if needs_labels && all.len() > MAX_ROWS {
            let cause = format!("it brings the rows over the limit of {MAX_ROWS}; give a sample");
            return Err(InputError::Layout { path: file.path, cause });
        }
    }
    Ok(all)
}

fn read(file: &InputFile, needs_labels: bool, all: &mut Vec<Row>) -> Result<(), InputError> {
    let (block, path) = (Block::new(1, read_whole(file)?), Arc::<Path>::from(&*file.path));
    let header = find_header(&block, &SEPARATORS, |row| {
        let text = row.column(TEXT_COLUMNS)?;
        if needs_labels {
            return Some((text, Some(row.column(LABEL_COLUMNS)?)));
        }
        // A line of prose may have "text" between two commas.
        let is_first = block.lines().next().is_some_and(|first| first.number == row.line.number);
        let has_names = row.cells.iter().all(|cell| cell.split(' ').count() <= 2);
        ((is_first || row.cells.len() > 1) && !row.has_spaces() && has_names)
            .then_some((text, None))
    });
    let mut rows = Rows::default();
    let mut add = |line: u64, label: &str, text: &str| {
        all.push(Row { label: label.into(), text: text.into(), path: path.clone(), line })
    };
    let Some((TopRow { separator, line: top, cells: header }, (text, label))) = header else {
        let is_table =
            [".csv", ".tsv"].iter().any(|extension| file.name.to_lowercase().contains(extension));
        if needs_labels || is_table {
            let cause = format!(
                "expected a header with {}",
                if needs_labels { "the columns label and text" } else { "a column named text" }
            );
            return Err(InputError::Layout { path: file.path.clone(), cause });
        }
        block.lines().for_each(|line| {
            rows.record(line, line.text().map(|text| add(line.number, "", text.trim())))
        });
        return rows.all_good(file);
    };
    let mut records = TableRows::new(&block, separator, &|_| false).with_comments_as_rows();
    while let Some((line, cells)) = records.next() {
        if line.number <= top.number || cells.as_ref().is_ok_and(|cells| *cells == header) {
            continue;
        }
        let outcome = cells.and_then(|cells| {
            let cell = |place: usize| cells.get(place).map_or("", String::as_str);
            if cells.iter().skip(header.len()).any(|cell| !cell.is_empty()) {
                Err(format!(
                    "expected {} columns, found {}; is the text quoted?",
                    header.len(),
                    cells.len()
                ))
            } else if label.is_some_and(|column| {
                cell(column).is_empty() || cell(column).contains(char::is_control)
            }) {
                Err("the label is empty, or has a line break".into())
            } else if needs_labels && cell(text).is_empty() {
                Err("the text is empty; between tabs, a text cannot have a line break".into())
            } else {
                add(line.number, label.map_or("", cell), cell(text));
                Ok(())
            }
        });
        if outcome.is_err() {
            records.reread_swallowed_lines();
        }
        rows.record(line, outcome);
    }
    rows.all_good(file)
}

pub(super) fn number(label: &str) -> Option<f64> {
    parse_number(label).filter(|number| number.abs() < 1e15)
}

/// Labels with the same key are one class.
pub(super) fn class_key(label: &str) -> String {
    number(label).map_or_else(
        || label.nfkc().collect::<String>().to_lowercase(),
        |number| number.to_string(),
    )
}

/// Each row's class as a number, or without classes its value.
pub(super) fn targets(
    rows: &[Row],
    classes: &[String],
    class: impl Fn(&str) -> Result<usize, String>,
) -> Result<Vec<f32>, ScreenError> {
    if rows.is_empty() {
        return Err(ScreenError::Unfit("the table has no rows".into()));
    }
    let target = |row: &Row| {
        let found = match classes {
            [] => number(&row.label)
                .map(|value| value as f32)
                .ok_or(format!("the label must be a number, not {:?}", row.label)),
            _ => class(&row.label).map(|index| index as f32),
        };
        Ok(found.map_err(|cause| InputError::Broken {
            path: row.path.to_path_buf(),
            line: row.line,
            cause,
        })?)
    };
    rows.iter().map(target).collect()
}
