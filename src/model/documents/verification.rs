//! Asks the verifier whether an inferred fact's sentences together imply it.

use super::candidates::{Candidate, DocumentScorer};
use crate::extractors::verifier::Verifier;
use crate::ingest::corpus::{Mention, Sentence};
use crate::ml::encoder::EncoderError;
use crate::model::prediction::Evidence;
use crate::model::verification::{Anchor, Case, INFERRED_PRIORS, Row, Verification, least_within};
use crate::util::Progress;

/// Below this, even a clear yes gives no fact.
const LEAST_TRUTH: f64 = 0.25;
/// The anchor is fitted to so many candidates.
const FITTED: usize = 2500;

fn verifier<'a>(scorer: &DocumentScorer<'a>) -> Option<&'a Verifier> {
    scorer.model.ensemble.find::<Verifier>().map(|(_, verifier)| verifier)
}

fn is_read(
    verifier: &Verifier,
    scorer: &DocumentScorer,
    candidate: &Candidate,
    least_truth: f64,
) -> bool {
    let least = scorer.model.targets.equivalents(candidate.label).min().unwrap_or(candidate.label);
    candidate.truth >= least_truth && verifier.hypotheses_of(least.target).is_trusted
}

/// A fact and its equivalents are read as the least of them.
fn cases(
    verifier: &Verifier,
    scorer: &DocumentScorer,
    candidates: &[&Candidate],
    progress: &dyn Progress,
) -> Result<Vec<Case>, EncoderError> {
    let read = |candidate: &&Candidate| {
        let label =
            scorer.model.targets.equivalents(candidate.label).min().unwrap_or(candidate.label);
        let evidence = scorer.derivation(&Candidate { label, ..**candidate }).evidence();
        (label, Evidence::joined(&evidence, " ").expect("each entity has a sentence"))
    };
    let passages: Vec<_> = candidates.iter().map(read).collect();
    let asked = candidates.iter().zip(&passages).map(|(candidate, (label, passage))| {
        let names =
            label.arrange(candidate.places.map(|place| candidate.graph.entities[place].name));
        let mention = |entity, span: [u32; 2]| {
            let [start, end] = span.map(|offset| passage.slice([0, offset]).len() as u32);
            Mention { start, end, entity, kind: "" }
        };
        let mut label = *label;
        label.reversed = passage.object < passage.subject;
        let mentions =
            label.arrange([mention(names[0], passage.subject), mention(names[1], passage.object)]);
        (
            Sentence {
                text: &*passage.text,
                offset: 0,
                mentions,
                tags: "",
                source: passage.source.borrowed(),
            },
            label,
        )
    });
    let log_odds = verifier.log_odds(asked, scorer.kb, progress)?;
    let case = |((candidate, (label, _)), log_odds): ((&&Candidate, &(_, _)), f32)| {
        Case::of(
            scorer.model,
            *label,
            log_odds,
            candidate.truth,
            candidate.propensity.uncorrected(),
        )
    };
    Ok(candidates.iter().zip(&passages).zip(log_odds).map(case).collect())
}

/// `budget` is the most of the unlisted candidates that are to be read.
pub(super) fn train(
    scorer: &DocumentScorer,
    candidates: &[Candidate],
    budget: usize,
    progress: &dyn Progress,
) -> Result<Option<Verification>, EncoderError> {
    let Some(verifier) = verifier(scorer) else { return Ok(None) };
    let unlisted = candidates.iter().filter(|candidate| !candidate.is_listed);
    let least_truth =
        least_within(budget, unlisted.map(|candidate| candidate.truth).collect()).max(LEAST_TRUTH);
    let read =
        candidates.iter().filter(|candidate| is_read(verifier, scorer, candidate, least_truth));
    let read: Vec<&Candidate> = read.take(FITTED.min(budget)).collect();
    if read.is_empty() {
        return Ok(None);
    }
    progress.step("Verifying inferred facts", read.len() as u64);
    let cases = cases(verifier, scorer, &read, progress)?;
    dump("fit", scorer, &read, &cases);
    let rows: Vec<Row> = read
        .iter()
        .zip(cases)
        .map(|(candidate, case)| Row { case, is_listed: candidate.is_listed })
        .collect();
    let anchor = Anchor::fit(&rows, &scorer.model.propensity.are_given(), INFERRED_PRIORS);
    tracing::debug!(?anchor, least_truth, "fitted to the verifier's reading of documents");
    Ok(Some(Verification { least_truth, anchor }))
}

/// Changes the best candidates by the verifier's answers, if the model has one.
pub(super) fn apply(
    scorer: &DocumentScorer,
    candidates: &mut [Candidate],
    progress: &dyn Progress,
) -> Result<(), EncoderError> {
    let Some((verifier, Verification { least_truth, anchor })) =
        verifier(scorer).zip(scorer.documents.verification.as_ref())
    else {
        return Ok(());
    };
    let mut read: Vec<&mut Candidate> = candidates
        .iter_mut()
        .filter(|candidate| is_read(verifier, scorer, candidate, *least_truth))
        .collect();
    let cases = cases(
        verifier,
        scorer,
        &Vec::from_iter(read.iter().map(|candidate| &**candidate)),
        progress,
    )?;
    dump("apply", scorer, &Vec::from_iter(read.iter().map(|candidate| &**candidate)), &cases);
    for (candidate, case) in read.iter_mut().zip(cases) {
        candidate.truth = anchor.truth(case);
        candidate.propensity = candidate.propensity.anchored_at(anchor.propensity(case));
    }
    Ok(())
}
// DUMP
fn dump(what: &str, scorer: &DocumentScorer, read: &[&Candidate], cases: &[Case]) {
    use std::io::Write;
    let Ok(path) = std::env::var("DUMP") else { return };
    let mut text = String::new();
    for (c, case) in read.iter().zip(cases) {
        let [s, o] = c.label.arrange(c.places.map(|p| c.graph.entities[p].name));
        let premises = scorer.derivation(c).premises(&scorer.model.targets);
        text += &format!(
            "{}\n",
            serde_json::json!([
                what,
                scorer.model.targets.of(c.label).relation,
                s,
                o,
                case.truth,
                case.propensity,
                c.propensity.obscurity_factor(),
                case.log_odds,
                c.is_listed,
                premises
            ])
        );
    }
    std::fs::OpenOptions::new()
        .create(true)
        .append(true)
        .open(path)
        .unwrap()
        .write_all(text.as_bytes())
        .unwrap();
}
