//! Reads `factmill.toml`, and finds all its faults.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use toml::Spanned;

use super::{Config, ScreenSetting};
use crate::dataset::SHARE;
use crate::dataset::align::Declared;
use crate::extractors::verifier::{OBJECT_SLOT, SUBJECT_SLOT};
use crate::graph::publish::as_iri;
use crate::ingest::input::checked_id;
use crate::pipeline::error::Error;
use crate::util::settings::{Setting, within};
use crate::util::toml_file::{Faults, Keys, TomlFile};

pub const DEFAULT_FILE: &str = "factmill.toml";

impl Config {
    /// Reads a settings file. Its paths count from its own folder.
    pub fn from_file(path: impl AsRef<Path>) -> Result<Self, Error> {
        let (config, faults) = Self::read(path.as_ref());
        faults.or(config).map_err(Error::Settings)
    }

    /// A setting with a fault keeps its default.
    pub(crate) fn read(path: &Path) -> (Self, Faults) {
        let (mut config, mut faults) = (Self::default(), Faults::default());
        if let Some(file) = TomlFile::read(path, &mut faults)
            && let Some(keys) = file.keys(&mut faults)
        {
            config.read_keys(keys, &mut faults);
        }
        (config, faults)
    }

    fn read_keys(&mut self, mut keys: Keys, faults: &mut Faults) {
        self.folder = keys.folder().into();
        self.output = self.folder.join(&self.output);
        let read = |mut setting: Setting| {
            setting.slot.read(setting.key, &mut keys, faults).then_some(setting.key)
        };
        let given = self.settings().into_iter().filter_map(read).collect();
        self.given = given;
        if self.given.contains("extractors") && self.extractors.is_empty() {
            keys.fail(keys.span.start, "extractors must name at least one", faults);
        }
        for table in keys.tables("relation_coverage", faults) {
            for (relation, mut shares) in table.named_lists::<f64>(faults) {
                let check = |share: &f64| within("relation_coverage", share, &SHARE);
                let share = shares.pop().and_then(|share| keys.checked(share, faults, check));
                self.training.relation_coverage.extend(share.map(|share| (relation, share)));
            }
        }
        for table in keys.tables("screen", faults) {
            self.screens.extend(read_screen(table, faults));
        }
        for table in keys.tables("schema", faults) {
            for (relation, keys) in table.named_tables(faults) {
                self.read_relation(relation, keys, faults);
            }
        }
        keys.finish(faults);
    }

    fn read_relation(&mut self, name: String, mut keys: Keys, faults: &mut Faults) {
        let iri = keys.take_checked("iri", faults, |iri: &String| {
            if as_iri(iri).is_none() {
                return Err(format!("{iri} is not a whole IRI, such as http://schema.org/spouse"));
            }
            match self.relation_iris.iter().find(|(_, taken)| *taken == iri) {
                Some((other, _)) => Err(format!("{other} has this IRI too")),
                None => Ok(()),
            }
        });
        let types: [Vec<_>; 2] = ["subject", "object"]
            .map(|key| keys.list(key, faults).into_iter().map(Spanned::into_inner).collect());
        let symmetric = keys.value("symmetric", faults);
        let one_object = keys.value("one_object", faults);
        let inverse = keys.take_checked("inverse", faults, |inverse: &String| {
            if *inverse == name || symmetric == Some(true) {
                return Err(
                    "a symmetric relation is its own inverse; set only symmetric = true".into()
                );
            }
            let mut earlier =
                self.training.schema.iter().filter_map(|(relation, declared)| {
                    Some([relation, declared.inverse.as_ref()?])
                });
            match earlier.find(|two| two.contains(&&name) != two.contains(&inverse)) {
                Some([one, other]) => {
                    Err(format!("a relation has one inverse, and that of {one} is {other}"))
                }
                None => checked_id(inverse, "inverse").map(drop),
            }
        });
        let [_, object_types] = &types;
        let question = keys.take_checked("question", faults, |question: &String| {
            if !question.contains(SUBJECT_SLOT) {
                Err(format!("a question needs {SUBJECT_SLOT}, as in \"Who founded {SUBJECT_SLOT}?\""))
            } else if object_types.is_empty() {
                Err("a question needs the types of its object, since the model always gives some answer".into())
            } else {
                Ok(())
            }
        });
        let says = keys.take_checked("says", faults, |says: &Names| {
            let has_slots = |sentence: &String| sentence.contains(SUBJECT_SLOT) && sentence.contains(OBJECT_SLOT);
            if !says.all().iter().all(has_slots) {
                return Err(format!("says needs {SUBJECT_SLOT} and {OBJECT_SLOT}, as in \"{SUBJECT_SLOT} is married to {OBJECT_SLOT}\""));
            }
            Ok(())
        });
        let excludes = keys.take_checked("excludes", faults, |excluded: &Names| {
            if excluded.all().contains(&name) {
                return Err("a relation cannot exclude itself".into());
            }
            excluded
                .all()
                .iter()
                .try_for_each(|other| checked_id(other, "excluded relation").map(drop))
        });
        keys.finish(faults);

        self.relation_iris.extend(iri.map(|iri| (name.clone(), iri)));
        let excludes = excludes.map(|excluded| excluded.all().to_vec());
        let says = says.map(|says| says.all().to_vec()).unwrap_or_default();
        let declared = Declared { types, symmetric, one_object, inverse, question, says, excludes };
        // An IRI alone changes nothing that is learned.
        if declared != Declared::default() {
            self.training.schema.insert(name, declared);
        }
    }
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

fn read_screen(mut keys: Keys, faults: &mut Faults) -> Option<ScreenSetting> {
    keys.require(&["model"], faults);
    let model = keys.value::<PathBuf>("model", faults).map(|model| keys.folder().join(model));
    // A class may be a number.
    let name = |class: Spanned<toml::Value>| {
        class.get_ref().as_str().map_or_else(|| class.get_ref().to_string(), String::from)
    };
    let [no_evidence, reverse] = ["no_evidence", "reverse"]
        .map(|key| Vec::from_iter(keys.list(key, faults).into_iter().map(name)));
    if no_evidence.is_empty() && reverse.is_empty() {
        keys.fail(
            keys.span.start,
            "a screen needs no_evidence or reverse, with the classes that do so",
            faults,
        );
    }
    let threshold = keys.take_checked("threshold", faults, |threshold| {
        within("threshold", threshold, &(0.01..=0.99))
    });
    keys.finish(faults);
    Some(ScreenSetting { model: model?, no_evidence, reverse, threshold: threshold.unwrap_or(0.5) })
}
