//! Reads `factmill.toml`, and finds all its faults.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde::de::DeserializeOwned;
use toml::Spanned;

use super::neural::{self, NeuralArgs, NeuralFile};
use super::resources::ScreenSetting;
use super::settings::{
    BETA, FEATURE_COUNT, KEEP_RUNS, PRECISION, SHARE, STRENGTH, Settings, TAGGER_FROM_LINKS,
    THREADS, checked,
};
use crate::dataset::align::Declared;
use crate::extractors::questions::SUBJECT_SLOT;
use crate::graph::publish::{Iris, as_iri};
use crate::ingest::input::checked_id;
use crate::util::toml_file::{Faults, Keys, TomlFile};

/// A setting with a fault is left unset.
pub fn read(path: &Path, faults: &mut Faults) -> Settings {
    let toml = TomlFile::read(path, faults);
    let folder = path.parent().unwrap_or(path);
    let found = toml.as_ref().and_then(|toml| Some((toml, toml.keys(faults)?)));
    let Some((toml, mut keys)) = found else { return Settings::default() };
    let mut reader = Reader { toml, faults };
    let mut paths = |key| {
        keys.list::<PathBuf>(key, reader.faults)
            .into_iter()
            .map(|own| folder.join(own.into_inner()))
            .collect()
    };
    let (kb, corpus, rules, lexicon) =
        (paths("kb"), paths("corpus"), paths("rules"), paths("lexicon"));
    let mut settings = Settings {
        kb,
        corpus,
        rules,
        lexicon,
        opinions: keys.value("opinions", reader.faults).unwrap_or(false),
        folder: folder.into(),
        output: keys.value("output", reader.faults),
        verdicts: keys.value::<PathBuf>("verdicts", reader.faults).map(|own| folder.join(own)),
        relations: keys
            .list("relations", reader.faults)
            .into_iter()
            .map(Spanned::into_inner)
            .collect(),
        language: reader.take(&mut keys, "language", |code: &String| {
            let is_code =
                !code.is_empty() && code.bytes().all(|own| own.is_ascii_lowercase() || own == b'-');
            is_code
                .then_some(())
                .ok_or("language must be a Wikipedia's code, such as en or de".into())
        }),
        coreference: keys.value("coreference", reader.faults),
        new_entities: keys.value("new_entities", reader.faults),
        tagger: keys
            .value::<String>("tagger", reader.faults)
            .map(|own| if own == TAGGER_FROM_LINKS { own.into() } else { folder.join(own) }),
        kb_columns: keys.value("kb_columns", reader.faults),
        base: reader
            .take(&mut keys, "base", |base: &String| Iris::new(base, BTreeMap::new()).map(drop)),
        seed: keys.value("seed", reader.faults),
        threads: reader.within(&mut keys, "threads", THREADS),
        beta: reader.within(&mut keys, "beta", BETA),
        min_precision: reader.within(&mut keys, "min_precision", PRECISION),
        kb_coverage: reader.within(&mut keys, "kb_coverage", SHARE),
        negative_rate: reader.within(&mut keys, "negative_rate", SHARE),
        folds: reader.within(&mut keys, "folds", 2..=20),
        epochs: reader.within(&mut keys, "epochs", 1..=100),
        training_sentences: reader.within(&mut keys, "training_sentences", 100..=100_000_000),
        memory: keys.value("memory", reader.faults),
        keep_runs: reader.within(&mut keys, "keep_runs", KEEP_RUNS),
        extractors: reader.take(&mut keys, "extractors", |all: &Vec<String>| {
            let is_sound = !all.is_empty()
                && all
                    .iter()
                    .all(|own| crate::pipeline::registry::selectable().contains(&own.as_str()));
            is_sound
                .then_some(())
                .ok_or("extractors must name at least one of classifier, patterns and rules".into())
        }),
        learner: keys.value("learner", reader.faults),
        penalty: keys.value("penalty", reader.faults),
        penalty_strength: reader.within(&mut keys, "penalty_strength", STRENGTH),
        min_feature_count: reader.within(&mut keys, "min_feature_count", FEATURE_COUNT),
        without_features: keys
            .list("without_features", reader.faults)
            .into_iter()
            .map(Spanned::into_inner)
            .collect(),
        neural: reader.neural(&mut keys, folder),
        ..Settings::default()
    };
    for table in keys.tables("relation_coverage", reader.faults) {
        for (relation, mut shares) in table.named_lists::<f64>(reader.faults) {
            let share = reader
                .valid(shares.pop(), |&share| checked("relation_coverage", share, SHARE).map(drop));
            settings.relation_coverage.extend(share.map(|share| (relation, share)));
        }
    }
    for table in keys.tables("screen", reader.faults) {
        settings.screens.extend(reader.screen(table, folder));
    }
    for table in keys.tables("schema", reader.faults) {
        for (relation, keys) in table.named_tables(reader.faults) {
            reader.relation(relation, keys, &mut settings);
        }
    }
    keys.finish(faults);
    settings
}

/// An empty list differs from no setting, so these are not read as other lists are.
#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a relation's name, or a list of them")]
enum Names {
    One(String),
    Many(Vec<String>),
}

impl Names {
    fn all(&self) -> &[String] {
        match self {
            Self::One(name) => std::slice::from_ref(name),
            Self::Many(names) => names,
        }
    }
}

struct Reader<'a> {
    toml: &'a TomlFile,
    faults: &'a mut Faults,
}

