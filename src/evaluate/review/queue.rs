//! Chooses the facts to ask about.

use rustc_hash::FxHashSet;

use super::effective::EffectiveVerdicts;
use super::item::{Mode, ReviewItem};
use super::mirrors::Mirrors;
use crate::ingest::kb::Labels;
use crate::model::prediction::Fact;
use crate::util::hash::{self, mix};

/// A stratified sample draws a published fact this many times as often as the best runner-up.
const PUBLISHED_RATE: f64 = 3.0;
/// A runner-up's chance falls as one over its rank among all candidates. Where few facts are
/// published, ranks count from here, so that the first few do not take the whole sample.
const LOWEST_RANK: usize = 100;

/// A run as a review needs it.
pub struct Reviewable {
    pub run: u64,
    pub run_id: String,
    /// As in [`ReviewItem`].
    pub kb: Vec<String>,
    pub mirrors: Mirrors,
}

/// A fact to ask about.
#[derive(Clone, Copy)]
pub struct Drawn<'a> {
    pub fact: &'a Fact,
    /// In a stratified sample, one over its chance of being drawn, where a published fact has 1.
    pub weight: Option<f64>,
}

impl Reviewable {
    pub fn item(&self, Drawn { fact, weight }: Drawn, mode: Mode, labels: &Labels) -> ReviewItem {
        let [relation, subject, object] = fact.triple().map(String::from);
        ReviewItem {
            relation,
            subject,
            object,
            names: labels.of_triple(fact.triple()),
            kb: self.kb.clone(),
            mode,
            run: self.run,
            run_id: self.run_id.clone(),
            probability: fact.probability,
            runner_up: !fact.accepted,
            weight,
            inferred: fact.inferred,
            evidence: fact.best_evidence(),
        }
    }

    /// The facts that are still to be asked about, in an order in which any first part is a sample. A
    /// sample also asks again about a fact that was reviewed otherwise, since passing over those would bias it.
    /// To settle disputes, the `candidates` must be the disputed facts, and to review merges, those.
    pub fn queue<'f>(
        &self,
        candidates: &'f [Fact],
        mode: Mode,
        effective: &EffectiveVerdicts,
    ) -> Vec<Drawn<'f>> {
        let mut seen = FxHashSet::default();
        let mut facts: Vec<&Fact> = candidates
            .iter()
            .filter(|fact| !fact.reviewed && fact.conflict.is_none())
            .filter(|fact| fact.accepted || mode != Mode::Random)
            .filter(|fact| seen.insert(self.mirrors.key(fact.triple())))
            .collect();
        facts.sort_by(|a, b| {
            b.accepted.cmp(&a.accepted).then(b.probability.total_cmp(&a.probability))
        });
        let published = facts.partition_point(|fact| fact.accepted);
        let first_rank = published.max(LOWEST_RANK) as f64;
        let weigh = |(place, fact): (usize, &'f Fact)| {
            let weight = match place.checked_sub(published) {
                Some(runner_up) => PUBLISHED_RATE * (first_rank + runner_up as f64) / first_rank,
                None => 1.0,
            };
            Drawn { fact, weight: (mode == Mode::Stratified).then_some(weight) }
        };
        let is_open = |drawn: &Drawn| match mode {
            Mode::Stratified | Mode::Random => {
                !effective.was_sampled(drawn.fact.triple(), &self.run_id)
            }
            Mode::Threshold | Mode::Merges | Mode::Chosen => {
                effective.on(drawn.fact.triple()).is_none()
            }
            Mode::Disputed => true,
        };
        let mut queue: Vec<Drawn> =
            facts.into_iter().enumerate().map(weigh).filter(is_open).collect();
        let salt = hash::text(&self.run_id);
        queue.sort_by_cached_key(|Drawn { fact, weight }| {
            let random = hash::unit(mix(salt, self.mirrors.key(fact.triple())));
            let distance = (fact.probability
                - fact.threshold.unwrap_or(if mode == Mode::Merges { 0.5 } else { 1.0 }))
            .abs();
            // Numbers that are not negative sort as their bits do.
            let place = if mode.is_sample() { random * weight.unwrap_or(1.0) } else { distance };
            (place.to_bits(), random.to_bits())
        });
        queue
    }
}
