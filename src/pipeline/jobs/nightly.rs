//! The nightly run: decide whether there is work, do it, check it, and publish it.

use super::guards::{self, Succession};
use crate::dataset::TrainingSettings;
use crate::evaluate::review::{Accounting, Status};
use crate::evaluate::{Comparison, Decisions, Measuring};
use crate::graph::history::{self, BagStates, Change, LastNight, Ledger, Reason};
use crate::graph::publish::{InputRecord, Iris, Manifest, Recipe, RunContents, StoredRun, Writer};
use crate::graph::report::{LastRun, Report, RunResults};
use crate::model::Model;
use crate::model::prediction::{Fact, Selection};
use crate::opinions::OpinionFinder;
use crate::pipeline::error::Error;
use crate::pipeline::input::merges::names_behind;
use crate::pipeline::input::resources::Resources;
use crate::pipeline::input::sources::{Files, Sources};
use crate::pipeline::input::verdicts::Predecessor;
use crate::pipeline::job::{Job, Learned};
use crate::pipeline::model_file::ModelFile;
use crate::pipeline::stages::last_stage::LastStage;
use crate::pipeline::stages::scoring::{Scored, Scoring};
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
    /// As seen from the output folder.
    sources: Sources,
    previous: Option<StoredRun>,
    keeps_model: bool,
    /// The facts that the runs so far have published.
    ledger: Ledger,
}

pub struct Published {
    pub facts: Vec<Fact>,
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
        sources: Sources,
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
            update_graph: self.iris.update_graph.as_ref().map(|graph| graph.as_str().into()),
            kb_settings: files.reading.kb.clone(),
            link_settings: files.reading.link.clone(),
            tagger: files.tagger.as_ref().map(InputRecord::from),
            verdicts: files.verdicts.verdicts.len() as u64,
            verdicts_digest: files.verdicts.digest(),
            kb: files.kb.iter().map(InputRecord::from).collect(),
            corpus: files.corpus.iter().map(InputRecord::from).collect(),
        };
        let (previous, ledger) = writer.current_run(progress)?.unzip();
        let damage = previous.as_ref().and_then(StoredRun::damage);
        let undone_run =
            previous.as_ref().and_then(|run| run.sibling(run.rolled_back_from()?).ok());
        if let Some(previous) = &previous
            && !self.force
        {
            guards::check_none_left_behind(previous, &files.verdicts)?;
            let repeats = |run: &StoredRun| {
                recipe.repeats(&run.manifest.recipe)
                    && (self.keep_model || !run.manifest.kept_model)
            };
            let is_repeat = repeats(previous) || undone_run.as_ref().is_some_and(repeats);
            if previous.rolled_back_from().is_some() {
                let rolled_back = Error::RolledBack(previous.manifest.number);
                if !is_repeat {
                    return Err(rolled_back);
                }
                progress.warn(&rolled_back.to_string());
            }
            if is_repeat && (damage.is_none() || previous.rolled_back_from().is_some()) {
                writer.note_repeat(previous.manifest.number)?;
                return Ok(None);
            }
        }
        if let Some(damage) = &damage {
            progress.warn(&format!("the published run will be replaced: {damage}"));
        }
        let has_model = |run: &&StoredRun| {
            damage.is_none()
                || run.model_bytes().is_ok() && run.report().is_ok() && run.held_out().is_ok()
        };
        let kept = if self.keep_model { previous.as_ref().filter(has_model) } else { None };
        if kept.is_some_and(|run| !recipe.trains_like(&run.manifest.recipe)) {
            return Err(Error::KeptModelDiffers);
        } else if self.keep_model && kept.is_none() {
            progress.warn("there is no model to keep yet, so one is trained");
        }
        let (keeps_model, mut ledger) = (kept.is_some(), ledger.unwrap_or_default());
        // The user may have merged the facts of a run before rolling it back.
        if let Some(undone) = undone_run.and_then(|run| run.ledger().ok()) {
            ledger.former.extend(undone.ever_published().map(|triple| triple.map(String::from)));
        }
        Ok(Some(Plan { nightly: self, writer, recipe, sources, previous, keeps_model, ledger }))
    }
}

