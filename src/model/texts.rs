//! Reads each training bag with the extractors that did not see it.

use std::sync::OnceLock;

use super::Material;
use crate::dataset::align::{Bag, Label, Labeller, Targets};
use crate::extractors::Context;
use crate::ml::encoder::EncoderError;
use crate::ml::linear::Examples;
use crate::model::ensemble::{Panel, Reading, Records, Score, Texts, Wordings};
use crate::util::{Progress, Ragged, Silent};

/// Also finds the panel's idioms, and what its rules and patterns do.
pub fn read_held_out(
    panel: &mut Panel,
    material: Material,
    targets: &Targets,
    examples: Examples,
    progress: &dyn Progress,
) -> Result<(Texts, Records), EncoderError> {
    let Material { bags, phrase_bags, kb, .. } = material;
    let fold_of = |bag: Bag| Some(bag.pair.fold(examples.seed, examples.folds));
    let consulted = panel.consult(bags.iter().map(|own| (own, fold_of(own))), kb, progress)?;
    progress.step("Reading held-out pairs", bags.len() as u64);
    let (labeller, records) = (Labeller::new(kb, targets), Records::new(panel));
    let read = |panel: &Panel, bag: Bag, reading: &mut Reading| {
        panel.read(bag, Context { kb, fold: fold_of(bag) }, &consulted, reading);
    };
    let read_and_record = |bag: Bag, (reading, facts): &mut (Reading, Vec<Label>)| {
        read(panel, bag, reading);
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

    let mut wordings = Wordings::new(targets.learned);
    (0..bags.len()).for_each(|bag| wordings.record(&scores[bag], &examples.labels[bag]));
    panel.idioms = wordings.idioms();
    let is_idiom = |own: &Score| {
        own.doubt.is_some_and(|doubt| panel.idioms.allow(own.extractor, own.label, doubt))
    };
    let scores = Ragged::build(bags.len(), &Silent, |reading, bag, evidence| {
        let mut own = &scores[bag];
        if own.iter().any(is_idiom) {
            read(panel, bags.get(bag), reading);
            own = &reading.scores;
        }
        evidence.extend(own.iter().filter(|own| own.is_evidence(targets.learned)));
    });
    let extractors = panel.extractors().map(|own| own.kind()).collect();
    let (sentences, has_rule) = summaries.into_iter().filter_map(OnceLock::into_inner).unzip();
    Ok((Texts { extractors, scores, sentences, has_rule }, records))
}
