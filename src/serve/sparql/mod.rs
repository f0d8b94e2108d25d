//! The SPARQL 1.1 Protocol.
//!
//! Queries run in processes of their own. Some cannot be cancelled from within, such as a product
//! of `VALUES`, and only a process can be stopped, or held to a limit of memory, whatever it does.

mod description;
mod formats;
mod messages;
mod pool;
mod process;
mod worker;

use std::sync::Arc;

use axum::body::Bytes;
use axum::extract::{RawQuery, State};
use axum::http::header::{CONTENT_TYPE, HOST, VARY};
use axum::http::{HeaderMap, Method, StatusCode};
use axum::response::{IntoResponse, Redirect, Response};

use super::{Refusal, Site};
use crate::graph::query::QueryError;
use formats::Wanted;
use messages::{Reply, SparqlQuery};

pub use pool::Pool;
pub use worker::answer_queries;

pub(super) async fn endpoint(
    State(site): State<Arc<Site>>,
    method: Method,
    headers: HeaderMap,
    RawQuery(parameters): RawQuery,
    body: Bytes,
) -> Result<Response, Refusal> {
    let mut fields = decode(parameters.unwrap_or_default().as_bytes())?;
    if method == Method::POST {
        fields.extend(posted(&headers, body)?);
    }
    let all = |name: &str| {
        fields
            .iter()
            .filter(|(field, _)| field == name)
            .map(|(_, value)| value.clone())
            .collect::<Vec<_>>()
    };
    let wanted = Wanted::of(&headers);
    let text = match &all("query")[..] {
        _ if !all("update").is_empty() => {
            return Err(Refusal::new(StatusCode::FORBIDDEN, QueryError::Update));
        }
        [only] => only.clone(),
        [] if method != Method::POST && wanted.is_browser => {
            return Ok(Redirect::to("query").into_response());
        }
        [] if method != Method::POST && fields.is_empty() => {
            let host = headers.get(HOST).and_then(|value| value.to_str().ok()).unwrap_or_default();
            return description::describe(host, &wanted).map(respond);
        }
        _ => return Err(Refusal::new(StatusCode::BAD_REQUEST, "give exactly one parameter query")),
    };
    let question = SparqlQuery {
        text,
        default_graphs: all("default-graph-uri"),
        named_graphs: all("named-graph-uri"),
        wanted,
    };
    let snapshot = site.current.snapshot().await;
    let run = [("factmill-run", snapshot.catalogue.run.manifest.number.to_string())];
    Ok((run, respond(snapshot.pool.ask(question).await)).into_response())
}

fn respond(reply: Reply) -> Response {
    let status = StatusCode::from_u16(reply.status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
    (status, [(CONTENT_TYPE, reply.content_type), (VARY, "Accept".into())], reply.body)
        .into_response()
}

fn posted(headers: &HeaderMap, body: Bytes) -> Result<Vec<(String, String)>, Refusal> {
    let content_type =
        headers.get(CONTENT_TYPE).and_then(|value| value.to_str().ok()).unwrap_or_default();
    let text = || String::from_utf8(body.to_vec()).map_err(|_| not_utf8());
    match content_type.split(';').next().unwrap_or_default().trim().to_ascii_lowercase().as_str() {
        "application/x-www-form-urlencoded" => decode(&body),
        "application/sparql-query" => Ok(vec![("query".into(), text()?)]),
        "application/sparql-update" => Ok(vec![("update".into(), text()?)]),
        _ => Err(Refusal::new(
            StatusCode::UNSUPPORTED_MEDIA_TYPE,
            "post a query as application/sparql-query, or as application/x-www-form-urlencoded",
        )),
    }
}

/// A query in another encoding would quietly ask about other entities.
fn decode(form: &[u8]) -> Result<Vec<(String, String)>, Refusal> {
    percent_encoding::percent_decode(form).decode_utf8().map_err(|_| not_utf8())?;
    Ok(form_urlencoded::parse(form).into_owned().collect())
}

fn not_utf8() -> Refusal {
    Refusal::new(StatusCode::BAD_REQUEST, "the request is not UTF-8")
}
