//! The pages. Each is made on the server from one snapshot; scripts only add the keys and the editor.

mod catalogue;
mod names;
mod neighbours;
mod pages;
mod renderer;
mod review;
mod verdict_cache;
mod visit;

use std::collections::HashMap;
use std::sync::Arc;

use axum::Router;
use axum::extract::{Query, State};
use axum::http::StatusCode;
use axum::http::header::{CONTENT_SECURITY_POLICY, CONTENT_TYPE};
use axum::response::{Html, IntoResponse, Response};
use axum::routing::{MethodRouter, get, post};
use minijinja::value::Serde;
use minijinja::{Value, context};

use super::{Refusal, Site};
use crate::evaluate::review::EffectiveVerdicts;
use crate::graph::report::Report;

pub use catalogue::Catalogue;
pub use renderer::Browser;
pub use visit::Visit;

const SCRIPT: &str =
    concat!(include_str!("templates/review.js"), include_str!("templates/query.js"));

type Page = fn(&Visit) -> Result<Value, Refusal>;

pub(super) fn routes() -> Router<Arc<Site>> {
    let style = |State(site): State<Arc<Site>>| async move {
        ([(CONTENT_TYPE, "text/css; charset=utf-8")], site.browser.render("site.css", context!()))
    };
    Router::new()
        .route("/", page("home.html", pages::home))
        .route("/search", page("search.html", pages::search))
        .route("/entity", page("entity.html", pages::entity))
        .route("/relation", page("relation_facts.html", pages::relation))
        .route("/fact", page("fact.html", pages::fact))
        .route("/changes", page("changes.html", pages::changes))
        .route("/query", page("query.html", pages::query))
        .route("/review", page("review.html", review::next))
        .route("/verdicts", post(review::record))
        .route("/report", get(report))
        .route("/site.css", get(style))
        .route("/site.js", get(([(CONTENT_TYPE, "text/javascript; charset=utf-8")], SCRIPT)))
        .fallback(|| async { Refusal::new(StatusCode::NOT_FOUND, "there is no such page") })
}

/// Pages read files and search, so they are made off the threads that handle connections.
async fn visit(
    site: Arc<Site>,
    parameters: HashMap<String, String>,
    make: impl FnOnce(&Site, &Visit) -> Response + Send + 'static,
) -> Result<Response, Refusal> {
    let snapshot = site.current.snapshot().await;
    let made = tokio::task::spawn_blocking(move || {
        let (catalogue, log) =
            (&snapshot.catalogue, site.browser.verdicts.read(&site.options.verdicts)?);
        let effective = EffectiveVerdicts::of(&log, catalogue.reviewable.mirrors.clone());
        Ok(make(&site, &Visit { catalogue, effective, parameters }))
    });
    made.await.map_err(|error| Refusal::new(StatusCode::INTERNAL_SERVER_ERROR, error))?
}

fn page(template: &'static str, values: Page) -> MethodRouter<Arc<Site>> {
    get(move |State(site), Query(parameters)| {
        visit(site, parameters, move |site, visit| {
            let (status, template, values) = match values(visit) {
                Ok(values) => (StatusCode::OK, template, values),
                Err(Refusal(status, cause)) => (status, "refusal.html", context!(cause)),
            };
            let Catalogue { run, report, .. } = visit.catalogue;
            let values = context!(
                run => context!(number => run.manifest.number, ended => run.manifest.ended.as_str()),
                f_name => format!("F{}", report.settings.beta),
                needs_token => site.guard.token.is_some(),
                parameters => Serde(&visit.parameters),
                ..values
            );
            (status, Html(site.browser.render(template, values))).into_response()
        })
    })
}

/// The run's report with the verdicts as they stand now. It brings its own policy for its script.
async fn report(State(site): State<Arc<Site>>) -> Result<Response, Refusal> {
    let make = |_: &Site, visit: &Visit| {
        let report = Report { review: visit.effective.totals(), ..visit.catalogue.report.clone() };
        ([(CONTENT_SECURITY_POLICY, "frame-ancestors 'none'")], Html(report.to_served_html()))
            .into_response()
    };
    visit(site, HashMap::new(), make).await
}
