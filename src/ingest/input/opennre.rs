//! A line of OpenNRE's JSON Lines: a sentence, two mentions, and their relation.

use serde::Deserialize;

use super::{Line, checked_id};

#[derive(Deserialize)]
pub struct Instance {
    /// With `token`, places count tokens, and with `text` code points.
    pub token: Option<Vec<String>>,
    pub text: Option<String>,
    pub h: Argument,
    pub t: Argument,
    pub(super) relation: Option<String>,
}

#[derive(Deserialize)]
pub struct Argument {
    pub(super) id: Option<String>,
    pub(super) name: Option<String>,
    pub pos: (usize, usize),
    #[serde(rename = "type")]
    pub kind: Option<String>,
}

impl Instance {
    pub fn parse(line: Line) -> Result<Self, String> {
        line.json("an OpenNRE instance")
    }

    /// None for the labels that mean no relation.
    pub fn relation(&self) -> Option<&str> {
        self.relation.as_deref().filter(|relation| {
            !["na", "other", "no_relation", "none", ""].contains(&relation.to_lowercase().as_str())
        })
    }
}

impl Argument {
    pub fn entity(&self) -> Result<&str, String> {
        let id = [&self.id, &self.name].into_iter().flatten().find(|id| !id.is_empty());
        checked_id(id.map_or("", String::as_str), "entity's id and name")
    }
}
