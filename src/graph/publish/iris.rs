//! Gives ids, facts and runs their IRIs.

use std::collections::BTreeMap;

use oxigraph::model::{Literal, NamedNode, Term};
use percent_encoding::{percent_decode_str, percent_encode_byte};
use xxhash_rust::xxh3::xxh3_128;

use super::vocabulary::STANDARD_PREFIXES;
use crate::ingest::corpus::PHRASE_PREFIX;
use crate::util::{NEW_PREFIX, literal_parts};

pub const DEFAULT_BASE: &str = "https://factmill.example/";
const XSD: &str = "http://www.w3.org/2001/XMLSchema#";
/// Schemes that have no `//`. A title such as `CSI:_Miami` parses as an IRI too, but is none.
const OPAQUE_SCHEMES: [&str; 6] = ["urn:", "tag:", "mailto:", "did:", "doi:", "info:"];

#[derive(Clone, Debug)]
pub struct Iris {
    base: String,
    /// The relations that the schema gives an IRI.
    declared: BTreeMap<String, String>,
    /// Where an outside store keeps the facts, if not in its default graph.
    pub update_graph: Option<NamedNode>,
}

impl Default for Iris {
    fn default() -> Self {
        Self { base: DEFAULT_BASE.into(), declared: BTreeMap::new(), update_graph: None }
    }
}

impl Iris {
    /// The `declared` IRIs must be valid.
    pub fn new(base: &str, declared: BTreeMap<String, String>) -> Result<Self, String> {
        match NamedNode::new(format!("{base}entity/x")) {
            Ok(_) if base.ends_with(['/', '#', ':']) => {
                Ok(Self { base: base.into(), declared, update_graph: None })
            }
            Ok(_) => Err(format!("the base {base} must end in /, # or :")),
            Err(error) => Err(format!("the base {base} is not an absolute IRI: {error}")),
        }
    }

    pub fn base(&self) -> &str {
        &self.base
    }

    pub fn declared(&self) -> &BTreeMap<String, String> {
        &self.declared
    }

    /// The prefixes that queries and exports use, each with its namespace.
    pub fn prefixes(&self) -> impl Iterator<Item = (&'static str, String)> {
        let prefixes = ["entity", "phrase", "new", "relation", "fact", "opinion", "author", "run"]
            .map(|kind| (kind, format!("{}{kind}/", self.base)));
        prefixes
            .into_iter()
            .chain(STANDARD_PREFIXES.map(|(prefix, namespace)| (prefix, namespace.into())))
    }

    pub fn entity(&self, id: &str) -> NamedNode {
        let marked = |prefix| id.strip_prefix(prefix).filter(|words| as_iri(words).is_none());
        match [PHRASE_PREFIX, NEW_PREFIX].map(marked) {
            [Some(words), _] => self.encode("phrase", words),
            [_, Some(name)] => self.encode("new", name),
            _ => self.encode("entity", id),
        }
    }

    /// A date or a number is a typed literal.
    pub fn object(&self, id: &str) -> Term {
        let typed = |(value, datatype)| {
            Literal::new_typed_literal(value, NamedNode::new_unchecked(format!("{XSD}{datatype}")))
        };
        literal_parts(id).map_or_else(|| self.entity(id).into(), |parts| typed(parts).into())
    }

    pub fn relation(&self, name: &str) -> NamedNode {
        self.declared
            .get(name)
            .map_or_else(|| self.encode("relation", name), NamedNode::new_unchecked)
    }

