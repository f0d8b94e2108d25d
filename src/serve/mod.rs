//! Serves the published run over HTTP: a SPARQL endpoint, pages to browse, and review.

mod browser;
mod current;
mod guard;
mod options;
mod refusal;
mod site;
mod sparql;

use std::sync::Arc;

use axum::Router;
use axum::extract::DefaultBodyLimit;
use axum::middleware::from_fn_with_state;
use axum::routing::get;
use axum::serve::ListenerExt;
use tokio::net::TcpListener;

use crate::graph::query::MAX_QUERY_BYTES;
use current::Current;
use guard::Guard;

pub use options::{Event, Limits, Options, ServeError};
pub use refusal::Refusal;
pub use site::Site;
pub use sparql::answer_queries;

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
        let site = Arc::new(Site { options, guard, current });
        let routes = Router::new()
            .route("/sparql", get(sparql::endpoint).post(sparql::endpoint))
            .merge(browser::routes())
            // A form spells a byte in up to three.
            .layer(DefaultBodyLimit::max(4 * MAX_QUERY_BYTES))
            .layer(from_fn_with_state(site.clone(), site::admit))
            .with_state(site);
        Ok(axum::serve(listener.tap_io(|stream| drop(stream.set_nodelay(true))), routes).await?)
    })
}
