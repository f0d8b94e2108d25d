//! `factmill compare`.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use serde::Serialize;

use super::context::Context;
use super::failure::Failure;
use super::measurement::{MeasureArgs, Measurement};
use super::summary::{p_value, signed_range};
use super::terminal::{printable, write_json, write_table};
use super::values::one_file;
use crate::evaluate::{Change, Comparison, Decisions, Difference, Disagreement, Measuring};
use crate::graph::publish::StoredRun;
use crate::graph::report::FORMAT_VERSION;
use crate::model::Model;
use crate::pipeline::{Config, ModelError, ModelFile, Predictor};
use crate::util::Progress;
use crate::util::settings::Group;
use crate::util::versioned::FileError;

#[derive(Args)]
pub struct CompareArgs {
    /// A run (its number, its folder or an output folder), a model, a settings file, or predictions
    pub a: PathBuf,
    /// Another of these
    pub b: PathBuf,
    /// The true facts of a test set [default: runs and settings are compared on held-out pairs]
    #[arg(long, value_name = "PATH", num_args = 1..)]
    pub gold: Vec<PathBuf>,
    /// tsv lists the facts on which they differ
    #[arg(long, default_value = "table", ignore_case = true)]
    pub format: CompareFormat,
    #[command(flatten)]
    pub measure: MeasureArgs,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum CompareFormat {
    Table,
    Json,
    Tsv,
}

const DISAGREEMENTS_SHOWN: usize = 20;

enum System {
    Run(Box<StoredRun>),
    Model(Box<Model>),
    Settings(Box<Config>),
    Predictions(PathBuf),
}

#[derive(Serialize)]
struct Outcome {
    format_version: u32,
    a: String,
    b: String,
    verdict: String,
    #[serde(flatten)]
    measuring: Measuring,
    #[serde(flatten)]
    comparison: Comparison,
    /// For two runs, the facts that just one of them publishes.
    published: Vec<Disagreement>,
}

pub fn compare(args: CompareArgs, context: &Context, out: &mut dyn Write) -> Result<(), Failure> {
    let CompareArgs { a, b, gold, measure, format } = args;
    let measurement = Measurement { args: measure, context };
    let systems = [System::open(&a, context)?, System::open(&b, context)?];
    let names = [a, b].map(|path| path.display().to_string());
    let measuring = measurement.measuring(systems[0].beta());
    let is_given = |system: &System| matches!(system, System::Model(_) | System::Predictions(_));
    let on_test_set = !gold.is_empty() || systems.iter().any(is_given);
    let reads_text = context.flags.has("corpus")
        || systems.iter().any(|system| matches!(system, System::Model(_) | System::Settings(_)));
    let mut decisions = Vec::new();
    for (system, name) in systems.iter().zip(&names) {
        decisions.push(if on_test_set {
            system.on_test_set(&measurement, &gold, reads_text, measuring)?
        } else {
            system.on_held_out_pairs(&measurement, name, measuring)?
        });
    }
    let comparison = Comparison::of([&decisions[0], &decisions[1]], measuring).ok_or_else(|| {
        Failure::Other(format!("{} and {} were judged on no common pair that holds a fact; give both one test set with --corpus and --gold", names[0], names[1]))
    })?;
    if let [Some(a), Some(b)] = [0, 1].map(|side| decisions[side].pairs.as_ref())
        && a != b
    {
        let shared = a.iter().filter(|key| b.binary_search(key).is_ok()).count();
        context.progress.warn(&format!(
            "A has {} pairs and B has {}; they are compared on the {shared} that both have",
            a.len(),
            b.len()
        ));
    }
    let published = match &systems {
        [System::Run(a), System::Run(b)] => published_by_one([a, b])?,
        _ => Vec::new(),
    };
    let (verdict, [a, b]) = (verdict(&comparison, measuring.beta), names);
    let outcome =
        Outcome { format_version: FORMAT_VERSION, a, b, verdict, measuring, comparison, published };
    Ok(match format {
        CompareFormat::Table => outcome.write(out),
        CompareFormat::Json => write_json(&outcome, out),
        CompareFormat::Tsv => {
            let rows = outcome.comparison.disagreements.iter().chain(&outcome.published).map(cells);
            [header()]
                .into_iter()
                .chain(rows)
                .try_for_each(|row| writeln!(out, "{}", row.join("\t")))
        }
    }?)
}

impl System {
    /// A bare number names a run of the output folder.
    fn open(path: &Path, context: &Context) -> Result<Self, Failure> {
        if let Some(number) = path.to_str().and_then(|text| text.parse().ok())
            && !path.exists()
        {
            return Ok(Self::Run(Box::new(
                StoredRun::current(&context.config.output)?.sibling(number)?,
            )));
        } else if path.is_dir() {
            return Ok(Self::Run(Box::new(StoredRun::open(path)?)));
        } else if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml")) {
            return Ok(Self::Settings(Box::new(context.other_file(path)?)));
        } else if !path.is_file() {
            return Ok(Self::Predictions(one_file(path)?.path));
        }
        match ModelFile::load(path) {
            Err(ModelError::File(FileError::OtherKind(_, path))) => Ok(Self::Predictions(path)),
            model => Ok(Self::Model(Box::new(model?))),
        }
    }

