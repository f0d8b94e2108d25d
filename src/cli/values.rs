//! Parsers and types for the flags that several commands have.

use std::fmt::Display;
use std::ops::RangeInclusive;
use std::path::Path;
use std::str::FromStr;
use std::time::Duration;

use clap::ValueEnum;

use super::failure::Failure;
use crate::ingest::input::{InputFile, list_files};
use crate::util::settings::within;

#[derive(Clone, Copy, ValueEnum)]
pub enum TableOrJson {
    Table,
    Json,
}

/// Parses a number within a range.
pub fn in_range<T>(range: RangeInclusive<T>) -> impl Fn(&str) -> Result<T, String> + Clone
where
    T: FromStr<Err: Display> + PartialOrd + Display + Clone,
{
    move |text| {
        let value = text.parse().map_err(|error: T::Err| error.to_string())?;
        within("it", &value, &range).map(|()| value)
    }
}

pub fn seconds(text: &str) -> Result<Duration, String> {
    in_range(0.01..=86_400.0)(text).map(Duration::from_secs_f64)
}

pub fn one_file(path: &Path) -> Result<InputFile, Failure> {
    if path.is_dir() {
        return Err(Failure::Usage(format!("{} is a folder, and not a file", path.display())));
    }
    Ok(list_files(&[path.to_owned()])?.remove(0))
}
