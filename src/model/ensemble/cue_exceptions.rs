//! Finds the relations whose facts are worded with a cue, as `opposes` is with "does not support".

use serde::{Deserialize, Serialize};

use super::Score;
use crate::dataset::align::Label;
use crate::extractors::ExtractorKind;
use crate::text::factuality::{Doubt, LinkDoubt};

/// A sentence with these log-odds or more is taken to word a fact.
const WORDED: f32 = -1.0;
/// The facts that must be worded with a kind of cue and in no other way: so many, and this share of all.
const MIN_FACTS: u64 = 5;
const MIN_SHARE_OF_FACTS: f64 = 0.01;
/// Such pairs must be in the KB this often, compared with those that are plainly asserted.
const MIN_RELATIVE_PRECISION: f64 = 0.5;

/// Sorted. For these, a cue is only a feature.
#[derive(Default, Serialize, Deserialize)]
pub struct CueExceptions(Vec<(u16, Doubt)>);

/// For each relation, the pairs and the facts among them that are asserted, or only worded with each doubt.
#[derive(Clone)]
pub struct CueCounts(Vec<[[u64; 2]; 1 + Doubt::OF_CUES.len()]>);

impl CueCounts {
    pub fn new(targets: usize) -> Self {
        Self(vec![Default::default(); targets])
    }

    pub fn record(&mut self, scores: &[Score], facts: &[Label]) {
        for same in scores.chunk_by(|a, b| a.label == b.label) {
            let worded =
                same.iter().filter(|own| own.best > WORDED && !own.extractor.is_handmade());
            let is_of_cue =
                |own: &Option<Doubt>| own.is_none_or(|own| Doubt::OF_CUES.contains(&own));
            if let Some(doubt) = worded.map(|own| own.doubt).filter(is_of_cue).min() {
                let column = doubt.map_or(0, |doubt| 1 + doubt as usize);
                let [pairs, in_kb] = &mut self.0[usize::from(same[0].label.target)][column];
                *pairs += 1;
                *in_kb += u64::from(facts.contains(&same[0].label));
            }
        }
    }

    pub fn cue_exceptions(&self) -> CueExceptions {
        let share = |[pairs, facts]: [u64; 2]| facts as f64 / pairs.max(1) as f64;
        let mut cue_exceptions = Vec::new();
        for ([asserted, doubted @ ..], target) in self.0.iter().zip(0..) {
            let enough = (MIN_FACTS as f64).max(MIN_SHARE_OF_FACTS * asserted[1] as f64);
            for (&own, doubt) in doubted.iter().zip(Doubt::OF_CUES) {
                if own[1] as f64 >= enough
                    && share(own) >= MIN_RELATIVE_PRECISION * share(*asserted)
                {
                    cue_exceptions.push((target, doubt));
                }
            }
        }
        CueExceptions(cue_exceptions)
    }
}

impl CueExceptions {
    /// A rule does not learn from the cue, so it must spell it.
    pub fn allow(&self, extractor: ExtractorKind, label: Label, doubt: Doubt) -> bool {
        extractor != ExtractorKind::Rules && self.0.binary_search(&(label.target, doubt)).is_ok()
    }

    /// The doubt that remains. "It is not true that X does not support Y" is no idiom.
    pub fn doubt(&self, extractor: ExtractorKind, label: Label, link: &LinkDoubt) -> Option<Doubt> {
        let mut doubts = link.cues.iter().map(|&(doubt, _)| doubt);
        let second_reversal = doubts.clone().filter(|doubt| doubt.reverses()).nth(1);
        doubts.find(|&doubt| !self.allow(extractor, label, doubt)).or(second_reversal)
    }

    pub fn of(&self, target: u16) -> Vec<Doubt> {
        self.0.iter().filter(|own| own.0 == target).map(|own| own.1).collect()
    }
}
