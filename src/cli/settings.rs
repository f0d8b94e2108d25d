//! Merges the settings file and the flags, and checks the result.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use bytesize::ByteSize;

use super::args::{Cli, InputArgs, OutputArgs, TrainingArgs};
use super::failure::Failure;
use super::neural::{self, NeuralFile};
use super::resources::ScreenSetting;
use super::settings_file;
use crate::dataset::align::Schema;
use crate::dataset::features::FeatureGroup;
use crate::dataset::{ClassifierSettings, Learner, Penalty, TrainingSettings};
use crate::graph::publish::vocabulary::STANDARD_PREFIXES;
use crate::graph::publish::{DEFAULT_BASE, Iris};
use crate::ingest::input::checked_id;
use crate::ingest::kb::{Choice, ColumnOrder, KbSettings};
use crate::ingest::link::LinkSettings;
use crate::ml::encoder::Task;
use crate::pipeline::{Memory, ReadSettings, Sources};
use crate::util::toml_file::Faults;

pub const DEFAULT_FILE: &str = "factmill.toml";
pub const DEFAULT_OUTPUT: &str = "output";
pub const TAGGER_FROM_LINKS: &str = "links";
const DEFAULT_KEEP_RUNS: usize = 7;
pub const THREADS: RangeInclusive<usize> = 1..=1024;
pub const KEEP_RUNS: RangeInclusive<usize> = 1..=100_000;
pub const BETA: RangeInclusive<f64> = 0.01..=100.0;
pub const SHARE: RangeInclusive<f64> = 0.001..=1.0;
pub const PRECISION: RangeInclusive<f64> = 0.05..=1.0;
pub const SECONDS: RangeInclusive<f64> = 0.01..=86_400.0;
pub const STRENGTH: RangeInclusive<f64> = 0.0..=1000.0;
pub const FEATURE_COUNT: RangeInclusive<usize> = 1..=1_000_000;

#[derive(Default)]
pub struct Settings {
    pub kb: Vec<PathBuf>,
    pub corpus: Vec<PathBuf>,
    pub rules: Vec<PathBuf>,
    pub opinions: bool,
    pub lexicon: Vec<PathBuf>,
    pub screens: Vec<ScreenSetting>,
    pub output: Option<PathBuf>,
    pub verdicts: Option<PathBuf>,
    pub kb_columns: Option<ColumnOrder>,
    /// Each as its name in the KB, or as `NEW=OLD`.
    pub relations: Vec<String>,
    pub language: Option<String>,
    pub coreference: Option<bool>,
    pub tagger: Option<PathBuf>,
    pub new_entities: Option<bool>,
    pub base: Option<String>,
    pub seed: Option<u64>,
    pub threads: Option<usize>,
    pub beta: Option<f64>,
    pub min_precision: Option<f64>,
    pub kb_coverage: Option<f64>,
    pub relation_coverage: BTreeMap<String, f64>,
    pub negative_rate: Option<f64>,
    pub folds: Option<usize>,
    pub epochs: Option<usize>,
    pub training_sentences: Option<usize>,
    pub memory: Option<ByteSize>,
    pub keep_runs: Option<usize>,
    pub extractors: Option<Vec<String>>,
    pub learner: Option<Learner>,
    pub penalty: Option<Penalty>,
    pub penalty_strength: Option<f64>,
    pub min_feature_count: Option<usize>,
    pub without_features: Vec<FeatureGroup>,
    pub neural: NeuralFile,
    pub schema: Schema,
    pub relation_iris: BTreeMap<String, String>,
    /// That of the settings file.
    pub folder: PathBuf,
}

impl Settings {
    /// Also returns the file's faults.
    pub fn load(cli: &Cli, from_file: bool) -> Result<(Self, Faults), Failure> {
        let path =
            cli.config.as_deref().or(Some(Path::new(DEFAULT_FILE)).filter(|path| path.exists()));
        let mut faults = Faults::default();
        let file = path
            .filter(|_| from_file)
            .map(|path| settings_file::read(path, &mut faults))
            .unwrap_or_default();
        let threads = flag("threads", cli.threads, THREADS)?.or(file.threads);
        Ok((Self { seed: cli.seed.or(file.seed), threads, ..file }, faults))
    }