impl Plan<'_> {
    pub fn predecessor(&self) -> Option<Predecessor<'_>> {
        self.previous.as_ref().map(|run| Predecessor { run, ledger: &self.ledger })
    }

    /// A file that the run before has lost costs only what rests on it, such as the trend.
    pub fn run(&self, job: Job) -> Result<Published, Error> {
        let Self { nightly, writer, previous, ledger: old_ledger, .. } = self;
        let (kb, verdicts) = (job.inputs.whole_kb(), &job.inputs.verdicts);
        let (Learned { model, report, held_out }, model_bytes) = self.model(job)?;
        let old_states =
            previous.as_ref().and_then(|run| run.bag_states().ok()).unwrap_or_default();
        let last_night = self.last_night(&report, &old_states);
        let Scored { facts: candidates, opinions, sentences, tally, states, bags_scored, .. } =
            self.score(job, &model, &old_states, last_night.as_ref())?;
        let effective = verdicts.effective(&model.targets, kb, &candidates);
        let (verdict_entries, review_history) = verdicts.account(&model.targets, kb, &candidates);
        let (facts, rest): (Vec<Fact>, Vec<Fact>) =
            candidates.into_iter().partition(|fact| fact.accepted);
        let (conflicts, runners_up): (Vec<Fact>, Vec<Fact>) =
            rest.into_iter().partition(|fact| fact.conflict.is_some());
        let finds_opinions = OpinionFinder::of(&model).is_some();
        if finds_opinions && opinions.is_empty() && !job.inputs.has_pairs {
            job.progress.warn("no sentence mentions two entities; `factmill convert --corpus` shows the names that are found");
        }

        let number = writer.next_number()?;
        let previous_number = previous.as_ref().map(|run| run.manifest.number);
        let mut manifest = Manifest::new(
            number,
            previous_number,
            self.recipe.clone(),
            self.keeps_model,
            &model_bytes,
            &facts,
            &opinions,
        );
        let ledger = Ledger {
            reviews: Some(review_history),
            ..old_ledger.next(&facts, &job.inputs.merged.facts, &manifest.id, &manifest.ended)
        };
        let special_reason = |triple: [&str; 3]| {
            if model.targets.is_in_kb(triple, kb) {
                return Some(Reason::NowInKb);
            }
            effective
                .status(triple)
                .is_some_and(|status| status != Status::Unsure)
                .then_some(Reason::Reviewed)
        };
        let changes = history::compare(
            [old_ledger, &ledger],
            [&old_states, &states],
            self.usual_reason(),
            special_reason,
        );

        job.progress.step("Writing the report", 0);
        let results = RunResults {
            facts: &facts,
            conflicts: &conflicts,
            runners_up: &runners_up,
            opinions: finds_opinions.then_some(&opinions[..]),
            min_precision: nightly.min_precision,
            review: effective.totals(),
            verdicts: Accounting::of(&verdict_entries),
            inputs: job.inputs.described(tally.summary(&job.inputs.kb, job.inputs.left_out)),
        };
        let old_report = previous.as_ref().and_then(|run| run.report().ok());
        let last_run = self.last_run(old_report.as_ref(), &held_out, &changes);
        let report = report.with_results(results).following(last_run, number).labelled(kb);
        if let Some(warning) = report.verdicts.warning(&report.labels) {
            job.progress.warn(&warning);
        }
        let objection = match self.predecessor() {
            Some(predecessor) if !nightly.force => Succession {
                predecessor,
                recipe: &self.recipe,
                report: &report,
                changes: &changes,
                verdicts,
            }
            .objection(),
            _ => None,
        };
        let (json, page) =
            rayon::join(|| report.to_json(), || report.to_html(&manifest.ended, false));
        (manifest.sources, manifest.baseline) =
            (serde_json::to_value(&self.sources).ok(), Some(report.baseline()));

        job.progress.step("Publishing", 0);
        let (new_entities, merges) =
            names_behind([&facts, &conflicts, &runners_up], &opinions, &job.inputs.new_entities);
        let run = RunContents {
            new_entities: &new_entities,
            merges: &merges,
            facts: &facts,
            opinions: &opinions,
            conflicts: &conflicts,
            runners_up: &runners_up,
            sentences: &sentences,
            kb,
            model: &model_bytes,
            report: &report,
            report_files: [&json, &page],
            held_out: &held_out,
            files: &job.inputs.files(),
            iris: &nightly.iris,
            states: &states,
            verdicts: &verdict_entries,
            changes: &changes,
            ledger: &ledger,
            before: (old_ledger, previous.as_ref().map_or(&nightly.iris, |run| &run.iris)),
        };
        self.publish(&run, manifest, objection, job.progress)?;
        Ok(Published {
            facts,
            report,
            changes: previous.is_some().then_some(changes),
            rescored: self.keeps_model.then_some(bags_scored),
        })
    }

    fn last_run<'r>(
        &'r self,
        old_report: Option<&'r Report>,
        held_out: &Decisions,
        changes: &'r [Change],
    ) -> Option<LastRun<'r>> {
        let run = self.previous.as_ref()?;
        let measuring = Measuring::of_run(&self.nightly.settings);
        let comparison =
            run.held_out().ok().and_then(|old| Comparison::of([&old, held_out], measuring));
        Some(LastRun {
            number: run.manifest.number,
            ended: &run.manifest.ended,
            report: old_report,
            causes: self.recipe.changes_since(&run.manifest.recipe),
            changes,
            macro_f_beta: comparison.map(|comparison| comparison.macro_average),
        })
    }

    fn kept(&self) -> Option<&StoredRun> {
        if self.keeps_model { self.previous.as_ref() } else { None }
    }

    /// Also returns the model as it is stored.
    fn model(&self, job: Job) -> Result<(Learned, Vec<u8>), Error> {
        if let Some(run) = self.kept() {
            let bytes = run.model_bytes()?;
            let model = ModelFile::load_bytes(&bytes, &run.model_path())?;
            return Ok((
                Learned { model, report: run.report()?, held_out: run.held_out()? },
                bytes,
            ));
        }
        let Nightly { settings, resources, .. } = self.nightly;
        let sample = job.draw_sample(settings)?;
        let Learned { model, report, held_out } = job.learn(&sample, settings, resources)?;
        let report = report.illustrated(&held_out, &model, &sample.bags, &job.inputs.kb)?;
        job.progress.step("Packing the model", 0);
        let bytes = ModelFile::of(&model).to_bytes();
        Ok((Learned { model, report, held_out }, bytes))
    }

    /// What the last run published, unless its statuses do not hold tonight. They are kept against
    /// the noise of retraining, and not against what the user has changed.
    fn last_night<'s>(&self, report: &Report, old_states: &'s BagStates) -> Option<LastNight<'s>> {
        /// New verdicts that move the odds by less than this factor change nothing that matters.
        const SMALL_CORRECTION: f64 = 1.15;

        let run = self.previous.as_ref()?;
        let earlier = &run.manifest.recipe;
        let (then, now) = (run.baseline()?.correction, report.baseline().correction);
        let is_corrected = earlier.verdicts_digest != self.recipe.verdicts_digest
            && (now / then).max(then / now) > SMALL_CORRECTION;
        if self.nightly.min_precision.is_some() || is_corrected || !self.recipe.scores_like(earlier)
        {
            return None;
        }
        Some(LastNight { candidates: run.candidates().ok()?, states: old_states })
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
        last_night: Option<&LastNight>,
    ) -> Result<Scored, Error> {
        let mut scoring = Scoring::new(model, &job.inputs.kb, Selection::NewFacts);
        if self.kept().is_some_and(|run| self.recipe.scores_like(&run.manifest.recipe)) {
            scoring.earlier = old_states;
        }
        let last_stage = LastStage { last_night, ..job.last_stage(model, Selection::NewFacts) };
        let scored = match self.nightly.min_precision {
            Some(precision) => job.score_to_precision(&scoring, &last_stage, precision)?,
            None => job.score(&scoring, &last_stage)?,
        };
        // A kept model passes over bags whose encodings the next training needs.
        if self.kept().is_none() {
            model.ensemble.caches().try_for_each(|cache| cache.sweep())?;
        }
        Ok(scored)
    }

    /// Stores a run, and makes it the current one unless there is an objection.
    fn publish(
        &self,
        run: &RunContents,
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
