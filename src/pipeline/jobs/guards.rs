//! Signs that a run lost some of its input, such as a folder that was not mounted.

use std::collections::HashSet;

use crate::evaluate::review::Log;
use crate::graph::history::{Change, ChangeKind, Reason};
use crate::graph::publish::{Recipe, StoredRun};
use crate::graph::report::{Baseline, Report};
use crate::opinions::RELATIONS;
use crate::pipeline::error::Error;
use crate::pipeline::input::sources::Sources;
use crate::pipeline::input::verdicts::{Predecessor, Verdicts};

/// The held-out score has collapsed when it keeps less than this share.
const COLLAPSE: f64 = 2.0 / 3.0;
/// An input has shrunk when it keeps less than this share of its pairs or of its aligned facts.
const SHRUNK: f64 = 0.9;
/// A smaller loss of facts or opinions means nothing.
const LEAST_LOSS: u64 = 3;
/// The same where the input has not shrunk and the settings are the same. A model of little data may
/// then move this many across the threshold by chance, and would do so again each night.
const LEAST_LOSS_BY_CHANCE: u64 = 50;

/// A new run beside the one that it would replace.
pub(super) struct Succession<'a> {
    pub predecessor: Predecessor<'a>,
    pub recipe: &'a Recipe,
    pub report: &'a Report,
    pub changes: &'a [Change],
    pub verdicts: &'a Verdicts,
}

impl Succession<'_> {
    /// Why the new run should not be published, if it should not.
    pub fn objection(&self) -> Option<String> {
        let (before, after) = (self.predecessor.run.baseline(), self.report.baseline());
        let has_shrunk = |then: u64, now: u64| (now as f64) < SHRUNK * then as f64;
        let is_suspect = !self.recipe.trains_like(self.earlier_recipe())
            || before.as_ref().is_none_or(|before| {
                has_shrunk(before.pairs, after.pairs)
                    || has_shrunk(before.aligned_facts, after.aligned_facts)
            });
        let least_loss = if is_suspect { LEAST_LOSS } else { LEAST_LOSS_BY_CHANCE };
        let is_stricter =
            before.as_ref().is_some_and(|before| after.correction < before.correction);
        self.lost_verdicts()
            .or_else(|| self.lost_facts(least_loss, is_stricter))
            .or_else(|| lost_opinions(before.as_ref()?, &after, least_loss))
            .or_else(|| self.collapsed_score(before.as_ref()?, is_suspect))
    }

    fn earlier_recipe(&self) -> &Recipe {
        &self.predecessor.run.manifest.recipe
    }

    /// The file only grows, so a fact that has no line any more means that it was moved or lost.
    fn lost_verdicts(&self) -> Option<String> {
        let Some(history) = &self.predecessor.ledger.reviews else {
            // A run of format 1 knows only how many there were.
            let (then, now) = (self.earlier_recipe().verdicts, self.recipe.verdicts);
            return (now < then).then(|| {
                format!("it found {now} verdicts beside the KB, and the last run had {then}")
            });
        };
        let missing = history.missing_from(&self.verdicts.log);
        let example =
            self.report.labels.fact(missing.first()?.triple.each_ref().map(String::as_str));
        Some(format!(
            "the verdicts on {} of the {} facts that the last run followed are gone, such as that on {example}",
            missing.len(),
            history.followed.len()
        ))
    }

    /// Once a review has shown that the probabilities were too high, the run `is_stricter`, and
    /// retracting much is the aim. So it is when the user asks for another precision.
    fn lost_facts(&self, least_loss: u64, is_stricter: bool) -> Option<String> {
        let is_intended =
            is_stricter || self.recipe.min_precision != self.earlier_recipe().min_precision;
        let added = self.changes.iter().filter(|change| change.kind == ChangeKind::Added);
        let added: HashSet<[&str; 3]> = added.map(Change::triple).collect();
        let is_loss = |change: &&Change| {
            let [relation, subject, object] = change.triple();
            match change.reason {
                // The loss of the premise itself counts, if that is one.
                Reason::NowInKb | Reason::Reviewed | Reason::PremiseGone => false,
                Reason::NewModel | Reason::NewThreshold | Reason::NewText if is_intended => false,
                _ if self.report.opinions.is_some() && RELATIONS.contains(&relation) => false,
                _ if added.contains(&[
                    self.verdicts.history.renames.today(relation),
                    subject,
                    object,
                ]) =>
                {
                    false
                }
                _ => change.kind == ChangeKind::Retracted,
            }
        };
        let lost = self.changes.iter().filter(is_loss).count() as u64;
        let published = self.predecessor.ledger.facts.len() as u64;
        (lost >= least_loss && lost * 2 > published)
            .then(|| format!("it would retract {lost} of the {published} published facts"))
    }

    /// Both scores are over the earlier run's relations, so that one that vanished counts as 0.
    fn collapsed_score(&self, before: &Baseline, is_suspect: bool) -> Option<String> {
        let beta = self.recipe.settings.beta;
        if beta != self.earlier_recipe().settings.beta || !before.is_measured && !is_suspect {
            return None;
        }
        let score_now = |relation: &String| {
            let name = self.verdicts.history.renames.today(relation);
            Some(self.report.relations.iter().find(|new| new.relation == name)?.metrics.f_beta)
        };
        let mean = |sum: f64| sum / before.scores.len() as f64;
        let (then, now) = (
            mean(before.scores.values().sum()),
            mean(before.scores.keys().filter_map(score_now).sum()),
        );
        (now < COLLAPSE * then && now < before.least_score)
            .then(|| format!("its held-out F{beta} fell from {then:.3} to {now:.3}"))
    }
}

fn lost_opinions(before: &Baseline, after: &Baseline, least_loss: u64) -> Option<String> {
    let (then, now) = before.opinions.zip(after.opinions)?;
    (now * 2 < then && then - now >= least_loss)
        .then(|| format!("it found {now} opinions, and the last run had {then}"))
}

/// Verdicts that were given since the last run lie beside that run's KB, which may not be this one's.
pub fn check_none_left_behind(run: &StoredRun, found: &Log) -> Result<(), Error> {
    let Some(path) =
        Sources::of_run(run).and_then(|sources| sources.verdicts_path().ok().flatten())
    else {
        return Ok(());
    };
    let found: HashSet<_> =
        found.verdicts.iter().map(|verdict| (&verdict.as_written, &verdict.id)).collect();
    let there = Log::read_sound_lines(&path).unwrap_or_default().verdicts;
    let missing =
        there.iter().filter(|verdict| !found.contains(&(&verdict.as_written, &verdict.id))).count();
    if missing > 0 { Err(Error::VerdictsLeftBehind { path, missing }) } else { Ok(()) }
}