    fn beta(&self) -> Option<f64> {
        match self {
            Self::Run(run) => Some(run.manifest.recipe.settings.beta),
            Self::Model(model) => Some(model.beta),
            Self::Settings(config) => config.given.contains("beta").then_some(config.training.beta),
            Self::Predictions(_) => None,
        }
    }

    fn on_held_out_pairs(
        &self,
        measurement: &Measurement,
        name: &str,
        measuring: Measuring,
    ) -> Result<Decisions, Failure> {
        match self {
            Self::Run(run) => {
                measurement.refuse_split("a run was split by pair")?;
                Ok(run.held_out()?)
            }
            Self::Settings(config) => {
                let config = measurement
                    .context
                    .flags
                    .applied_to((**config).clone(), |group| group != Group::General)?;
                measurement.experiment(&config, measuring, |experiment, settings, resources| {
                    Ok(experiment
                        .run(&format!("Training and testing {name}"), settings, resources)?
                        .decisions)
                })
            }
            Self::Model(_) | Self::Predictions(_) => unreachable!("these are judged on a test set"),
        }
    }

    /// A run brings its model if there is text to read, and else its published facts.
    fn on_test_set(
        &self,
        measurement: &Measurement,
        gold: &[PathBuf],
        reads_text: bool,
        measuring: Measuring,
    ) -> Result<Decisions, Failure> {
        measurement.refuse_split("a test set is used whole")?;
        let test = |predictor: Predictor| measurement.test(predictor, gold, measuring);
        let trial = match self {
            Self::Run(run) if reads_text => {
                test(Predictor::Model(&ModelFile::load(&run.model_path())?))
            }
            Self::Run(run) => test(Predictor::File(&one_file(&run.facts_path())?)),
            Self::Model(model) => test(Predictor::Model(model)),
            Self::Predictions(path) => test(Predictor::File(&one_file(path)?)),
            Self::Settings(config) => {
                // The flags' inputs are the test set.
                let is_training = |group| matches!(group, Group::Training | Group::Neural);
                let config =
                    measurement.context.flags.applied_to((**config).clone(), is_training)?;
                test(Predictor::Model(&crate::train(&config)?.trained))
            }
        }?;
        trial.warnings.iter().for_each(|warning| measurement.context.progress.warn(warning));
        Ok(trial.decisions)
    }
}

fn published_by_one(runs: [&StoredRun; 2]) -> Result<Vec<Disagreement>, Failure> {
    let mut facts: BTreeMap<[String; 3], [Option<f64>; 2]> = BTreeMap::new();
    for (side, run) in runs.into_iter().enumerate() {
        for entry in run.ledger()?.facts {
            facts.entry(entry.triple).or_default()[side] = entry.probability.parse().ok();
        }
    }
    facts.retain(|_, both| both.contains(&None));
    let describe =
        |([relation, subject, object], probabilities): ([String; 3], [Option<f64>; 2])| {
            let accepted_by_b = probabilities[1].is_some();
            Disagreement { relation, subject, object, is_fact: None, accepted_by_b, probabilities }
        };
    Ok(facts.into_iter().map(describe).collect())
}

