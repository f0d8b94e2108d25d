//! Reads every input without training, and says all that is wrong with them.

use std::collections::BTreeSet;
use std::path::PathBuf;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::inputs::{in_order, read_table, total_bytes};
use super::{Engine, Error, Local, Memory, SENTENCES_TO_DIAGNOSE, Sources, sample, warnings};
use crate::align::{Bags, Diagnosis, Skipped, Summary, Tally, Targets, choose_targets};
use crate::base::{EntityId, Progress};
use crate::calibrate::least_to_publish;
use crate::corpus::LeftOut;
use crate::input::{FileSummary, InputError, InputFile, list_files, nearest};
use crate::kb::{Facts, Kb, Type};
use crate::model::TrainingSettings;
use crate::review::Log;
use crate::rules::Rules;
use crate::shard::{Cache, PARTITIONS};

const REJECTS_LISTED: usize = 20;

pub struct Checked {
    pub faults: Vec<String>,
    pub warnings: Vec<String>,
    pub summary: Summary,
    pub targets: Targets,
    pub skipped: Vec<Skipped>,
}

/// What the sentences of some partitions hold.
#[derive(Default)]
struct Survey {
    tally: Tally,
    types: BTreeSet<String>,
    has_tags: bool,
}

pub fn check_data(
    sources: &Sources,
    settings: &TrainingSettings,
    rules: &Rules,
    memory: Memory,
    progress: &dyn Progress,
) -> Result<Checked, Error> {
    let (mut faults, cache) = (Vec::new(), Cache::temporary()?);
    let [kb_files, corpus_files] =
        [&sources.kb, &sources.corpus].map(|paths| list_each(paths, &mut faults));
    let verdicts =
        sources.verdicts_path().and_then(|path| path.as_deref().map(Log::read).transpose());
    faults.extend(verdicts.err().map(|error| error.to_string()));
    progress.step("Reading the corpus", total_bytes(&corpus_files));
    let (mut engine, mut entities, mut left_out) =
        (Local::new(memory), FxHashSet::default(), LeftOut::default());
    for file in &corpus_files {
        let parsed = engine
            .read(std::slice::from_ref(file), rules, &cache, progress)
            .map(|mut all| all.remove(0));
        if let Some(parsed) = sound(parsed, |parsed| &parsed.summary, &mut faults) {
            entities.extend(parsed.entities);
            left_out = left_out.plus(parsed.left_out);
        }
    }
    progress.step("Reading the KB", total_bytes(&kb_files));
    let in_corpus = |id: &str| entities.contains(&EntityId::of(id));
    let read = |file| {
        sound(
            read_table(file, sources.kb_columns, &in_corpus, &cache, progress),
            |own| &own.1,
            &mut faults,
        )
    };
    let tables: Vec<_> = kb_files.iter().filter_map(read).collect();
    let kb = Kb::from_facts(tables.iter().flat_map(|(facts, _)| facts).flat_map(Facts::facts));
    drop(tables);

    let survey = survey(&engine, &kb, progress)?;
    let summary = survey.tally.summary(&kb, left_out);
    let (targets, skipped) =
        choose_targets(&summary, &kb, &settings.schema, &rules.asserted_relations());
    let is_known = |name: &str| kb.relation_id(name).is_some() || targets.place(name).is_some();
    let mut warnings: Vec<String> = warnings::about_names(settings, is_known).collect();
    if faults.is_empty() && (targets.learned == 0 || Diagnosis::is_needed(&summary)) {
        let diagnosis = Diagnosis::of(
            &sample::draw(&engine, &kb, SENTENCES_TO_DIAGNOSE, &[], progress)?.bags,
            &kb,
        );
        if targets.all.is_empty() {
            faults.push(format!("no relation can be learned from this KB and corpus\n{diagnosis}"));
        } else if diagnosis.ids_differ {
            warnings.push(format!("few of the KB's facts have a sentence\n{diagnosis}"));
        }
    }
    let unusable = |own: &Type| match own.role() {
        _ if own.is_built_in()
            || survey.types.iter().any(|kind| kind.eq_ignore_ascii_case(&own.0)) =>
        {
            None
        }
        Some((relation, _)) => kb
            .relation_id(relation)
            .is_none()
            .then(|| format!("the type {own}, but the KB has no relation {relation}")),
        None if survey.types.is_empty() => {
            Some(format!("the type {own}, but the corpus gives no types"))
        }
        None => Some(format!(
            "the type {own}, but the corpus has only {}",
            Vec::from_iter(survey.types.iter().take(REJECTS_LISTED).cloned()).join(", ")
        )),
    };
    for (relation, declared) in &settings.schema {
        warnings.extend(
            declared
                .types
                .iter()
                .flatten()
                .filter_map(unusable)
                .map(|what| format!("the schema of {relation} asks for {what}")),
        );
    }
    for rule in rules.all() {
        let mut notes: BTreeSet<String> = rule
            .slot_types()
            .filter(|all| all.iter().all(|own| unusable(own).is_some()))
            .flatten()
            .filter_map(unusable)
            .map(|what| format!("asks for {what}"))
            .collect();
        if rule.uses_tags() && !survey.has_tags {
            notes.insert("asks for tags, but the corpus gives none".into());
        }
        if rule.confidence.is_some_and(|own| own < least_to_publish(settings.beta)) {
            notes.insert(format!(
                "has a confidence under {:.2}, the least that is published",
                least_to_publish(settings.beta)
            ));
        }
        if kb.relation_id(&rule.relation).is_none() {
            let near = nearest(&rule.relation, kb.relations().iter().map(String::as_str));
            notes.extend(near.map(|near| {
                format!("is for {}, which the KB lacks; did you mean {near}?", rule.relation)
            }));
            notes.extend(
                (!is_known(&rule.relation))
                    .then(|| format!("vetoes {}, which nothing gives", rule.relation)),
            );
        }
        warnings.extend(notes.into_iter().map(|note| format!("the rule {} {note}", rule.name)));
    }
    Ok(Checked { faults, warnings, summary, targets, skipped })
}

