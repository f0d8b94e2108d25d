//! Serves the published run over HTTP: a SPARQL endpoint, pages to browse, and review.

mod browser;
mod current;
mod guard;
mod sparql;

use std::io;
use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::Arc;

use axum::Router;
use axum::extract::DefaultBodyLimit;
use axum::http::StatusCode;
use axum::middleware::from_fn_with_state;
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use axum::serve::ListenerExt;
use tokio::net::TcpListener;

pub use sparql::{Limits, answer_queries};

use crate::graph::publish::PublishError;
use crate::graph::query::MAX_QUERY_BYTES;
use current::Current;
use guard::Guard;

#[derive(Debug, thiserror::Error)]
pub enum ServeError {
    #[error("cannot listen on {0}: {1}; choose another address with --bind")]
    Bind(SocketAddr, io::Error),
    #[error(transparent)]
    Run(#[from] PublishError),
    #[error("cannot start a process for queries: {0}")]
    Worker(io::Error),
    #[error("the server failed: {0}")]
    Io(#[from] io::Error),
}

pub struct Options {
    pub output: PathBuf,
    pub bind: SocketAddr,
    /// The names that the server may be reached by, besides its addresses and `localhost`.
    pub hosts: Vec<String>,
    /// None gets one made, where one is needed.
    pub token: Option<String>,
    pub verdicts: PathBuf,
    pub limits: Limits,
    /// This program, which the workers are started from.
    pub program: PathBuf,
    pub tell: Box<dyn Fn(Event) + Send + Sync>,
}

pub enum Event<'a> {
    Listening { address: SocketAddr, made_token: Option<&'a str> },
    Serving { run: u64 },
    Kept { run: u64, cause: ServeError },
}

/// What every request can reach.
struct Site {
    options: Arc<Options>,
    guard: Guard,
    current: Arc<Current>,
    browser: browser::Browser,
}

/// Why a request is not answered, in plain text.
struct Refusal(StatusCode, String);

impl Refusal {
    fn new(status: StatusCode, cause: impl ToString) -> Self {
        Self(status, cause.to_string())
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        (self.0, self.1 + "\n").into_response()
    }
}

/// Returns only if it cannot start.
pub fn serve(options: Options) -> Result<(), ServeError> {
    tokio::runtime::Runtime::new()?.block_on(async {
        let (bind, options) = (options.bind, Arc::new(options));
        let current = Current::follow(options.clone()).await?;
        let listener =
            TcpListener::bind(bind).await.map_err(|error| ServeError::Bind(bind, error))?;
        let guard = Guard::new(&options)?;
        let made_token = if options.token.is_none() { guard.token.as_deref() } else { None };
        (options.tell)(Event::Listening { address: listener.local_addr()?, made_token });
        let site = Arc::new(Site { options, guard, current, browser: browser::Browser::new() });
        let routes = Router::new()
            .route("/sparql", get(sparql::endpoint).post(sparql::endpoint))
            .merge(browser::routes())
            // A form spells a byte in up to three.
            .layer(DefaultBodyLimit::max(4 * MAX_QUERY_BYTES))
            .layer(from_fn_with_state(site.clone(), guard::admit))
            .with_state(site);
        Ok(axum::serve(listener.tap_io(|stream| drop(stream.set_nodelay(true))), routes).await?)
    })
}
