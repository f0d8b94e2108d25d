//! The nightly run: decide whether there is work, do it, check it, and publish it.

use super::last_stage::{Policy, is_in_kb};
use super::{Error, Files, Inputs, Job, Scored, guards};
use crate::evaluate::review::{Answer, EffectiveVerdicts, Mirrors};
use crate::evaluate::{Comparison, Decisions, Measuring};
use crate::graph::history::{self, BagStates, Change, LastNight, Ledger, Reason};
use crate::graph::publish::{InputRecord, Iris, Manifest, Recipe, Run, StoredRun, Writer};
use crate::graph::report::{LastRun, OpinionReport, Report};
use crate::model::Resources;
use crate::model::prediction::{Fact, Selection};
use crate::model::{Model, TrainingSettings};
use crate::util::Progress;
use crate::util::versioned::Versioned;

pub struct Nightly {
    pub settings: TrainingSettings,
    pub resources: Resources,
    pub iris: Iris,
    pub keep_model: bool,
    /// Publishes the most facts that reach this expected precision, whatever their thresholds.
    pub min_precision: Option<f64>,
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
    /// That of the previous run.
    ledger: Ledger,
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
            min_precision: self.min_precision,
            rules: self.resources.digest(),
            base: self.iris.base().into(),
            relation_iris: self.iris.declared().clone(),
            kb_settings: files.reading.kb.clone(),
            link_settings: files.reading.link.clone(),
            tagger: files.tagger.as_ref().map(InputRecord::from),
            verdicts: files.verdicts.verdicts.len() as u64,
            verdicts_digest: files.verdicts.digest(),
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
            Some(run) if self.keep_model && !recipe.trains_like(&run.manifest.recipe) => {
                return Err(Error::KeptModelDiffers);
            }
            None if self.keep_model => {
                progress.warn("there is no model to keep yet, so one is trained")
            }
            _ => {}
        }
        let mut ledger = previous.as_ref().map(StoredRun::ledger).transpose()?.unwrap_or_default();
        // The user may have merged the facts of a run before rolling it back.
        let undone = previous.as_ref().and_then(|run| run.sibling(run.rolled_back_from()?).ok());
        if let Some(undone) = undone.and_then(|run| run.ledger().ok()) {
            ledger.former.extend(undone.ever_published().map(|triple| triple.map(String::from)));
        }
        Ok(Some(Plan { nightly: self, writer, recipe, previous, ledger }))
    }
}

/// A model with its bytes and the report of its training.
struct Trained {
    model: Model,
    bytes: Vec<u8>,
    report: Report,
    held_out: Decisions,
}