fn list_each(paths: &[PathBuf], faults: &mut Vec<String>) -> Vec<InputFile> {
    let is_sound = |path: &&PathBuf| {
        list_files(std::slice::from_ref(path))
            .map_err(|error| faults.push(error.to_string()))
            .is_ok()
    };
    list_files(&paths.iter().filter(is_sound).cloned().collect::<Vec<_>>()).unwrap_or_default()
}

/// What a file gave, if it could be read. Each of its bad rows is a fault either way.
fn sound<T>(
    read: Result<T, Error>,
    summary: impl Fn(&T) -> &FileSummary,
    faults: &mut Vec<String>,
) -> Option<T> {
    let file = match &read {
        Ok(found) => summary(found),
        Err(Error::Input(InputError::TooManyRejects(file))) => file,
        Err(error) => {
            faults.push(error.to_string());
            return None;
        }
    };
    let path = file.path.display();
    faults.extend(
        file.rejects
            .iter()
            .take(REJECTS_LISTED)
            .map(|bad| format!("{path}:{}: {}", bad.line, bad.reason)),
    );
    if file.rejects.len() > REJECTS_LISTED {
        faults.push(format!("{path}: {} more bad rows", file.rejects.len() - REJECTS_LISTED));
    }
    read.ok()
}

fn survey(engine: &Local, kb: &Kb, progress: &dyn Progress) -> Result<Survey, Error> {
    progress.step("Aligning", PARTITIONS as u64);
    let look = |&partition: &usize| {
        let bags = Bags::group(engine.load(partition)?);
        let mut survey = Survey { tally: Tally::of(&bags, kb), ..Survey::default() };
        for sentence in bags
            .iter()
            .filter(|bag| bag.is_linked())
            .flat_map(|bag| (0..bag.size()).map(move |index| bag.sentence(index)))
        {
            let is_new = |kind: &&str| !kind.is_empty() && !survey.types.contains(*kind);
            let new: Vec<String> = sentence
                .mentions
                .iter()
                .map(|own| own.kind)
                .filter(is_new)
                .map(String::from)
                .collect();
            survey.types.extend(new);
            survey.has_tags |= !sentence.tags.is_empty();
        }
        progress.advance(1);
        Ok::<_, Error>(survey)
    };
    let mut all = Survey::default();
    for wave in Vec::from_iter(0..PARTITIONS).chunks(engine.partitions_at_once(kb.size() as u64)) {
        for part in in_order(wave.par_iter().map(look))? {
            all.tally.add(part.tally);
            all.types.extend(part.types);
            all.has_tags |= part.has_tags;
        }
    }
    Ok(all)
}
