//! What is taken from a KB's files.

use serde::{Deserialize, Serialize};

use super::columns::ColumnOrder;
use super::statements::Choice;

/// How a KB is read.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct KbSettings {
    pub kb_columns: Option<ColumnOrder>,
    pub kb_relation: Option<String>,
    pub relations: Choice,
    /// That of the names, and of the Wikipedia whose titles are the ids.
    pub language: String,
}

impl Default for KbSettings {
    fn default() -> Self {
        Self {
            kb_columns: None,
            kb_relation: None,
            relations: Choice::default(),
            language: "en".into(),
        }
    }
}
