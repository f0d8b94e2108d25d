//! Adds what a run found to the report of its training.

use super::illustrations::EXAMPLES_PER_RELATION;
use super::new_facts::NewFacts;
use super::opinions::OpinionReport;
use super::relation::RelationReport;
use super::{Conflicts, InputsRead, Report};
use crate::evaluate::review::{Accounting, Totals};
use crate::model::prediction::Fact;
use crate::opinions::Opinion;

const CONFLICTS_LISTED: usize = 50;

/// Each list of facts is in the order of [`Fact::sort`].
pub struct RunResults<'a> {
    pub facts: &'a [Fact],
    pub conflicts: &'a [Fact],
    pub runners_up: &'a [Fact],
    /// None if the run does not look for them.
    pub opinions: Option<&'a [Opinion]>,
    pub min_precision: Option<f64>,
    pub review: Totals,
    pub verdicts: Accounting,
    pub inputs: InputsRead,
}

impl Report {
    pub fn with_results(self, results: RunResults) -> Self {
        let RunResults {
            facts,
            conflicts,
            runners_up,
            opinions,
            min_precision,
            review,
            verdicts,
            inputs,
        } = results;
        let candidates = || facts.iter().chain(runners_up);
        let threshold = candidates().find_map(|fact| fact.threshold);
        let report = Self {
            verdicts,
            new_facts: Some(NewFacts::of(facts)),
            runners_up: runners_up.iter().filter(|fact| fact.is_runner_up()).count() as u64,
            kept_status: candidates().filter(|fact| fact.kept_status).count() as u64,
            min_precision,
            min_precision_threshold: min_precision.map(|precision| threshold.unwrap_or(precision)),
            opinions: opinions.map(OpinionReport::of),
            review,
            merged_facts: inputs.merged_facts,
            relations: self
                .relations
                .into_iter()
                .map(|relation| with_new_facts(relation, facts))
                .collect(),
            conflicts: surest(conflicts),
            alignment: inputs.alignment,
            inputs: inputs.files,
            ..self
        };
        Self { weak_relations: report.find_weak_relations(), ..report }
    }
}

fn surest(conflicts: &[Fact]) -> Conflicts {
    let by_text = |fact: &Fact| fact.conflict.as_ref().map_or(0.0, |conflict| conflict.by_text);
    let mut ranked: Vec<&Fact> = conflicts.iter().collect();
    ranked.sort_by(|a, b| by_text(b).total_cmp(&by_text(a)));
    Conflicts {
        count: conflicts.len() as u64,
        examples: ranked.into_iter().take(CONFLICTS_LISTED).cloned().collect(),
    }
}

fn with_new_facts(report: RelationReport, all: &[Fact]) -> RelationReport {
    let rest = &all[all.partition_point(|fact| fact.relation < report.relation)..];
    let facts = &rest[..rest.partition_point(|fact| fact.relation == report.relation)];
    let distinct = facts.iter().filter(|fact| !report.symmetric || fact.subject < fact.object);
    let mut examples: Vec<Fact> = distinct.take(EXAMPLES_PER_RELATION).cloned().collect();
    examples.iter_mut().for_each(|fact| fact.evidence = Vec::from_iter(fact.best_evidence()));
    RelationReport {
        new_facts: Some(NewFacts::of(facts)),
        illustrations: report.illustrations.beside_published(facts, &examples),
        examples,
        ..report
    }
}
