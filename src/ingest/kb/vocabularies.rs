//! What the predicates of RDF, DBpedia, Wikidata and Freebase mean.

use oxigraph::model::{Literal, NamedOrBlankNode, Quad, Term};

use super::statements::{ALIAS, KEY, NAME, REDIRECT, SAME, TITLE, TYPE, freebase_path, reserved};
use super::{KbSettings, Statements};
use crate::ingest::input::checked_id;
use crate::text::{date_id, number_id};
use crate::util::{Article, FREEBASE, WIKIDATA, literal_parts};

const TRUTHY: &str = "http://www.wikidata.org/prop/direct/";
const FREEBASE_KEY: &str = "http://rdf.freebase.com/key/wikipedia.";
const ALIASES: [&str; 2] = [
    "http://www.w3.org/2004/02/skos/core#altLabel",
    "http://rdf.freebase.com/ns/common.topic.alias",
];
const NAMES: [&str; 4] = [
    "http://www.w3.org/2004/02/skos/core#prefLabel",
    "http://schema.org/name",
    "http://xmlns.com/foaf/0.1/name",
    "http://rdf.freebase.com/ns/type.object.name",
];
/// The predicates that start like this tell of a schema, a page or a dump, and not of the world.
const BOOKKEEPING: [&str; 15] = [
    "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "http://www.w3.org/2000/01/rdf-schema#",
    "http://www.w3.org/2002/07/owl#",
    "http://www.w3.org/ns/prov#",
    "http://wikiba.se/",
    "http://www.wikidata.org/",
    "http://dbpedia.org/ontology/wikiPage",
    "http://dbpedia.org/property/wikiPage",
    "http://rdf.freebase.com/key/",
    "http://rdf.freebase.com/ns/type.",
    "http://rdf.freebase.com/ns/common.",
    "http://rdf.freebase.com/ns/freebase.",
    "http://rdf.freebase.com/ns/dataworld.",
    "http://rdf.freebase.com/ns/kg.",
    "http://xmlns.com/foaf/0.1/isPrimaryTopicOf",
];
const NUMBERS: [&str; 8] = [
    "integer",
    "decimal",
    "double",
    "float",
    "int",
    "long",
    "nonNegativeInteger",
    "positiveInteger",
];

/// The properties of Wikidata whose numbers count things. Its truthy dump gives no units, so other
/// amounts could be metres or centimetres.
#[rustfmt::skip]
const COUNTS: &[&str] = &[
    "P1082", "P1083", "P1086", "P1098", "P1101", "P1104", "P1113", "P1114", "P1120", "P1128", "P1132", "P1342", "P1350",
    "P1351", "P1971", "P2124", "P2196", "P2437",
];

