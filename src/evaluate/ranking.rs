//! Measures one list of decisions, with each pair counted any number of times.

use super::Decision;
use super::decisions::Units;
use crate::model::calibration::f_beta;

/// The depths at which precision is given.
const DEPTHS: [u64; 3] = [100, 200, 300];

/// Precision, recall, F-beta, average precision, and precision at each depth that the list reaches.
pub(super) type Figures = [Option<f64>; 4 + DEPTHS.len()];

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Counts {
    pub right: u64,
    pub accepted: u64,
    pub facts: u64,
}

impl Counts {
    #[inline]
    pub fn add(&mut self, accepted: bool, is_fact: bool, times: u64) {
        self.right += times * u64::from(accepted & is_fact);
        self.accepted += times * u64::from(accepted);
        self.facts += times * u64::from(is_fact);
    }

    /// Precision, recall and F-beta. Each is 0 where it would be undefined.
    pub fn scores(self, beta: f64) -> [f64; 3] {
        let [right, accepted, facts] =
            [self.right, self.accepted, self.facts].map(|count| count as f64);
        [right / accepted.max(1.0), right / facts.max(1.0), f_beta(right, accepted, facts, beta)]
    }
}

/// Decisions as the units that they belong to, laid out so that measuring them is a few sums.
#[derive(Default)]
pub(super) struct Ranking {
    /// The units of the ranked facts and of the other ranked triples, from the surest down.
    ranked: [Vec<u32>; 2],
    /// Where each stretch ends in those two. A stretch is one tie that has facts, or has none.
    stretches: Vec<[u32; 2]>,
    unranked_facts: Vec<u32>,
    /// Those that are facts, and those that are not.
    accepted: [Vec<u32>; 2],
}

impl Ranking {
    /// Expects the surest first.
    pub fn of(decisions: &[&Decision], units: &Units) -> Self {
        let (mut ranking, mut had_facts) = (Self::default(), true);
        for tie in decisions.chunk_by(|a, b| a.probability == b.probability) {
            for decision in tie {
                let (unit, side) = (units.place(decision.pair().0), usize::from(!decision.is_fact));
                match decision.probability {
                    Some(_) => ranking.ranked[side].push(unit),
                    None => ranking.unranked_facts.extend(decision.is_fact.then_some(unit)),
                }
                ranking.accepted[side].extend(decision.accepted.then_some(unit));
            }
            let has_facts = tie.iter().any(|decision| decision.is_fact);
            if !has_facts && !had_facts {
                ranking.stretches.pop();
            }
            ranking.stretches.push(ranking.ranked.each_ref().map(|ranked| ranked.len() as u32));
            had_facts = has_facts;
        }
        ranking
    }

    /// Equal probabilities enter the curve together, and share the places above a depth.
    pub fn measure(&self, times: &[u8], beta: f64) -> (Counts, Figures) {
        let sum = |units: &[u32]| -> u64 {
            units.iter().map(|&unit| u64::from(times[unit as usize])).sum()
        };
        let (mut starts, mut hits, mut seen, mut area) = ([0; 2], 0, 0, 0.0);
        let (mut at_depth, mut reached) = ([None; DEPTHS.len()], 0);
        for &ends in &self.stretches {
            let [facts, others] = [0, 1]
                .map(|side| sum(&self.ranked[side][starts[side] as usize..ends[side] as usize]));
            let size = facts + others;
            while let Some(&depth) = DEPTHS.get(reached).filter(|&&depth| depth <= seen + size) {
                let share = (facts * (depth - seen)) as f64 / size as f64;
                at_depth[reached] = Some((hits as f64 + share) / depth as f64);
                reached += 1;
            }
            (starts, hits, seen) = (ends, hits + facts, seen + size);
            area += (facts * hits) as f64 / seen.max(1) as f64;
        }
        let [right, wrong] = self.accepted.each_ref().map(|units| sum(units));
        let counts =
            Counts { right, accepted: right + wrong, facts: hits + sum(&self.unranked_facts) };
        let [precision, recall, f_beta] = counts.scores(beta).map(Some);
        let [at_100, at_200, at_300] = at_depth;
        let average = Some(area / counts.facts.max(1) as f64);
        (counts, [precision, recall, f_beta, average, at_100, at_200, at_300])
    }
}

impl std::iter::Sum for Counts {
    fn sum<I: Iterator<Item = Self>>(all: I) -> Self {
        all.fold(Self::default(), |sum, counts| Self {
            right: sum.right + counts.right,
            accepted: sum.accepted + counts.accepted,
            facts: sum.facts + counts.facts,
        })
    }
}
