//! Bootstraps every relation once for each fold and once from all seeds.

use std::collections::BTreeMap;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::bootstrap::{Bootstrap, Found, MAX_ROUNDS, Seeds};
use super::catalogue::select;
use super::index::{Index, Ordered};
use super::learned::{Learned, Round};
use super::training_pairs::TrainingPairs;
use super::{Entry, Patterns};
use crate::dataset::Examples;
use crate::dataset::align::{Label, Target};
use crate::extractors::cue_exceptions::CueExceptions;
use crate::extractors::extractor::Extractor;
use crate::extractors::reading::{BagInFold, Reader};
use crate::extractors::training::{Draft, Prepared, Trainer, TrainingInput};
use crate::extractors::{Claim, SCORE_FLOOR, logit};
use crate::ml::encoder::EncoderError;

struct PatternTrainer<'a> {
    input: TrainingInput<'a>,
    index: Index,
}

/// One relation's patterns from one set of seeds, and what they find in the fold that was left out.
struct Outcome {
    found: FxHashMap<Ordered, Found>,
    /// What each round adds.
    held_out: [Added; MAX_ROUNDS],
}

#[derive(Clone, Copy, Default)]
struct Added {
    pairs: u64,
    in_kb: u64,
    conflicts: u64,
}

pub fn prepare(input: TrainingInput<'_>) -> Prepared<'_> {
    if input.targets.learned == 0 {
        return Ok(None);
    }
    Ok(Some(Box::new(PatternTrainer { input, index: Index::new(input.bags, input.progress) })))
}

impl Trainer for PatternTrainer<'_> {
    fn draft<'a>(&'a self, examples: Examples<'a>) -> Option<Draft<'a>> {
        let TrainingInput { bags, kb, targets, progress, .. } = self.input;
        progress.step("Estimating the KB's coverage", 0);
        let extractors: [Arc<dyn Extractor>; 1] =
            [Arc::new(self.fit(examples, &vec![Some(1.0); targets.learned]))];
        Some(Box::new(move |bag, scores| {
            let reader =
                Reader { extractors: &extractors, cue_exceptions: &CueExceptions::default(), kb };
            let bag = BagInFold { bag: bags.get(bag), fold: Some(examples.fold_of(bag)) };
            let found = reader.read(&[bag]).expect("patterns use no encoder").remove(0);
            let asserted = found.findings.iter().filter(|finding| finding.doubt.is_none());
            let scored = asserted.map(|finding| (finding.label, finding.hit.score()));
            scores.extend(scored.filter(|&(_, score)| score > SCORE_FLOOR));
        }))
    }

    fn train(
        self: Box<Self>,
        examples: Examples,
        _: &[Arc<dyn Extractor>],
    ) -> Result<Arc<dyn Extractor>, EncoderError> {
        let TrainingInput { measured, given_coverage, progress, .. } = self.input;
        progress.step("Bootstrapping patterns", 0);
        let known_level = |(target, &level): (usize, &f64)| {
            (measured[target] || given_coverage[target].is_some()).then_some(level)
        };
        let levels: Vec<_> =
            examples.propensities.levels.iter().enumerate().map(known_level).collect();
        Ok(Arc::new(self.fit(examples, &levels)))
    }
}

