//! One request for a page.

use std::collections::HashMap;

use axum::http::StatusCode;

use super::catalogue::Catalogue;
use crate::evaluate::review::EffectiveVerdicts;
use crate::serve::refusal::Refusal;

/// What a page is made from.
pub struct Visit<'a> {
    pub catalogue: &'a Catalogue,
    pub effective: EffectiveVerdicts<'a>,
    /// What is wrong with the file of verdicts.
    pub verdict_faults: &'a [String],
    /// Tells this browser from the others.
    pub browser: &'a str,
    pub parameters: HashMap<String, String>,
}

impl Visit<'_> {
    pub fn parameter(&self, name: &str) -> Result<&str, Refusal> {
        let missing = || {
            Refusal::new(StatusCode::BAD_REQUEST, format!("This page needs the parameter {name}."))
        };
        self.parameters.get(name).map(String::as_str).ok_or_else(missing)
    }
}
