//! Gives each entity one id among the facts.

use rustc_hash::FxHashMap;

use super::Fact;
use crate::base::{EntityId, literal_parts};
use crate::kb::Kb;

/// The KB's spelling wins, so that new facts join with it, and else the plainest of the corpus's. A date
/// or a number keeps its type.
pub fn spell_alike(facts: &mut [Fact], kb: &Kb) {
    let rank = |id: &str| (literal_parts(id).is_none(), id.contains(['/', '%', ' ']));
    let mut best: FxHashMap<EntityId, String> = FxHashMap::default();
    for id in facts.iter().flat_map(|own| [&own.subject, &own.object]) {
        let kept = best.entry(EntityId::of(id)).or_insert_with(|| id.clone());
        if (rank(id), id) < (rank(kept), kept) {
            kept.clone_from(id);
        }
    }
    for id in facts.iter_mut().flat_map(|own| [&mut own.subject, &mut own.object]) {
        let (entity, own) = (EntityId::of(id), &best[&EntityId::of(id)]);
        let spelled = kb.name(entity).filter(|_| literal_parts(own).is_none()).unwrap_or(own);
        if spelled != id {
            *id = spelled.into();
        }
    }
}
