//! Holds the inferred facts against the stated ones, and against their premises.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::model::calibration::least_to_publish;
use crate::model::prediction::{Fact, FactKey, Premise, fact_key};

/// Drops the inferred facts that add nothing to the stated.
///
/// With `is_capped`, none is surer than a premise, so that any threshold keeps the premises of what it keeps.
pub fn hold_to_stated(facts: &mut Vec<Fact>, beta: f64, is_capped: bool) {
    let mut inferred: Vec<Fact> = facts.extract_if(.., |fact| fact.inferred).collect();
    if inferred.is_empty() {
        return;
    }
    let stated: FxHashMap<FactKey, &Fact> =
        facts.iter().map(|fact| (fact_key(fact.triple()), fact)).collect();
    inferred.retain_mut(|fact| {
        let new_premises = fact.premises.iter().filter(|premise| is_capped && !premise.in_kb);
        let found = new_premises.filter_map(|premise| stated.get(&fact_key(premise.triple())));
        let weakest = found.map(|premise| premise.probability).fold(1.0, f64::min);
        if weakest < fact.probability {
            fact.probability_range = fact
                .probability_range
                .map(|range| range.map(|end| end * weakest / fact.probability));
            fact.probability = weakest;
            fact.accepted = fact.threshold.is_some_and(|threshold| weakest >= threshold);
        }
        let Some(as_stated) = stated.get(&fact_key(fact.triple())) else { return true };
        fact.period.clone_from(&as_stated.period);
        let is_surer = as_stated.probability < fact.probability.min(least_to_publish(beta));
        as_stated.conflict.is_none()
            && if as_stated.accepted == fact.accepted { is_surer } else { fact.accepted }
    });
    facts.append(&mut inferred);
}

/// Adds the surest derivation of each inferred fact whose premises hold, in place of the stated candidate.
/// `is_listed` tells whether a premise is in the KB and is not marked wrong.
pub fn add_inferred(
    facts: &mut Vec<Fact>,
    mut inferred: Vec<Fact>,
    is_listed: impl Fn(&Premise) -> bool,
) {
    let accepted = facts.iter().filter(|fact| fact.accepted);
    let accepted: FxHashSet<FactKey> = accepted.map(|fact| fact_key(fact.triple())).collect();
    let mut added = FxHashSet::default();
    inferred
        .sort_by(|a, b| b.accepted.cmp(&a.accepted).then(b.probability.total_cmp(&a.probability)));
    inferred.retain_mut(|fact| {
        fact.premises.iter_mut().for_each(|premise| premise.in_kb = is_listed(premise));
        let holds =
            |premise: &Premise| premise.in_kb || accepted.contains(&fact_key(premise.triple()));
        if !fact.premises.iter().all(holds) {
            // A verdict on the fact itself needs no premises.
            if !fact.reviewed {
                return false;
            }
            fact.premises.clear();
        }
        // One that was accepted as stated may be another's premise.
        let key = fact_key(fact.triple());
        (fact.accepted || !accepted.contains(&key)) && added.insert(key)
    });
    facts.retain(|fact| !added.contains(&fact_key(fact.triple())));
    facts.append(&mut inferred);
}
