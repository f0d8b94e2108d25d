//! Freebase states a marriage or a film role as a nameless node between its entities.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Facts;
use crate::util::FREEBASE;

/// A node that would give more facts is no single event.
const MAX_FACTS_PER_MEDIATOR: usize = 2500;

/// Replaces the facts to and from each mediator with those through it, named by both halves as in
/// `/film/actor/film./film/performance/film`. A mediator has facts of its own, and is not among the `topics`.
pub(super) fn collapse(all: &[Facts], topics: &FxHashSet<String>) -> Vec<Facts> {
    let facts = || all.iter().flat_map(Facts::facts);
    let mut onward: FxHashMap<&str, Vec<[&str; 2]>> = FxHashMap::default();
    for [relation, subject, object] in facts()
        .filter(|&[_, subject, _]| subject.starts_with(FREEBASE) && !topics.contains(subject))
    {
        onward.entry(subject).or_default().push([relation, object]);
    }
    let (mut collapsed, mut given) = (Facts::default(), FxHashMap::<&str, usize>::default());
    for [_, _, object] in facts() {
        onward
            .get(object)
            .into_iter()
            .for_each(|halves| *given.entry(object).or_default() += halves.len());
    }
    for fact @ [first, subject, object] in
        facts().filter(|&[_, subject, _]| !given.contains_key(subject))
    {
        let Some(halves) = onward.get(object) else {
            collapsed.push(fact);
            continue;
        };
        if given[object] > MAX_FACTS_PER_MEDIATOR {
            continue;
        }
        for &[second, end] in halves {
            if end != subject && !onward.contains_key(end) {
                collapsed.push([&format!("{first}.{second}"), subject, end]);
            }
        }
    }
    vec![collapsed]
}
