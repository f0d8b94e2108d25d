//! Reads every input without training, and says all that is wrong with them.

use std::collections::BTreeSet;
use std::path::Path;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::dataset::TrainingSettings;
use crate::dataset::align::{Bags, Diagnosis, Skipped, Summary, Tally, Targets};
use crate::evaluate::review::{Accounting, Log};
use crate::graph::publish::StoredRun;
use crate::ingest::corpus::LeftOut;
use crate::ingest::input::{FileSummary, InputError, Unread, list_sound_files};
use crate::ingest::kb::{Kb, Labels, Type};
use crate::ingest::link::LinkHistory;
use crate::ingest::shard::{Cache, PARTITIONS};
use crate::model::calibration::least_to_publish;
use crate::pipeline::engine::{Engine, Local};
use crate::pipeline::error::Error;
use crate::pipeline::input::prepared_inputs::{Assembled, PreparedInputs};
use crate::pipeline::input::resources::Resources;
use crate::pipeline::input::sample;
use crate::pipeline::input::sources::{Sources, in_order, total_bytes};
use crate::pipeline::input::verdicts::{Predecessor, Verdicts};
use crate::pipeline::memory::Memory;
use crate::pipeline::stages::warnings;
use crate::util::toml_file::nearest;
use crate::util::{EntityId, Progress};

const REJECTS_LISTED: usize = 20;

pub struct Checked {
    pub faults: Vec<String>,
    pub warnings: Vec<String>,
    pub summary: Summary,
    pub targets: Targets,
    pub skipped: Vec<Skipped>,
    pub labels: Labels,
}

/// What the sentences of some partitions hold.
#[derive(Default)]
struct Survey {
    tally: Tally,
    types: BTreeSet<String>,
    has_tags: bool,
}

