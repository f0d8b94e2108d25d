//! Keeps retraining from moving facts in and out of the graph while their evidence stays the same.

use std::collections::HashMap;

use super::BagStates;
use crate::model::prediction::Fact;
use crate::util::Pair;
use crate::util::stats::shifted;

/// A fact changes status once its log-odds are this far past the threshold's.
const MARGIN: f64 = 0.6;

/// The probability down to which a published fact stays.
pub fn margin_below(threshold: f64) -> f64 {
    shifted(threshold, -MARGIN)
}

/// The run before, if its probabilities mean the same as tonight's.
pub struct LastNight<'a> {
    pub candidates: Vec<Fact>,
    pub states: &'a BagStates,
}

impl LastNight<'_> {
    /// Gives last night's status back to the facts that have only just crossed their threshold.
    pub fn keep_statuses(&self, facts: &mut [Fact], states: &BagStates) {
        let open = self.candidates.iter().filter(|fact| fact.is_open());
        let earlier: HashMap<[&str; 3], &Fact> = open.map(|fact| (fact.triple(), fact)).collect();
        for fact in facts.iter_mut().filter(|fact| fact.is_open()) {
            let Some((&before, threshold)) = earlier.get(&fact.triple()).zip(fact.threshold) else {
                continue;
            };
            let margin = margin_below(threshold)..shifted(threshold, MARGIN);
            if fact.accepted != before.accepted
                && margin.contains(&fact.probability)
                && self.has_same_evidence(before, fact, states)
            {
                (fact.accepted, fact.kept_status) = (before.accepted, true);
            }
        }
    }

    /// A common pair gains sentences every night, most of which state nothing.
    fn has_same_evidence(&self, before: &Fact, now: &Fact, states: &BagStates) -> bool {
        let pair = Pair::named(&now.subject, &now.object).0;
        let texts = [self.states, states].map(|states| states.get(pair).map(|state| state.text));
        let has_same_best = before.evidence.first().map(|best| &best.text)
            == now.evidence.first().map(|best| &best.text);
        texts[0] == texts[1] || has_same_best
    }
}
