//! The change between two runs' default graphs, as a SPARQL Update for an outside store.

use std::collections::BTreeSet;
use std::io::{self, Write};

use super::Iris;
use crate::graph::history::Ledger;

pub(super) fn write_update(
    from: (&Ledger, &Iris),
    to: (&Ledger, &Iris),
    out: &mut dyn Write,
) -> io::Result<()> {
    let [from, to] = [from, to].map(|(ledger, iris)| {
        let triple = |[relation, subject, object]: [&str; 3]| {
            format!("{} {} {}", iris.entity(subject), iris.relation(relation), iris.object(object))
        };
        ledger.facts.iter().map(|entry| triple(entry.triple())).collect::<BTreeSet<_>>()
    });
    for (verb, triples, end) in
        [("DELETE", from.difference(&to), " ;"), ("INSERT", to.difference(&from), "")]
    {
        writeln!(out, "{verb} DATA {{")?;
        triples.into_iter().try_for_each(|triple| writeln!(out, "  {triple} ."))?;
        writeln!(out, "}}{end}")?;
    }
    Ok(())
}
