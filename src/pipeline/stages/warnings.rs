//! What a user should know before trusting a result.

use bytesize::ByteSize;

use crate::dataset::TrainingSettings;
use crate::dataset::align::{Bags, Diagnosis};
use crate::graph::report::Report;
use crate::ingest::kb::{Kb, Labels};
use crate::model::Model;
use crate::model::calibration::DOUBTFUL_COVERAGE;
use crate::model::prediction::Fact;
use crate::opinions::OpinionFinder;
use crate::pipeline::memory::Memory;

const CONFLICTS_LISTED: usize = 10;

/// A smaller sample would change the result, so that is left to the user.
pub fn about_memory(memory: Memory, sample: &Bags, kb: &Kb) -> Option<String> {
    let needed = Memory::needed_for_training(sample.sentence_count(), kb.size());
    (needed > memory.bytes).then(|| format!("the KB and the training sample need about {}, which is over the budget of {}; raise --memory, or lower training_sentences", ByteSize(needed), ByteSize(memory.bytes)))
}

pub fn about_names(
    settings: &TrainingSettings,
    is_known: impl Fn(&str) -> bool,
) -> impl Iterator<Item = String> {
    let excluded = settings.schema.values().flat_map(|declared| declared.excludes.iter().flatten());
    let named = settings.schema.keys().chain(settings.relation_coverage.keys()).chain(excluded);
    named.filter(move |name| !is_known(name)).map(|name| {
        format!("the settings name {name}, which is not a relation of the KB or the rules")
    })
}

pub fn about_conflicts(facts: &[Fact], kb: &Kb) -> Option<String> {
    let conflicts =
        facts.iter().filter_map(|fact| Some((fact, &fact.conflict.as_ref()?.objection)));
    let (count, mut labels, mut listed) =
        (conflicts.clone().count(), Labels::of_relations(kb), String::new());
    for (fact, objection) in conflicts.take(CONFLICTS_LISTED) {
        fact.add_labels(kb, &mut labels);
        listed += &format!("\n  {}: {}", labels.fact(fact.triple()), objection.in_words(&labels));
    }
    let more = if count > CONFLICTS_LISTED { "\n  `factmill run` lists them all" } else { "" };
    (count > 0)
        .then(|| format!("facts that the text states were held back ({count}):{listed}{more}"))
}

pub fn about_training(report: &Report, model: &Model, sample: &Bags, kb: &Kb) -> Vec<String> {
    let mut warnings = Vec::new();
    for file in report.inputs.kb.iter().chain(&report.inputs.corpus).filter(|file| file.rows == 0) {
        warnings.push(format!("{} is empty", file.file));
    }
    let alignment = &report.alignment;
    let only_rules = report.relations.iter().all(|relation| !relation.learned);
    let has_says = report.settings.has_says();
    let needs_no_kb = (OpinionFinder::of(model).is_some() || has_says) && kb.fact_count() == 0;
    if Diagnosis::is_needed(alignment) && !needs_no_kb {
        let diagnosis = Diagnosis::of(sample, kb);
        if diagnosis.ids_differ || only_rules {
            let (aligned, facts) = (alignment.aligned_facts, alignment.kb_facts);
            warnings.push(format!(
                "only {aligned} of the KB's {facts} facts have a sentence\n{diagnosis}"
            ));
        }
    }
    if only_rules && !needs_no_kb && !has_says {
        let found =
            if report.relations.is_empty() { "opinions are found" } else { "the rules find any" };
        warnings.push(format!("no relation has enough facts to be learned, so only {found}"));
    }
    let is_known =
        |name: &str| kb.relation_id(name).is_some() || model.targets.place(name).is_some();
    warnings.extend(about_names(&report.settings, is_known));
    for (name, share) in report
        .relations
        .iter()
        .filter_map(|relation| Some((&relation.relation, relation.doubted_coverage?)))
    {
        let label = report.labels.relation_or_id(name);
        warnings.push(format!("few of the surest candidates for {label} are in the KB. Either the text does not state it, as is assumed, or the KB lacks most of its facts; in that case set relation_coverage = {{ {name:?} = {share:.2} }}"));
    }
    for relation in report.relations.iter().filter(|relation| relation.measured) {
        if relation
            .verifier
            .as_ref()
            .is_some_and(|verifier| verifier.is_given && !verifier.is_trusted)
        {
            let name = report.labels.relation_with_id(&relation.relation);
            warnings.push(format!("what {name} says does not tell the KB's facts from other candidates, so they are not verified; check its words, and the order of the subject and the object"));
        }
    }
    let silent = report
        .relations
        .iter()
        .filter(|relation| relation.is_silent() && !model.reserves(&relation.relation));
    let silent: Vec<String> =
        silent.map(|relation| report.labels.relation_with_id(&relation.relation)).collect();
    if !silent.is_empty() {
        warnings.push(format!(
            "nothing is accepted for {}: the text does not tell the facts from other pairs; add facts, \
             or text that states them",
            silent.join(", ")
        ));
    }
    let coverage = report.kb_coverage;
    if coverage.estimated && !only_rules && coverage.share < DOUBTFUL_COVERAGE {
        warnings.push(format!(
            "the KB seems to have only {:.0}% of the stated facts. Text that states the relations \
             vaguely looks the same, so read some of the new facts, and set --kb-coverage if you know better",
            coverage.share * 100.0
        ));
    }
    warnings
}
