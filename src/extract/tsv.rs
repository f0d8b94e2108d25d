use std::io::{self, Write};

use super::Fact;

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
