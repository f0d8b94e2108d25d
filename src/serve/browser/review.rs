//! Shows the next fact to review, and takes verdicts.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use axum::http::header::WWW_AUTHENTICATE;
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use minijinja::value::Serde;
use minijinja::{Value, context};
use serde::Deserialize;

use super::cookie::browser_id;
use super::visit::Visit;
use crate::evaluate::review::{
    Answer, Assignee, Drawn, Flaw, Log, Mode, ReviewItem, Status, Verdict, random_id,
};
use crate::serve::{Refusal, Site};

const MAX_NAME_BYTES: usize = 200;

pub(super) fn next(visit: &Visit) -> Result<Value, Refusal> {
    let mode = match visit.parameter("mode") {
        Ok("threshold") => Mode::Threshold,
        Ok("random") => Mode::Random,
        Ok("disputed") => Mode::Disputed,
        Ok("merges") => Mode::Merges,
        _ => Mode::Stratified,
    };
    let (catalogue, effective) = (visit.catalogue, &visit.effective);
    let disputed = effective.facts_that_are(Status::Disputed);
    let candidates = match mode {
        Mode::Disputed => &disputed,
        Mode::Merges => &catalogue.merges,
        _ => &catalogue.candidates,
    };
    let mut queue = catalogue.under_review.reviewable.queue(candidates, mode, effective);
    if let Ok(relation) = visit.parameter("relation")
        && !mode.is_sample()
    {
        queue.retain(|drawn| drawn.fact.relation == relation);
    }
    let (assignee, overlaps) =
        (Assignee::Browser(visit.browser.into()), visit.parameter("overlap").is_ok());
    let assigned = catalogue.under_review.assignments(effective).assign(assignee, &queue, overlaps);
    let asked = assigned.facts.first().map(|&drawn| {
        // A disputed fact comes with just the sentence that was reviewed.
        let fact = catalogue.find(drawn.fact.triple()).unwrap_or(drawn.fact);
        context!(question => visit.question(Drawn { fact, ..drawn }, mode), ..visit.shown(fact))
    });
    Ok(context!(
        mode => Serde(mode),
        left => queue.len(),
        has_merges => !catalogue.merges.is_empty(),
        with_others => assigned.with_others,
        review => Serde(effective.totals()),
        asked,
    ))
}

impl Visit<'_> {
    /// What the buttons send. All tries from one page have one id, and so count once.
    pub(super) fn question(&self, drawn: Drawn, mode: Mode) -> Value {
        let item = self.catalogue.under_review.reviewable.item(drawn, mode, &self.catalogue.labels);
        let consensus = self.effective.on(item.triple());
        context!(
            key => item.key(),
            id => random_id(),
            settles => mode == Mode::Disputed,
            // Anything else that the others have said would sway the reviewer.
            positions => consensus.filter(|_| !mode.is_sample()).map(|consensus| consensus.positions()),
        )
    }
}

#[derive(Deserialize)]
pub(super) struct Posted {
    key: String,
    verdict: Answer,
    reason: Option<Flaw>,
    id: Option<String>,
    #[serde(default)]
    undoes: String,
    #[serde(default)]
    reviewer: String,
}

/// Answers once the verdict is on disk.
pub(super) async fn record(
    State(site): State<Arc<Site>>,
    headers: HeaderMap,
    Json(posted): Json<Posted>,
) -> Result<Response, Refusal> {
    if !site.guard.may_review(&headers) {
        let refusal = Refusal::new(StatusCode::UNAUTHORIZED, "a verdict needs the server's token");
        return Ok(([(WWW_AUTHENTICATE, "Bearer")], refusal).into_response());
    }
    let Posted { key, verdict: answer, reason, id, undoes, reviewer } = posted;
    let item = ReviewItem::from_key(&key)
        .ok_or_else(|| Refusal::new(StatusCode::BAD_REQUEST, "the key is not that of a fact"))?;
    if id.iter().chain([&undoes, &reviewer]).any(|text| text.len() > MAX_NAME_BYTES) {
        return Err(Refusal::new(
            StatusCode::BAD_REQUEST,
            format!("a name or an id is longer than the limit of {MAX_NAME_BYTES} bytes"),
        ));
    }
    let reviewer = match (reviewer.trim(), browser_id(&headers)) {
        ("", Some(browser)) => format!("browser {}", &browser[..6]),
        (name, _) => name.into(),
    };
    let mut verdict = Verdict::now(item, answer, reviewer);
    (verdict.reason, verdict.undoes) = (reason, undoes);
    if let Some(id) = id.filter(|id| !id.is_empty()) {
        verdict.id = id;
    }
    let append =
        tokio::task::spawn_blocking(move || Log::append(&site.options.verdicts, &[verdict]));
    append.await.map_err(Refusal::internal)?.map_err(Refusal::internal)?;
    Ok(StatusCode::NO_CONTENT.into_response())
}
