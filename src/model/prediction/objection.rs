//! Why a fact is held back although the text states it.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::dataset::align::{Label, Targets};
use crate::ingest::kb::Type;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Objection {
    MarkedWrong,
    Vetoed {
        rule: String,
    },
    WrongType {
        entity: String,
        allowed: Vec<Type>,
    },
    /// The relation has one object per subject, and the KB has others.
    KbDiffers {
        relation: String,
        subject: String,
        objects: Vec<String>,
    },
    /// Likewise, and the text gives another object at least as surely.
    Outranked {
        relation: String,
        subject: String,
        object: String,
    },
    /// Its relation excludes this fact about the same pair, which the KB has or the text gives too.
    Excluded {
        relation: String,
        subject: String,
        object: String,
        in_kb: bool,
    },
}

impl Objection {
    /// `names` are in the pair's order.
    pub(super) fn excluded_by(
        rival: Label,
        in_kb: bool,
        targets: &Targets,
        names: [&str; 2],
    ) -> Self {
        let [subject, object] = rival.arrange(names).map(String::from);
        Self::Excluded { relation: targets.of(rival).relation.clone(), subject, object, in_kb }
    }

    pub fn name(&self) -> &'static str {
        match self {
            Self::MarkedWrong => "marked_wrong",
            Self::Vetoed { .. } => "vetoed",
            Self::WrongType { .. } => "wrong_type",
            Self::KbDiffers { .. } => "kb_differs",
            Self::Outranked { .. } => "outranked",
            Self::Excluded { .. } => "excluded",
        }
    }
}

impl fmt::Display for Objection {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::MarkedWrong => write!(out, "a reviewer marked it wrong"),
            Self::Vetoed { rule } => write!(out, "the rule {rule} vetoes it"),
            Self::WrongType { entity, allowed } => {
                let allowed: Vec<&str> =
                    allowed.iter().map(|allowed_type| allowed_type.0.as_str()).collect();
                write!(out, "the schema wants {entity} to be {}", allowed.join(" or "))
            }
            Self::KbDiffers { relation, subject, objects } => {
                write!(
                    out,
                    "{relation} has one object per subject, and the KB gives {subject} {}",
                    objects.join(" and ")
                )
            }
            Self::Outranked { relation, subject, object } => {
                write!(
                    out,
                    "{relation} has one object per subject, and the text gives {subject} {object} at least as surely"
                )
            }
            Self::Excluded { relation, subject, object, in_kb } => {
                let source = if *in_kb { "the KB has" } else { "the text gives too" };
                write!(out, "it does not go with {relation}({subject}, {object}), which {source}")
            }
        }
    }
}
