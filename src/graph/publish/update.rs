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
        let statement = |[relation, subject, object]: [&str; 3]| {
            let triple = format!(
                "{} {} {} .",
                iris.entity(subject),
                iris.relation(relation),
                iris.object(object)
            );
            match &iris.update_graph {
                Some(graph) => format!("GRAPH {graph} {{ {triple} }}"),
                None => triple,
            }
        };
        ledger.facts.iter().map(|entry| statement(entry.triple())).collect::<BTreeSet<_>>()
    });
    for (verb, statements, end) in
        [("DELETE", from.difference(&to), " ;"), ("INSERT", to.difference(&from), "")]
    {
        writeln!(out, "{verb} DATA {{")?;
        statements.into_iter().try_for_each(|statement| writeln!(out, "  {statement}"))?;
        writeln!(out, "}}{end}")?;
    }
    Ok(())
}
