//! A stored run, as the people who review it see it.

use std::collections::HashMap;
use std::path::PathBuf;

use super::error::PublishError;
use super::iris::Iris;
use super::names;
use super::stored::StoredRun;
use crate::evaluate::review::{Assignments, EffectiveVerdicts, Log, Mirrors, Reviewable};
use crate::graph::history::ReviewHistory;
use crate::graph::report::Report;

pub struct RunUnderReview {
    pub reviewable: Reviewable,
    history: ReviewHistory,
    iris: Iris,
    assignments_path: PathBuf,
}

impl RunUnderReview {
    pub fn new(run: &StoredRun, report: &Report) -> Result<Self, PublishError> {
        let history = run.ledger()?.reviews.unwrap_or_default();
        let relations = report
            .relations
            .iter()
            .map(|relation| (&*relation.relation, relation.symmetric, relation.inverse.as_deref()));
        let reviewable = Reviewable {
            run: run.manifest.number,
            run_id: run.manifest.id.clone(),
            kb: history.kb_scope.names.clone(),
            mirrors: Mirrors::new(relations),
        };
        Ok(Self {
            reviewable,
            history,
            iris: run.iris.clone(),
            assignments_path: names::assignments(run.output()),
        })
    }

    /// The verdicts of the run's KB, with the ids that the run has for their facts.
    pub fn verdicts_in(&self, log: Log) -> Log {
        let followed = self.history.followed.iter();
        let followed: HashMap<_, _> =
            followed.map(|fact| (&fact.as_written, &fact.triple)).collect();
        log.for_kb(&self.history.kb_scope).respelled(|verdict| {
            if let Some(&triple) = followed.get(&verdict.as_written) {
                return triple.clone();
            }
            let [relation, subject, object] = verdict
                .item
                .triple()
                .map(|id| if verdict.item.is_drawn() { id.into() } else { self.iris.id_of(id) });
            [self.history.renames.today(&relation).into(), subject, object]
        })
    }

    pub fn effective<'a>(&self, log: &'a Log) -> EffectiveVerdicts<'a> {
        EffectiveVerdicts::of(&log.verdicts, self.reviewable.mirrors.clone())
    }

    pub fn assignments<'a>(&'a self, effective: &'a EffectiveVerdicts<'a>) -> Assignments<'a> {
        Assignments {
            path: self.assignments_path.clone(),
            mirrors: &self.reviewable.mirrors,
            effective,
        }
    }
}
