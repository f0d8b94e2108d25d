//! A process that holds one run's graphs, and answers one query at a time.

use std::io::{self, Read, Write};
use std::path::Path;
use std::sync::mpsc;

use axum::http::StatusCode;
use oxigraph::io::RdfSerializer;
use oxigraph::model::NamedNode;
use oxigraph::sparql::{CancellationToken, QueryResults, SparqlEvaluator};
use oxigraph::store::Store;
use spargebra::Query;

use super::formats::{GRAPHS, TABLES, content_type, not_acceptable};
use super::messages::{Reply, Request, SparqlQuery, frame};
use crate::graph::publish::{Iris, StoredRun};
use crate::graph::query::{self, Answer, QueryError};

/// Ends the process when `requests` end, even within a query, so that no worker outlives its server.
pub fn answer_queries(
    run: &Path,
    mut requests: impl Read + Send + 'static,
    mut replies: impl Write,
) -> io::Result<()> {
    let (sender, questions) = mpsc::channel();
    std::thread::spawn(move || {
        let mut running = CancellationToken::new();
        while let Some(request) = read_request(&mut requests) {
            if let Request::Ask { question, max_bytes } = request {
                running = CancellationToken::new();
                let _ = sender.send((question, max_bytes, running.clone()));
            } else {
                running.cancel();
            }
        }
        std::process::exit(0);
    });
    let mut send = |reply: Reply| replies.write_all(&frame(&reply)).and_then(|()| replies.flush());
    let loaded = StoredRun::open(run)
        .map_err(QueryError::from)
        .and_then(|run| Ok((query::open(&run, |_| true)?, run.iris)));
    let (store, iris) = match loaded {
        Ok(loaded) => loaded,
        Err(error) => return send(refusal(error)),
    };
    send(Reply::text(StatusCode::OK, "ready"))?;
    questions.into_iter().try_for_each(|(question, max_bytes, token)| {
        send(answer(&store, &iris, question, max_bytes, token).unwrap_or_else(refusal))
    })
}

fn read_request(requests: &mut impl Read) -> Option<Request> {
    let mut length = [0; 8];
    requests.read_exact(&mut length).ok()?;
    let mut bytes = Vec::new();
    requests.take(u64::from_le_bytes(length)).read_to_end(&mut bytes).ok()?;
    postcard::from_bytes(&bytes).ok()
}

fn answer(
    store: &Store,
    iris: &Iris,
    question: SparqlQuery,
    max_bytes: u64,
    token: CancellationToken,
) -> Result<Reply, QueryError> {
    let SparqlQuery { text, default_graphs, named_graphs, wanted } = question;
    let query = query::parse(iris, &text)?;
    let is_graph = matches!(query, Query::Construct { .. } | Query::Describe { .. });
    let Some(place) = (if is_graph { wanted.graph } else { wanted.table }) else {
        let cause = if is_graph { not_acceptable(&GRAPHS) } else { not_acceptable(&TABLES) };
        return Ok(Reply::text(StatusCode::NOT_ACCEPTABLE, cause));
    };
    let mut prepared = SparqlEvaluator::new().with_cancellation_token(token).for_query(query);
    let names = [default_graphs, named_graphs]
        .map(|all| all.into_iter().filter(|iri| !iri.is_empty()).map(NamedNode::new));
    match names.map(Iterator::collect::<Result<Vec<_>, _>>) {
        [Ok(default), Ok(named)] if default.is_empty() && named.is_empty() => {}
        [Ok(default), Ok(named)] => {
            prepared.dataset_mut().set_default_graph(default.into_iter().map(Into::into).collect());
            prepared
                .dataset_mut()
                .set_available_named_graphs(named.into_iter().map(Into::into).collect());
        }
        [Err(error), _] | [_, Err(error)] => {
            return Ok(Reply::text(
                StatusCode::BAD_REQUEST,
                format!("a graph's name is not an IRI: {error}"),
            ));
        }
    }
    let mut body = Bounded { bytes: Vec::new(), max_bytes };
    let media_type = match prepared.on_store(store).execute()? {
        QueryResults::Graph(triples) => {
            let mut writer = RdfSerializer::from_format(GRAPHS[place].1).for_writer(&mut body);
            for triple in triples {
                writer.serialize_triple(&triple?)?;
            }
            writer.finish()?;
            GRAPHS[place].0
        }
        table => {
            Answer::from(table).write(TABLES[place].1, &mut body)?;
            TABLES[place].0
        }
    };
    Ok(Reply {
        status: StatusCode::OK.as_u16(),
        content_type: content_type(media_type),
        body: body.bytes,
    })
}

fn refusal(error: QueryError) -> Reply {
    let status = match error {
        QueryError::Syntax(_) | QueryError::TooDeep => StatusCode::BAD_REQUEST,
        QueryError::TooLong => StatusCode::PAYLOAD_TOO_LARGE,
        QueryError::Update | QueryError::Service => StatusCode::FORBIDDEN,
        _ => StatusCode::INTERNAL_SERVER_ERROR,
    };
    Reply::text(status, error)
}

/// An answer is made whole before any of it is sent, so one that is cut off never looks whole.
struct Bounded {
    bytes: Vec<u8>,
    max_bytes: u64,
}

impl Write for Bounded {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if (self.bytes.len() + bytes.len()) as u64 > self.max_bytes {
            let limit = bytesize::ByteSize(self.max_bytes);
            return Err(io::Error::other(format!(
                "it is larger than the limit of {limit}; use LIMIT and OFFSET"
            )));
        }
        self.bytes.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
