//! Streams a published run in another format.

use std::io::{self, Write};

use oxigraph::io::{JsonLdProfileSet, RdfFormat, RdfSerializer};

use super::QueryError;
use crate::graph::publish::{Graph, StoredRun};
use crate::model::prediction::{Fact, write_tsv};

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum ExportFormat {
    /// The new facts with their probabilities
    Tsv,
    /// The new facts
    Ntriples,
    /// The new facts
    Turtle,
    /// The new facts, their evidence, the opinions and the KB
    Nquads,
    /// The new facts, their evidence, the opinions and the KB
    Jsonld,
}

/// The likeliest candidates over all relations, without those that are held back.
pub fn export_best(run: &StoredRun, count: usize, out: &mut dyn Write) -> Result<(), QueryError> {
    let mut candidates: Vec<Fact> = run.candidates()?;
    candidates.retain(|fact| fact.accepted || fact.is_runner_up());
    candidates.sort_by(|a, b| b.probability.total_cmp(&a.probability));
    candidates.truncate(count);
    Ok(write_tsv(&candidates, out)?)
}

pub fn export(
    run: &StoredRun,
    format: ExportFormat,
    only_opinions: bool,
    out: &mut dyn Write,
) -> Result<(), QueryError> {
    let syntax = match format {
        ExportFormat::Tsv if only_opinions => {
            return Ok(io::copy(&mut run.opinions_tsv()?, out).map(drop)?);
        }
        ExportFormat::Tsv => return Ok(io::copy(&mut run.facts_tsv()?, out).map(drop)?),
        ExportFormat::Ntriples => RdfFormat::NTriples,
        ExportFormat::Turtle => RdfFormat::Turtle,
        ExportFormat::Nquads => RdfFormat::NQuads,
        ExportFormat::Jsonld => RdfFormat::JsonLd { profile: JsonLdProfileSet::empty() },
    };
    let graphs: &[Graph] = if only_opinions {
        &[Graph::Opinions]
    } else if syntax.supports_datasets() {
        &[Graph::Facts, Graph::Evidence, Graph::Opinions, Graph::Kb]
    } else {
        &[Graph::Facts]
    };
    let graphs = graphs.iter().map(|&graph| run.quads(graph)).collect::<Result<Vec<_>, _>>()?;
    let mut serializer = RdfSerializer::from_format(syntax);
    if format == ExportFormat::Turtle {
        for (prefix, namespace) in run.iris.prefixes().filter(|(prefix, _)| {
            ["entity", "relation"].contains(prefix)
                || only_opinions && ["marl", "fm", "prov", "opinion"].contains(prefix)
        }) {
            serializer = serializer.with_prefix(prefix, namespace).expect("the base was checked");
        }
    }
    let mut writer = serializer.for_writer(out);
    for quad in graphs.into_iter().flatten() {
        let quad = quad?;
        if syntax.supports_datasets() {
            writer.serialize_quad(&quad)
        } else {
            writer.serialize_triple(quad.as_ref())
        }?;
    }
    let out = writer.finish()?;
    if format == ExportFormat::Jsonld {
        writeln!(out)?;
    }
    Ok(())
}
