//! Chooses for each learned relation the hypothesis that best separates the KB's facts from other candidates.

use std::collections::BTreeSet;
use std::sync::Arc;

use rayon::prelude::*;

use super::inference::Hypothesis;
use super::proposals::{Proposal, WORDING_HANDICAP, Wordings, from_name};
use super::{RelationHypotheses, given_hypotheses, highest_log_odds};
use crate::dataset::Examples;
use crate::dataset::align::Label;
use crate::extractors::cue_exceptions::CueExceptions;
use crate::extractors::{BagInFold, Extractor, Finding, Reader, TrainingInput};
use crate::ingest::kb::relation_name;
use crate::ml::encoder::{EncoderError, EntailmentModel};
use crate::ml::linear::sigmoid;

/// The first extractor's log-odds from which a sentence may state a fact.
const PLAUSIBLE: f32 = -3.0;
/// An unlisted fact with higher log-odds is too often true to serve as a negative example.
const LIKELY: f32 = 0.0;
/// Each proposal is tried on so many examples of each kind, and the finalists on the larger number.
const FIRST_ROUND: usize = 12;
const FINAL_ROUND: usize = 32;
const FINALISTS: usize = 3;
/// A name such as "headquarters" may be a verb or a noun, so even a small relation tries both.
const ENTRIES_BEYOND_BUDGET: usize = 2;
/// The area under the ROC curve that a hypothesis must reach to be used.
const MIN_SEPARATION: f64 = 0.6;

/// A possible fact with its clearest sentence.
#[derive(Clone, Copy)]
struct Example {
    bag: usize,
    sentence: usize,
    label: Label,
    is_listed: bool,
}

/// One relation's proposals, and the examples to try them on.
struct Contest {
    target: usize,
    is_given: bool,
    has_final: bool,
    listed: Vec<Example>,
    unlisted: Vec<Example>,
    entries: Vec<Entry>,
}

struct Entry {
    /// The highest log-odds of these count.
    hypotheses: Vec<Hypothesis>,
    handicap: f64,
    /// None without examples of both kinds.
    separation: Option<f64>,
    merit: f64,
}

impl Entry {
    fn new(hypotheses: Vec<Hypothesis>, handicap: f64) -> Self {
        Self { hypotheses, handicap, separation: None, merit: -handicap }
    }

    fn score(&mut self, listed: &[f32], unlisted: &[f32]) {
        if listed.is_empty() || unlisted.is_empty() {
            return;
        }
        let wins = listed
            .iter()
            .map(|high| unlisted.iter().filter(|&low| low < high).count())
            .sum::<usize>();
        let separation = wins as f64 / (listed.len() * unlisted.len()) as f64;
        let mean = |all: &[f32]| {
            f64::from(all.iter().copied().map(sigmoid).sum::<f32>()) / all.len() as f64
        };
        self.separation = Some(separation);
        self.merit = separation + mean(listed) - mean(unlisted) - self.handicap;
    }
}

pub struct Selector<'a> {
    pub input: TrainingInput<'a>,
    pub examples: Examples<'a>,
    pub entailment: &'a dyn EntailmentModel,
}

