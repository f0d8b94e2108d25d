//! Prints what a run changed.

use std::io::{self, Write};

use super::args::DiffFormat;
use super::terminal::write_table;
use crate::history::{Change, ChangeKind, Reason};

const KINDS: [(ChangeKind, &str); 3] = [
    (ChangeKind::Added, "added"),
    (ChangeKind::Retracted, "retracted"),
    (ChangeKind::Rescored, "rescored"),
];
const HEADER: [&str; 7] = ["change", "relation", "subject", "object", "before", "after", "reason"];

pub fn counts(changes: &[Change]) -> String {
    KINDS
        .map(|(kind, name)| {
            format!("{} {name}", changes.iter().filter(|change| change.kind == kind).count())
        })
        .join(", ")
}

pub fn write(changes: &[Change], format: DiffFormat, out: &mut dyn Write) -> io::Result<()> {
    let rows = changes.iter().map(|change| {
        let reason = match change.reason {
            Reason::NewText => "new text",
            Reason::TextGone => "text gone",
            Reason::NowInKb => "now in the KB",
            Reason::KbChanged => "KB changed",
            Reason::NewModel => "new model",
            Reason::Rollback => "rollback",
        };
        [
            &[KINDS[change.kind as usize].1.into()][..],
            &change.triple,
            &change.probabilities,
            &[reason.into()],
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
