//! What the rules make of a sentence that a person has typed, by the same way as in a run.

use crate::dataset::TrainingSettings;
use crate::dataset::align::{Bags, Schema, Tally};
use crate::evaluate::review::Log;
use crate::extractors::rules::{MarkedSentence, Rules};
use crate::ingest::corpus::LeftOut;
use crate::ingest::kb::Kb;
use crate::model::prediction::{Fact, MIN_RANKED, Selection};
use crate::model::{self, Feedback, TrainingData};
use crate::pipeline::error::Error;
use crate::pipeline::input::resources::Resources;
use crate::pipeline::input::verdicts::Verdicts;
use crate::pipeline::stages::last_stage::LastStage;
use crate::pipeline::stages::scoring::Scoring;
use crate::util::Silent;

/// The facts that the rules give, with those that a veto, the schema or a rival holds back.
pub fn facts_by_rules(
    sentence: &MarkedSentence,
    rules: &Rules,
    schema: &Schema,
    kb: &Kb,
    verdicts: Log,
) -> Result<Vec<Fact>, Error> {
    let resources = Resources { rules: rules.clone(), ..Resources::default() };
    let settings = TrainingSettings { schema: schema.clone(), ..TrainingSettings::default() };
    let no_bags = &Bags::group(Vec::new());
    let (targets, _) =
        resources.targets(&Tally::default().summary(kb, LeftOut::default()), kb, schema);
    let data = TrainingData {
        bags: no_bags,
        sampled: 0,
        phrase_bags: no_bags,
        kb,
        feedback: &Feedback::default(),
    };
    let (model, _) = model::train(data, targets, &settings, &resources, None, &Silent)?;

    let bags = Bags::group(vec![sentence.to_batch(&resources.document_stages())]);
    let selection =
        Selection::Candidates { min_probability: Some(MIN_RANKED), has_evidence: false };
    let scored = Scoring::new(&model, kb, selection).score(&bags)?;
    Ok(LastStage {
        verdicts: Some(&Verdicts::unmatched(verdicts)),
        ..LastStage::new(&model, kb, selection)
    }
    .settle(scored)
    .facts)
}
