//! Has a costly extractor read only the clearest sentences of the bags that the first extractor is least sure of.

use std::collections::BTreeMap;

use super::extractor::{Choice, Extractor, Instance, Kind};
use super::findings::Finding;
use super::hit::Hit;
use crate::dataset::align::{Bag, Label};
use crate::ingest::kb::Kb;
use crate::ml::encoder::{Caching, EncoderError};

/// The first extractor's log-odds at which a fact is as likely to be accepted as not, once the KB's hints are in.
const UNDECIDED: f32 = -0.5;
const SENTENCES_PER_BAG: usize = 2;

pub struct Cascade<E> {
    pub costly: E,
    /// It reads the bags whose distance is below this.
    pub max_distance: f32,
}

/// What would be read of a bag.
pub struct Shortlist {
    /// How far the least sure fact is from undecided. Infinite if nothing was found.
    pub distance: f32,
    pub sentences: Vec<u32>,
    /// The facts whose clearest sentence is not among those.
    unread: Vec<Label>,
}

impl Shortlist {
    /// Takes the first extractor's findings.
    pub fn of(findings: &[Finding]) -> Self {
        let mut ranked: Vec<&Finding> = findings.iter().collect();
        ranked.sort_unstable_by(|a, b| {
            let by_score = b.hit.score().total_cmp(&a.hit.score());
            by_score.then((a.sentence, a.label).cmp(&(b.sentence, b.label)))
        });
        let mut clearest: BTreeMap<Label, &Finding> = BTreeMap::new();
        let mut sentences = Vec::new();
        for finding in ranked {
            clearest.entry(finding.label).or_insert(finding);
            if sentences.len() < SENTENCES_PER_BAG && !sentences.contains(&finding.sentence) {
                sentences.push(finding.sentence);
            }
        }
        let (mut distance, mut unread) = (f32::INFINITY, Vec::new());
        for finding in clearest.into_values() {
            if sentences.contains(&finding.sentence) {
                distance = distance.min((finding.hit.score() - UNDECIDED).abs());
            } else {
                unread.push(finding.label);
            }
        }
        Self { distance, sentences, unread }
    }

    /// The distance below which the bags' sentences fit into the budget.
    pub fn max_distance(shortlists: &[Self], budget: usize) -> f32 {
        let mut nearest: Vec<&Self> = shortlists.iter().collect();
        nearest.sort_unstable_by(|a, b| a.distance.total_cmp(&b.distance));
        let mut spent = 0;
        for shortlist in nearest {
            spent += shortlist.sentences.len();
            if spent > budget {
                return shortlist.distance;
            }
        }
        f32::INFINITY
    }
}

impl<E: Extractor> Extractor for Cascade<E> {
    fn kind(&self) -> &'static Kind {
        self.costly.kind()
    }

    fn read(&self, batch: &[Instance], kb: &Kb) -> Result<Vec<Vec<Hit>>, EncoderError> {
        self.costly.read(batch, kb)
    }

    fn to_bytes(&self) -> Vec<u8> {
        self.costly.to_bytes()
    }

    fn choose(&self, _bag: Bag, earlier: &[Finding]) -> Choice {
        let Shortlist { distance, sentences, unread } = Shortlist::of(earlier);
        if distance >= self.max_distance {
            return Choice { sentences: Vec::new(), stand_ins: earlier.into() };
        }
        let stand_ins = earlier.iter().filter(|finding| unread.contains(&finding.label));
        Choice { sentences, stand_ins: stand_ins.copied().collect() }
    }

    fn cache(&self) -> Option<&dyn Caching> {
        self.costly.cache()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shortlist(scores: &[f32]) -> Shortlist {
        let finding = |(&score, place): (&f32, u16)| {
            let label = Label { target: place, reversed: false };
            Finding {
                extractor: 0,
                sentence: place.into(),
                label,
                hit: Hit::supporting(label, score, 0),
                doubt: None,
            }
        };
        Shortlist::of(&scores.iter().zip(0..).map(finding).collect::<Vec<_>>())
    }

    #[test]
    fn the_clearest_sentences_of_the_least_sure_bags_fit_the_budget() {
        let unsure = shortlist(&[-3.0, 4.0, 0.0]);
        assert_eq!((&unsure.sentences[..], unsure.distance), (&[1, 2][..], 0.5));
        assert_eq!(unsure.unread, [Label { target: 0, reversed: false }]);
        let all = [shortlist(&[6.5]), unsure, shortlist(&[]), shortlist(&[1.5])];
        assert_eq!(
            [1, 2, 3, 4].map(|budget| Shortlist::max_distance(&all, budget)),
            [0.5, 2.0, 7.0, f32::INFINITY]
        );
    }
}
