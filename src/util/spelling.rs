//! The spellings that mean one entity, and the ids of dates and numbers.

use std::borrow::Cow;

use percent_encoding::percent_decode_str;
use unicode_normalization::{UnicodeNormalization, is_nfc};

pub const FREEBASE: &str = "http://rdf.freebase.com/ns/";
pub const WIKIDATA: &str = "http://www.wikidata.org/entity/";
/// Starts the id of a name that the KB lacks.
pub const NEW_PREFIX: &str = "new:";
const TYPE_MARK: &str = "\"^^xsd:";

/// An article of one language's Wikipedia.
#[derive(Clone, Debug, PartialEq)]
pub struct Article {
    pub language: String,
    pub title: String,
}

impl Article {
    /// Takes a title as a link may spell it. None if nothing is left of it. A section stays part of the
    /// title, since `Odo#Family` is about somebody else than `Odo`.
    pub fn titled(language: &str, title: &str) -> Option<Self> {
        let title = decoded(title.trim_end().trim_end_matches("#top").trim_end_matches('#'));
        if title.trim_start().starts_with('#') {
            return None;
        }
        let words: Vec<&str> = title
            .split(|c: char| c == '_' || c.is_whitespace())
            .filter(|word| !word.is_empty())
            .collect();
        let title = words.join("_");
        let (first, mut upper) =
            title.chars().next().map(|character| (character, character.to_uppercase()))?;
        let capital = if upper.len() == 1 { upper.next()? } else { first };
        let title = format!("{capital}{}", &title[first.len_utf8()..]).nfc().collect::<String>();
        (!title.contains(char::is_control)).then(|| Self { language: language.into(), title })
    }

    /// From a Wikipedia URL or a DBpedia IRI.
    pub fn at(url: &str) -> Option<Self> {
        let rest = ["https://", "http://", "//"]
            .into_iter()
            .find_map(|scheme| url.strip_prefix(scheme))?;
        let (host, path) = rest.split_once('/')?;
        let host = host.to_ascii_lowercase();
        let (prefix, title) =
            match (host.strip_suffix("wikipedia.org"), host.strip_suffix("dbpedia.org")) {
                (Some(prefix), _) => (
                    prefix,
                    path.strip_prefix("wiki/")
                        .map(without_parameters)
                        .or_else(|| title_parameter(path))?,
                ),
                (_, Some(prefix)) => {
                    (prefix, path.strip_prefix("resource/").or(path.strip_prefix("page/"))?)
                }
                _ => return None,
            };
        if !prefix.is_empty() && !prefix.ends_with('.') {
            return None;
        }
        let language =
            prefix.split('.').next().filter(|subdomain| !["", "www", "m"].contains(subdomain));
        Self::titled(language.unwrap_or("en"), title)
    }

    /// The article that a section is part of.
    pub fn whole(mut self) -> Self {
        if let Some((page, _)) = self.title.split_once('#') {
            self.title = page.trim_end_matches('_').into();
        }
        self
    }

    /// An English article goes by its title, and any other by its URL.
    pub fn id(self) -> String {
        let Self { language, title } = self;
        if language == "en" {
            title
        } else {
            format!(
                "https://{language}.wikipedia.org/wiki/{}",
                title.replace('%', "%25").replace('"', "%22")
            )
        }
    }
}

/// A title may end in a question mark, which not everyone encodes.
fn without_parameters(title: &str) -> &str {
    title
        .split_once('?')
        .filter(|(_, rest)| rest.contains('='))
        .map_or(title, |(before_query, _)| before_query)
}

fn title_parameter(path: &str) -> Option<&str> {
    let parameters =
        path.strip_prefix("w/index.php?").filter(|query| !query.contains("action="))?;
    parameters.split('&').find_map(|parameter| parameter.strip_prefix("title="))
}

fn decoded(text: &str) -> Cow<'_, str> {
    percent_decode_str(text).decode_utf8().unwrap_or(text.into())
}

/// What all spellings of an id have in common. Any IRI that is not Wikipedia's, DBpedia's, Wikidata's or
/// Freebase's stays as it is.
#[inline]
pub fn canonical(id: &str) -> Cow<'_, str> {
    if id.bytes().all(|byte| byte.is_ascii() && !matches!(byte, b' ' | b'%' | b'/' | b'"')) {
        id.into()
    } else {
        respelled(id)
    }
}

fn respelled(id: &str) -> Cow<'_, str> {
    let id: Cow<str> = if let Some((value, datatype)) = literal_parts(id) {
        // A height of 1204 is not the year 1204, which bare digits stand for.
        let could_be_year = value.len() == 4 && ("1000".."2100").contains(&value);
        if datatype == "integer" && could_be_year {
            format!("+{value}").into()
        } else {
            value.into()
        }
    } else if !id.contains("//") {
        decoded(id).replace(' ', "_").into()
    } else if let Some(article) = Article::at(id) {
        article.id().into()
    } else if let Some(machine_id) = id.strip_prefix(FREEBASE) {
        format!("/{}", machine_id.replace('.', "/")).into()
    } else {
        id.strip_prefix(WIKIDATA).unwrap_or(id).into()
    };
    if is_nfc(&id) { id } else { id.nfc().collect::<String>().into() }
}

/// An id for reading: an IRI by its last part, and spaces for underscores.
pub fn readable(id: &str) -> String {
    if let Some((value, _)) = literal_parts(id) {
        return value.into();
    }
    let id = canonical(id.strip_prefix(NEW_PREFIX).unwrap_or(id));
    match id.rsplit(['/', '#']).find(|part| !part.is_empty()) {
        Some(last) if id.contains("://") => decoded(last).replace('_', " "),
        _ => id.replace('_', " "),
    }
}

/// The id of a date or a number, such as `"1952"^^xsd:gYear`.
pub fn literal_id(value: &str, datatype: &str) -> String {
    format!("\"{value}{TYPE_MARK}{datatype}")
}

/// The value and the local name of its XSD type. A bare ISO date is a date too.
pub fn literal_parts(id: &str) -> Option<(&str, &str)> {
    let is_date =
        id.len() == 10 && id.as_bytes()[4] == b'-' && id.parse::<jiff::civil::Date>().is_ok();
    let typed = || {
        id.strip_prefix('"')?
            .rsplit_once(TYPE_MARK)
            .filter(|&(_, datatype)| datatype.bytes().all(|byte| byte.is_ascii_alphabetic()))
    };
    is_date.then_some((id, "date")).or_else(typed)
}
