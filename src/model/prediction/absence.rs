//! Says in words why the KB's lack of a fact counts for much or for little.

use serde::Serialize;

use super::{BagScores, Basis, Prediction};
use crate::dataset::align::Label;
use crate::ingest::kb::relation_name;
use crate::model::propensity::Occurrence;
use crate::util::percent;

/// A reason that moves the propensity's log-odds by less is left out.
const NOTABLE: f32 = 0.3;
/// A factor that is nearer to 1 than this is left out.
const NOTABLE_FACTOR: f64 = 0.05;

#[derive(Serialize)]
pub struct Absence {
    /// To follow "its lack of this fact".
    pub weight: String,
    pub summary: String,
    /// Each is a sentence.
    pub reasons: Vec<String>,
}

impl BagScores<'_> {
    pub(super) fn absence(&self, label: Label, prediction: &Prediction) -> Option<Absence> {
        let (fact, propensity) = (prediction.propensity?, &self.model.propensity);
        let weight = match fact.chance() {
            ..0.3 => "counts for little",
            ..0.7 => "counts for something",
            _ => "counts for much",
        };
        let share = percent(fact.chance());
        let summary = format!(
            "It would be {:.3}, but the KB has {share} of such facts and lacks this one, which {weight}.",
            prediction.truth
        );
        let weight = format!("{weight}, since it has {share} of such facts");
        if prediction.basis != Basis::Stacked && !propensity.is_known(label) {
            return Some(Absence { weight, summary, reasons: Vec::new() });
        }
        let mut reasons = vec![format!(
            "Of all the {} facts that the text states, the KB has {}.",
            relation_name(self.scorer.kb, &self.model.targets.of(label).relation),
            percent(propensity.coverage_of(label.target.into())),
        )];
        if fact.is_raised_by_other_facts() {
            reasons.push(
                "That share is higher here, since the KB relates this pair in another way.".into(),
            );
        } else if let Some(attention) = &propensity.attention
            && fact.chance() < 1.0
        {
            let names = self.entity_names();
            for reason in attention.reasons(
                &Occurrence::of_bag(self.bag),
                names.each_ref().map(String::as_str),
                label,
                self.scorer.kb,
                self.fold.is_some(),
            ) {
                if reason.weight.abs() >= NOTABLE {
                    let amount = if reason.weight > 0.0 { "higher" } else { "lower" };
                    reasons.push(format!("That share is {amount} here, since {}.", reason.text));
                }
            }
        }
        if fact.obscurity_factor() < 1.0 - NOTABLE_FACTOR {
            reasons.push("Less may also be true of entities that it knows so little, so the probability is lowered for that.".into());
        }
        if let Some(factor) =
            fact.review_factor().filter(|factor| (factor - 1.0).abs() > NOTABLE_FACTOR)
        {
            reasons.push(format!(
                "The reviewed sample has multiplied the odds of new facts by about {factor:.2}."
            ));
        }
        Some(Absence { weight, summary, reasons })
    }
}
