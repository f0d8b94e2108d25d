//! The nightly run: decide whether there is work, do it, check it, and publish it.

use super::{Error, Files, Job, guards, sample};
use crate::base::{EntityId, Progress};
use crate::extract::Selection;
use crate::history::{self, BagStates, Change, Ledger};
use crate::model::{Model, TrainingSettings};
use crate::publish::{InputRecord, Iris, Manifest, Recipe, Run, StoredRun, Writer};
use crate::report::Report;

pub struct Nightly {
    pub settings: TrainingSettings,
    pub iris: Iris,
    pub keep_model: bool,
    /// Publishes whatever a rollback or the checks say.
    pub force: bool,
    pub keep_runs: usize,
}

/// A run that has work to do.
pub struct Plan<'a> {
    nightly: &'a Nightly,
    writer: &'a Writer,
    recipe: Recipe,
    previous: Option<StoredRun>,
}

pub struct Published {
    pub report: Report,
    /// None for the first run.
    pub changes: Option<Vec<Change>>,
    /// How many bags a kept model had to score.
    pub rescored: Option<u64>,
}

impl Nightly {
    /// Hashes the inputs. Returns no plan if the result would be the one that is there.
    pub fn plan<'a>(
        &'a self,
        files: &mut Files,
        writer: &'a Writer,
        progress: &dyn Progress,
    ) -> Result<Option<Plan<'a>>, Error> {
        files.take_digests()?;
        let recipe = Recipe {
            factmill_version: crate::VERSION.into(),
            settings: self.settings.clone(),
            base: self.iris.base().into(),
            kb_columns: files.kb_columns,
            kb: files.kb.iter().map(InputRecord::from).collect(),
            corpus: files.corpus.iter().map(InputRecord::from).collect(),
        };
        let previous = writer.sound_current_run(progress)?;
        if let Some(previous) = previous.as_ref().filter(|_| !self.force) {
            let repeats = |run: &Manifest| {
                recipe.repeats(&run.recipe) && (self.keep_model || !run.kept_model)
            };
            let undone = previous.rolled_back_from();
            let undone_run = undone.and_then(|number| previous.sibling(number).ok());
            if repeats(&previous.manifest) || undone_run.is_some_and(|run| repeats(&run.manifest)) {
                if undone.is_some() {
                    progress.warn(&Error::RolledBack(previous.manifest.number).to_string());
                }
                writer.note_repeat(previous.manifest.number)?;
                return Ok(None);
            } else if undone.is_some() {
                return Err(Error::RolledBack(previous.manifest.number));
            }
        }
        match &previous {
            Some(run) if self.keep_model && run.manifest.recipe.settings != self.settings => {
                return Err(Error::KeptModelDiffers);
            }
            None if self.keep_model => {
                progress.warn("there is no model to keep yet, so one is trained")
            }
            _ => {}
        }
        Ok(Some(Plan { nightly: self, writer, recipe, previous }))
    }
}

impl Plan<'_> {
    pub fn run(self, job: Job) -> Result<Published, Error> {
        let (Self { nightly, writer, recipe, previous }, kb) = (self, &job.inputs.kb);
        let kept = previous.as_ref().filter(|_| nightly.keep_model);
        let (model, model_bytes, mut report) = match kept {
            Some(run) => (Model::load(&run.model_path())?, run.model_bytes()?, run.report()?),
            None => {
                let sample = sample::draw(
                    job.engine,
                    kb,
                    nightly.settings.training_sentences,
                    job.progress,
                )?
                .bags;
                let (model, report) = job.learn(&sample, &nightly.settings)?;
                let bytes = model.to_bytes();
                (model, bytes, report)
            }
        };
        let old_states =
            previous.as_ref().map(StoredRun::bag_states).transpose()?.unwrap_or_default();
        let same_scorer =
            kept.is_some_and(|run| run.manifest.recipe.factmill_version == recipe.factmill_version);
        let unscored = BagStates::default();
        let scored = job.score(
            &model,
            Selection::NewFacts,
            if same_scorer { &old_states } else { &unscored },
        )?;
        report.alignment = scored.tally.summary(kb, job.inputs.left_out);
        report.inputs = job.inputs.file_reports();
        report.add_new_facts(&scored.facts);

        job.progress.step("Publishing", 0);
        let previous_number = previous.as_ref().map(|run| run.manifest.number);
        let manifest = Manifest::new(
            writer.next_number()?,
            previous_number,
            recipe,
            kept.is_some(),
            &model_bytes,
            &scored.facts,
        );
        let old_ledger =
            previous.as_ref().map(StoredRun::ledger).transpose()?.unwrap_or_else(Ledger::default);
        let ledger = old_ledger.next(&scored.facts, &manifest.id, &manifest.ended);
        let in_kb = |[name, subject, object]: [&str; 3]| {
            let [subject, object] = [subject, object].map(EntityId::of);
            let symmetric =
                model.targets.iter().any(|target| target.symmetric && target.relation == name);
            kb.relation_id(name).is_some_and(|id| {
                kb.has(id, subject, object) || symmetric && kb.has(id, object, subject)
            })
        };
        let changes = history::compare(
            [&old_ledger, &ledger],
            [&old_states, &scored.states],
            kept.is_none(),
            in_kb,
        );
        let old_report =
            previous.as_ref().filter(|_| !nightly.force).map(StoredRun::report).transpose()?;
        let objection = old_report.and_then(|before| guards::objection(&before, &report, &changes));

        let run = Run {
            facts: &scored.facts,
            kb,
            model: &model_bytes,
            report: &report,
            files: &job.inputs.files(),
            iris: &nightly.iris,
            states: &scored.states,
            changes: &changes,
            ledger: &ledger,
            before: (&old_ledger, previous.as_ref().map_or(&nightly.iris, |run| &run.iris)),
        };
        let number = manifest.number;
        let folder = writer.store(&run, manifest)?;
        if objection.is_none() {
            writer.make_current(number)?;
        }
        // The run has succeeded or failed by now, and the next one prunes again.
        if let Err(error) = writer.prune(nightly.keep_runs) {
            job.progress.warn(&format!("old runs were not removed: {error}"));
        }
        match objection {
            Some(reason) => Err(Error::Held { reason, folder }),
            None => Ok(Published {
                report,
                changes: previous.is_some().then_some(changes),
                rescored: kept.map(|_| scored.bags_scored),
            }),
        }
    }
}
