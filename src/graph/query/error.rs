//! Why a query or an export fails.

use std::io;

use oxigraph::sparql::QueryEvaluationError;
use oxigraph::store::StorageError;

use super::syntax::SyntaxError;
use crate::graph::publish::PublishError;

pub const MAX_QUERY_BYTES: usize = 1 << 20;

/// The parser recurses, so a deeper query could overflow the stack.
pub const MAX_NESTING: usize = 100;

#[derive(Debug, thiserror::Error)]
pub enum QueryError {
    #[error(transparent)]
    Run(#[from] PublishError),
    #[error(transparent)]
    Syntax(#[from] SyntaxError),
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
