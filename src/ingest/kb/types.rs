//! The types that rules and a schema can ask of an entity.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Kb, Role};
use crate::text::{Shape, is_plural, structure, tokens};
use crate::util::EntityId;

/// A type that a corpus gives its mentions (`PER`) or a KB its entities (`Person`), a part that the entity plays in the KB
/// (`born_in.subject`), or the look of the mention.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Type(pub String);

/// A mention whose type is in question.
#[derive(Clone, Copy)]
pub struct Typed<'a> {
    pub text: &'a str,
    /// Empty if the corpus gives none.
    pub kind: &'a str,
    pub entity: &'a str,
    /// The other entity of its pair. Their facts together tell nothing of its type.
    pub partner: &'a str,
}

impl<'a> Typed<'a> {
    /// The corpus's type, or else the look.
    pub fn type_name(&self) -> &'a str {
        if self.kind.is_empty() { self.look() } else { self.kind }
    }

    fn look(self) -> &'static str {
        match tokens(self.text).map(|token| token.shape).find(|&shape| shape != Shape::Mark) {
            _ if self.text.contains(char::is_uppercase) => "name",
            Some(Shape::Number) => "number",
            _ => "common",
        }
    }
}

impl Type {
    pub fn is_built_in(&self) -> bool {
        ["name", "number", "common", "plural", "untyped"].contains(&self.0.as_str())
            || structure::Role::named(&self.0).is_some()
    }

    /// The relation, and whether its object is meant.
    pub fn role(&self) -> Option<(&str, bool)> {
        let (relation, place) = self.0.rsplit_once('.')?;
        matches!(place, "subject" | "object").then_some((relation, place == "object"))
    }

    /// Whether it is one of the KB's types, by its whole id or the last part of that.
    pub fn is_named(&self, id: &str) -> bool {
        id == self.0
            || id
                .rsplit(['/', '#'])
                .next()
                .is_some_and(|last_part| last_part.eq_ignore_ascii_case(&self.0))
    }

    /// None if nothing is known either way.
    pub fn fits(&self, mention: Typed, kb: &Kb) -> Option<bool> {
        if self.0.eq_ignore_ascii_case(mention.kind) {
            return Some(true);
        }
        let classes = kb.node(EntityId::of(mention.entity)).types;
        let is_it = |name: &str| self.is_named(name);
        if classes.iter().any(|&class| is_it(kb.type_name(class))) {
            return Some(true);
        }
        match (self.0.as_str(), self.role()) {
            ("name" | "number" | "common", _) => Some(mention.look() == self.0),
            ("untyped", _) => Some(mention.kind.is_empty()),
            ("plural", _) => Some(tokens(mention.text).last().is_some_and(|last| {
                let is_alone = last.start == 0;
                (last.shape == Shape::Lower || is_alone) && is_plural(last.text(mention.text))
            })),
            (_, Some((relation, is_object))) => {
                let role = Role { relation: kb.relation_id(relation)?, is_object };
                let node = kb.node(EntityId::of(mention.entity));
                let partner = EntityId::of(mention.partner);
                let has_other_facts = node.edges.len() > node.edges_to(partner).len();
                has_other_facts.then(|| node.plays_without(role, partner))
            }
            _ => (!mention.kind.is_empty() || !classes.is_empty() && kb.has_type(is_it))
                .then_some(false),
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.0)
    }
}