/// The run in `output`, if there is one, helps to match the verdicts.
pub fn check_data(
    sources: &Sources,
    settings: &TrainingSettings,
    resources: &Resources,
    output: &Path,
    memory: Memory,
    progress: &dyn Progress,
) -> Result<Checked, Error> {
    let (mut faults, cache) = (Vec::new(), Cache::temporary()?);
    let mut skipped_files = Vec::new();
    let [kb, corpus, mut tagger] = [&sources.kb[..], &sources.corpus, sources.tagger.as_slice()]
        .map(|paths| {
            list_sound_files(paths, &mut skipped_files, |error| faults.push(error.to_string()))
        });
    let verdicts = sources
        .verdicts_path()
        .and_then(|path| path.as_deref().map(Log::read_sound_lines).transpose());
    let verdicts =
        verdicts.map_err(|error| faults.push(error.to_string())).ok().flatten().unwrap_or_default();
    faults.extend(verdicts.faults().map(|fault| fault.to_string()));
    let files = sources.files([kb, corpus], tagger.pop(), skipped_files, verdicts);
    let mut are_used = Vec::new();
    let prepared = PreparedInputs::new(
        &files,
        LinkHistory::default(),
        false,
        &cache,
        progress,
        &mut |error| note(error, &mut faults),
    )?;
    progress.step("Reading the corpus", total_bytes(&files.corpus));
    let (mut engine, mut entities, mut left_out) =
        (Local::new(memory), FxHashSet::default(), LeftOut::default());
    for file in &files.corpus {
        let read = engine.read(
            std::slice::from_ref(file),
            &prepared.annotation,
            resources,
            &cache,
            progress,
        );
        // A file that has failed is among the faults.
        are_used
            .push(read.as_ref().map_or(true, |parsed| parsed.iter().any(|parsed| parsed.is_used)));
        for parsed in read.or_else(|error| note(error, &mut faults).map(|()| Vec::new()))? {
            note_rejects(&parsed.summary, &mut faults);
            entities.extend(parsed.entities);
            left_out = left_out.plus(parsed.left_out);
        }
    }
    let in_corpus = |id: &str| entities.contains(&EntityId::of(id));
    let Assembled { kb, files: read, mut warnings, unread, .. } =
        prepared.assemble(&in_corpus, false, &mut |error| note(error, &mut faults))?;
    read.iter().for_each(|file| note_rejects(file, &mut faults));

    Unread::tell_of(&[files.unread(are_used.into_iter()), unread].concat(), progress);
    let survey = survey(&engine, &kb, progress)?;
    let summary = survey.tally.summary(&kb, left_out);
    let (targets, skipped) = resources.targets(&summary, &kb, &settings.schema);
    let is_known = |name: &str| kb.relation_id(name).is_some() || targets.place(name).is_some();
    warnings.extend(warnings::about_names(settings, is_known));
    let published = StoredRun::current(output).and_then(|run| Ok((run.ledger()?, run))).ok();
    let predecessor = published.as_ref().map(|(ledger, run)| Predecessor { run, ledger });
    let mut verdicts =
        Verdicts::new(&files, &kb, &prepared.annotation.identities, &in_corpus, predecessor);
    verdicts.look_up_sentences(&engine)?;
    let accounting = Accounting::of(&verdicts.account(&targets, &kb, &[]).0);
    let mut labels = Labels::of_relations(&kb);
    accounting.add_labels(&kb, &mut labels);
    warnings.extend(accounting.warning(&labels));
    if faults.is_empty() && (targets.learned == 0 || Diagnosis::is_needed(&summary)) {
        let diagnosis = sample::diagnose(&engine, &kb, progress)?;
        if targets.all.is_empty() {
            faults.push(format!("no relation can be learned from this KB and corpus\n{diagnosis}"));
        } else if diagnosis.ids_differ {
            warnings.push(format!("few of the KB's facts have a sentence\n{diagnosis}"));
        }
    }
    let unusable = |slot_type: &Type| match slot_type.role() {
        _ if slot_type.is_built_in()
            || kb.has_type(|name| slot_type.is_named(name))
            || survey.types.iter().any(|kind| kind.eq_ignore_ascii_case(&slot_type.0)) =>
        {
            None
        }
        Some((relation, _)) => kb
            .relation_id(relation)
            .is_none()
            .then(|| format!("the type {slot_type}, but the KB has no relation {relation}")),
        None if survey.types.is_empty() => {
            Some(format!("the type {slot_type}, but the corpus gives no types"))
        }
        None => Some(format!(
            "the type {slot_type}, but the corpus has only {}",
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
    for rule in resources.rules.all() {
        let mut notes: BTreeSet<String> = rule
            .slot_types()
            .filter(|all| all.iter().all(|slot_type| unusable(slot_type).is_some()))
            .flatten()
            .filter_map(unusable)
            .map(|what| format!("asks for {what}"))
            .collect();
        if rule.uses_tags() && !survey.has_tags {
            notes.insert("asks for tags, but the corpus gives none".into());
        }
        if rule.confidence.is_some_and(|confidence| confidence < least_to_publish(settings.beta)) {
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
    Ok(Checked { faults, warnings, summary, targets, skipped, labels })
}

/// Each of a file's bad rows is a fault, whether or not the file could be read.
fn note_rejects(file: &FileSummary, faults: &mut Vec<String>) {
    let (path, listed) = (file.path.display(), file.rejects.iter().take(REJECTS_LISTED));
    faults.extend(listed.map(|bad| format!("{path}:{}: {}", bad.line, bad.reason)));
    if file.rejects.len() > REJECTS_LISTED {
        faults.push(format!("{path}: {} more bad rows", file.rejects.len() - REJECTS_LISTED));
    }
}

fn note(error: Error, faults: &mut Vec<String>) -> Result<(), Error> {
    match error {
        Error::Input(InputError::TooManyRejects(file)) => note_rejects(&file, faults),
        other => faults.push(other.to_string()),
    }
    Ok(())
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
                .map(|mention| mention.kind)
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
