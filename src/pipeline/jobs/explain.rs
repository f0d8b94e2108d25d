//! Finds one pair's sentences again, and has the model explain its prediction.

use std::sync::Mutex;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::dataset::align::{Bags, Label};
use crate::ingest::corpus::{self, Batch};
use crate::ingest::input::InputFile;
use crate::ingest::kb::Labels;
use crate::ingest::link::{Annotation, LinkHistory};
use crate::ingest::shard::Cache;
use crate::model::Model;
use crate::model::documents::DocumentScorer;
use crate::model::prediction::{
    Explanation, Fact, MIN_RANKED, Objection, Scorer, Selection, fact_key,
};
use crate::pipeline::error::Error;
use crate::pipeline::input::prepared_inputs::{Assembled, PreparedInputs};
use crate::pipeline::input::resources::Resources;
use crate::pipeline::input::sources::{Files, in_order, total_bytes};
use crate::pipeline::input::verdicts::{Predecessor, Verdicts};
use crate::pipeline::stages::last_stage::LastStage;
use crate::util::toml_file::nearest;
use crate::util::{EntityId, Pair, Progress};

pub struct Explained {
    pub pairing: Pairing,
    pub labels: Labels,
}

pub enum Pairing {
    Judged {
        explanation: Box<Explanation>,
        /// The fact as the last stage leaves it, if it gets that far.
        settled: Option<Box<Fact>>,
    },
    /// A whole document gives it. It is not `is_settled` if the last stage has dropped it for a premise.
    Inferred { fact: Box<Fact>, is_settled: bool },
    /// No sentence has both entities.
    Apart {
        in_kb: bool,
        /// Whether the corpus has the subject and the object in some pair.
        in_corpus: [bool; 2],
    },
}

/// What a run's decisions depended on, besides its model and its inputs.
pub struct RunContext<'a> {
    pub predecessor: Predecessor<'a>,
    /// The threshold that `--min-precision` came to.
    pub least_published: Option<f64>,
}

