//! The settings whose values are more than a number, a word or a path.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use clap::ValueEnum;
use clap::builder::PossibleValue;
use serde::Deserialize;

use crate::graph::publish::Iris;
use crate::pipeline::registry;
use crate::util::settings::{Form, Item, enum_items};

pub fn check_language(name: &str, code: &impl AsRef<str>) -> Result<(), String> {
    let code = code.as_ref();
    if code.is_empty() || !code.bytes().all(|letter| letter.is_ascii_lowercase() || letter == b'-')
    {
        return Err(format!("{name} must be a Wikipedia's code, such as en or de"));
    }
    Ok(())
}

pub fn check_base(_: &str, base: &impl AsRef<str>) -> Result<(), String> {
    Iris::new(base.as_ref(), BTreeMap::new()).map(drop)
}

#[derive(Clone, Copy, PartialEq, ValueEnum, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Mentions {
    Marked,
    Masked,
}

enum_items!(Mentions);

/// One that the registry has, and that can be selected.
#[derive(Clone, PartialEq, Deserialize)]
#[serde(try_from = "String")]
pub struct ExtractorName(pub String);

impl ExtractorName {
    pub fn all() -> Vec<Self> {
        registry::selectable().into_iter().map(|name| Self(name.into())).collect()
    }
}

impl TryFrom<String> for ExtractorName {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        let known = Self::all().into_iter().find(|known| known.0.eq_ignore_ascii_case(&name));
        known.ok_or_else(|| {
            format!(
                "there is no extractor {name}; give some of {}",
                registry::selectable().join(", ")
            )
        })
    }
}

impl Item for ExtractorName {
    fn parse(text: &OsStr) -> Result<Self, String> {
        text.to_string_lossy().into_owned().try_into()
    }

    fn text(&self) -> String {
        self.0.clone()
    }

    fn choices() -> Vec<PossibleValue> {
        registry::selectable().into_iter().map(PossibleValue::new).collect()
    }
}

/// A CoNLL file, or `links` for the corpus's own.
#[derive(Clone, Deserialize)]
pub struct TaggerSource(PathBuf);

impl TaggerSource {
    /// None for the links.
    pub fn file(&self) -> Option<&PathBuf> {
        (self.0 != Path::new("links")).then_some(&self.0)
    }
}

impl Item for TaggerSource {
    const FORM: Form = Form::Path;

    fn parse(text: &OsStr) -> Result<Self, String> {
        PathBuf::parse(text).map(Self)
    }

    fn text(&self) -> String {
        self.0.text()
    }

    fn in_folder(self, folder: &Path) -> Self {
        self.file().map(|file| Self(folder.join(file))).unwrap_or(self)
    }
}

/// A Hugging Face name, or a folder.
#[derive(Clone, Deserialize)]
pub struct ModelName(pub String);

impl Item for ModelName {
    fn parse(text: &OsStr) -> Result<Self, String> {
        String::parse(text).map(Self)
    }

    fn text(&self) -> String {
        self.0.clone()
    }

    fn in_folder(self, folder: &Path) -> Self {
        let path = folder.join(&self.0);
        match path.to_str() {
            Some(name) if path.is_dir() => Self(name.into()),
            _ => self,
        }
    }
}

/// A number of layers, which is at its limit for `all`.
#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "toml::Value")]
pub struct Layers(pub usize);

impl TryFrom<toml::Value> for Layers {
    type Error = String;

    fn try_from(value: toml::Value) -> Result<Self, String> {
        Self::parse(value.to_string().trim_matches('"').as_ref())
    }
}

impl Item for Layers {
    fn parse(text: &OsStr) -> Result<Self, String> {
        const ALL: usize = 1000;

        match usize::parse(text) {
            Ok(layers) if layers <= ALL => Ok(Self(layers)),
            _ if text == "all" => Ok(Self(ALL)),
            _ => Err(format!("give a number of layers up to {ALL}, or all")),
        }
    }

    fn text(&self) -> String {
        self.0.to_string()
    }
}