fn verdict(comparison: &Comparison, beta: f64) -> String {
    let Difference { a, b, difference, interval, change, .. } = comparison.macro_average;
    let figures = format!(
        "macro-F{beta} is {a:.3} for A and {b:.3} for B, a change of {difference:+.3} (95% interval {})",
        signed_range(interval)
    );
    match change {
        Change::Better => format!("B is better than A, by more than chance: {figures}."),
        Change::Worse => format!("B is worse than A, by more than chance: {figures}."),
        Change::Unclear => {
            format!("Neither is clearly better, as the difference could be chance: {figures}.")
        }
        Change::TooFew => format!(
            "Neither is clearly better, as they differ on too few pairs to tell: {figures}."
        ),
        Change::Same if comparison.disagreements.is_empty() => {
            format!("A and B make the same decisions: macro-F{beta} is {a:.3} for both.")
        }
        Change::Same => format!(
            "A and B differ only on relations too small to measure: macro-F{beta} is {a:.3} for both."
        ),
    }
}

fn header() -> Vec<String> {
    ["accepted_by", "truth", "relation", "subject", "object", "probability_a", "probability_b"]
        .map(String::from)
        .into()
}

fn cells(disagreement: &Disagreement) -> Vec<String> {
    let side = if disagreement.accepted_by_b { "B" } else { "A" };
    let truth = disagreement.is_fact.map_or("unknown".into(), |is_fact| is_fact.to_string());
    let texts = [side, &truth, &disagreement.relation, &disagreement.subject, &disagreement.object]
        .map(String::from);
    let probabilities = disagreement.probabilities.map(|probability| {
        probability.map(|probability| format!("{probability:.3}")).unwrap_or_default()
    });
    texts.into_iter().chain(probabilities).collect()
}

impl Outcome {
    fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let Comparison { macro_average, micro_average, mcnemar, wilcoxon, wilcoxon_over, .. } =
            &self.comparison;
        writeln!(out, "A: {}\nB: {}\n", printable(&self.a), printable(&self.b))?;
        let averages = [("macro average", macro_average), ("micro average", micro_average)];
        let relations =
            self.comparison.relations.iter().map(|(name, difference)| (name.as_str(), difference));
        let row = |(name, difference): (&str, &Difference)| {
            vec![
                name.into(),
                format!("{:.3}", difference.a),
                format!("{:.3}", difference.b),
                format!("{:+.3}", difference.difference),
                signed_range(difference.interval),
            ]
        };
        let changed = relations.filter(|(_, difference)| difference.change != Change::Same);
        let header = [&format!("F{}", self.measuring.beta), "A", "B", "B - A", "95% interval"];
        write_table(header.map(String::from).into(), changed.chain(averages).map(row), 1, out)?;
        writeln!(
            out,
            "\nPaired bootstrap of the macro average: {}.",
            p_value(macro_average.p_value)
        )?;
        writeln!(
            out,
            "McNemar's exact test: only A is right on {} decisions, and only B on {}; {}.",
            mcnemar.only_a_right,
            mcnemar.only_b_right,
            p_value(mcnemar.p_value)
        )?;
        writeln!(
            out,
            "Wilcoxon's signed-rank test over {wilcoxon_over}, of which {} differ: W = {}; {}.",
            wilcoxon.differing,
            wilcoxon.statistic,
            p_value(wilcoxon.p_value)
        )?;
        writeln!(out, "\n{}", self.verdict)?;
        let lists = [
            (
                "Triples that just one accepts (false means that the KB or the gold lacks it)",
                &self.comparison.disagreements,
            ),
            ("New facts that just one publishes", &self.published),
        ];
        for (title, all) in lists.into_iter().filter(|(_, all)| !all.is_empty()) {
            let by_b = all.iter().filter(|disagreement| disagreement.accepted_by_b).count();
            let rest =
                if all.len() > DISAGREEMENTS_SHOWN { " --format tsv lists them all." } else { "" };
            writeln!(out, "\n{title}: {} for A, {by_b} for B.{rest}\n", all.len() - by_b)?;
            write_table(self::header(), all.iter().take(DISAGREEMENTS_SHOWN).map(cells), 5, out)?;
        }
        Ok(())
    }
}