impl PatternTrainer<'_> {
    /// `coverage` is None for a relation that may have only seeds in the KB. Those that are not
    /// measured get claims.
    fn fit(&self, examples: Examples, coverage: &[Option<f64>]) -> Patterns {
        let TrainingInput { bags, measured, .. } = self.input;
        let seeds = self.seeds(examples, coverage);
        let run = |fold: usize| {
            let training_pairs =
                TrainingPairs::new(&self.index, examples, (fold < examples.folds).then_some(fold));
            seeds.par_iter().map(|seeds| self.outcome(&training_pairs, seeds)).collect()
        };
        let outcomes: Vec<Vec<Outcome>> =
            (0..examples.folds + 1).into_par_iter().with_max_len(1).map(run).collect();
        let mut entries = BTreeMap::new();
        for (run, outcomes) in outcomes.iter().enumerate() {
            for ((outcome, seeds), &measured) in outcomes.iter().zip(&seeds).zip(measured) {
                let coverage =
                    (run == examples.folds && !measured).then(|| self.coverage(outcome, seeds));
                for (&pattern, found) in &outcome.found {
                    let (key, label) = (
                        self.index.key(pattern),
                        Label { target: seeds.target, reversed: pattern & 1 == 1 },
                    );
                    let scores = || vec![SCORE_FLOOR; examples.folds + 1];
                    let entry = entries.entry((key, label)).or_insert_with(|| Entry {
                        key,
                        label,
                        scores: scores(),
                        claim: None,
                    });
                    entry.scores[run] = logit(found.confidence);
                    if key.keyword().is_some() {
                        entry.claim = coverage
                            .map(|coverage| Claim { confidence: found.confidence, coverage });
                    }
                }
            }
        }
        let patterns = Patterns::from(entries.into_values().collect::<Vec<_>>());
        let learned = |(target, seeds): (usize, &Seeds)| {
            let fold_outcomes: Vec<&Outcome> = outcomes.iter().map(|run| &run[target]).collect();
            let found = &fold_outcomes[examples.folds].found;
            Learned {
                rounds: rounds(&fold_outcomes, seeds),
                patterns: select(found, seeds, &self.index, bags, &patterns),
            }
        };
        let learned = seeds.par_iter().enumerate().map(learned).collect();
        Patterns { learned, ..patterns }
    }

    fn seeds(&self, examples: Examples, coverage: &[Option<f64>]) -> Vec<Seeds> {
        let empty = |((&coverage, declared), target): ((_, &Target), u16)| Seeds {
            target,
            symmetric: declared.symmetric,
            pairs: Vec::new(),
            coverage,
        };
        let mut seeds: Vec<Seeds> =
            coverage.iter().zip(&self.input.targets.all).zip(0..).map(empty).collect();
        for bag in 0..examples.pairs.len() {
            for label in &examples.labels[bag] {
                seeds[usize::from(label.target)]
                    .pairs
                    .push((bag as u32) << 1 | u32::from(label.reversed));
            }
        }
        seeds
    }

    fn outcome(&self, training_pairs: &TrainingPairs, seeds: &Seeds) -> Outcome {
        let bootstrap = Bootstrap::run(training_pairs, seeds);
        let mut first_round: FxHashMap<Ordered, usize> = FxHashMap::default();
        for (&pattern, round) in bootstrap
            .found
            .iter()
            .filter_map(|(pattern, learned)| Some((pattern, learned.trusted_in?)))
        {
            for pair in self.index.pairs_of(pattern).filter(|&pair| !training_pairs.sees(pair)) {
                first_round
                    .entry(pair)
                    .and_modify(|first| *first = round.min(*first))
                    .or_insert(round);
            }
        }
        let mut held_out = [Added::default(); MAX_ROUNDS];
        for (pair, round) in first_round {
            let Added { pairs, in_kb, conflicts } = &mut held_out[round];
            *pairs += 1;
            *in_kb += u64::from(seeds.has(pair));
            *conflicts += u64::from(bootstrap.contradicts(pair));
        }
        Outcome { found: bootstrap.found, held_out }
    }

    /// As it is given, or else the share of the trusted patterns' pairs that are seeds.
    fn coverage(&self, outcome: &Outcome, seeds: &Seeds) -> f64 {
        seeds.coverage.unwrap_or_else(|| {
            let trusted = outcome.found.iter().filter(|(_, learned)| learned.trusted_in.is_some());
            let pairs: FxHashSet<Ordered> =
                trusted.flat_map(|(&pattern, _)| self.index.pairs_of(pattern)).collect();
            pairs.iter().filter(|&&pair| seeds.has(pair)).count() as f64 / (pairs.len() + 1) as f64
        })
    }
}

/// The last outcome is the one from all seeds.
fn rounds(outcomes: &[&Outcome], seeds: &Seeds) -> Vec<Round> {
    let trusted_in =
        || outcomes[outcomes.len() - 1].found.values().filter_map(|learned| learned.trusted_in);
    let round = |last: usize| {
        let added = || outcomes.iter().flat_map(|outcome| &outcome.held_out[..=last]);
        let pairs: u64 = added().map(|added| added.pairs).sum();
        let in_kb: u64 = added().map(|added| added.in_kb).sum();
        let conflicts = added().map(|added| added.conflicts).sum();
        Round {
            patterns: trusted_in().filter(|&round| round <= last).count() as u64,
            pairs,
            in_kb,
            conflicts,
            precision: in_kb as f64 / pairs.max(1) as f64,
            recall: in_kb as f64 / seeds.pairs.len().max(1) as f64,
        }
    };
    (0..trusted_in().max().map_or(0, |last| last + 1)).map(round).collect()
}
