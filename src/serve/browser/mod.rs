//! The pages. Each is made on the server from one snapshot; scripts only add the keys and the editor.

mod catalogue;
mod cookie;
mod editor;
mod neighbours;
mod pages;
mod renderer;
mod review;
mod search;
mod verdict_cache;
mod visit;

use std::collections::HashMap;
use std::sync::Arc;

use axum::Router;
use axum::extract::{Query, State};
use axum::http::header::{CONTENT_SECURITY_POLICY, CONTENT_TYPE, SET_COOKIE};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{Html, IntoResponse, Response};
use axum::routing::{MethodRouter, get, post};
use minijinja::value::Serde;
use minijinja::{Value, context};

use super::{Refusal, Site};
use crate::evaluate::review::random_id;
use crate::graph::report::Report;

pub use catalogue::Catalogue;
pub use visit::Visit;

const SCRIPT: &str =
    concat!(include_str!("templates/review.js"), include_str!("templates/query.js"));

type Page = fn(&Visit) -> Result<Value, Refusal>;

pub(super) fn routes() -> Router<Arc<Site>> {
    let style = |State(site): State<Arc<Site>>| async move {
        let renderer = &site.current.snapshot().await.catalogue.renderer;
        ([(CONTENT_TYPE, "text/css; charset=utf-8")], renderer.render("site.css", context!()))
    };
    Router::new()
        .route("/", page("home.html", pages::home))
        .route("/search", page("search.html", pages::search))
        .route("/entity", page("entity.html", pages::entity))
        .route("/relation", page("relation_facts.html", pages::relation))
        .route("/fact", page("fact.html", pages::fact))
        .route("/changes", page("changes.html", pages::changes))
        .route("/query", page("query.html", editor::page))
        .route("/names", post(editor::names))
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
    headers: HeaderMap,
    parameters: HashMap<String, String>,
    make: impl FnOnce(&Site, &Visit) -> Response + Send + 'static,
) -> Result<Response, Refusal> {
    let snapshot = site.current.snapshot().await;
    let made = tokio::task::spawn_blocking(move || {
        let (catalogue, known_id) = (&snapshot.catalogue, cookie::browser_id(&headers));
        let verdicts = catalogue.verdicts.read(&site.options.verdicts, &catalogue.under_review);
        let effective = catalogue.under_review.effective(&verdicts.log);
        let browser = &known_id.clone().unwrap_or_else(random_id);
        let page = make(
            &site,
            &Visit { catalogue, effective, verdict_faults: &verdicts.faults, browser, parameters },
        );
        (known_id.is_none().then(|| [(SET_COOKIE, cookie::remembering(browser))]), page)
            .into_response()
    });
    made.await.map_err(Refusal::internal)
}

fn page(template: &'static str, values: Page) -> MethodRouter<Arc<Site>> {
    get(move |State(site), headers, Query(parameters)| {
        visit(site, headers, parameters, move |site, visit| {
            let (status, template, values) = match values(visit) {
                Ok(values) => (StatusCode::OK, template, values),
                Err(Refusal(status, cause)) => (status, "refusal.html", context!(cause)),
            };
            let Catalogue { run, report, renderer, .. } = visit.catalogue;
            let values = context!(
                run => context!(number => run.manifest.number, ended => run.manifest.ended.as_str()),
                f_name => format!("F{}", report.settings.beta),
                needs_token => site.guard.token.is_some(),
                verdict_faults => Serde(visit.verdict_faults),
                parameters => Serde(&visit.parameters),
                ..values
            );
            (status, Html(renderer.render(template, values))).into_response()
        })
    })
}

/// The run's report with the verdicts as they stand now. It brings its own policy for its script.
async fn report(State(site): State<Arc<Site>>, headers: HeaderMap) -> Result<Response, Refusal> {
    let make = |_: &Site, visit: &Visit| {
        let mut report =
            Report { review: visit.effective.totals(), ..visit.catalogue.report.clone() };
        report.warnings.extend_from_slice(visit.verdict_faults);
        let page = report.to_html(&visit.catalogue.run.manifest.ended, true);
        ([(CONTENT_SECURITY_POLICY, "frame-ancestors 'none'")], Html(page)).into_response()
    };
    visit(site, headers, HashMap::new(), make).await
}
