//! Puts messages and tables on a terminal, with the user's text made harmless.

use std::io::{self, Write};

use comfy_table::{CellAlignment, Table, presets};
use oxigraph::model::Term;
use serde::Serialize;

use crate::graph::publish::Iris;
use crate::graph::query::{Answer, QueryError};

/// Prints a message. A closed stderr is no reason to fail.
pub fn tell(message: &str) {
    let lines: Vec<String> = message.lines().map(printable).collect();
    let _ = writeln!(io::stderr(), "{}", lines.join("\n"));
}

/// Control characters in a corpus could move the cursor or retitle the window.
pub fn printable(text: &str) -> String {
    let replace = |c: char| {
        if !c.is_control() {
            c
        } else if c.is_whitespace() {
            ' '
        } else {
            char::REPLACEMENT_CHARACTER
        }
    };
    text.chars().map(replace).collect()
}

pub fn write_json(value: &impl Serialize, out: &mut dyn Write) -> io::Result<()> {
    serde_json::to_writer_pretty(&mut *out, value)?;
    writeln!(out)
}

/// Writes aligned columns. Those from `first_number` on are aligned to the right.
pub fn write_table(
    header: Vec<String>,
    rows: impl IntoIterator<Item = Vec<String>>,
    first_number: usize,
    out: &mut dyn Write,
) -> io::Result<()> {
    let mut table = Table::new();
    table.load_style(presets::NOTHING).set_header(header);
    table.add_rows(
        rows.into_iter().map(|row| row.iter().map(|cell| printable(cell)).collect::<Vec<_>>()),
    );
    for (index, column) in table.column_iter_mut().enumerate() {
        column.set_padding((0, 2));
        if index >= first_number {
            column.set_cell_alignment(CellAlignment::Right);
        }
    }
    table.lines().try_for_each(|line| writeln!(out, "{}", line.trim_end()))
}

pub fn write_answer(answer: Answer, iris: &Iris, out: &mut dyn Write) -> Result<(), QueryError> {
    let (variables, rows) = match answer {
        Answer::Boolean(value) => return Ok(writeln!(out, "{value}")?),
        Answer::Table { variables, rows } => (variables, rows),
    };
    let prefixes: Vec<_> = iris.prefixes().collect();
    let show = |term: &Term| match term {
        Term::Literal(literal) => literal.value().to_owned(),
        Term::NamedNode(node) => {
            let shorten = |(prefix, namespace): &(_, String)| {
                Some(format!("{prefix}:{}", node.as_str().strip_prefix(namespace)?))
            };
            prefixes.iter().find_map(shorten).unwrap_or_else(|| node.to_string())
        }
        other => other.to_string(),
    };
    let cells = rows.map(|row| {
        row.map(|row| {
            variables.iter().map(|name| row.get(name).map(show).unwrap_or_default()).collect()
        })
    });
    let cells: Vec<Vec<String>> = cells.collect::<Result<_, _>>()?;
    Ok(write_table(
        variables.iter().map(|name| name.as_str().to_owned()).collect(),
        cells,
        usize::MAX,
        out,
    )?)
}
