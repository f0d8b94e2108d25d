//! Writes facts, and those that were held back, as tab-separated tables.

use std::io::{self, Write};

use super::Fact;
use crate::util::inert_cell;

/// Writes a header and one fact a line. Readers refuse ids with tabs, so nothing needs quoting.
pub fn write_tsv(facts: &[Fact], out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "relation\tsubject\tobject\tprobability\taccepted")?;
    facts.iter().try_for_each(|fact| {
        let [relation, subject, object] = fact.triple();
        writeln!(
            out,
            "{relation}\t{subject}\t{object}\t{}\t{}",
            fact.probability_text(),
            fact.accepted
        )
    })
}

/// Writes the facts that an objection holds back, each with its dates and its best sentence.
pub fn write_conflicts(facts: &[Fact], out: &mut dyn Write) -> io::Result<()> {
    writeln!(
        out,
        "relation\tsubject\tobject\tprobability\tconflict\treason\tdates\tsource\tsentence"
    )?;
    for (fact, conflict) in facts.iter().filter_map(|fact| Some((fact, fact.conflict.as_ref()?))) {
        let ([relation, subject, object], objection) = (fact.triple(), &conflict.objection);
        let best = fact.evidence.first();
        let source = best
            .map(|evidence| format!("{}:{}", evidence.source.file, evidence.source.line))
            .unwrap_or_default();
        let texts =
            [fact.dates.join(", ").as_str(), &source, best.map_or("", |evidence| &evidence.text)]
                .map(inert_cell)
                .join("\t");
        writeln!(
            out,
            "{relation}\t{subject}\t{object}\t{:.6}\t{}\t{}\t{texts}",
            conflict.by_text,
            objection.name(),
            inert_cell(&objection.to_string())
        )?;
    }
    Ok(())
}
