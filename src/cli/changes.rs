//! `factmill diff` and `factmill rollback`.

use std::io::{self, Write};

use clap::ValueEnum;

use super::context::Context;
use super::failure::Failure;
use super::terminal::{tell, write_table};
use crate::graph::history::{Change, ChangeKind};
use crate::graph::publish::{StoredRun, Writer};
use crate::ingest::kb::Labels;
use crate::util::Progress;

#[derive(Clone, Copy, ValueEnum)]
pub enum DiffFormat {
    Table,
    Tsv,
}

const KINDS: [&str; 3] = ["added", "retracted", "rescored"];
const HEADER: [&str; 7] = ["change", "relation", "subject", "object", "before", "after", "reason"];

pub fn counts(changes: &[Change]) -> String {
    let counted = ChangeKind::counts(changes).into_iter().zip(KINDS);
    counted.map(|(count, kind)| format!("{count} {kind}")).collect::<Vec<_>>().join(", ")
}

fn write(
    changes: &[Change],
    labels: &Labels,
    format: DiffFormat,
    out: &mut dyn Write,
) -> io::Result<()> {
    let rows = changes.iter().map(|change| {
        [
            &[KINDS[change.kind as usize].into()][..],
            &labels.of_triple(change.triple()).unwrap_or_else(|| change.triple.clone()),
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

pub fn diff(format: DiffFormat, context: &Context, out: &mut dyn Write) -> Result<(), Failure> {
    let run = StoredRun::current(&context.config.output)?;
    let changes = if run.was_repeated() { Vec::new() } else { run.changes()? };
    tell(&format!("Run {}: {}", run.manifest.number, counts(&changes)));
    if run.was_repeated() {
        tell(&format!(
            "The last run found nothing changed. This run's own changes are in {}",
            run.update_path().display()
        ));
    }
    let mut labels = Labels::default();
    if matches!(format, DiffFormat::Table) && !changes.is_empty() {
        let kb;
        (kb, labels) = run.labels(&run.candidates()?)?;
        changes
            .iter()
            .flat_map(|change| &change.triple[1..])
            .for_each(|id| labels.add_entity(&kb, id, None));
    }
    Ok(write(&changes, &labels, format, out)?)
}

pub fn rollback(context: &Context) -> Result<(), Failure> {
    let output = &context.config.output;
    StoredRun::current(output)?;
    let [undone, earlier] = Writer::lock(output)?.roll_back()?;
    tell(&format!(
        "Rolled back from run {} to run {}, which stays published until a run is given --force.\nAn outside store can follow with {}",
        undone.manifest.number,
        earlier.manifest.number,
        undone.undo_path().display()
    ));
    if undone.manifest.recipe.verdicts > earlier.manifest.recipe.verdicts {
        context.progress.warn("that run was made before some of the verdicts, so it may have facts that are marked wrong");
    }
    Ok(())
}
