//! Gives each entity one id among the facts and the opinions.

use rustc_hash::FxHashMap;

use super::{Fact, Opinion};
use crate::ingest::kb::Kb;
use crate::util::{EntityId, literal_parts};

/// The KB's spelling wins, so that new facts join with it, and else the plainest of the corpus's. A date
/// or a number keeps its type.
pub fn spell_alike(facts: &mut [Fact], opinions: &mut [Opinion], kb: &Kb) {
    let of_facts = facts.iter_mut().flat_map(|own| [&mut own.subject, &mut own.object]);
    let of_opinions =
        opinions.iter_mut().flat_map(|own| own.holder.iter_mut().chain([&mut own.target]));
    let ids: Vec<&mut String> = of_facts.chain(of_opinions).collect();
    let rank = |id: &str| (literal_parts(id).is_none(), id.contains(['/', '%', ' ']));
    let mut best: FxHashMap<EntityId, String> = FxHashMap::default();
    for id in ids.iter().map(|own| &**own) {
        let kept = best.entry(EntityId::of(id)).or_insert_with(|| id.clone());
        if (rank(id), id) < (rank(kept), kept) {
            kept.clone_from(id);
        }
    }
    for id in ids {
        let (entity, own) = (EntityId::of(id), &best[&EntityId::of(id)]);
        let spelled = kb.name(entity).filter(|_| literal_parts(own).is_none()).unwrap_or(own);
        if spelled != id {
            *id = spelled.into();
        }
    }
}