impl Reader<'_> {
    fn valid<T>(
        &mut self,
        value: Option<Spanned<T>>,
        check: impl FnOnce(&T) -> Result<(), String>,
    ) -> Option<T> {
        let value = value?;
        check(value.get_ref())
            .map_err(|cause| self.faults.0.push(self.toml.fault(value.span().start, cause)))
            .ok()?;
        Some(value.into_inner())
    }

    fn take<T: DeserializeOwned>(
        &mut self,
        keys: &mut Keys,
        key: &'static str,
        check: impl FnOnce(&T) -> Result<(), String>,
    ) -> Option<T> {
        let value = keys.take(key, self.faults);
        self.valid(value, check)
    }

    fn within<T: DeserializeOwned + PartialOrd + Display + Copy>(
        &mut self,
        keys: &mut Keys,
        key: &'static str,
        range: RangeInclusive<T>,
    ) -> Option<T> {
        self.take(keys, key, |&value| checked(key, value, range).map(drop))
    }

    fn neural(&mut self, keys: &mut Keys, folder: &Path) -> NeuralFile {
        let [neural, tagger, question_model] =
            ["neural", "neural_tagger", "question_model"].map(|key| {
                let name: String = keys.value(key, self.faults)?;
                Some(folder.join(&name))
                    .filter(|own| own.is_dir())
                    .map_or(Some(name), |own| own.to_str().map(String::from))
            });
        let layers = |own: &toml::Value| neural::layers(own.to_string().trim_matches('"'));
        let args = NeuralArgs {
            neural,
            neural_layers: self
                .take(keys, "neural_layers", |own| layers(own).map(drop))
                .and_then(|own| layers(&own).ok()),
            neural_budget: self.within(keys, "neural_budget", neural::BUDGET),
            neural_mentions: keys.value("neural_mentions", self.faults),
        };
        NeuralFile {
            args,
            epochs: self.within(keys, "neural_epochs", 1..=100),
            cache: keys.value::<PathBuf>("neural_cache", self.faults).map(|own| folder.join(own)),
            tagger,
            question_model,
            question_threshold: self.within(keys, "question_threshold", 0.01..=0.9),
        }
    }

    fn screen(&mut self, mut keys: Keys, folder: &Path) -> Option<ScreenSetting> {
        keys.require(&["model"], self.faults);
        let (start, model) = (keys.span.start, keys.value::<PathBuf>("model", self.faults));
        // A class may be a number.
        let [no_evidence, reverse] = ["no_evidence", "reverse"].map(|key| {
            let name = |own: Spanned<toml::Value>| {
                own.get_ref().as_str().map_or_else(|| own.get_ref().to_string(), String::from)
            };
            Vec::from_iter(keys.list(key, self.faults).into_iter().map(name))
        });
        if no_evidence.is_empty() && reverse.is_empty() {
            self.faults.0.push(self.toml.fault(
                start,
                "a screen needs no_evidence or reverse, with the classes that do so",
            ));
        }
        let threshold = self.within(&mut keys, "threshold", 0.01..=0.99).unwrap_or(0.5);
        keys.finish(self.faults);
        Some(ScreenSetting { model: folder.join(model?), no_evidence, reverse, threshold })
    }

    fn relation(&mut self, name: String, mut keys: Keys, settings: &mut Settings) {
        let iri = self.take(&mut keys, "iri", |iri: &String| {
            match settings.relation_iris.iter().find(|own| own.1 == iri) {
                _ if as_iri(iri).is_none() => {
                    Err(format!("{iri} is not a whole IRI, such as http://schema.org/spouse"))
                }
                Some((other, _)) => Err(format!("{other} has this IRI too")),
                None => Ok(()),
            }
        });
        let types: [Vec<_>; 2] = ["subject", "object"]
            .map(|key| keys.list(key, self.faults).into_iter().map(Spanned::into_inner).collect());
        let (symmetric, one_object) =
            (keys.value("symmetric", self.faults), keys.value("one_object", self.faults));
        let inverse = self.take(&mut keys, "inverse", |inverse: &String| {
            let mut earlier = settings
                .schema
                .iter()
                .filter_map(|(own, declared)| Some([own, declared.inverse.as_ref()?]));
            let clash = earlier.find(|two| two.contains(&&name) != two.contains(&inverse));
            match clash {
                _ if *inverse == name || symmetric == Some(true) => {
                    Err("a symmetric relation is its own inverse; set only symmetric = true".into())
                }
                Some([one, other]) => {
                    Err(format!("a relation has one inverse, and that of {one} is {other}"))
                }
                None => checked_id(inverse, "inverse").map(drop),
            }
        });
        let question = self.take(&mut keys, "question", |question: &String| match () {
            () if !question.contains(SUBJECT_SLOT) => Err(format!("a question needs {SUBJECT_SLOT}, as in \"Who founded {SUBJECT_SLOT}?\"")),
            () if types[1].is_empty() => Err("a question needs the types of its object, since the model always gives some answer".into()),
            () => Ok(()),
        });
        let excludes = self.take(&mut keys, "excludes", |excluded: &Names| {
            excluded.all().iter().try_for_each(|other| match *other == name {
                true => Err("a relation cannot exclude itself".into()),
                false => checked_id(other, "excluded relation").map(drop),
            })
        });
        let excludes = excludes.map(|excluded| excluded.all().to_vec());
        keys.finish(self.faults);
        settings.relation_iris.extend(iri.map(|iri| (name.clone(), iri)));
        let declared = Declared { types, symmetric, one_object, inverse, question, excludes };
        // An IRI alone changes nothing that is learned.
        if declared != Declared::default() {
            settings.schema.insert(name, declared);
        }
    }
}
