//! Turns the documents' model's scores into chances of being true.

use serde::{Deserialize, Serialize};

use super::features::{Path, View};
use super::graph::DocumentGraph;
use crate::dataset::align::Label;
use crate::ml::linear::sigmoid;
use crate::model::Model;
use crate::model::calibration::{Curve, curves_at_known_level};
use crate::model::stacker::Histogram;

/// A relation is inferred only if that finds so many listed facts which no sentence states.
const MIN_FOUND: usize = 3;
const GROUPS: usize = 6;

/// Pairs that are calibrated together. One whose own sentence does not state the fact is less often right than its score says.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Group(usize);

impl Group {
    pub fn of(
        graph: &DocumentGraph,
        [first, second]: [usize; 2],
        view: View,
        paths: &[Path],
    ) -> Self {
        let shares_sentence = graph.entities[first].distance_to(&graph.entities[second]) == 0;
        let link = if shares_sentence { 1 + usize::from(paths.is_empty()) } else { 0 };
        Self(2 * link + view as usize)
    }
}

/// A possible fact with its log-odds from the network that did not see it.
pub(super) struct HeldOut {
    pub group: Group,
    pub label: Label,
    pub score: f32,
    pub propensity: f32,
    pub is_listed: bool,
    pub is_stated: bool,
}

#[derive(Serialize, Deserialize)]
pub(super) struct DocumentCalibration {
    /// For each group and learned relation.
    curves: [Vec<Curve>; GROUPS],
    is_inferred: Vec<bool>,
}

impl DocumentCalibration {
    /// None if no relation gains.
    pub fn fit(held_out: &[HeldOut], model: &Model) -> Option<Self> {
        let (learned, of_sentences) =
            (model.targets.learned, &model.stacking.as_ref()?.calibration);
        let mut histograms: [_; GROUPS] =
            std::array::from_fn(|_| vec![Histogram::default(); learned]);
        let mut found = vec![0; learned];
        for fact in held_out {
            let target = usize::from(fact.label.target);
            found[target] +=
                usize::from(fact.is_listed && !fact.is_stated && sigmoid(fact.score) >= 0.5);
            histograms[fact.group.0][target].add(fact.score, fact.is_listed, fact.propensity);
        }
        let gains = |target: usize| {
            found[target] >= MIN_FOUND
                && !model.is_reserved(target as u16)
                && of_sentences.has_signal(target)
        };
        let is_inferred: Vec<bool> = (0..learned).map(gains).collect();
        let curves = histograms.map(|of_group| curves_at_known_level(&of_group));
        is_inferred.contains(&true).then_some(Self { curves, is_inferred })
    }

    /// None if nothing is inferred for the relation.
    pub fn truth(&self, group: Group, target: u16, score: f32) -> Option<f64> {
        let curve = self.curves[group.0][usize::from(target)];
        self.is_inferred[usize::from(target)].then(|| curve.plateau * curve.height(score.into()))
    }
}
