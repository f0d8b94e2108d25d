//! The types that a setting can have.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use bytesize::ByteSize;
use clap::builder::PossibleValue;
use serde::de::DeserializeOwned;

/// How a value is written on the command line.
#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    /// A list has commas between them.
    Word,
    /// A list has spaces between them.
    Path,
    /// The flag stands alone.
    Switch,
}

/// One value.
pub trait Item: DeserializeOwned {
    const FORM: Form = Form::Word;

    fn parse(text: &OsStr) -> Result<Self, String>;

    /// As help shows a default.
    fn text(&self) -> String;

    fn choices() -> Vec<PossibleValue> {
        Vec::new()
    }

    /// A path in a settings file counts from that file's folder.
    fn in_folder(self, _folder: &Path) -> Self {
        self
    }
}

/// An item, an optional one, or a list of them.
pub trait Value {
    type Item: Item;
    const IS_LIST: bool = false;

    fn items(&self) -> &[Self::Item];

    fn set(&mut self, items: Vec<Self::Item>);
}

impl<T: Item> Value for T {
    type Item = T;

    fn items(&self) -> &[T] {
        std::slice::from_ref(self)
    }

    fn set(&mut self, mut items: Vec<T>) {
        if let Some(item) = items.pop() {
            *self = item;
        }
    }
}

impl<T: Item> Value for Option<T> {
    type Item = T;

    fn items(&self) -> &[T] {
        self.as_slice()
    }

    fn set(&mut self, mut items: Vec<T>) {
        *self = items.pop();
    }
}

impl<T: Item> Value for Vec<T> {
    type Item = T;
    const IS_LIST: bool = true;

    fn items(&self) -> &[T] {
        self
    }

    fn set(&mut self, items: Vec<T>) {
        *self = items;
    }
}

/// Makes items of types that have `FromStr` and `Display`.
macro_rules! parsed_items {
    ($form:ident: $($type:ty),+) => {$(
        impl $crate::util::settings::Item for $type {
            const FORM: $crate::util::settings::Form = $crate::util::settings::Form::$form;

            fn parse(text: &std::ffi::OsStr) -> Result<Self, String> {
                text.to_str().ok_or("it is not UTF-8")?.parse::<Self>().map_err(|error| error.to_string())
            }

            fn text(&self) -> String {
                self.to_string()
            }
        }
    )+};
}

/// Makes items of types that derive clap's `ValueEnum`.
macro_rules! enum_items {
    ($($type:ty),+) => {$(
        impl $crate::util::settings::Item for $type {
            fn parse(text: &std::ffi::OsStr) -> Result<Self, String> {
                clap::ValueEnum::from_str(&text.to_string_lossy(), true).map_err(|_| {
                    let names: Vec<String> = Self::choices().iter().map(|choice| choice.get_name().into()).collect();
                    format!("give one of {}", names.join(", "))
                })
            }

            fn text(&self) -> String {
                clap::ValueEnum::to_possible_value(self).map(|choice| choice.get_name().into()).unwrap_or_default()
            }

            fn choices() -> Vec<clap::builder::PossibleValue> {
                <Self as clap::ValueEnum>::value_variants().iter().filter_map(clap::ValueEnum::to_possible_value).collect()
            }
        }
    )+};
}

pub(crate) use {enum_items, parsed_items};

parsed_items!(Word: u64, usize, f64, String, ByteSize);
parsed_items!(Switch: bool);

impl Item for PathBuf {
    const FORM: Form = Form::Path;

    fn parse(text: &OsStr) -> Result<Self, String> {
        if text.is_empty() { Err("the path is empty".into()) } else { Ok(text.into()) }
    }

    fn text(&self) -> String {
        self.display().to_string()
    }

    fn in_folder(self, folder: &Path) -> Self {
        folder.join(self)
    }
}
