//! Merges the settings file and the flags, and checks the result.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::fs;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use bytesize::ByteSize;
use serde::Deserialize;

use super::Failure;
use super::args::{Cli, InputArgs, OutputArgs, TrainingArgs};
use crate::kb::ColumnOrder;
use crate::model::TrainingSettings;
use crate::pipeline::{Memory, Sources};
use crate::publish::{DEFAULT_BASE, Iris};

pub const DEFAULT_FILE: &str = "factmill.toml";
pub const DEFAULT_OUTPUT: &str = "output";
const DEFAULT_KEEP_RUNS: usize = 7;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    kb: Paths,
    corpus: Paths,
    output: Option<PathBuf>,
    kb_columns: Option<ColumnOrder>,
    base: Option<String>,
    seed: Option<u64>,
    threads: Option<usize>,
    beta: Option<f64>,
    kb_coverage: Option<f64>,
    relation_coverage: BTreeMap<String, f64>,
    negative_rate: Option<f64>,
    folds: Option<usize>,
    epochs: Option<usize>,
    training_sentences: Option<usize>,
    memory: Option<ByteSize>,
    keep_runs: Option<usize>,
    symmetric: Vec<String>,
    /// Paths in the file count from here.
    #[serde(skip)]
    folder: PathBuf,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a path or a list of paths")]
enum Paths {
    One(PathBuf),
    Many(Vec<PathBuf>),
}

impl Default for Paths {
    fn default() -> Self {
        Self::Many(Vec::new())
    }
}

impl Settings {
    pub fn load(cli: &Cli, from_file: bool) -> Result<Self, Failure> {
        let path =
            cli.config.as_deref().or(Some(Path::new(DEFAULT_FILE)).filter(|path| path.exists()));
        let file = path.filter(|_| from_file).map_or_else(|| Ok(Self::default()), Self::read)?;
        Ok(Self { seed: cli.seed.or(file.seed), threads: cli.threads.or(file.threads), ..file })
    }

    fn read(path: &Path) -> Result<Self, Failure> {
        let failed = |cause: &dyn Display| {
            Failure::Usage(format!("cannot read the settings in {}: {cause}", path.display()))
        };
        let bytes = fs::read(path).map_err(|error| failed(&error))?;
        let text = std::io::read_to_string(encoding_rs_io::DecodeReaderBytes::new(&bytes[..]))
            .map_err(|error| failed(&error))?;
        let settings: Self =
            toml::from_str(&text).map_err(|error| failed(&error.to_string().trim_end()))?;
        Ok(Self { folder: path.parent().unwrap_or(path).to_owned(), ..settings })
    }

    pub fn threads(&self) -> Result<Option<usize>, Failure> {
        checked("threads", self.threads, 1..=1024)
    }

    pub fn sources(&self, args: InputArgs, needs_kb: bool) -> Result<Sources, Failure> {
        let paths = |name: &str, flags: Vec<PathBuf>, file: &Paths, needed: bool| {
            let paths = match file {
                _ if !flags.is_empty() => flags,
                Paths::One(path) => vec![self.folder.join(path)],
                Paths::Many(paths) => paths.iter().map(|path| self.folder.join(path)).collect(),
            };
            if needed && paths.is_empty() {
                return Err(Failure::Usage(format!(
                    "give --{name} PATH, or set {name} in {DEFAULT_FILE}; `factmill init` writes a sample to start from"
                )));
            }
            Ok(paths)
        };
        Ok(Sources {
            kb: paths("kb", args.kb, &self.kb, needs_kb)?,
            corpus: paths("corpus", args.corpus, &self.corpus, true)?,
            kb_columns: args.kb_columns.or(self.kb_columns),
        })
    }

    pub fn memory(&self, args: &InputArgs) -> Memory {
        args.memory
            .or(self.memory)
            .map_or_else(Memory::half_of_machine, |size| Memory { bytes: size.as_u64() })
    }

    pub fn keep_runs(&self, flag: Option<usize>) -> Result<usize, Failure> {
        Ok(checked("keep-runs", flag.or(self.keep_runs), 1..=100_000)?.unwrap_or(DEFAULT_KEEP_RUNS))
    }

    pub fn output(&self, args: OutputArgs) -> PathBuf {
        args.output.unwrap_or_else(|| {
            self.folder.join(self.output.as_deref().unwrap_or(Path::new(DEFAULT_OUTPUT)))
        })
    }

    pub fn iris(&self, base: Option<String>) -> Result<Iris, Failure> {
        Iris::new(base.as_deref().or(self.base.as_deref()).unwrap_or(DEFAULT_BASE))
            .map_err(Failure::Usage)
    }

    pub fn training(&self, args: TrainingArgs) -> Result<TrainingSettings, Failure> {
        let share = |name, value| checked(name, value, 0.001..=1.0);
        let beta = checked("beta", args.beta.or(self.beta), 0.01..=100.0)?;
        for &given in self.relation_coverage.values() {
            share("relation_coverage", Some(given))?;
        }
        let defaults = TrainingSettings::default();
        Ok(TrainingSettings {
            seed: self.seed.unwrap_or(defaults.seed),
            beta: beta.unwrap_or(defaults.beta),
            kb_coverage: share("kb-coverage", args.kb_coverage.or(self.kb_coverage))?,
            relation_coverage: self.relation_coverage.clone(),
            negative_rate: share("negative-rate", args.negative_rate.or(self.negative_rate))?,
            folds: checked("folds", self.folds, 2..=20)?,
            epochs: checked("epochs", self.epochs, 1..=100)?,
            training_sentences: checked(
                "training_sentences",
                self.training_sentences,
                100..=100_000_000,
            )?
            .unwrap_or(defaults.training_sentences),
            symmetric: self.symmetric.clone(),
        })
    }
}

pub fn checked<T: PartialOrd + Display>(
    name: &str,
    value: Option<T>,
    range: RangeInclusive<T>,
) -> Result<Option<T>, Failure> {
    match value {
        Some(value) if !range.contains(&value) => Err(Failure::Usage(format!(
            "{name} must be from {} to {}, not {value}",
            range.start(),
            range.end()
        ))),
        _ => Ok(value),
    }
}
