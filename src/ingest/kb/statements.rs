//! Triples as text: what every KB format is read into.

use serde::{Deserialize, Serialize};

use crate::util::FREEBASE;

/// These relations describe an entity, and are no facts to learn.
pub const TYPE: &str = "rdf:type";
pub const NAME: &str = "rdfs:label";
pub const ALIAS: &str = "skos:altLabel";
pub const SAME: &str = "owl:sameAs";
/// The subject is another name of the object's.
pub const REDIRECT: &str = "fm:redirect";
/// The same, unless the subject is some entity's title.
pub const KEY: &str = "fm:key";
/// The object is the subject's Wikipedia article.
pub const TITLE: &str = "fm:title";

/// The subject is a relation. Only an assembled KB has these.
pub const RELATION_LABEL: &str = "fm:relationLabel";

/// The reserved relation that a name stands for, if any.
pub fn reserved(relation: &str) -> Option<&'static str> {
    match relation {
        TYPE | "http://www.w3.org/1999/02/22-rdf-syntax-ns#type" => Some(TYPE),
        NAME | "http://www.w3.org/2000/01/rdf-schema#label" => Some(NAME),
        ALIAS | "http://www.w3.org/2004/02/skos/core#altLabel" => Some(ALIAS),
        SAME | "http://www.w3.org/2002/07/owl#sameAs" => Some(SAME),
        _ => [REDIRECT, KEY, TITLE].into_iter().find(|kind| *kind == relation),
    }
}

/// Lines of relation, subject and object, with tabs between them.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Facts(String);

impl Facts {
    pub fn push(&mut self, [relation, subject, object]: [&str; 3]) {
        self.0.extend([relation, "\t", subject, "\t", object, "\n"]);
    }

    pub fn facts(&self) -> impl Iterator<Item = [&str; 3]> + Clone {
        self.0.lines().map(|line| {
            let mut ids = line.split('\t');
            [(); 3].map(|()| ids.next().expect("three ids were written"))
        })
    }
}

/// What a part of a file gave.
#[derive(Default)]
pub struct Statements {
    pub facts: Facts,
    /// Those of the reserved relations. A dump has them for all entities, so they wait on disk.
    pub descriptions: Facts,
    /// Whether the facts are factmill's own output.
    pub is_export: bool,
}

impl Statements {
    pub fn push(&mut self, [relation, subject, object]: [&str; 3]) {
        match reserved(relation) {
            Some(relation) => self.descriptions.push([relation, subject, object]),
            None => self.facts.push([relation, subject, object]),
        }
    }
}

/// Which relations are read, and under which names. Empty means all, as they are.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Choice(Vec<Chosen>);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Chosen {
    source: String,
    name: Option<String>,
}

impl Choice {
    /// `source` is a relation's name, its IRI, or the last part of that.
    pub fn add(&mut self, source: &str, name: Option<&str>) {
        let dotted = source.strip_prefix(FREEBASE).map(freebase_path);
        self.0
            .push(Chosen { source: dotted.unwrap_or(source.into()), name: name.map(String::from) });
    }

    pub fn is_all(&self) -> bool {
        self.0.is_empty()
    }

    /// The name that a relation gets, if it is chosen.
    pub fn name<'a>(&'a self, relation: &'a str) -> Option<&'a str> {
        let chosen = self.0.iter().find(|chosen| is_meant(&chosen.source, relation));
        chosen
            .map(|chosen| chosen.name.as_deref().unwrap_or(relation))
            .or(self.is_all().then_some(relation))
    }

    /// Whether it is chosen, or is a half of a chosen path through a mediator.
    pub fn needs(&self, relation: &str) -> bool {
        let is_half = |source: &str| {
            source.starts_with('/')
                && source.split_once("./").is_some_and(|(first, second)| {
                    relation == first || relation.strip_prefix('/') == Some(second)
                })
        };
        self.is_all()
            || self
                .0
                .iter()
                .any(|chosen| is_meant(&chosen.source, relation) || is_half(&chosen.source))
    }

    pub fn has_any_starting(&self, prefix: &str) -> bool {
        self.0.iter().any(|chosen| chosen.source.starts_with(prefix))
    }

    /// The chosen sources that none of these relations is.
    pub fn missing<'a>(&self, relations: impl Iterator<Item = &'a str> + Clone) -> Vec<&str> {
        let sources = self.0.iter().map(|chosen| chosen.source.as_str());
        sources
            .filter(|source| !relations.clone().any(|relation| is_meant(source, relation)))
            .collect()
    }
}

fn is_meant(source: &str, relation: &str) -> bool {
    let ends_with = |whole: &str, end: &str| {
        whole
            .strip_suffix(end)
            .is_some_and(|rest| rest.contains("://") && rest.ends_with(['/', '#']))
    };
    let is_dotted =
        || relation.strip_prefix('/').is_some_and(|path| path.split('/').eq(source.split('.')));
    source == relation || ends_with(relation, source) || ends_with(source, relation) || is_dotted()
}

/// Freebase's own spelling of `people.person.spouse_s`.
pub(super) fn freebase_path(dotted: &str) -> String {
    format!("/{}", dotted.replace('.', "/"))
}
