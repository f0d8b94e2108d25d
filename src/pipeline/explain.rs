//! Finds one pair's sentences again, and has the model explain its verdict on them.

use std::sync::Mutex;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::inputs::{in_order, total_bytes};
use super::prepared_inputs::{Assembled, PreparedInputs};
use super::{Error, Files};
use crate::dataset::align::{Bags, Label, Labeller};
use crate::graph::history::Ledger;
use crate::ingest::corpus::{self, Batch};
use crate::ingest::input::InputFile;
use crate::ingest::kb::Merged;
use crate::ingest::shard::Cache;
use crate::model::Model;
use crate::model::calibration::ProbabilityKind;
use crate::model::prediction::{Explanation, Scorer};
use crate::util::toml_file::nearest;
use crate::util::{EntityId, Pair, Progress};

pub enum Explained {
    Judged(Box<Explanation>),
    /// No sentence has both entities.
    Apart {
        in_kb: bool,
        /// Whether the corpus has the subject and the object in some pair.
        in_corpus: [bool; 2],
    },
}

/// What a run's decisions depended on, besides its model and its inputs.
pub struct RunContext {
    pub ledger: Ledger,
    /// The threshold that `--min-precision` came to.
    pub least_published: Option<f64>,
}

/// Without a `run`, the question is that of `extract`. Reads the files anew and takes no lock, so that it never gets in a nightly run's way.
pub fn explain(
    triple: [&str; 3],
    model: &Model,
    files: &Files,
    run: Option<&RunContext>,
    progress: &dyn Progress,
) -> Result<Explained, Error> {
    let [relation, subject, object] = triple;
    let target = model.targets.place(relation).ok_or_else(|| {
        let names = || model.targets.all.iter().map(|own| own.relation.as_str());
        let hint = nearest(relation, names()).map_or_else(
            || format!("it knows {}", names().collect::<Vec<_>>().join(", ")),
            |near| format!("did you mean {near}?"),
        );
        Error::Unexplained(format!("the model has no relation {relation}; {hint}"))
    })?;
    let cache = Cache::temporary()?;
    let prepared = PreparedInputs::new(files, false, &cache, progress, &mut Err)?;
    let [subject, object] = [subject, object].map(|id| prepared.annotation.identities.resolve(id));
    let entities = [subject, object].map(EntityId::of);
    let (pair, label) = (
        Pair::new(entities[0], entities[1]),
        Label { target, reversed: entities[0] > entities[1] },
    );

    progress.step("Reading the corpus", total_bytes(&files.corpus));
    let (finder, all_entities) =
        (model.resources().phrase_finder(), Mutex::new(FxHashSet::default()));
    let read = |file: &InputFile| {
        let found = Mutex::new(Batch::default());
        corpus::read(file, &prepared.annotation, finder.as_deref(), progress, |batch| {
            for (index, &key) in batch.keys().iter().enumerate().filter(|(_, key)| key.pair == pair)
            {
                let mut sentence = batch.sentence(index);
                sentence.source.file = &file.name;
                found.lock().expect("no panic").copy(&sentence, key);
            }
            all_entities
                .lock()
                .expect("no panic")
                .extend(batch.keys().iter().flat_map(|key| key.pair.entities()));
        })?;
        Ok::<_, Error>(found.into_inner().expect("no panic"))
    };
    let bags = Bags::group(in_order(files.corpus.par_iter().map(read))?);
    let all_entities = all_entities.into_inner().expect("no panic");
    let in_corpus = |id: &str| all_entities.contains(&EntityId::of(id));
    let Assembled { mut kb, exported, .. } = prepared.assemble(&in_corpus, false, &mut Err)?;
    let mut known = Vec::new();
    Labeller::new(&kb, &model.targets).label(pair, &mut known);
    let in_kb = known.contains(&label);
    let Some(bag) = bags.iter().next() else {
        return Ok(Explained::Apart { in_kb, in_corpus: [subject, object].map(in_corpus) });
    };
    let published = run.into_iter().flat_map(|run| run.ledger.ever_published());
    Merged::default().take_from(&mut kb, exported.facts().chain(published));
    let scorer = Scorer::new(model, &kb).publishing_from(run.and_then(|run| run.least_published));
    let kind = if run.is_some() { ProbabilityKind::GivenUnlisted } else { ProbabilityKind::ByText };
    Ok(Explained::Judged(Box::new(Explanation { in_kb, ..scorer.explain(bag, label, kind) })))
}
