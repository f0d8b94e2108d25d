//! Holds the inferred facts against the stated ones, and against their premises.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::ingest::kb::{Kb, relation_name};
use crate::model::calibration::least_to_publish;
use crate::model::prediction::{Fact, FactKey, Premise, fact_key};
use crate::text::Period;
use crate::text::english::time::is_lasting;

/// Drops the inferred facts that add nothing to the stated.
///
/// With `is_capped`, none is surer than a premise, so that any threshold keeps the premises of what it keeps.
pub fn hold_to_stated(facts: &mut Vec<Fact>, beta: f64, is_capped: bool, kb: &Kb) {
    let mut inferred: Vec<Fact> = facts.extract_if(.., |fact| fact.inferred).collect();
    if inferred.is_empty() {
        return;
    }
    let stated: FxHashMap<FactKey, &Fact> =
        facts.iter().map(|fact| (fact_key(fact.triple()), fact)).collect();
    inferred.retain_mut(|fact| {
        let new_premises = fact.premises.iter().filter(|premise| !premise.in_kb);
        let found: Vec<&&Fact> =
            new_premises.filter_map(|premise| stated.get(&fact_key(premise.triple()))).collect();
        let over =
            found.iter().filter_map(|premise| premise.period.clone()).find(|period| period.ended);
        if let Some(period) = over.filter(|_| !is_lasting(&relation_name(kb, &fact.relation))) {
            fact.period = Some(Period { start: None, ..period });
        }
        let weakest = found.iter().map(|premise| premise.probability).fold(1.0, f64::min);
        if is_capped && weakest < fact.probability {
            fact.probability_range = fact
                .probability_range
                .map(|range| range.map(|end| end * weakest / fact.probability));
            fact.probability = weakest;
            fact.accepted = fact.threshold.is_some_and(|threshold| weakest >= threshold);
        }
        let Some(as_stated) = stated.get(&fact_key(fact.triple())) else { return true };
        fact.period = as_stated.period.clone().or(fact.period.take());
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
    let accepted = accepted_keys(facts);
    let kept = facts.iter().filter(|fact| fact.accepted && fact.kept_status);
    let kept: FxHashSet<FactKey> = kept.map(|fact| fact_key(fact.triple())).collect();
    let mut added = FxHashSet::default();
    inferred
        .sort_by(|a, b| b.accepted.cmp(&a.accepted).then(b.probability.total_cmp(&a.probability)));
    inferred.retain_mut(|fact| {
        fact.premises.iter_mut().for_each(|premise| premise.in_kb = is_listed(premise));
        let key = fact_key(fact.triple());
        let stays_stated = kept.contains(&key) || !fact.accepted && accepted.contains(&key);
        !stays_stated && keeps_premises(fact, &accepted) && added.insert(key)
    });
    facts.retain(|fact| !added.contains(&fact_key(fact.triple())));
    facts.append(&mut inferred);
}

pub fn accepted_keys(facts: &[Fact]) -> FxHashSet<FactKey> {
    facts.iter().filter(|fact| fact.accepted).map(|fact| fact_key(fact.triple())).collect()
}

/// Whether a fact can stay. One with a verdict of its own does, and only loses the premises that fail.
pub fn keeps_premises(fact: &mut Fact, accepted: &FxHashSet<FactKey>) -> bool {
    let holds = |premise: &Premise| premise.in_kb || accepted.contains(&fact_key(premise.triple()));
    if fact.premises.iter().all(holds) {
        return true;
    }
    fact.premises.clear();
    fact.reviewed
}
