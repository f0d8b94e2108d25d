//! Asks the verifier whether an inferred fact's sentences together imply it.

use super::candidates::{Candidate, DocumentScorer};
use crate::dataset::align::Label;
use crate::extractors::verifier::Verifier;
use crate::ingest::corpus::{Mention, Sentence};
use crate::ml::encoder::EncoderError;
use crate::model::prediction::Evidence;
use crate::model::verification::{Case, least_within};
use crate::util::Silent;

/// Below this, even a clear yes seldom gives a fact.
const LEAST_TRUTH: f64 = 0.25;

/// The chance of being true from which candidates are read, so that about `budget` of the unlisted ones are.
pub(super) fn least_verified(candidates: &[Candidate], budget: usize) -> f64 {
    let unlisted = candidates.iter().filter(|candidate| !candidate.is_listed);
    least_within(budget, unlisted.map(|candidate| candidate.truth).collect()).max(LEAST_TRUTH)
}

/// Changes the truth of the best candidates, if the model has a verifier.
///
/// Their propensity stays. The verifier also accepts much that a complete KB rightly lacks, which would pass for a gap.
pub(super) fn verify(
    scorer: &DocumentScorer,
    candidates: &mut [Candidate],
) -> Result<(), EncoderError> {
    let model = scorer.model;
    let Some((verification, (_, verifier))) =
        model.verification.as_ref().zip(model.ensemble.find::<Verifier>())
    else {
        return Ok(());
    };
    let mut read = Vec::new();
    for candidate in
        candidates.iter_mut().filter(|candidate| candidate.truth >= scorer.documents.least_verified)
    {
        // A fact and its equivalents are read alike.
        let label = model.targets.least_equivalent(candidate.label);
        if verifier.hypotheses_of(label.target).is_trusted {
            let evidence = scorer.derivation(&Candidate { label, ..*candidate }).evidence();
            read.push((
                candidate,
                label,
                Evidence::joined(&evidence, " ").expect("each entity has a sentence"),
            ));
        }
    }
    let asked = read.iter().map(|(candidate, label, passage)| {
        as_sentence(
            passage,
            *label,
            candidate.places.map(|place| candidate.graph.entities[place].name),
        )
    });
    let all_log_odds = verifier.log_odds(asked, scorer.kb, &Silent)?;
    for ((candidate, label, _), log_odds) in read.into_iter().zip(all_log_odds) {
        let case =
            Case::of(model, label, log_odds, candidate.truth, candidate.propensity.uncorrected());
        candidate.truth = verification.anchor.truth(case);
    }
    Ok(())
}

/// Also returns the label in the order of the text. `names` are in the pair's order.
fn as_sentence<'a>(
    passage: &'a Evidence,
    label: Label,
    names: [&'a str; 2],
) -> (Sentence<&'a str>, Label) {
    let mention = |entity, span: [u32; 2]| {
        let [start, end] = span.map(|offset| passage.slice([0, offset]).len() as u32);
        Mention { start, end, entity, kind: "" }
    };
    let [subject, object] = label.arrange(names);
    let in_text = Label { reversed: passage.object < passage.subject, ..label };
    let mentions =
        in_text.arrange([mention(subject, passage.subject), mention(object, passage.object)]);
    (
        Sentence {
            text: &passage.text,
            offset: 0,
            mentions,
            tags: "",
            source: passage.source.borrowed(),
        },
        in_text,
    )
}