/// Without a `run`, the probability is that of `extract`. Reads the files anew and takes no lock, so that it never gets in a nightly run's way.
pub fn explain(
    triple: [&str; 3],
    model: &Model,
    files: &Files,
    run: Option<&RunContext>,
    progress: &dyn Progress,
) -> Result<Explained, Error> {
    let [relation, subject, object] = triple;
    let target = model.targets.place(relation).ok_or_else(|| {
        let names = || model.targets.all.iter().map(|target| target.relation.as_str());
        let hint = nearest(relation, names()).map_or_else(
            || format!("it knows {}", names().collect::<Vec<_>>().join(", ")),
            |near| format!("did you mean {near}?"),
        );
        Error::Unexplained(format!("the model has no relation {relation}; {hint}"))
    })?;
    let cache = Cache::temporary()?;
    let entities =
        &run.and_then(|context| context.predecessor.run.new_entities().ok()).unwrap_or_default();
    // A run learned to find its names from these same files.
    let finder = model.name_finder.as_deref().filter(|_| run.is_none());
    let history = LinkHistory { finder, entities, ..LinkHistory::default() };
    let prepared = PreparedInputs::of(files, history, &cache, progress)?;
    let [subject, object] = [subject, object].map(|id| prepared.annotation.identities.resolve(id));
    let entities = [subject, object].map(EntityId::of);
    let (pair, label) = (
        Pair::new(entities[0], entities[1]),
        Label { target, reversed: entities[0] > entities[1] },
    );

    // A fact's rivals give its subject another object, so their bags are needed too.
    let is_limited = |same: &Label| model.targets.of(*same).one_object;
    let subjects: Vec<EntityId> = model
        .targets
        .equivalents(label)
        .filter(is_limited)
        .map(|same| same.arrange(pair.entities())[0])
        .collect();
    let is_rival = |other: Pair| {
        other == pair || other.entities().iter().any(|entity| subjects.contains(entity))
    };
    // Each premise has one of the two entities.
    let is_needed = |other: Pair| {
        is_rival(other)
            || model.documents.is_some()
                && other.entities().iter().any(|entity| entities.contains(entity))
    };
    let (bags, all_entities) =
        read_bags(files, &prepared.annotation, model, pair, is_needed, progress)?;
    let in_corpus = |id: &str| all_entities.contains(&EntityId::of(id));
    let Assembled { kb: whole_kb, exported, .. } = prepared.kb_for(&in_corpus)?;
    let in_kb = model.targets.is_in_kb([relation, subject, object], &whole_kb);
    let mut labels = Labels::of_relations(&whole_kb);
    let published = run.into_iter().flat_map(|run| run.predecessor.ledger.ever_published());
    let without_merged = whole_kb.without(exported.facts().chain(published)).map(|(rest, _)| rest);
    let kb = without_merged.as_ref().unwrap_or(&whole_kb);
    let least_published = run.and_then(|run| run.least_published);
    let selection = match run {
        Some(_) => Selection::NewFacts,
        None => Selection::Candidates { min_probability: Some(MIN_RANKED), has_evidence: true },
    };
    let is_it = |fact: &Fact| fact_key(fact.triple()) == fact_key([relation, subject, object]);
    let mut inferred = match DocumentScorer::new(model, kb) {
        Some(scorer) => scorer.select(&bags.sections(), selection, least_published)?.concat(),
        None => Vec::new(),
    };
    inferred.retain(is_it);
    let premises: Vec<Pair> = inferred
        .iter()
        .flat_map(|fact| &fact.premises)
        .map(|premise| Pair::named(&premise.subject, &premise.object).0)
        .collect();
    let scorer = Scorer::new(model, kb).publishing_from(least_published);
    let scored: Vec<_> =
        bags.iter().filter(|bag| is_rival(bag.pair) || premises.contains(&bag.pair)).collect();
    let mut facts = scorer.score(&scored, |scores| scores.select(selection))?.concat();
    let bag = bags.find(pair);
    if let Some(bag) = bag
        && scorer.score_one(bag, |scores| Ok(scores.rules_out_inference()))?
    {
        inferred.clear();
    }
    facts.extend(inferred.iter().cloned());
    let verdicts = Verdicts::new(
        files,
        &whole_kb,
        &prepared.annotation.identities,
        &in_corpus,
        run.map(|run| run.predecessor),
    );
    let last_stage = LastStage {
        has_merged_facts: without_merged.is_some(),
        verdicts: Some(&verdicts),
        ..LastStage::new(model, &whole_kb, selection)
    };
    let settled = last_stage.settle_facts(facts).into_iter().find(is_it).map(Box::new);
    let is_settled = settled.as_ref().is_some_and(|fact| fact.inferred);
    let dropped = inferred.into_iter().max_by(|a, b| a.probability.total_cmp(&b.probability));
    let dropped = dropped.filter(|fact| {
        bag.is_none()
            || fact.accepted && settled.as_ref().is_none_or(|stated| stated.is_runner_up())
    });
    if let Some(fact) =
        settled.clone().filter(|_| is_settled).or(dropped.map(Box::new)).filter(|_| !in_kb)
    {
        fact.add_labels(&whole_kb, &mut labels);
        return Ok(Explained { pairing: Pairing::Inferred { fact, is_settled }, labels });
    }
    let Some(bag) = bag else {
        [subject, object].into_iter().for_each(|id| labels.add_entity(&whole_kb, id, None));
        return Ok(Explained {
            pairing: Pairing::Apart { in_kb, in_corpus: [subject, object].map(in_corpus) },
            labels,
        });
    };
    let explanation = scorer.score_one(bag, |scores| scores.explain(label, selection.kind()))?;
    for part in &explanation.sentences {
        part.sentence.add_labels([subject, object], &whole_kb, &mut labels);
    }
    settled.iter().for_each(|fact| fact.add_labels(&whole_kb, &mut labels));
    for id in explanation.prediction.objection.iter().flat_map(Objection::entities) {
        labels.add_entity(&whole_kb, id, None);
    }
    let explanation = Box::new(Explanation { in_kb, ..explanation });
    Ok(Explained { pairing: Pairing::Judged { explanation, settled }, labels })
}

/// The bags that are needed with the sections that have a pair, and the entities of all pairs.
fn read_bags(
    files: &Files,
    annotation: &Annotation,
    model: &Model,
    pair: Pair,
    is_needed: impl Fn(Pair) -> bool + Sync,
    progress: &dyn Progress,
) -> Result<(Bags, FxHashSet<EntityId>), Error> {
    progress.step("Reading the corpus", total_bytes(&files.corpus));
    let stages = Resources::of_model(model).document_stages();
    let entities = Mutex::new(FxHashSet::default());
    let read = |file: &InputFile| {
        let needed = Mutex::new(Batch::default());
        corpus::read(file, annotation, &stages, progress, |batch| {
            for (index, _) in batch.keys().iter().enumerate().filter(|(_, key)| is_needed(key.pair))
            {
                needed.lock().expect("no panic").copy(&batch, index);
            }
            for section in batch.sections().iter().filter(|section| section.unpack().has(pair)) {
                needed.lock().expect("no panic").push_section(section.clone());
            }
            entities
                .lock()
                .expect("no panic")
                .extend(batch.keys().iter().flat_map(|key| key.pair.entities()));
        })?;
        Ok::<_, Error>(needed.into_inner().expect("no panic").in_file(&file.name))
    };
    let bags = Bags::group(in_order(files.corpus.par_iter().map(read))?);
    Ok((bags, entities.into_inner().expect("no panic")))
}
