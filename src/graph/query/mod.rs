//! Answers SPARQL queries over a published run, and exports it.

mod export;
mod reach;
mod results;

use std::io;

use oxigraph::sparql::{QueryEvaluationError, SparqlEvaluator, SparqlSyntaxError};
use oxigraph::store::{StorageError, Store};
use spargebra::{Query, SparqlParser};

pub use export::{ExportFormat, export, export_best};
pub use results::Answer;

use crate::graph::publish::{Graph, Iris, PublishError, StoredRun};
use reach::Reach;

pub const MAX_QUERY_BYTES: usize = 1 << 20;
/// The parser recurses, so a deeper query could overflow the stack.
const MAX_NESTING: usize = 100;

#[derive(Debug, thiserror::Error)]
pub enum QueryError {
    #[error(transparent)]
    Run(#[from] PublishError),
    #[error("the query is not a SPARQL SELECT, ASK, CONSTRUCT or DESCRIBE: {0}")]
    Syntax(#[from] SparqlSyntaxError),
    #[error(
        "the graph is read-only, and an update is not a SPARQL SELECT, ASK, CONSTRUCT or DESCRIBE"
    )]
    Update,
    #[error("SERVICE is refused: a query reads the published run and nothing else")]
    Service,
    #[error("the query nests its brackets deeper than the limit of {MAX_NESTING}")]
    TooDeep,
    #[error("the query is longer than the limit of {} MiB", MAX_QUERY_BYTES >> 20)]
    TooLong,
    #[error("the query failed: {0}")]
    Evaluation(#[from] QueryEvaluationError),
    #[error("cannot load the graph: {0}")]
    Storage(#[from] StorageError),
    #[error("cannot write the result: {0}")]
    Output(#[from] io::Error),
}

/// Runs one query, and loads only the graphs that it can read.
pub fn query(run: &StoredRun, text: &str) -> Result<Answer, QueryError> {
    let query = parse(&run.iris, text)?;
    let reach = Reach::of(&query);
    let store = open(run, |graph| reach.has(graph))?;
    Ok(Answer::from(SparqlEvaluator::new().for_query(query).on_store(&store).execute()?))
}

pub fn open(run: &StoredRun, is_wanted: impl Fn(Graph) -> bool) -> Result<Store, QueryError> {
    #[cfg(feature = "rocksdb")]
    if let Some(path) = run.store_path() {
        return Ok(Store::open_read_only(path)?);
    }
    let store = Store::new()?;
    let mut loader = store.bulk_loader();
    for graph in Graph::ALL.into_iter().filter(|&graph| is_wanted(graph)) {
        loader.load_ok_quads::<_, QueryError>(run.quads(graph)?)?;
    }
    loader.commit()?;
    Ok(store)
}

/// With the run's prefixes and the common ones declared.
pub fn parse(iris: &Iris, text: &str) -> Result<Query, QueryError> {
    if text.len() > MAX_QUERY_BYTES {
        return Err(QueryError::TooLong);
    }
    let mut depth = 0usize;
    for byte in text.bytes() {
        match byte {
            b'(' | b'{' | b'[' if depth == MAX_NESTING => return Err(QueryError::TooDeep),
            b'(' | b'{' | b'[' => depth += 1,
            b')' | b'}' | b']' => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    let parser = || {
        iris.prefixes().fold(SparqlParser::new(), |parser, (prefix, namespace)| {
            parser.with_prefix(prefix, namespace).expect("the base was checked")
        })
    };
    match parser().parse_query(text) {
        Ok(query) if Reach::of(&query).has_service => Err(QueryError::Service),
        Err(_) if parser().parse_update(text).is_ok_and(|update| !update.operations.is_empty()) => {
            Err(QueryError::Update)
        }
        query => Ok(query?),
    }
}
