//! Signs that a run lost some of its input, such as a folder that was not mounted.

use std::path::Path;

use crate::evaluate::review::Log;
use crate::graph::history::{Change, ChangeKind, Reason};
use crate::graph::publish::{Recipe, StoredRun};
use crate::graph::report::{RelationReport, Report};
use crate::opinions::RELATIONS;
use crate::pipeline::error::Error;
use crate::pipeline::input::sources::Sources;

/// The held-out score has collapsed when it keeps less than this share.
const COLLAPSE: f64 = 2.0 / 3.0;

/// Their file only grows, so fewer mean that it was moved or lost.
pub(super) fn lost_verdicts(before: &Recipe, after: &Recipe) -> Option<String> {
    let (then, now) = (before.verdicts, after.verdicts);
    (now < then)
        .then(|| format!("it found {now} verdicts beside the KB, and the last run had {then}"))
}

/// Why a run should not replace the one before it, if it should not.
pub(super) fn objection(before: &Report, after: &Report, changes: &[Change]) -> Option<String> {
    let published = before.new_facts.map_or(0, |new| new.count);
    // Once a review has shown that the probabilities were too high, retracting much is the aim.
    let is_stricter =
        after.kb_coverage.correction.unwrap_or(1.0) < before.kb_coverage.correction.unwrap_or(1.0);
    // So it is when the user asks for another precision.
    let is_intended = is_stricter || after.min_precision != before.min_precision;
    let is_loss = |change: &&Change| match change.reason {
        Reason::NowInKb | Reason::Reviewed => false,
        Reason::NewModel | Reason::NewThreshold | Reason::NewText if is_intended => false,
        _ if after.opinions.is_some() && RELATIONS.contains(&change.triple[0].as_str()) => false,
        _ => change.kind == ChangeKind::Retracted,
    };
    let lost = changes.iter().filter(is_loss).count() as u64;
    if lost * 2 > published {
        return Some(format!("it would retract {lost} of the {published} published facts"));
    }
    let [then, now] = [before, after].map(|report| {
        report.opinions.as_ref().map(|opinions| opinions.positive + opinions.negative)
    });
    if let Some((then, now)) = then.zip(now).filter(|(then, now)| now * 2 < *then) {
        return Some(format!("it found {now} opinions, and the last run had {then}"));
    }
    // Both scores are over the earlier run's relations, so that one that vanished counts as 0.
    let any_measured = before.relations.iter().any(|relation| relation.measured);
    let judged: Vec<&RelationReport> = before
        .relations
        .iter()
        .filter(|old| old.measured || old.learned && !any_measured)
        .collect();
    let still_there =
        |old: &&RelationReport| after.relations.iter().find(|new| new.relation == old.relation);
    let now = judged.iter().filter_map(still_there).map(|new| new.metrics.f_beta).sum::<f64>()
        / judged.len() as f64;
    let (then, beta) = (before.macro_average.f_beta, before.settings.beta);
    (beta == after.settings.beta && now < COLLAPSE * then)
        .then(|| format!("its held-out F{beta} fell from {then:.3} to {now:.3}"))
}

/// Verdicts that were given since the last run lie beside that run's KB, which may not be this one's.
pub fn check_none_left_behind(output: &Path, found: &Log) -> Result<(), Error> {
    let noted = StoredRun::current(output).ok().and_then(|run| run.sources::<Sources>());
    let Some(path) = noted.and_then(|sources| sources.verdicts_path().ok().flatten()) else {
        return Ok(());
    };
    let (there, found) =
        (Log::read(&path).map_or(0, |log| log.verdicts.len()), found.verdicts.len());
    if there > found { Err(Error::VerdictsLeftBehind { path, there, found }) } else { Ok(()) }
}