impl Selector<'_> {
    /// For each learned relation. The larger ones get a choice, as far as about `budget` inferences allow.
    pub fn choose(
        &self,
        first: &[Arc<dyn Extractor>],
        budget: usize,
    ) -> Result<Vec<RelationHypotheses>, EncoderError> {
        let TrainingInput { targets, progress, .. } = self.input;
        progress.step("Proposing hypotheses", 0);
        let mut by_target = vec![Vec::new(); targets.learned];
        for example in self.clearest_sentences(first)? {
            by_target[usize::from(example.label.target)].push(example);
        }
        let has_earlier_inverse = |target: usize| {
            targets.all[target].inverse.is_some_and(|inverse| usize::from(inverse) < target)
        };
        let leading = by_target
            .into_par_iter()
            .enumerate()
            .filter(|&(target, _)| !has_earlier_inverse(target));
        let mut contests: Vec<Contest> =
            leading.map(|(target, examples)| self.contest(target, examples)).collect();
        contests.sort_by_key(|contest| std::cmp::Reverse(contest.listed.len()));
        let mut spent = 0;
        for contest in &mut contests {
            spent +=
                2 * (contest.entries.len() * FIRST_ROUND + FINALISTS * (FINAL_ROUND - FIRST_ROUND));
            if spent > budget {
                contest.entries.truncate(ENTRIES_BEYOND_BUDGET);
                contest.entries.retain(|entry| entry.handicap <= WORDING_HANDICAP);
                contest.has_final = contest.is_given;
            }
        }
        self.round(&mut contests.iter_mut().collect::<Vec<_>>(), FIRST_ROUND)?;
        let mut finals: Vec<&mut Contest> =
            contests.iter_mut().filter(|contest| contest.has_final).collect();
        finals.iter_mut().for_each(|contest| contest.entries.truncate(FINALISTS));
        self.round(&mut finals, FINAL_ROUND)?;

        let mut chosen = vec![RelationHypotheses::default(); targets.learned];
        for Contest { target, is_given, entries, .. } in contests {
            let Some(Entry { hypotheses, separation, .. }) = entries.into_iter().next() else {
                continue;
            };
            let is_trusted = separation.is_none_or(|separation| separation >= MIN_SEPARATION);
            let best = RelationHypotheses { hypotheses, is_given, separation, is_trusted };
            if let Some(inverse) =
                targets.all[target].inverse.and_then(|inverse| chosen.get_mut(usize::from(inverse)))
            {
                *inverse = RelationHypotheses {
                    hypotheses: best.hypotheses.iter().map(Hypothesis::inverted).collect(),
                    ..best
                };
            }
            chosen[target] = best;
        }
        Ok(chosen)
    }

    /// In the order of the bags, which is that of a hash, so that the first few stay the same when text is added.
    fn clearest_sentences(
        &self,
        first: &[Arc<dyn Extractor>],
    ) -> Result<Vec<Example>, EncoderError> {
        let TrainingInput { bags, kb, targets, .. } = self.input;
        let reader = Reader { extractors: first, cue_exceptions: &CueExceptions::default(), kb };
        let of_bag = |bag: usize| {
            let in_fold = BagInFold { bag: bags.get(bag), fold: Some(self.examples.fold_of(bag)) };
            let mut findings = reader.read(&[in_fold])?.remove(0).findings;
            findings.retain(|finding| {
                finding.doubt.is_none()
                    && finding.hit.score() > PLAUSIBLE
                    && usize::from(finding.label.target) < targets.learned
            });
            findings.sort_by(|a, b| b.hit.score().total_cmp(&a.hit.score()));
            let mut seen = BTreeSet::new();
            let example = |Finding { label, sentence, hit, .. }: Finding| {
                let is_listed = self.examples.listed[bag].contains(&label);
                let is_wanted = seen.insert(label) && (is_listed || hit.score() < LIKELY);
                is_wanted.then_some(Example { bag, sentence: sentence as usize, label, is_listed })
            };
            Ok(findings.into_iter().filter_map(example).collect::<Vec<_>>())
        };
        Ok((0..self.examples.sampled)
            .into_par_iter()
            .map(of_bag)
            .collect::<Result<Vec<_>, EncoderError>>()?
            .concat())
    }

    fn contest(&self, target: usize, examples: Vec<Example>) -> Contest {
        let TrainingInput { bags, kb, targets, settings, .. } = self.input;
        let given = given_hypotheses(target, targets, &settings.schema);
        let is_given = !given.is_empty();
        let mut entries = Vec::new();
        if is_given {
            entries.push(Entry::new(given, 0.0));
        } else {
            let of_name =
                |target: usize| from_name(&relation_name(kb, &targets.all[target].relation));
            let mut proposals = of_name(target);
            if let Some(inverse) = targets.all[target].inverse {
                let likeliest = of_name(inverse.into()).into_iter().take(1);
                proposals.extend(likeliest.map(|proposal| Proposal {
                    hypothesis: proposal.hypothesis.inverted(),
                    ..proposal
                }));
            }
            let mut wordings = Wordings::default();
            for &Example { bag, sentence, label, is_listed } in &examples {
                let bag = bags.get(bag);
                wordings.add(
                    &bag.passage(sentence),
                    label.flipped(bag.is_reversed(sentence)),
                    is_listed,
                );
            }
            for Proposal { hypothesis, handicap } in proposals.into_iter().chain(wordings.best()) {
                if entries.iter().all(|entry| entry.hypotheses[0] != hypothesis) {
                    entries.push(Entry::new(vec![hypothesis], handicap));
                }
            }
        }
        let (listed, unlisted) = examples.into_iter().partition(|example| example.is_listed);
        Contest { target, is_given, has_final: true, listed, unlisted, entries }
    }

    /// Tries each entry on up to `count` examples of each kind, and puts the best first.
    fn round(&self, contests: &mut [&mut Contest], count: usize) -> Result<(), EncoderError> {
        let TrainingInput { bags, kb, progress, .. } = self.input;
        let mut asked = Vec::new();
        for contest in &*contests {
            for entry in &contest.entries {
                for example in
                    contest.listed.iter().take(count).chain(contest.unlisted.iter().take(count))
                {
                    let bag = bags.get(example.bag);
                    let label = example.label.flipped(bag.is_reversed(example.sentence));
                    asked.push((bag.sentence(example.sentence), label, &entry.hypotheses[..]));
                }
            }
        }
        let readings = asked.iter().map(|(_, _, hypotheses)| hypotheses.len() as u64).sum();
        progress.step("Trying hypotheses", readings);
        let mut log_odds =
            highest_log_odds(self.entailment, asked.into_iter(), kb, progress)?.into_iter();
        for contest in contests {
            let sizes =
                [&contest.listed, &contest.unlisted].map(|examples| examples.len().min(count));
            for entry in &mut contest.entries {
                let [listed, unlisted] =
                    sizes.map(|size| Vec::from_iter(log_odds.by_ref().take(size)));
                entry.score(&listed, &unlisted);
            }
            contest.entries.sort_by(|a, b| b.merit.total_cmp(&a.merit));
        }
        Ok(())
    }
}
