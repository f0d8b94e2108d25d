//! Takes the linker's doubtful merges to the reviewers, and their verdicts back.

use rustc_hash::FxHashSet;

use super::sources::Files;
use crate::evaluate::review::{EffectiveVerdicts, Mirrors, Status};
use crate::ingest::link::{Merge, MergeVerdicts, NewEntities, NewEntity, SAME_AS};
use crate::model::prediction::{Evidence, Fact};
use crate::opinions::Opinion;

/// Those of any KB in the folder count, since they are about the corpus's names.
pub fn merge_verdicts(files: &Files) -> MergeVerdicts {
    let on_merges = files.verdicts.verdicts.iter().filter(|verdict| verdict.item.is_merge());
    let mut verdicts = MergeVerdicts::default();
    for consensus in EffectiveVerdicts::of(on_merges, Mirrors::default()).all() {
        let [_, name, entity] = consensus.last().item.triple().map(|id| files.iris.id_of(id));
        match consensus.status() {
            Status::Right => {
                verdicts.right.insert(name, entity);
            }
            Status::Wrong | Status::Disputed => {
                verdicts.wrong.entry(name).or_default().insert(entity);
            }
            Status::Unsure => {}
        }
    }
    verdicts
}

/// A merge is reviewed as the fact that a name is the same as an entity.
fn as_fact(Merge { name, entity, chance, is_made, example }: &Merge) -> Fact {
    let spans = [example.start..example.end, example.end..example.end];
    Fact {
        relation: SAME_AS.into(),
        subject: name.clone(),
        object: entity.clone(),
        probability: (*chance).into(),
        accepted: *is_made,
        evidence: vec![Evidence::new(&example.text, 0, spans, example.source.clone())],
        ..Fact::default()
    }
}

/// The new entities and the doubtful merges that some candidates and opinions rest on.
pub fn names_behind(
    candidates: [&[Fact]; 3],
    opinions: &[Opinion],
    all: &NewEntities,
) -> (Vec<NewEntity>, Vec<Fact>) {
    let of_facts = candidates.into_iter().flatten().flat_map(|fact| [&fact.subject, &fact.object]);
    let of_opinions =
        opinions.iter().flat_map(|opinion| opinion.holder.iter().chain([&opinion.target]));
    let mut ids: FxHashSet<&str> = of_facts.chain(of_opinions).map(String::as_str).collect();
    let merges: Vec<Fact> = all.merges_of(|id| ids.contains(id)).map(as_fact).collect();
    // A verdict names its entity by the id, so that must last too.
    ids.extend(merges.iter().map(|merge| merge.object.as_str()));
    (all.entities(|id| ids.contains(id)), merges)
}