#[derive(Clone)]
pub(super) enum Meaning {
    Nothing,
    Describes(&'static str),
    /// Freebase's list of a type's instances.
    HasInstance,
    /// An article is about its object.
    About,
    /// A key in this namespace of Freebase's, or in the one that it starts with.
    Key(&'static str),
    AnyKey,
    /// With whether it gives a type too.
    Fact(Option<String>, bool),
}

impl Meaning {
    pub fn of(predicate: &str, settings: &KbSettings) -> Self {
        let key_namespace = predicate
            .strip_prefix(FREEBASE_KEY)
            .and_then(|key| key.strip_prefix(&settings.language));
        match (predicate, predicate.strip_prefix(FREEBASE), key_namespace) {
            (.., Some("")) => Self::Key(KEY),
            (.., Some("_title")) => Self::Key(TITLE),
            (_, Some("type.object.key"), _) => Self::AnyKey,
            (_, Some("type.object.type"), _) => Self::Describes(TYPE),
            (_, Some("type.type.instance"), _) => Self::HasInstance,
            ("http://schema.org/about", ..) => Self::About,
            ("http://dbpedia.org/ontology/wikiPageRedirects", ..) => Self::Describes(REDIRECT),
            _ if NAMES.contains(&predicate) => Self::Describes(NAME),
            _ if ALIASES.contains(&predicate) => Self::Describes(ALIAS),
            _ if !predicate.starts_with(TRUTHY)
                && BOOKKEEPING.iter().any(|prefix| predicate.starts_with(prefix)) =>
            {
                reserved(predicate).map_or(Self::Nothing, Self::Describes)
            }
            (_, dotted, _) => {
                let relation = Some(dotted.map_or(predicate.into(), freebase_path))
                    .filter(|relation| settings.relations.needs(relation));
                match (relation, predicate.strip_prefix(TRUTHY) == Some("P31")) {
                    (_, true) if settings.relations.is_all() => Self::Fact(None, true),
                    (relation, true) => Self::Fact(relation, true),
                    (None, false) => Self::Nothing,
                    (relation, false) => Self::Fact(relation, false),
                }
            }
        }
    }

    /// Blank nodes and free text are no entities, and are passed over.
    pub fn add(&self, quad: &Quad, language: &str, found: &mut Statements) -> Result<(), String> {
        let NamedOrBlankNode::NamedNode(subject) = &quad.subject else { return Ok(()) };
        let subject = checked_id(subject.as_str(), "subject")?;
        let is_wikidata = subject.starts_with(WIKIDATA);
        let is_bookkeeping = subject.contains("//www.wikidata.org/")
            && (!is_wikidata || subject[WIKIDATA.len()..].contains('/'))
            || subject.starts_with("http://wikiba.se/");
        let is_article = subject.starts_with("https://")
            && subject.contains(".org/")
            && subject.split('/').nth(2).is_some_and(|host| host.contains("wiki"));
        match (self, &quad.object) {
            _ if is_bookkeeping => {}
            (Self::About, Term::NamedNode(object)) => {
                let article = Article::at(subject).filter(|article| article.language == language);
                article
                    .into_iter()
                    .for_each(|article| found.push([TITLE, object.as_str(), &article.id()]));
            }
            // Wikidata's RDF also describes each sitelink.
            (Self::Describes(TYPE | NAME), _) | (Self::Fact(..), _)
                if is_article && is_about_a_page(quad) => {}
            (&Self::Describes(kind @ (NAME | ALIAS)), Term::Literal(name)) => {
                let is_wanted = name
                    .language()
                    .is_none_or(|tag| tag == "mul" || tag.split('-').next() == Some(language));
                if is_wanted && let Ok(name) = checked_id(name.value(), "") {
                    found.push([kind, subject, name]);
                }
            }
            (Self::Describes(TYPE), Term::NamedNode(class))
                if class.as_str().starts_with("http://wikiba.se/")
                    || class.as_str().contains("/prop/novalue/") => {}
            // Wikidata says in this way that an item was merged into another.
            (Self::Describes(SAME), Term::NamedNode(object))
                if is_wikidata && object.as_str().starts_with(WIKIDATA) =>
            {
                found.push([REDIRECT, subject, checked_id(object.as_str(), "object")?])
            }
            (&Self::Describes(relation @ (TYPE | SAME | REDIRECT)), Term::NamedNode(object)) => {
                found.push([relation, subject, checked_id(object.as_str(), "object")?]);
            }
            (Self::HasInstance, Term::NamedNode(object)) => {
                found.push([TYPE, checked_id(object.as_str(), "object")?, subject])
            }
            (Self::Key(kind), Term::Literal(key)) => {
                add_key(kind, key.value(), subject, language, found)
            }
            (Self::AnyKey, Term::Literal(key)) => {
                match key
                    .value()
                    .strip_prefix("/wikipedia/")
                    .and_then(|path| path.strip_prefix(language)?.split_once('/'))
                {
                    Some(("", key)) => add_key(KEY, key, subject, language, found),
                    Some(("_title", key)) => add_key(TITLE, key, subject, language, found),
                    _ => {}
                }
            }
            (Self::Fact(relation, is_type), object) => {
                let object = match object {
                    Term::NamedNode(node)
                        if !is_wikidata || node.as_str().starts_with(WIKIDATA) =>
                    {
                        Some(node.as_str().into())
                    }
                    Term::Literal(literal) => value_id(literal, quad.predicate.as_str()),
                    _ => None,
                };
                let Some(object) = object else { return Ok(()) };
                for relation in relation.as_deref().into_iter().chain(is_type.then_some(TYPE)) {
                    found.push([
                        checked_id(relation, "relation")?,
                        subject,
                        checked_id(&object, "object")?,
                    ]);
                }
            }
            _ => {}
        }
        Ok(())
    }
}

fn is_about_a_page(quad: &Quad) -> bool {
    let is_class = matches!(&quad.object, Term::NamedNode(node) if node.as_str() == "http://schema.org/Article");
    is_class
        || ["name", "isPartOf", "inLanguage"].iter().any(|property| {
            quad.predicate.as_str().strip_prefix("http://schema.org/") == Some(property)
        })
}

/// A key spells each other character as `$` and four hexadecimal digits of UTF-16.
fn add_key(kind: &str, key: &str, entity: &str, language: &str, found: &mut Statements) {
    let mut units = Vec::new();
    for (place, piece) in key.split('$').enumerate() {
        let unit = match piece.get(..4) {
            Some(digits) if place > 0 => u16::from_str_radix(digits, 16).ok(),
            _ => None,
        };
        units.extend(unit.or((place > 0).then_some(u16::from(b'$'))));
        units.extend(piece[if unit.is_some() { 4 } else { 0 }..].encode_utf16());
    }
    let article =
        String::from_utf16(&units).ok().and_then(|title| Article::titled(language, &title));
    let Some(title) = article.map(Article::id).filter(|id| checked_id(id, "").is_ok()) else {
        return;
    };
    found.push(if kind == TITLE { [TITLE, entity, &title] } else { [KEY, &title, entity] });
}

fn value_id(literal: &Literal, predicate: &str) -> Option<String> {
    let (value, datatype) = (literal.value(), literal.datatype().as_str().rsplit('#').next()?);
    let wikidata_property = predicate.strip_prefix(TRUTHY);
    let is_bare_date = literal_parts(value) == Some((value, "date"));
    if ["date", "dateTime", "gYear", "gYearMonth"].contains(&datatype) || is_bare_date {
        let [year, month, day] = date_parts(value);
        // Wikidata's RDF gives a month, a year, a decade or a century as its first day.
        let is_padded = wikidata_property.is_some() && day == Some(1);
        return match (datatype, month) {
            (_, Some(1)) if is_padded && (year? % 10 == 0 || year? % 100 == 1) => None,
            (_, Some(1)) if is_padded => date_id(year?, None, None),
            ("gYear", _) => date_id(year?, None, None),
            _ if is_padded || datatype == "gYearMonth" => date_id(year?, month, None),
            _ => date_id(year?, month, day),
        };
    }
    // Freebase gives its numbers no type, and all its texts a language. A code may start with a zero.
    let is_code = value.starts_with('0') && value.len() > 1 && !value.starts_with("0.");
    let is_untyped = predicate.starts_with(FREEBASE) && datatype == "string" && !is_code;
    if !NUMBERS.contains(&datatype) && !is_untyped
        || wikidata_property.is_some_and(|property| !COUNTS.contains(&property))
    {
        return None;
    }
    number_id(value, 0).or_else(|| number_id(&value.parse::<f64>().ok()?.to_string(), 0))
}

/// A year before the era gives none.
pub(super) fn date_parts(value: &str) -> [Option<u32>; 3] {
    let mut parts = value
        .trim_start_matches('+')
        .split(['-', 'T', 'Z', '+'])
        .map(|part| part.parse().ok().filter(|&number| number > 0));
    [(); 3].map(|()| parts.next().flatten())
}
