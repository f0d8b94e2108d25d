//! Reads a TOML file that a person wrote, and gathers all its faults with their places.

use std::fmt;
use std::io::{self, Read};
use std::ops::Range;
use std::path::{Path, PathBuf};

use serde::de::{DeserializeOwned, IntoDeserializer};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

const MAX_BYTES: u64 = 16 << 20;
const MAX_FAULTS_LISTED: usize = 100;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Fault {
    path: PathBuf,
    /// The line and the column, from 1.
    place: Option<[usize; 2]>,
    message: String,
}

impl fmt::Display for Fault {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let place =
            self.place.map(|[line, column]| format!(":{line}:{column}")).unwrap_or_default();
        write!(out, "{}{place}: {}", self.path.display(), self.message)
    }
}

#[derive(Debug, Default, thiserror::Error)]
pub struct Faults(pub Vec<Fault>);

impl fmt::Display for Faults {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let mut sorted: Vec<&Fault> = self.0.iter().collect();
        sorted.sort();
        let lines: Vec<String> =
            sorted.iter().take(MAX_FAULTS_LISTED).map(ToString::to_string).collect();
        write!(out, "{}", lines.join("\n"))?;
        match sorted.len() - lines.len() {
            0 => Ok(()),
            more => write!(out, "\nand {more} more"),
        }
    }
}

impl Faults {
    pub fn add(&mut self, path: &Path, message: impl fmt::Display) {
        self.0.push(Fault { path: path.into(), place: None, message: message.to_string() });
    }

    pub fn or<T>(self, value: T) -> Result<T, Self> {
        if self.0.is_empty() { Ok(value) } else { Err(self) }
    }
}

pub struct TomlFile {
    path: PathBuf,
    text: String,
    line_starts: Vec<usize>,
}

/// The keys of a table. Each is taken once, and those that are left are faults.
pub struct Keys<'d> {
    toml: &'d TomlFile,
    table: DeTable<'d>,
    pub span: Range<usize>,
    asked: Vec<&'static str>,
}

impl TomlFile {
    pub fn read(path: &Path, faults: &mut Faults) -> Option<Self> {
        let read = |file| {
            io::read_to_string(encoding_rs_io::DecodeReaderBytes::new(file).take(MAX_BYTES + 1))
        };
        match std::fs::File::open(path).and_then(read) {
            Ok(text) if text.len() as u64 <= MAX_BYTES => {
                let breaks = memchr::memchr_iter(b'\n', text.as_bytes()).map(|byte| byte + 1);
                return Some(Self {
                    path: path.into(),
                    line_starts: [0].into_iter().chain(breaks).collect(),
                    text,
                });
            }
            Ok(_) => faults.add(path, format!("it is over the limit of {} MiB", MAX_BYTES >> 20)),
            Err(error) if error.kind() == io::ErrorKind::InvalidData => {
                faults.add(path, "it is not UTF-8; save it as such")
            }
            Err(error) => faults.add(path, format!("cannot read it: {error}")),
        }
        None
    }

    pub fn fault(&self, byte: usize, message: impl fmt::Display) -> Fault {
        let line = self.line_starts.partition_point(|&start| start <= byte);
        let before = self.text.get(self.line_starts[line - 1]..byte).unwrap_or_default();
        Fault {
            path: self.path.clone(),
            place: Some([line, before.chars().count() + 1]),
            message: message.to_string(),
        }
    }

    /// The byte in the file for one in a string value. Escapes make it the value's start.
    pub fn byte_within(&self, value: &Spanned<String>, byte: usize) -> usize {
        let start = self.text[value.span()].find(value.get_ref().as_str());
        value.span().start + start.map_or(0, |start| start + byte)
    }

    /// After a syntax error, the keys that could be read are left out, since they would mislead.
    pub fn keys(&self, faults: &mut Faults) -> Option<Keys<'_>> {
        let (table, errors) = DeTable::parse_recoverable(&self.text);
        let mut found: Vec<Fault> = errors
            .iter()
            .map(|error| self.fault(error.span().map_or(0, |span| span.start), error.message()))
            .collect();
        found.dedup_by_key(|fault| fault.place.map(|[line, _]| line));
        faults.0.extend(found);
        errors.is_empty().then(|| Keys {
            toml: self,
            span: table.span(),
            table: table.into_inner(),
            asked: Vec::new(),
        })
    }
}

impl<'d> Keys<'d> {
    fn remove(&mut self, key: &'static str) -> Option<Spanned<DeValue<'d>>> {
        self.asked.push(key);
        self.table.remove(key)
    }

    fn convert<T: DeserializeOwned>(
        &self,
        key: &str,
        value: Spanned<DeValue<'d>>,
        faults: &mut Faults,
    ) -> Option<Spanned<T>> {
        let span = value.span();
        let converted = T::deserialize(value.into_deserializer()).map_err(|error| {
            let byte = error.span().unwrap_or(span.clone()).start;
            faults.0.push(self.toml.fault(byte, format!("{key}: {}", error.message())));
        });
        converted.ok().map(|value| Spanned::new(span, value))
    }

    pub fn take<T: DeserializeOwned>(
        &mut self,
        key: &'static str,
        faults: &mut Faults,
    ) -> Option<Spanned<T>> {
        let value = self.remove(key)?;
        self.convert(key, value, faults)
    }

    pub fn value<T: DeserializeOwned>(
        &mut self,
        key: &'static str,
        faults: &mut Faults,
    ) -> Option<T> {
        self.take(key, faults).map(Spanned::into_inner)
    }

    pub fn has(&self, key: &str) -> bool {
        self.table.contains_key(key)
    }

    /// That of the file.
    pub fn folder(&self) -> &'d Path {
        self.toml.path.parent().unwrap_or(&self.toml.path)
    }

