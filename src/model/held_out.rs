//! Reads each training bag with the folds that did not see it.

use std::ops::Range;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::data::TrainingData;
use super::ensemble::Ensemble;
use crate::dataset::Examples;
use crate::dataset::align::{Bag, Bags, Labeller, Targets};
use crate::extractors::{
    BagFindings, BagInFold, CueCounts, CueExceptions, Effect, Finding, Recorder, Records, Score,
    Support, Verified,
};
use crate::ml::encoder::EncoderError;
use crate::util::{Chunk, Progress, Ragged, chunk_ranges};

/// What the extractors made of each bag.
pub struct HeldOutScores {
    /// Only those that are evidence.
    pub scores: Ragged<Score>,
    /// The findings that veto a fact or make a claim for it.
    claims: Ragged<Finding>,
    /// How many of its sentences are asserted.
    pub asserted: Vec<usize>,
    /// By bag. It is empty until the candidates are verified.
    pub verified: FxHashMap<usize, Vec<Verified>>,
}

impl HeldOutScores {
    /// As much of a bag's findings as decides on its facts.
    pub fn findings_of(&self, bag: usize) -> BagFindings {
        BagFindings {
            findings: self.claims[bag].into(),
            scores: self.scores[bag].into(),
            asserted: self.asserted[bag],
            screened: Vec::new(),
            verified: self.verified.get(&bag).cloned().unwrap_or_default(),
        }
    }
}

pub struct HeldOutReading {
    pub scores: HeldOutScores,
    pub cue_exceptions: CueExceptions,
    /// For each extractor.
    pub records: Vec<Records>,
}

/// The same for one chunk of the bags. Its scores are those of the learned relations, evidence or not.
struct Part {
    scores: Chunk<Score>,
    claims: Chunk<Finding>,
    asserted: Vec<usize>,
}

struct HeldOutReader<'a> {
    data: TrainingData<'a>,
    examples: Examples<'a>,
    learned: usize,
}

/// The ensemble has no cue exceptions yet, since this reading shows them.
pub fn read_held_out(
    ensemble: &Ensemble,
    data: TrainingData,
    targets: &Targets,
    examples: Examples,
    progress: &dyn Progress,
) -> Result<HeldOutReading, EncoderError> {
    let TrainingData { bags, phrase_bags, kb, .. } = data;
    progress.step("Reading held-out pairs", bags.len() as u64);
    let reader = HeldOutReader { data, examples, learned: targets.learned };
    let (labeller, recorder) = (Labeller::new(kb, targets), Recorder::new(&ensemble.extractors));
    let read_and_record = |bags: &Bags, places: Range<usize>| {
        let found = reader.read(ensemble, places.clone().map(|place| bags.get(place)))?;
        let mut facts = Vec::new();
        for (&pair, found) in bags.pairs()[places].iter().zip(&found) {
            labeller.label(pair, &mut facts);
            recorder.record(pair, found, &facts);
        }
        Ok::<_, EncoderError>(found)
    };
    let first_reading = |places: Range<usize>| {
        let found = read_and_record(bags, places)?;
        progress.advance(found.len() as u64);
        Ok(Part::of(&found, ensemble, |score| usize::from(score.label.target) < targets.learned))
    };
    let parts: Vec<Part> =
        chunk_ranges(bags.len()).map(first_reading).collect::<Result<_, EncoderError>>()?;
    chunk_ranges(phrase_bags.len())
        .try_for_each(|places| read_and_record(phrase_bags, places).map(drop))?;

    let mut counts = CueCounts::new(targets.learned);
    let all_scores =
        parts.iter().flat_map(|part| (0..part.asserted.len()).map(|bag| &part.scores[bag]));
    for (bag, scores) in all_scores.enumerate() {
        counts.record(scores, &examples.labels[bag], |score| {
            !ensemble.extractor(score.extractor).kind().is_handmade
        });
    }
    let with_exceptions = Ensemble {
        extractors: ensemble.extractors.clone(),
        cue_exceptions: counts.exceptions(),
        filter: ensemble.filter.clone(),
    };
    let parts = chunk_ranges(bags.len())
        .zip(parts)
        .map(|(places, part)| reader.evidence(&with_exceptions, places, &part));
    let (mut scores, mut claims, mut asserted) = (Vec::new(), Vec::new(), Vec::new());
    for part in parts.collect::<Result<Vec<Part>, _>>()? {
        scores.push(part.scores);
        claims.push(part.claims);
        asserted.extend(part.asserted);
    }
    Ok(HeldOutReading {
        scores: HeldOutScores {
            scores: Ragged::from_chunks(scores),
            claims: Ragged::from_chunks(claims),
            asserted,
            verified: FxHashMap::default(),
        },
        cue_exceptions: with_exceptions.cue_exceptions,
        records: recorder.finish(),
    })
}

impl Part {
    fn of(
        found: &[BagFindings],
        ensemble: &Ensemble,
        is_kept: impl Fn(&&Score) -> bool + Copy,
    ) -> Self {
        let decides = |finding: &&Finding| {
            let claim = || ensemble.extractor(finding.extractor).claim(Support::of_one(finding));
            finding.doubt.is_none() && (finding.hit.effect == Effect::Vetoes || claim().is_some())
        };
        Self {
            scores: Chunk::of(
                found.iter().map(|found| found.scores.iter().filter(is_kept).copied()),
            ),
            claims: Chunk::of(
                found.iter().map(|found| found.findings.iter().filter(decides).copied()),
            ),
            asserted: found.iter().map(|found| found.asserted).collect(),
        }
    }
}

impl HeldOutReader<'_> {
    fn read<'b>(
        &self,
        ensemble: &Ensemble,
        bags: impl Iterator<Item = Bag<'b>>,
    ) -> Result<Vec<BagFindings>, EncoderError> {
        let Examples { seed, folds, .. } = self.examples;
        let bags: Vec<BagInFold> =
            bags.map(|bag| BagInFold { bag, fold: Some(bag.pair.fold(seed, folds)) }).collect();
        ensemble.read(&bags, self.data.kb)
    }

    /// Keeps the scores that are evidence. A bag that a cue exception touches is read again.
    fn evidence(
        &self,
        ensemble: &Ensemble,
        places: Range<usize>,
        part: &Part,
    ) -> Result<Part, EncoderError> {
        let is_excepted = |score: &Score| {
            score.doubt.is_some_and(|doubt| ensemble.cue_exceptions.allow(score.label, doubt))
        };
        let touched: Vec<usize> =
            (0..places.len()).filter(|&bag| part.scores[bag].iter().any(is_excepted)).collect();
        let again =
            self.read(ensemble, touched.iter().map(|bag| self.data.bags.get(places.start + bag)))?;
        let again = Part::of(&again, ensemble, |_| true);
        let latest = (0..places.len()).map(|bag| match touched.binary_search(&bag) {
            Ok(place) => (&again, place),
            Err(_) => (part, bag),
        });
        let is_evidence = |score: &&Score| score.is_evidence(self.learned);
        Ok(Part {
            scores: Chunk::of(
                latest
                    .clone()
                    .map(|(part, bag)| part.scores[bag].iter().filter(is_evidence).copied()),
            ),
            claims: Chunk::of(latest.map(|(part, bag)| part.claims[bag].iter().copied())),
            asserted: part.asserted.clone(),
        })
    }
}
