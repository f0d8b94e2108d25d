//! The whole jobs: read, learn, and publish.

mod error;
mod inputs;
mod warnings;

pub use error::Error;
pub use inputs::{Inputs, Sources};

use crate::align::{Diagnosis, Summary, choose_targets};
use crate::base::Progress;
use crate::extract::{Selection, extract};
use crate::model::{self, Model, TrainingSettings};
use crate::publish::{Iris, Run, Writer};
use crate::report::Report;

/// Aligns the inputs, and trains a model for every relation that has enough facts.
pub fn train(
    inputs: &Inputs,
    settings: &TrainingSettings,
    progress: &dyn Progress,
) -> Result<(Model, Report), Error> {
    let Inputs { bags, kb, .. } = inputs;
    let alignment = Summary::of(bags, kb);
    let (targets, skipped) = choose_targets(&alignment, &settings.symmetric);
    if targets.is_empty() {
        return Err(Error::NothingToLearn {
            skipped,
            diagnosis: Box::new(Diagnosis::of(bags, kb)),
        });
    }
    let (model, training) = model::train(bags, kb, targets, settings, progress);
    let mut report =
        Report::of_training(&model, settings, training, alignment, skipped, inputs.file_reports());
    report.warnings = warnings::about_training(&report, inputs);
    Ok((model, report))
}

/// Trains a model, finds the new facts, and publishes them.
pub fn run(
    inputs: &Inputs,
    settings: &TrainingSettings,
    iris: &Iris,
    output: &Writer,
    progress: &dyn Progress,
) -> Result<Report, Error> {
    let (model, mut report) = train(inputs, settings, progress)?;
    let facts = extract(&model, &inputs.bags, &inputs.kb, Selection::NewFacts, progress);
    report.add_new_facts(&facts);
    progress.step("Publishing", 0);
    let files: Vec<_> = inputs.files().collect();
    output.publish(&Run {
        facts: &facts,
        kb: &inputs.kb,
        model: &model,
        report: &report,
        files: &files,
        iris,
    })?;
    Ok(report)
}