impl Plan<'_> {
    /// Takes the facts that earlier runs published out of the KB that is learned from.
    pub fn set_merged_facts_apart(&self, inputs: &mut Inputs) {
        inputs.merged.take_from(&mut inputs.kb, self.ledger.ever_published());
    }

    pub fn run(self, job: Job) -> Result<Published, Error> {
        let Self { nightly, writer, previous, ledger: old_ledger, .. } = &self;
        let (kb, merged) = (job.inputs.whole_kb(), &job.inputs.merged.facts);
        let old_report = previous.as_ref().map(StoredRun::report).transpose()?;
        let Trained { model, bytes, mut report, held_out } = self.model(job)?;
        let old_states =
            previous.as_ref().map(StoredRun::bag_states).transpose()?.unwrap_or_default();
        let policy = self.policy(old_report.as_ref(), &report, &old_states)?;
        let Scored { facts: candidates, opinions, sentences, tally, states, bags_scored } =
            self.score(job, &model, &old_states, &policy)?;
        let (facts, rest): (Vec<Fact>, Vec<Fact>) =
            candidates.into_iter().partition(|fact| fact.accepted);
        let (conflicts, runners_up): (Vec<Fact>, Vec<Fact>) =
            rest.into_iter().partition(|fact| fact.conflict.is_some());
        let effective = EffectiveVerdicts::of(&job.inputs.verdicts, Mirrors::of(&model.targets));
        report.review = effective.totals();
        report.alignment = tally.summary(&job.inputs.kb, job.inputs.left_out);
        report.inputs = job.inputs.file_reports();
        report.merged_facts = merged.len() as u64;
        report.add_new_facts(&facts, &conflicts);
        report.add_choice(&facts, &runners_up, nightly.min_precision);
        report.opinions = model.ensemble.opinions.as_ref().map(|_| OpinionReport::of(&opinions));

        if report.opinions.is_some() && opinions.is_empty() && !job.inputs.has_pairs {
            job.progress.warn("no sentence mentions two entities; text without links needs the names of a --kb, or a --tagger");
        }

        let (number, kept) = (writer.next_number()?, self.kept().is_some());
        let previous_number = previous.as_ref().map(|run| run.manifest.number);
        let manifest = Manifest::new(
            number,
            previous_number,
            self.recipe.clone(),
            kept,
            &bytes,
            &facts,
            &opinions,
        );
        let ledger = old_ledger.next(&facts, merged, &manifest.id, &manifest.ended);
        let changes = history::compare(
            [old_ledger, &ledger],
            [&old_states, &states],
            self.usual_reason(),
            |triple| {
                let is_decided =
                    effective.on(triple).is_some_and(|own| own.answer != Answer::Unsure);
                is_in_kb(triple, &model, kb)
                    .then_some(Reason::NowInKb)
                    .or(is_decided.then_some(Reason::Reviewed))
            },
        );
        job.progress.step("Writing the report", 0);
        let last = previous.as_ref().zip(old_report.as_ref()).map(|(run, report)| {
            let measuring = Measuring::of_run(&nightly.settings);
            let compared =
                run.held_out().ok().and_then(|old| Comparison::of([&old, &held_out], measuring));
            let (ended, macro_f_beta) =
                (&run.manifest.ended, compared.map(|own| own.macro_average));
            LastRun { number: run.manifest.number, ended, report, changes: &changes, macro_f_beta }
        });
        report.follow(last, number);
        let guarded = old_report.filter(|_| !nightly.force);
        let objection = previous.as_ref().zip(guarded).and_then(|(run, before)| {
            guards::lost_verdicts(&run.manifest.recipe, &self.recipe)
                .or_else(|| guards::objection(&before, &report, &changes))
        });
        let (json, page) = rayon::join(|| report.to_json(), || report.to_html());

        job.progress.step("Publishing", 0);
        let run = Run {
            facts: &facts,
            opinions: &opinions,
            conflicts: &conflicts,
            runners_up: &runners_up,
            sentences: &sentences,
            kb,
            model: &bytes,
            report: &report,
            report_files: [&json, &page],
            held_out: &held_out,
            files: &job.inputs.files(),
            iris: &nightly.iris,
            states: &states,
            changes: &changes,
            ledger: &ledger,
            before: (old_ledger, previous.as_ref().map_or(&nightly.iris, |run| &run.iris)),
        };
        self.publish(&run, manifest, objection, job.progress)?;
        Ok(Published {
            report,
            changes: previous.is_some().then_some(changes),
            rescored: kept.then_some(bags_scored),
        })
    }

    fn kept(&self) -> Option<&StoredRun> {
        self.previous.as_ref().filter(|_| self.nightly.keep_model)
    }

    fn model(&self, job: Job) -> Result<Trained, Error> {
        if let Some(run) = self.kept() {
            let bytes = run.model_bytes()?;
            return Ok(Trained {
                model: Model::load_bytes(&bytes, &run.model_path())?,
                bytes,
                report: run.report()?,
                held_out: run.held_out()?,
            });
        }
        let Nightly { settings, resources, .. } = self.nightly;
        let sample = job.draw_sample(settings)?;
        let (model, mut report, held_out) = job.learn(&sample, settings, resources)?;
        report.illustrate(&held_out, &model, &sample.bags, &job.inputs.kb);
        job.progress.step("Packing the model", 0);
        Ok(Trained { bytes: model.to_bytes(), model, report, held_out })
    }

    /// Statuses are kept against the noise of retraining, and not against what the user has changed.
    fn policy<'s>(
        &self,
        old_report: Option<&Report>,
        report: &Report,
        old_states: &'s BagStates,
    ) -> Result<Policy<'s>, Error> {
        /// New verdicts that move the odds by less than this factor change nothing that matters.
        const SMALL_CORRECTION: f64 = 1.15;
        if let Some(precision) = self.nightly.min_precision {
            return Ok(Policy::MinPrecision(precision));
        }
        let Some((run, old_report)) = self.previous.as_ref().zip(old_report) else {
            return Ok(Policy::ThresholdsAlone);
        };
        let earlier = &run.manifest.recipe;
        let [then, now] =
            [old_report, report].map(|report| report.kb_coverage.correction.unwrap_or(1.0));
        let is_corrected = earlier.verdicts_digest != self.recipe.verdicts_digest
            && (now / then).max(then / now) > SMALL_CORRECTION;
        if is_corrected || !self.recipe.scores_like(earlier) {
            return Ok(Policy::ThresholdsAlone);
        }
        Ok(Policy::Steady(LastNight { candidates: run.candidates()?, states: old_states }))
    }

    /// Why a fact has changed although its text has not.
    fn usual_reason(&self) -> Reason {
        match self.kept() {
            None => Reason::NewModel,
            Some(run)
                if run.manifest.recipe.min_precision.or(self.recipe.min_precision).is_some() =>
            {
                Reason::NewThreshold
            }
            Some(_) => Reason::KbChanged,
        }
    }

    fn score(
        &self,
        job: Job,
        model: &Model,
        old_states: &BagStates,
        policy: &Policy,
    ) -> Result<Scored, Error> {
        let same_scorer =
            self.kept().is_some_and(|run| self.recipe.scores_like(&run.manifest.recipe));
        let unscored = BagStates::default();
        let earlier = if same_scorer { old_states } else { &unscored };
        let scored =
            job.score(model, Selection::NewFacts, earlier, &job.inputs.verdicts, policy)?;
        // A kept model passes over bags whose encodings the next training needs.
        if self.kept().is_none() {
            model.ensemble.caches().try_for_each(|own| own.sweep())?;
        }
        Ok(scored)
    }

    /// Stores a run, and makes it the current one unless there is an objection.
    fn publish(
        &self,
        run: &Run,
        manifest: Manifest,
        objection: Option<String>,
        progress: &dyn Progress,
    ) -> Result<(), Error> {
        let number = manifest.number;
        let folder = self.writer.store(run, manifest)?;
        if objection.is_none() {
            self.writer.make_current(number)?;
        }
        // The run has succeeded or failed by now, and the next one prunes again.
        if let Err(error) = self.writer.prune(self.nightly.keep_runs) {
            progress.warn(&format!("old runs were not removed: {error}"));
        }
        objection.map_or(Ok(()), |reason| Err(Error::Held { reason, folder }))
    }
}
