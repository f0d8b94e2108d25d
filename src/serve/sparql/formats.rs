//! Chooses the format of an answer.

use axum::http::HeaderMap;
use axum::http::header::ACCEPT;
use headers_accept::Accept;
use mediatype::MediaType;
use oxigraph::io::{JsonLdProfileSet, RdfFormat};
use oxigraph::sparql::results::QueryResultsFormat;
use serde::{Deserialize, Serialize};

/// The first of each is the default.
pub const TABLES: [(&str, QueryResultsFormat); 6] = [
    ("application/sparql-results+json", QueryResultsFormat::Json),
    ("application/sparql-results+xml", QueryResultsFormat::Xml),
    ("text/csv", QueryResultsFormat::Csv),
    ("text/tab-separated-values", QueryResultsFormat::Tsv),
    ("application/json", QueryResultsFormat::Json),
    ("application/xml", QueryResultsFormat::Xml),
];
pub const GRAPHS: [(&str, RdfFormat); 6] = [
    ("text/turtle", RdfFormat::Turtle),
    ("application/n-triples", RdfFormat::NTriples),
    ("application/rdf+xml", RdfFormat::RdfXml),
    ("application/ld+json", RdfFormat::JsonLd { profile: JsonLdProfileSet::empty() }),
    ("text/n3", RdfFormat::Turtle),
    ("text/plain", RdfFormat::NTriples),
];

/// The best place in each list. Which one counts is known once the query is parsed.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Wanted {
    pub table: Option<usize>,
    pub graph: Option<usize>,
    pub is_browser: bool,
}

impl Wanted {
    /// A header that cannot be parsed, such as Java's default one, counts as none.
    pub fn of(headers: &HeaderMap) -> Self {
        let lines: Vec<&str> =
            headers.get_all(ACCEPT).iter().filter_map(|value| value.to_str().ok()).collect();
        let accept = lines
            .join(",")
            .parse::<Accept>()
            .ok()
            .filter(|accept| accept.media_types().next().is_some());
        let Some(accept) = accept else {
            return Self { table: Some(0), graph: Some(0), is_browser: false };
        };
        let best = |names: &[&str]| {
            let spelled = names.iter().flat_map(|name| {
                ["", "; charset=utf-8", "; charset=UTF-8"].map(|end| format!("{name}{end}"))
            });
            let spelled: Vec<String> = spelled.collect();
            let offered: Vec<MediaType> =
                spelled.iter().filter_map(|name| MediaType::parse(name).ok()).collect();
            // Some clients name the charset, which is always this one.
            let plain = offered.iter().filter(|media_type| media_type.params.is_empty());
            let chosen = accept.negotiate(plain).or_else(|| accept.negotiate(&offered))?;
            names.iter().position(|name| *name == chosen.essence().to_string())
        };
        let [tables, graphs] = [TABLES.map(|(name, _)| name), GRAPHS.map(|(name, _)| name)];
        Self {
            table: best(&tables),
            graph: best(&graphs),
            is_browser: best(&[graphs[0], "text/html"]) == Some(1),
        }
    }
}

pub fn content_type(media_type: &str) -> String {
    if media_type.starts_with("text/") {
        format!("{media_type}; charset=utf-8")
    } else {
        media_type.into()
    }
}

pub fn not_acceptable<T>(offered: &[(&str, T)]) -> String {
    let names: Vec<&str> = offered.iter().map(|&(name, _)| name).collect();
    format!("this answer can be had as {}", names.join(", "))
}
