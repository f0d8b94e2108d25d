//! What people call the entities and relations whose ids, such as Q1052 and P19, say nothing.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::index::Kb;
use crate::text::is_pronoun;
use crate::util::{EntityId, literal_parts, readable};

/// By id. One that reads well by itself is left out.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Labels {
    entities: BTreeMap<String, String>,
    relations: BTreeMap<String, String>,
}

impl Labels {
    /// With the KB's relations, and no entity yet.
    pub fn of_relations(kb: &Kb) -> Self {
        let mut by_label: BTreeMap<String, Vec<&String>> = BTreeMap::new();
        for relation in kb.relations() {
            if let Some(label) = relation_label(kb, relation) {
                by_label.entry(label).or_default().push(relation);
            }
        }
        let mut relations = BTreeMap::new();
        for (label, namesakes) in by_label {
            for &relation in &namesakes {
                let distinct = if namesakes.len() > 1 {
                    format!("{label} ({relation})")
                } else {
                    label.clone()
                };
                relations.insert(relation.clone(), distinct);
            }
        }
        Self { entities: BTreeMap::new(), relations }
    }

    /// `mention` is what some sentence calls the entity.
    pub fn add_entity(&mut self, kb: &Kb, id: &str, mention: Option<&str>) {
        if !self.entities.contains_key(id)
            && let Some(label) = entity_label(kb, id, mention)
        {
            self.entities.insert(id.into(), label.into());
        }
    }

    pub fn entity(&self, id: &str) -> Option<&str> {
        self.entities.get(id).map(String::as_str)
    }

    pub fn relation(&self, id: &str) -> Option<&str> {
        self.relations.get(id).map(String::as_str)
    }

    pub fn entity_or_id<'a>(&'a self, id: &'a str) -> &'a str {
        self.entity(id).unwrap_or(id)
    }

    pub fn relation_or_id<'a>(&'a self, id: &'a str) -> &'a str {
        self.relation(id).unwrap_or(id)
    }

    /// For where the user may need the id too, as in a setting.
    pub fn relation_with_id(&self, id: &str) -> String {
        match self.relation(id) {
            Some(label) if label.ends_with(&format!("({id})")) => label.into(),
            Some(label) => format!("{label} ({id})"),
            None => id.into(),
        }
    }

    /// None if its ids are all the names that it has.
    pub fn of_triple(
        &self,
        triple @ [relation, subject, object]: [&str; 3],
    ) -> Option<[String; 3]> {
        let labels = [self.relation(relation), self.entity(subject), self.entity(object)];
        (labels != [None; 3]).then(|| {
            [0, 1, 2].map(|part| labels[part].map_or_else(|| readable(triple[part]), String::from))
        })
    }

    /// Such as `place of birth(Ada Venn, Tarn) [P19 Q7 Q8]`, with the ids as `explain` takes them.
    pub fn fact(&self, triple @ [relation, subject, object]: [&str; 3]) -> String {
        match self.of_triple(triple) {
            Some([relation, subject, object]) => {
                format!("{relation}({subject}, {object}) [{}]", triple.join(" "))
            }
            None => format!("{relation}({subject}, {object})"),
        }
    }
}

/// What to call an entity in a sentence.
pub fn entity_name(kb: &Kb, id: &str, mention: Option<&str>) -> String {
    entity_label(kb, id, mention).map_or_else(|| readable(id), String::from)
}

pub fn relation_name(kb: &Kb, id: &str) -> String {
    relation_label(kb, id).unwrap_or_else(|| readable(id))
}

/// None if the id is the best name, as `Titanic_(1997_film)` is beside "Titanic".
fn entity_label<'a>(kb: &'a Kb, id: &str, mention: Option<&'a str>) -> Option<&'a str> {
    let (labels, aliases) = kb.labels_and_aliases(EntityId::of(id));
    if !is_code(id) {
        let [label] = labels else { return None };
        return (!readable(id).to_lowercase().contains(&label.to_lowercase())).then_some(label);
    }
    let mention = mention.filter(|mention| !is_pronoun(mention) && !mention.is_empty());
    let mentioned = labels.iter().find(|label| Some(&***label) == mention);
    let label = mentioned.or(labels.first()).map(|label| &**label);
    label
        .or(mention)
        .or(aliases.first().map(|alias| &**alias))
        .filter(|label| *label != readable(id))
}

/// Such as `Q42`, `/m/02mjmr`, `MESH:D007674` or `5743`.
fn is_code(id: &str) -> bool {
    let last = id.rsplit(['/', ':', '#', '.']).next().unwrap_or(id);
    let digits = last.trim_start_matches(|c: char| c.is_ascii_alphabetic());
    let is_machine_id = last.len() < id.len() && last.starts_with('0');
    let is_numbered = !digits.is_empty()
        && last.len() - digits.len() <= 4
        && digits.trim_start_matches('_').bytes().all(|byte| byte.is_ascii_digit());
    literal_parts(id).is_none() && (is_machine_id || is_numbered)
}

fn relation_label(kb: &Kb, id: &str) -> Option<String> {
    // Freebase's paths end in a name.
    let of_path = || Some(id.strip_prefix('/')?.rsplit('/').next()?.replace('_', " "));
    let of_iri = || (id.contains("://") && !is_code(id)).then(|| readable(id));
    kb.relation_label(id).map(String::from).or_else(of_path).or_else(of_iri)
}
