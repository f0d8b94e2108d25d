//! Labels the pairs of the training documents by the KB.

use super::graph::DocumentGraph;
use crate::dataset::align::{Label, Targets};
use crate::model::nested_places::takes_either;

pub(super) struct DocumentLabeller {
    /// For each learned relation, whether the KB gives a town for some subjects and its country for others.
    takes_either: Vec<bool>,
}

impl DocumentLabeller {
    pub fn new(graphs: &[DocumentGraph], targets: &Targets) -> Self {
        let mut counts = vec![[0.0; 2]; targets.learned];
        for graph in graphs {
            let edges = graph.entities.iter().flat_map(|entity| &entity.edges);
            for edge in edges.filter(|edge| edge.is_listed && !edge.is_object) {
                let target = usize::from(edge.target);
                if target < targets.learned
                    && targets.all[target].one_object
                    && let Some((_, is_inner)) = graph.places_beside(edge.other).next()
                {
                    counts[target][usize::from(!is_inner)] += 1.0;
                }
            }
        }
        Self { takes_either: counts.into_iter().map(takes_either).collect() }
    }

    /// The listed facts of learned relations, and those whose object lies in or around the one that is listed.
    pub fn label(&self, graph: &DocumentGraph, places: [usize; 2], labels: &mut Vec<Label>) {
        labels.extend(
            graph
                .listed(places)
                .filter(|label| usize::from(label.target) < self.takes_either.len()),
        );
        for reversed in [false, true] {
            let [subject, object] = Label { target: 0, reversed }.arrange(places);
            for edge in graph.entities[subject]
                .edges
                .iter()
                .filter(|edge| edge.is_listed && !edge.is_object)
            {
                let label = Label { target: edge.target, reversed };
                if self.takes_either.get(usize::from(edge.target)) == Some(&true)
                    && !labels.contains(&label)
                    && graph.places_beside(edge.other).any(|(place, _)| place == object)
                {
                    labels.push(label);
                }
            }
        }
    }
}