    /// The id that [`Iris::entity`] or [`Iris::relation`] was given. Takes an IRI, also in angle brackets or
    /// with a prefix, and gives any other text back.
    pub fn id_of(&self, text: &str) -> String {
        let text =
            text.strip_prefix('<').and_then(|inside| inside.strip_suffix('>')).unwrap_or(text);
        let expand = |(prefix, namespace): (&str, String)| {
            let local = text.strip_prefix(prefix)?.strip_prefix(':')?;
            // Such an id is its own short form.
            let is_id =
                [PHRASE_PREFIX, NEW_PREFIX, "author:"].iter().any(|start| text.starts_with(start));
            (!is_id).then(|| namespace + &local.replace('\\', ""))
        };
        let iri = self.prefixes().find_map(expand).unwrap_or(text.into());
        if let Some((relation, _)) = self.declared.iter().find(|(_, declared)| **declared == iri) {
            return relation.clone();
        }
        let kinds =
            [("entity/", ""), ("relation/", ""), ("phrase/", PHRASE_PREFIX), ("new/", NEW_PREFIX)];
        let decode = |(kind, prefix): (&str, &str)| {
            let local = iri.strip_prefix(&self.base)?.strip_prefix(kind)?;
            Some(format!("{prefix}{}", percent_decode_str(local).decode_utf8().ok()?))
        };
        kinds.into_iter().find_map(decode).unwrap_or(iri)
    }

    /// The same in every run, since it depends on the fact alone.
    pub fn fact(&self, triple: [&str; 3]) -> NamedNode {
        self.hashed("fact", &triple)
    }

    pub(super) fn hashed(&self, kind: &str, parts: &[&str]) -> NamedNode {
        NamedNode::new_unchecked(format!(
            "{}{kind}/{:032x}",
            self.base,
            xxh3_128(parts.join("\t").as_bytes())
        ))
    }

    pub fn run(&self, id: &str) -> NamedNode {
        self.encode("run", id)
    }

    fn encode(&self, kind: &str, id: &str) -> NamedNode {
        if let Some(iri) = as_iri(id) {
            return iri;
        }
        let mut iri = format!("{}{kind}/", self.base);
        // `.` and `..` would be resolved away as steps in a path.
        let only_dots = id.bytes().all(|byte| byte == b'.');
        for c in id.chars() {
            if c.is_alphanumeric() || "-_~(),'".contains(c) || c == '.' && !only_dots {
                iri.push(c);
            } else {
                iri.extend(c.encode_utf8(&mut [0; 4]).bytes().map(percent_encode_byte));
            }
        }
        NamedNode::new_unchecked(iri)
    }
}

/// The IRI that a text is, if it is one.
pub fn as_iri(text: &str) -> Option<NamedNode> {
    let has_authority = text.split_once(':').is_some_and(|(_, rest)| rest.starts_with("//"));
    let meant_as_iri =
        has_authority || OPAQUE_SCHEMES.iter().any(|scheme| text.starts_with(scheme));
    meant_as_iri.then(|| NamedNode::new(text).ok()).flatten()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_character_gives_a_valid_iri_that_decodes_back() {
        let iris = Iris::new(DEFAULT_BASE, BTreeMap::new()).unwrap();
        let all: Vec<char> = (char::MIN..=char::MAX).collect();
        for id in
            all.chunks(64).map(String::from_iter).chain([".".into(), "..".into(), "%41".into()])
        {
            let iri = NamedNode::new(iris.entity(&id).into_string()).expect("valid").into_string();
            let local = iri.strip_prefix("https://factmill.example/entity/").unwrap();
            assert_eq!(percent_decode_str(local).decode_utf8().unwrap(), id);
            assert_eq!(iris.id_of(&iri), id);
        }
    }

    #[test]
    fn iris_stay_and_titles_with_a_colon_do_not() {
        let iris = Iris::new("urn:kb:", BTreeMap::new()).unwrap();
        for id in ["http://dbpedia.org/resource/Zoë", "urn:isbn:123"] {
            assert_eq!(iris.entity(id).as_str(), id);
        }
        assert_eq!(iris.entity("CSI:_Miami").as_str(), "urn:kb:entity/CSI%3A_Miami");
        assert_eq!(iris.entity("http://a b").as_str(), "urn:kb:entity/http%3A%2F%2Fa%20b");
    }
}