    /// Another file's settings, with these inputs and this seed where it names none.
    pub fn overlaid_by(&self, path: &Path) -> Result<Self, Failure> {
        let mut faults = Faults::default();
        let file = settings_file::read(path, &mut faults);
        let file = faults.or(file).map_err(Failure::Settings)?;
        Ok(Self {
            kb: or(file.kb, &self.kb),
            corpus: or(file.corpus, &self.corpus),
            kb_columns: file.kb_columns.or(self.kb_columns),
            seed: file.seed.or(self.seed),
            ..file
        })
    }

    /// The flags' paths, or else the file's. Either list may be empty.
    pub fn any_sources(&self, args: InputArgs) -> Result<Sources, Failure> {
        let mut relations = Choice::default();
        for chosen in or(args.relations, &self.relations) {
            let (name, source) = chosen
                .split_once('=')
                .map_or((None, &*chosen), |(name, source)| (Some(name), source));
            let [name, source] = [name, Some(source)]
                .map(|own| own.map(|own| checked_id(own, "name of a chosen relation")).transpose());
            relations.add(
                &expanded(source.map_err(Failure::Usage)?.unwrap_or_default()),
                name.map_err(Failure::Usage)?,
            );
        }
        let model =
            args.neural_tagger.or(self.neural.tagger.clone().filter(|_| args.tagger.is_none()));
        let (tagger, usual) = (
            args.tagger.or(self.tagger.clone()).filter(|_| model.is_none()),
            ReadSettings::default(),
        );
        let tagger_from_links = tagger.as_deref() == Some(Path::new(TAGGER_FROM_LINKS));
        let kb_columns = args.kb_columns.or(self.kb_columns);
        let reading = ReadSettings {
            kb: KbSettings {
                kb_columns,
                relations,
                language: self.language.clone().unwrap_or(usual.kb.language),
            },
            link: LinkSettings {
                coreference: self.coreference.unwrap_or(usual.link.coreference),
                new_entities: self.new_entities.unwrap_or(usual.link.new_entities),
                tagger_from_links,
                neural_tagger: model.map(|own| neural::find(&own, Task::Names)).transpose()?,
            },
        };
        Ok(Sources {
            kb: or(args.kb, &self.kb),
            corpus: or(args.corpus, &self.corpus),
            verdicts: args.verdicts.verdicts.or(self.verdicts.clone()),
            tagger: tagger.filter(|_| !tagger_from_links),
            reading,
        })
    }

    pub fn sources(&self, args: InputArgs, needs_kb: bool) -> Result<Sources, Failure> {
        let sources = self.any_sources(args)?;
        let missing =
            [("kb", needs_kb && sources.kb.is_empty()), ("corpus", sources.corpus.is_empty())];
        match missing.into_iter().find(|(_, is_missing)| *is_missing) {
            Some((name, _)) => Err(Failure::Usage(format!(
                "give --{name} PATH, or set {name} in {DEFAULT_FILE}; `factmill init` writes a sample to start from"
            ))),
            None => Ok(sources),
        }
    }

    pub fn memory(&self, args: &InputArgs) -> Memory {
        args.memory
            .or(self.memory)
            .map_or_else(Memory::half_of_machine, |size| Memory { bytes: size.as_u64() })
    }

    pub fn keep_runs(&self, given: Option<usize>) -> Result<usize, Failure> {
        Ok(flag("keep-runs", given, KEEP_RUNS)?.or(self.keep_runs).unwrap_or(DEFAULT_KEEP_RUNS))
    }

