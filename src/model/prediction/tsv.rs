//! Writes facts, and those that were held back, as tab-separated tables.

use std::io::{self, Write};

use super::Fact;
use crate::text::Period;
use crate::util::inert_cell;

/// Writes a header and one fact a line. Readers refuse ids with tabs, so nothing needs quoting.
pub fn write_tsv(facts: &[Fact], out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "relation\tsubject\tobject\tprobability\taccepted\tbasis\tstart\tend\tended")?;
    facts.iter().try_for_each(|fact| {
        let [relation, subject, object] = fact.triple();
        let Period { start, end, ended, .. } = fact.period.clone().unwrap_or_default();
        let [start, end] = [start, end].map(Option::unwrap_or_default);
        writeln!(
            out,
            "{relation}\t{subject}\t{object}\t{}\t{}\t{}\t{start}\t{end}\t{}",
            fact.probability_text(),
            fact.accepted,
            fact.basis(),
            if ended { "true" } else { "" }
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
        let best = fact.best_evidence();
        let best = best.as_ref();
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