    pub fn fail(&self, byte: usize, message: impl fmt::Display, faults: &mut Faults) {
        faults.0.push(self.toml.fault(byte, message));
    }

    /// The value, if it passes a check.
    pub fn checked<T>(
        &self,
        value: Spanned<T>,
        faults: &mut Faults,
        check: impl FnOnce(&T) -> Result<(), String>,
    ) -> Option<T> {
        check(value.get_ref())
            .map_err(|cause| self.fail(value.span().start, cause, faults))
            .ok()?;
        Some(value.into_inner())
    }

    pub fn take_checked<T: DeserializeOwned>(
        &mut self,
        key: &'static str,
        faults: &mut Faults,
        check: impl FnOnce(&T) -> Result<(), String>,
    ) -> Option<T> {
        let value = self.take(key, faults)?;
        self.checked(value, faults, check)
    }

    /// Reports a key that is missing.
    pub fn require(&self, keys: &[&str], faults: &mut Faults) {
        for key in keys.iter().filter(|&&key| !self.table.contains_key(key)) {
            faults.0.push(self.toml.fault(self.span.start, format!("{key} is missing")));
        }
    }

    /// A value that may stand alone or in a list.
    pub fn list<T: DeserializeOwned>(
        &mut self,
        key: &'static str,
        faults: &mut Faults,
    ) -> Vec<Spanned<T>> {
        let value = self.remove(key);
        self.convert_each(key, value, faults)
    }

    fn convert_each<T: DeserializeOwned>(
        &self,
        key: &str,
        value: Option<Spanned<DeValue<'d>>>,
        faults: &mut Faults,
    ) -> Vec<Spanned<T>> {
        items(value).filter_map(|item| self.convert(key, item, faults)).collect()
    }

    /// The tables of `[[key]]`, or the one of `[key]`.
    pub fn tables(&mut self, key: &'static str, faults: &mut Faults) -> Vec<Self> {
        items(self.remove(key)).filter_map(|item| self.as_table(key, item, faults)).collect()
    }

    fn as_table(
        &self,
        key: &str,
        value: Spanned<DeValue<'d>>,
        faults: &mut Faults,
    ) -> Option<Self> {
        let span = value.span();
        if let DeValue::Table(table) = value.into_inner() {
            return Some(Self { toml: self.toml, table, span, asked: Vec::new() });
        }
        faults.0.push(self.toml.fault(span.start, format!("{key} must be a table")));
        None
    }

    /// For a table whose keys are the user's own names, each with a table.
    pub fn named_tables(mut self, faults: &mut Faults) -> Vec<(String, Self)> {
        let entries = std::mem::take(&mut self.table).into_iter();
        entries
            .filter_map(|(name, value)| {
                Some((name.get_ref().to_string(), self.as_table(name.get_ref(), value, faults)?))
            })
            .collect()
    }

    /// For a table whose keys are the user's own names, each with one value or a list.
    pub fn named_lists<T: DeserializeOwned>(
        mut self,
        faults: &mut Faults,
    ) -> Vec<(String, Vec<Spanned<T>>)> {
        let entries = std::mem::take(&mut self.table).into_iter();
        entries
            .map(|(name, value)| {
                (name.get_ref().to_string(), self.convert_each(name.get_ref(), Some(value), faults))
            })
            .collect()
    }

    pub fn finish(self, faults: &mut Faults) {
        for key in self.table.keys() {
            let known = self.asked.iter().copied();
            let hint = match nearest(key.get_ref(), known) {
                Some(near) => format!("did you mean {near}?"),
                None => format!("the keys here are {}", self.asked.join(", ")),
            };
            faults.0.push(
                self.toml.fault(key.span().start, format!("unknown key {}; {hint}", key.get_ref())),
            );
        }
    }
}

fn items(value: Option<Spanned<DeValue>>) -> impl Iterator<Item = Spanned<DeValue>> {
    value.into_iter().flat_map(|value| match value.get_ref() {
        DeValue::Array(all) => all.to_vec(),
        _ => vec![value],
    })
}

/// The name that a mistyped one most likely stands for.
pub fn nearest<'a>(typed: &str, names: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let likeness = |name: &str| {
        strsim::normalized_damerau_levenshtein(&typed.to_lowercase(), &name.to_lowercase())
    };
    let scored = names.map(|name| (likeness(name), name)).filter(|&(likeness, _)| likeness >= 0.7);
    scored.max_by(|a, b| a.0.total_cmp(&b.0).then(b.1.cmp(a.1))).map(|(_, name)| name)
}
