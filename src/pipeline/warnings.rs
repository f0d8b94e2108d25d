//! What a user should know before trusting a result.

use super::Inputs;
use crate::align::Diagnosis;
use crate::report::Report;

/// Below this, a sparse KB and a text that says little look alike.
const DOUBTFUL_COVERAGE: f64 = 0.3;

pub(super) fn about_training(report: &Report, inputs: &Inputs) -> Vec<String> {
    let mut warnings = Vec::new();
    for file in report.inputs.kb.iter().chain(&report.inputs.corpus).filter(|file| file.rows == 0) {
        warnings.push(format!("{} is empty", file.file));
    }
    let alignment = &report.alignment;
    if Diagnosis::is_needed(alignment) {
        let diagnosis = Diagnosis::of(&inputs.bags, &inputs.kb);
        if diagnosis.ids_differ {
            let (aligned, facts) = (alignment.aligned_facts, alignment.kb_facts);
            warnings.push(format!(
                "only {aligned} of the KB's {facts} facts have a sentence\n{diagnosis}"
            ));
        }
    }
    for name in
        report.settings.symmetric.iter().filter(|name| inputs.kb.relation_id(name).is_none())
    {
        warnings
            .push(format!("the setting symmetric names {name}, which is not a relation of the KB"));
    }
    let silent = report.relations.iter().filter(|relation| relation.thresholds.is_none());
    let silent: Vec<&str> = silent.map(|relation| relation.relation.as_str()).collect();
    if !silent.is_empty() {
        warnings.push(format!(
            "nothing is accepted for {}: the text does not tell the facts from other pairs; add facts, \
             or text that states them",
            silent.join(", ")
        ));
    }
    let coverage = report.kb_coverage;
    if coverage.estimated && coverage.share < DOUBTFUL_COVERAGE {
        warnings.push(format!(
            "the KB seems to have only {:.0}% of the stated facts. Text that states the relations \
             vaguely looks the same, so read some of the new facts, and set --kb-coverage if you know better",
            coverage.share * 100.0
        ));
    }
    warnings
}
