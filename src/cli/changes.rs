//! Prints what a run changed.

use std::io::{self, Write};

use super::args::DiffFormat;
use super::terminal::write_table;
use crate::graph::history::{Change, ChangeKind};

const KINDS: [&str; 3] = ["added", "retracted", "rescored"];
const HEADER: [&str; 7] = ["change", "relation", "subject", "object", "before", "after", "reason"];

pub fn counts(changes: &[Change]) -> String {
    let counted = ChangeKind::counts(changes).into_iter().zip(KINDS);
    counted.map(|(count, kind)| format!("{count} {kind}")).collect::<Vec<_>>().join(", ")
}

pub fn write(changes: &[Change], format: DiffFormat, out: &mut dyn Write) -> io::Result<()> {
    let rows = changes.iter().map(|change| {
        [
            &[KINDS[change.kind as usize].into()][..],
            &change.triple,
            &change.probabilities,
            &[change.reason.text().into()],
        ]
        .concat()
    });
    let header = HEADER.map(String::from).to_vec();
    match format {
        DiffFormat::Table => write_table(header, rows, usize::MAX, out),
        DiffFormat::Tsv => {
            [header].into_iter().chain(rows).try_for_each(|row| writeln!(out, "{}", row.join("\t")))
        }
    }
}
