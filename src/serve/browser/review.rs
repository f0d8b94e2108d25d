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

use super::Visit;
use super::verdict_cache::failure;
use crate::evaluate::review::{Answer, Log, Mode, ReviewItem, Verdict};
use crate::serve::{Refusal, Site};

pub(super) fn next(visit: &Visit) -> Result<Value, Refusal> {
    let mode = match visit.parameter("mode") {
        Ok("threshold") => Mode::Threshold,
        Ok("random") => Mode::Random,
        _ => Mode::Stratified,
    };
    let reviewable = &visit.catalogue.reviewable;
    let queue = reviewable.queue(&visit.catalogue.candidates, mode, &visit.effective);
    Ok(context!(
        mode => Serde(mode),
        left => queue.len(),
        review => Serde(visit.effective.totals()),
        fact => Serde(queue.first().map(|drawn| drawn.fact)),
        key => queue.first().map(|&drawn| reviewable.item(drawn, mode).key()),
    ))
}

#[derive(Deserialize)]
pub(super) struct Posted {
    key: String,
    verdict: Answer,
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
    let item = ReviewItem::from_key(&posted.key)
        .ok_or_else(|| Refusal::new(StatusCode::BAD_REQUEST, "the key is not that of a fact"))?;
    let verdict = Verdict::now(item, posted.verdict, String::new());
    let append =
        tokio::task::spawn_blocking(move || Log::append(&site.options.verdicts, &[verdict]));
    append.await.map_err(failure)?.map_err(failure)?;
    Ok(StatusCode::NO_CONTENT.into_response())
}
