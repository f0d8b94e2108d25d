//! The query editor's page, and the names for its results.

use std::collections::BTreeMap;
use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use minijinja::value::Serde;
use minijinja::{Value, context};
use serde::Serialize;

use super::catalogue::Catalogue;
use super::visit::Visit;
use crate::serve::{Refusal, Site};
use crate::util::readable;

/// The editor's examples are the manual's, which tests run.
const QUERIES: &str = include_str!("../../../docs/queries.md");

pub(super) fn page(visit: &Visit) -> Result<Value, Refusal> {
    let example = |section: &str| {
        let text = section.split_once("```sparql\n")?.1.split_once("```")?.0;
        Some(context!(title => section.lines().next(), text))
    };
    Ok(context!(
        examples => QUERIES.split("\n## ").filter_map(example).collect::<Vec<_>>(),
        prefixes => Serde(visit.catalogue.run.iris.prefixes().collect::<Vec<_>>()),
    ))
}

#[derive(Serialize)]
pub(super) struct Named {
    name: String,
    page: String,
}

/// Those of some IRIs that have a page.
pub(super) async fn names(
    State(site): State<Arc<Site>>,
    Json(iris): Json<Vec<String>>,
) -> Result<Json<BTreeMap<String, Named>>, Refusal> {
    let snapshot = site.current.snapshot().await;
    let find = move || {
        let named = |iri: String| named(&snapshot.catalogue, &iri).map(|named| (iri, named));
        Json(iris.into_iter().filter_map(named).collect())
    };
    tokio::task::spawn_blocking(find).await.map_err(Refusal::internal)
}

fn named(catalogue: &Catalogue, iri: &str) -> Option<Named> {
    let id = catalogue.run.iris.id_of(iri);
    let in_url = |id: &str| String::from_iter(form_urlencoded::byte_serialize(id.as_bytes()));
    if catalogue.has_relation(&id) && catalogue.run.iris.relation(&id).as_str() == iri {
        let name = catalogue.labels.relation(&id).map_or_else(|| readable(&id), String::from);
        return Some(Named { name, page: format!("relation?name={}", in_url(&id)) });
    }
    let id = &catalogue.search_index().with_id(&id)?.id;
    Some(Named { name: catalogue.entity_name(id), page: format!("entity?id={}", in_url(id)) })
}
