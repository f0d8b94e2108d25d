//! Tells how well the documents' model finds the KB's own facts.

use super::candidates::Candidate;
use super::graph::{DocumentGraph, STATED};
use crate::model::Model;
use crate::model::calibration::least_to_publish;

/// How the held-out pairs of the training sample came out, against the KB.
pub struct DocumentSummary {
    /// The KB's facts that no sentence of their section states, and how many of those were inferred.
    unstated: usize,
    found: usize,
    /// Those that were inferred and that the KB lacks.
    unlisted: usize,
}

pub(super) fn summary(
    model: &Model,
    graphs: &[DocumentGraph],
    candidates: &[Candidate],
) -> DocumentSummary {
    let unstated_in = |graph: &DocumentGraph| {
        let edges = graph.entities.iter().flat_map(|entity| &entity.edges);
        edges.filter(|edge| edge.is_listed && !edge.is_object && edge.truth < STATED).count()
    };
    let inferred = candidates.iter().filter(|candidate| {
        candidate.truth >= least_to_publish(model.beta)
            && candidate.graph.stated_truth(candidate.places, candidate.label) < STATED
    });
    let (found, unlisted): (Vec<&Candidate>, Vec<_>) =
        inferred.partition(|candidate| candidate.is_listed);
    DocumentSummary {
        unstated: graphs.iter().map(unstated_in).sum(),
        found: found.len(),
        unlisted: unlisted.len(),
    }
}

impl std::fmt::Display for DocumentSummary {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let Self { unstated, found, unlisted } = self;
        write!(
            out,
            "These scores are for single sentences. The documents have {unstated} facts of the KB that no sentence states. \
             With their pairs held out, {found} of them are inferred, and {unlisted} facts that the KB lacks."
        )
    }
}