    pub fn output(&self, args: OutputArgs) -> PathBuf {
        args.output.unwrap_or_else(|| {
            self.folder.join(self.output.as_deref().unwrap_or(Path::new(DEFAULT_OUTPUT)))
        })
    }

    pub fn iris(&self, base: Option<String>) -> Result<Iris, Failure> {
        let base = base.as_deref().or(self.base.as_deref()).unwrap_or(DEFAULT_BASE);
        Iris::new(base, self.relation_iris.clone()).map_err(Failure::Usage)
    }

    pub fn training(&self, args: TrainingArgs) -> Result<TrainingSettings, Failure> {
        let defaults = TrainingSettings::default();
        let mut extractors = or(
            args.extractors,
            &self.extractors.clone().unwrap_or(
                crate::pipeline::registry::selectable().into_iter().map(String::from).collect(),
            ),
        );
        extractors.sort_unstable();
        extractors.dedup();
        let mut without_features = or(args.without_features, &self.without_features);
        without_features.sort_unstable();
        without_features.dedup();
        let strength =
            flag("penalty-strength", args.penalty_strength, STRENGTH)?.or(self.penalty_strength);
        let count = flag("min-feature-count", args.min_feature_count, FEATURE_COUNT)?
            .or(self.min_feature_count);
        let penalty = args.penalty.or(self.penalty);
        if strength.is_some() && penalty.is_none() {
            return Err(Failure::Usage("a penalty's strength needs a penalty: l1 or l2".into()));
        }
        let classifier = ClassifierSettings {
            learner: args.learner.or(self.learner).unwrap_or_default(),
            penalty: penalty.unwrap_or_default(),
            penalty_strength: strength.unwrap_or(defaults.classifier.penalty_strength),
            min_feature_count: count.unwrap_or(defaults.classifier.min_feature_count),
        };
        let neural = self.neural.extractor(args.neural)?;
        if neural.is_some() && !extractors.contains(&"classifier".into()) {
            return Err(Failure::Usage(
                "the classifier chooses what the encoder reads, so it must be among the extractors"
                    .into(),
            ));
        }
        Ok(TrainingSettings {
            neural,
            questions: self.neural.questions(&self.schema)?,
            seed: self.seed.unwrap_or(defaults.seed),
            beta: flag("beta", args.beta, BETA)?.or(self.beta).unwrap_or(defaults.beta),
            kb_coverage: flag("kb-coverage", args.kb_coverage, SHARE)?.or(self.kb_coverage),
            relation_coverage: self.relation_coverage.clone(),
            negative_rate: flag("negative-rate", args.negative_rate, SHARE)?.or(self.negative_rate),
            folds: self.folds,
            epochs: self.epochs,
            training_sentences: self.training_sentences.unwrap_or(defaults.training_sentences),
            extractors,
            ablated: None,
            classifier,
            without_features,
            schema: self.schema.clone(),
        })
    }
}

/// A name with a common prefix, such as `dbo:spouse`, as its IRI.
fn expanded(name: &str) -> String {
    let expand = |(prefix, namespace): (&str, &str)| {
        Some(format!("{namespace}{}", name.strip_prefix(prefix)?.strip_prefix(':')?))
    };
    STANDARD_PREFIXES.into_iter().find_map(expand).unwrap_or(name.into())
}

pub fn or<T: Clone>(flags: Vec<T>, file: &[T]) -> Vec<T> {
    if flags.is_empty() { file.to_vec() } else { flags }
}

pub fn checked<T: PartialOrd + Display>(
    name: &str,
    value: T,
    range: RangeInclusive<T>,
) -> Result<T, String> {
    if range.contains(&value) {
        Ok(value)
    } else {
        Err(format!("{name} must be from {} to {}, not {value}", range.start(), range.end()))
    }
}

pub fn flag<T: PartialOrd + Display>(
    name: &str,
    value: Option<T>,
    range: RangeInclusive<T>,
) -> Result<Option<T>, Failure> {
    value.map(|value| checked(name, value, range)).transpose().map_err(Failure::Usage)
}
