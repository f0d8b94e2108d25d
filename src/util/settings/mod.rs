//! Declares each setting once: its field, its key in the settings file, its flag, its default, its
//! check and its help.

mod values;

use std::ffi::OsStr;
use std::fmt::Display;
use std::ops::RangeInclusive;

use clap::builder::PossibleValue;

use crate::util::toml_file::{Faults, Keys};

pub use values::{Form, Item, Value};

pub(crate) use values::{enum_items, parsed_items};

/// Declares a struct of settings. Each has this form, with or without the flag and the check:
///
/// ```text
/// /// The help.
/// pub name: Type = default, flag = Group "VALUE_NAME", check = 1..=10;
/// ```
///
/// The fields under `with` are no settings, and `including` names one that has settings of its own.
macro_rules! settings {
    (
        $(#[$meta:meta])*
        pub struct $name:ident {$(
            $(#[doc = $help:literal])+
            $visibility:vis $key:ident: $type:ty = $default:expr
            $(, flag = $group:ident $value_name:literal)?
            $(, check = $check:expr)?;
        )*}
        with {$(
            $(#[$field_meta:meta])*
            $field_visibility:vis $field:ident: $field_type:ty,
        )*}
        $(including $nested:ident)?
    ) => {
        $(#[$meta])*
        pub struct $name {
            $($(#[doc = $help])+ $visibility $key: $type,)*
            $($(#[$field_meta])* $field_visibility $field: $field_type,)*
        }

        impl Default for $name {
            fn default() -> Self {
                Self { $($key: $default,)* $($field: Default::default(),)* }
            }
        }

        impl $name {
            pub(crate) fn settings(&mut self) -> Vec<$crate::util::settings::Setting<'_>> {
                use $crate::util::settings::{Field, Flag, Group, Setting};
                let declared = [$(Setting {
                    key: stringify!($key),
                    help: concat!($($help),+).trim(),
                    flag: None$(.or(Some(Flag { group: Group::$group, value_name: $value_name })))?,
                    slot: Box::new(Field { value: &mut self.$key, check: ($($check,)?) }),
                }),*];
                declared.into_iter()$(.chain(self.$nested.settings()))?.collect()
            }
        }
    };
}

pub(crate) use settings;

pub struct Setting<'a> {
    pub key: &'static str,
    pub help: &'static str,
    pub flag: Option<Flag>,
    pub slot: Box<dyn Slot + 'a>,
}

/// Its name is the key, with `-` for `_`.
#[derive(Clone, Copy)]
pub struct Flag {
    pub group: Group,
    pub value_name: &'static str,
}

/// A command takes the flags of whole groups.
#[derive(Clone, Copy, PartialEq)]
pub enum Group {
    General,
    Inputs,
    Verdicts,
    Resources,
    Output,
    Publishing,
    Training,
    Neural,
}

/// A setting's value, whatever its type. `name` is what a message calls the setting.
pub trait Slot {
    fn form(&self) -> Form;

    fn is_list(&self) -> bool;

    /// Empty if it takes more than a few words.
    fn choices(&self) -> Vec<PossibleValue>;

    /// Empty if it is unset.
    fn text(&self) -> String;

    fn check(&self, name: &str) -> Result<(), String>;

    fn parse(&mut self, name: &str, texts: &[&OsStr]) -> Result<(), String>;

    /// Returns whether the file gives it without a fault. A value with a fault is left out.
    fn read(&mut self, key: &'static str, keys: &mut Keys, faults: &mut Faults) -> bool;
}

/// A range, or a function that is given the setting's name and its value.
pub trait Check<T> {
    fn check(&self, name: &str, item: &T) -> Result<(), String>;
}

impl<T> Check<T> for () {
    fn check(&self, _: &str, _: &T) -> Result<(), String> {
        Ok(())
    }
}

impl<T: PartialOrd + Display> Check<T> for (RangeInclusive<T>,) {
    fn check(&self, name: &str, item: &T) -> Result<(), String> {
        within(name, item, &self.0)
    }
}

impl<T> Check<T> for (Rule<T>,) {
    fn check(&self, name: &str, item: &T) -> Result<(), String> {
        self.0(name, item)
    }
}

/// A check that is no range.
pub type Rule<T> = fn(&str, &T) -> Result<(), String>;

pub fn within<T: PartialOrd + Display>(
    name: &str,
    value: &T,
    range: &RangeInclusive<T>,
) -> Result<(), String> {
    if range.contains(value) {
        return Ok(());
    }
    Err(format!("{name} must be from {} to {}, not {value}", range.start(), range.end()))
}

pub struct Field<'a, V, C> {
    pub value: &'a mut V,
    pub check: C,
}

impl<V: Value, C: Check<V::Item>> Slot for Field<'_, V, C> {
    fn form(&self) -> Form {
        V::Item::FORM
    }

    fn is_list(&self) -> bool {
        V::IS_LIST
    }

    fn choices(&self) -> Vec<PossibleValue> {
        V::Item::choices()
    }

    fn text(&self) -> String {
        self.value.items().iter().map(Item::text).collect::<Vec<_>>().join(",")
    }

    fn check(&self, name: &str) -> Result<(), String> {
        self.value.items().iter().try_for_each(|item| self.check.check(name, item))
    }

    fn parse(&mut self, name: &str, texts: &[&OsStr]) -> Result<(), String> {
        let parse = |text: &&OsStr| {
            let item = V::Item::parse(text)
                .map_err(|cause| format!("{name} cannot be {}: {cause}", text.display()))?;
            self.check.check(name, &item).map(|()| item)
        };
        self.value.set(texts.iter().map(parse).collect::<Result<_, _>>()?);
        Ok(())
    }

    fn read(&mut self, key: &'static str, keys: &mut Keys, faults: &mut Faults) -> bool {
        let (is_given, faults_before) = (keys.has(key), faults.0.len());
        let found = if V::IS_LIST {
            keys.list(key, faults)
        } else {
            Vec::from_iter(keys.take(key, faults))
        };
        let check = |item: &V::Item| self.check.check(key, item);
        let valid = found.into_iter().filter_map(|item| keys.checked(item, faults, check));
        let items = valid.map(|item| item.in_folder(keys.folder())).collect();
        let is_sound = is_given && faults.0.len() == faults_before;
        if is_given && (is_sound || V::IS_LIST) {
            self.value.set(items);
        }
        is_sound
    }
}
