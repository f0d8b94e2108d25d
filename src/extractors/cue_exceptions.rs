//! The relations whose facts are worded with a cue, as `opposes` is with "does not support".

use serde::{Deserialize, Serialize};

use super::findings::Score;
use crate::dataset::align::Label;
use crate::text::Doubt;
use crate::text::factuality::LinkDoubt;

/// A sentence with these log-odds or more is taken to word a fact.
const WORDED: f32 = -1.0;
/// The facts that must be worded with a kind of cue and in no other way: so many, and this share of all.
const MIN_FACTS: u64 = 5;
const MIN_SHARE_OF_FACTS: f64 = 0.01;
/// Such pairs must be in the KB this often, compared with those that are plainly asserted.
const MIN_RELATIVE_PRECISION: f64 = 0.5;

/// Sorted relations, each with a kind of cue that is only a feature for it.
#[derive(Default, Serialize, Deserialize)]
pub struct CueExceptions(Vec<(u16, Doubt)>);

/// For each relation, how its training pairs are worded.
pub struct CueCounts(Vec<RelationCounts>);

#[derive(Clone, Default)]
struct RelationCounts {
    asserted: Count,
    /// Those that are worded only with each kind of cue.
    doubted: [Count; Doubt::OF_CUES.len()],
}

#[derive(Clone, Copy, Default)]
struct Count {
    pairs: u64,
    in_kb: u64,
}

impl Count {
    fn precision(self) -> f64 {
        self.in_kb as f64 / self.pairs.max(1) as f64
    }
}

impl CueCounts {
    pub fn new(targets: usize) -> Self {
        Self(vec![RelationCounts::default(); targets])
    }

    /// Counts one bag. Only the scores of extractors that learn tell how its facts are worded.
    pub fn record(
        &mut self,
        scores: &[Score],
        facts: &[Label],
        is_learned: impl Fn(&Score) -> bool,
    ) {
        for same in scores.chunk_by(|a, b| a.label == b.label) {
            let worded = same.iter().filter(|score| score.best > WORDED && is_learned(score));
            let is_of_cue =
                |doubt: &Option<Doubt>| doubt.is_none_or(|doubt| Doubt::OF_CUES.contains(&doubt));
            let Some(least_doubt) = worded.map(|score| score.doubt).filter(is_of_cue).min() else {
                continue;
            };
            let counts = &mut self.0[usize::from(same[0].label.target)];
            let count = match least_doubt {
                Some(doubt) => &mut counts.doubted[doubt as usize],
                None => &mut counts.asserted,
            };
            count.pairs += 1;
            count.in_kb += u64::from(facts.contains(&same[0].label));
        }
    }

    pub fn exceptions(&self) -> CueExceptions {
        let mut exceptions = Vec::new();
        for (RelationCounts { asserted, doubted }, target) in self.0.iter().zip(0..) {
            let enough = (MIN_FACTS as f64).max(MIN_SHARE_OF_FACTS * asserted.in_kb as f64);
            for (count, doubt) in doubted.iter().zip(Doubt::OF_CUES) {
                if count.in_kb as f64 >= enough
                    && count.precision() >= MIN_RELATIVE_PRECISION * asserted.precision()
                {
                    exceptions.push((target, doubt));
                }
            }
        }
        CueExceptions(exceptions)
    }
}

impl CueExceptions {
    pub fn allow(&self, label: Label, doubt: Doubt) -> bool {
        self.0.binary_search(&(label.target, doubt)).is_ok()
    }

    /// The doubt that remains. "It is not true that X does not support Y" keeps one. A handmade
    /// extractor has not learned from the cue, and gets no exception.
    pub fn doubt(&self, is_handmade: bool, label: Label, link: &LinkDoubt) -> Option<Doubt> {
        let mut doubts = link.cues.iter().map(|&(doubt, _)| doubt);
        let second_reversal = doubts.clone().filter(|doubt| doubt.reverses()).nth(1);
        doubts.find(|&doubt| is_handmade || !self.allow(label, doubt)).or(second_reversal)
    }

    pub fn of(&self, target: u16) -> Vec<Doubt> {
        self.0.iter().filter(|(relation, _)| *relation == target).map(|&(_, doubt)| doubt).collect()
    }
}
