//! Reads each training bag with the extractors that did not see it.

use std::sync::OnceLock;

use super::TrainingData;
use super::ensemble::{CueCounts, Records};
use super::stacker::HeldOutScores;
use crate::dataset::Examples;
use crate::dataset::align::{Bag, Label, Labeller, Targets};
use crate::extractors::Context;
use crate::ml::encoder::EncoderError;
use crate::model::ensemble::{BagFindings, Ensemble, Score};
use crate::util::{Progress, Ragged, Silent};

/// Also finds the ensemble's idioms, and what its rules and patterns do.
pub fn read_held_out(
    ensemble: &mut Ensemble,
    data: TrainingData,
    targets: &Targets,
    examples: Examples,
    progress: &dyn Progress,
) -> Result<(HeldOutScores, Records), EncoderError> {
    let TrainingData { bags, phrase_bags, kb, .. } = data;
    let fold_of = |bag: Bag| Some(bag.pair.fold(examples.seed, examples.folds));
    let consulted = ensemble.consult(bags.iter().map(|own| (own, fold_of(own))), kb, progress)?;
    progress.step("Reading held-out pairs", bags.len() as u64);
    let (labeller, records) = (Labeller::new(kb, targets), Records::new(ensemble));
    let read = |ensemble: &Ensemble, bag: Bag, reading: &mut BagFindings| {
        ensemble.read(bag, Context { kb, fold: fold_of(bag) }, &consulted, reading);
    };
    let read_and_record = |bag: Bag, (reading, facts): &mut (BagFindings, Vec<Label>)| {
        read(ensemble, bag, reading);
        labeller.label(bag.pair, facts);
        records.record(bag.pair, reading, facts);
    };
    let summaries = vec![OnceLock::new(); bags.len()];
    let scores: Ragged<Score> = Ragged::build(bags.len(), progress, |buffers, bag, scores| {
        read_and_record(bags.get(bag), buffers);
        let has_rule = buffers.0.findings.iter().any(|own| own.extractor.is_handmade());
        summaries[bag].get_or_init(|| (buffers.0.asserted, has_rule));
        scores.extend(
            buffers.0.scores.iter().filter(|own| usize::from(own.label.target) < targets.learned),
        );
    });
    let mut buffers = Default::default();
    phrase_bags.iter().for_each(|bag| read_and_record(bag, &mut buffers));

    let mut cue_counts = CueCounts::new(targets.learned);
    (0..bags.len()).for_each(|bag| cue_counts.record(&scores[bag], &examples.labels[bag]));
    ensemble.cue_exceptions = cue_counts.cue_exceptions();
    let is_idiom = |own: &Score| {
        own.doubt
            .is_some_and(|doubt| ensemble.cue_exceptions.allow(own.extractor, own.label, doubt))
    };
    let scores = Ragged::build(bags.len(), &Silent, |reading, bag, evidence| {
        let mut own = &scores[bag];
        if own.iter().any(is_idiom) {
            read(ensemble, bags.get(bag), reading);
            own = &reading.scores;
        }
        evidence.extend(own.iter().filter(|own| own.is_evidence(targets.learned)));
    });
    let extractors = ensemble.extractors().map(|own| own.kind()).collect();
    let (sentences, has_rule) = summaries.into_iter().filter_map(OnceLock::into_inner).unzip();
    Ok((HeldOutScores { extractors, scores, sentences, has_rule }, records))
}
