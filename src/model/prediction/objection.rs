//! Why a fact is held back although the text states it.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::dataset::align::{Label, Targets};
use crate::ingest::kb::{Labels, Type};
use crate::text::Period;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Objection {
    MarkedWrong,
    /// Reviewers disagree.
    Disputed,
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

    /// The KB's object is taken to be today's, so it is no rival of one that is over.
    pub fn holds_in(&self, period: Option<&Period>) -> bool {
        !(matches!(self, Self::KbDiffers { .. }) && period.is_some_and(|period| period.ended))
    }

    /// The ids of the entities that it names.
    pub fn entities(&self) -> Vec<&String> {
        match self {
            Self::MarkedWrong | Self::Disputed | Self::Vetoed { .. } => Vec::new(),
            Self::WrongType { entity, .. } => vec![entity],
            Self::KbDiffers { subject, objects, .. } => objects.iter().chain([subject]).collect(),
            Self::Outranked { subject, object, .. } | Self::Excluded { subject, object, .. } => {
                vec![subject, object]
            }
        }
    }

    pub fn name(&self) -> &'static str {
        match self {
            Self::MarkedWrong => "marked_wrong",
            Self::Disputed => "disputed",
            Self::Vetoed { .. } => "vetoed",
            Self::WrongType { .. } => "wrong_type",
            Self::KbDiffers { .. } => "kb_differs",
            Self::Outranked { .. } => "outranked",
            Self::Excluded { .. } => "excluded",
        }
    }
}

impl Objection {
    /// To follow "because".
    pub fn in_words(&self, labels: &Labels) -> String {
        let name = |id: &String| labels.entity_or_id(id).to_owned();
        match self {
            Self::MarkedWrong => "a reviewer marked it wrong".into(),
            Self::Disputed => "the reviewers disagree on it".into(),
            Self::Vetoed { rule } => format!("the rule {rule} vetoes it"),
            Self::WrongType { entity, allowed } => {
                let allowed: Vec<&str> =
                    allowed.iter().map(|allowed_type| allowed_type.0.as_str()).collect();
                format!("the schema wants {} to be {}", name(entity), allowed.join(" or "))
            }
            Self::KbDiffers { relation, subject, objects } => format!(
                "{} has one object per subject, and the KB gives {} {}",
                labels.relation_or_id(relation),
                name(subject),
                Vec::from_iter(objects.iter().map(name)).join(" and ")
            ),
            Self::Outranked { relation, subject, object } => format!(
                "{} has one object per subject, and the text gives {} {} at least as surely",
                labels.relation_or_id(relation),
                name(subject),
                name(object)
            ),
            Self::Excluded { relation, subject, object, in_kb } => {
                let source = if *in_kb { "the KB has" } else { "the text gives too" };
                format!(
                    "it does not go with {}, which {source}",
                    labels.fact([relation, subject, object])
                )
            }
        }
    }
}

impl fmt::Display for Objection {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.in_words(&Labels::default()))
    }
}
