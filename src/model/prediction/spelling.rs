//! Gives each entity one id throughout a result.

use rustc_hash::FxHashMap;

use crate::ingest::kb::Kb;
use crate::util::{EntityId, literal_parts};

/// The KB's spelling wins, so that new facts join with it, and else the plainest of the corpus's. A date
/// or a number keeps its type.
pub fn spell_alike(ids: Vec<&mut String>, kb: &Kb) {
    let rank = |id: &str| (literal_parts(id).is_none(), id.contains(['/', '%', ' ']));
    let entities: Vec<EntityId> = ids.iter().map(|id| EntityId::of(id)).collect();
    let mut plainest: FxHashMap<EntityId, String> = FxHashMap::default();
    for (id, &entity) in ids.iter().map(|id| &**id).zip(&entities) {
        let kept = plainest.entry(entity).or_insert_with(|| id.clone());
        if id != kept && (rank(id), id) < (rank(kept), kept) {
            kept.clone_from(id);
        }
    }
    for (id, entity) in ids.into_iter().zip(entities) {
        let in_corpus = &plainest[&entity];
        let spelled = match kb.name(entity) {
            Some(in_kb) if literal_parts(in_corpus).is_none() => in_kb,
            _ => in_corpus,
        };
        if spelled != id {
            *id = spelled.into();
        }
    }
}
