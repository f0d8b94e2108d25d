//! Reads files of predictions and gold files. A bad row is an error, since a score without it is wrong.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use super::Listed;
use crate::ingest::input::{InputError, InputFile, parse_number, parse_truth};
use crate::ingest::kb::{AnnotatedRow, TableReader};
use crate::model::prediction::Fact;
use crate::util::Pair;

const PROBABILITY: &[&str] = &["probability", "prob", "confidence", "score"];
const ACCEPTED: &[&str] = &["accepted", "predicted", "prediction", "decision"];
const LABEL: &[&str] =
    &["label", "correct", "iscorrect", "true", "istrue", "isfact", "truth", "gold", "verdict"];

/// Without `accepted`, a probability of a half decides. Without a probability, all rows are equally sure.
pub fn read_predictions(file: &InputFile, table: &TableReader) -> Result<Vec<Fact>, InputError> {
    let rows = table.read_annotated(file, [PROBABILITY, ACCEPTED], |[probability, accepted]| {
        let probability = probability.map(parse_probability).transpose()?;
        let accepted = accepted.map(|cell| parse_truth(cell, "accepted")).transpose()?;
        let probability = probability.unwrap_or(accepted.map_or(1.0, f64::from));
        Ok((probability, accepted.unwrap_or(probability >= 0.5)))
    })?;
    let fact = |row: AnnotatedRow<(f64, bool)>| {
        let ([relation, subject, object], (probability, accepted)) = (row.triple, row.value);
        Fact {
            relation,
            subject,
            object,
            probability,
            accepted,
            kb_coverage: 1.0,
            ..Fact::default()
        }
    };
    Ok(distinct(rows, file)?.into_iter().map(fact).collect())
}

/// Also tells whether the file has a column that says which rows are true. A row that it leaves
/// open is not judged.
pub fn read_gold(file: &InputFile, table: &TableReader) -> Result<(Vec<Listed>, bool), InputError> {
    let rows = table.read_annotated(file, [LABEL], |[label]| {
        let is_open = |cell: &str| ["", "?", "unsure"].contains(&cell.to_lowercase().as_str());
        label
            .map(|cell| (!is_open(cell)).then(|| parse_truth(cell, "the label")).transpose())
            .transpose()
    })?;
    let rows: Vec<_> = rows.into_iter().filter(|row| row.value != Some(None)).collect();
    let is_labelled = rows.iter().any(|row| row.value.is_some());
    let listed = |row: AnnotatedRow<Option<Option<bool>>>| Listed {
        triple: row.triple,
        is_fact: row.value.flatten().unwrap_or(true),
    };
    Ok((distinct(rows, file)?.into_iter().map(listed).collect(), is_labelled))
}

fn parse_probability(cell: &str) -> Result<f64, String> {
    let number = parse_number(cell).filter(|probability| (0.0..=1.0).contains(probability));
    number.ok_or_else(|| format!("the probability must be a number from 0 to 1, not {cell:?}"))
}

/// Drops repeated rows, and refuses two that say different things of one triple.
fn distinct<T: PartialEq + Copy>(
    rows: Vec<AnnotatedRow<T>>,
    file: &InputFile,
) -> Result<Vec<AnnotatedRow<T>>, InputError> {
    let (mut seen, mut kept) = (HashMap::new(), Vec::new());
    for row in rows {
        let [relation, subject, object] = &row.triple;
        match seen.entry((relation.clone(), Pair::named(subject, object))) {
            Entry::Vacant(entry) => {
                entry.insert((row.line, row.value));
                kept.push(row);
            }
            Entry::Occupied(entry) if entry.get().1 == row.value => {}
            Entry::Occupied(entry) => {
                let (first, second) = (entry.get().0, row.line);
                let cause = format!(
                    "lines {first} and {second} disagree about {relation}({subject}, {object})"
                );
                return Err(InputError::Layout { path: file.path.clone(), cause });
            }
        }
    }
    Ok(kept)
}
