//! Answers SPARQL queries over a published run, and exports it.

mod export;
mod results;

use std::io;

use oxigraph::sparql::{
    PreparedSparqlQuery, QueryEvaluationError, SparqlEvaluator, SparqlSyntaxError,
};
use oxigraph::store::{StorageError, Store};

pub use export::{ExportFormat, export};
pub use results::{Answer, ResultsFormat};

use crate::publish::{Graph, PublishError, StoredRun};

/// The parser recurses, so a deeper query could overflow the stack.
const MAX_NESTING: usize = 100;

#[derive(Debug, thiserror::Error)]
pub enum QueryError {
    #[error(transparent)]
    Run(#[from] PublishError),
    #[error("the query is not a SPARQL SELECT, ASK, CONSTRUCT or DESCRIBE: {0}")]
    Syntax(#[from] SparqlSyntaxError),
    #[error("the query nests its brackets deeper than the limit of {MAX_NESTING}")]
    TooDeep,
    #[error("the query failed: {0}")]
    Evaluation(#[from] QueryEvaluationError),
    #[error("cannot load the graph: {0}")]
    Storage(#[from] StorageError),
    #[error("cannot write the result: {0}")]
    Output(#[from] io::Error),
}

/// Runs a query, with the run's prefixes declared.
pub fn query(run: &StoredRun, text: &str) -> Result<Answer, QueryError> {
    let query = parse(run, text)?;
    Ok(Answer::from(query.on_store(&open(run, text)?).execute()?))
}

fn open(run: &StoredRun, text: &str) -> Result<Store, QueryError> {
    #[cfg(feature = "rocksdb")]
    if let Some(path) = run.store_path() {
        return Ok(Store::open_read_only(path)?);
    }
    let store = Store::new()?;
    let mut loader = store.bulk_loader();
    for graph in Graph::ALL.into_iter().filter(|&graph| may_touch(text, graph)) {
        loader.load_ok_quads::<_, QueryError>(run.quads(graph)?)?;
    }
    loader.commit()?;
    Ok(store)
}

fn parse(run: &StoredRun, text: &str) -> Result<PreparedSparqlQuery, QueryError> {
    let mut depth = 0usize;
    for byte in text.bytes() {
        match byte {
            b'(' | b'{' | b'[' if depth == MAX_NESTING => return Err(QueryError::TooDeep),
            b'(' | b'{' | b'[' => depth += 1,
            b')' | b'}' | b']' => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    let mut evaluator = SparqlEvaluator::new();
    for (prefix, namespace) in run.iris.prefixes() {
        evaluator = evaluator.with_prefix(prefix, namespace).expect("the base was checked");
    }
    Ok(evaluator.parse_query(text)?)
}

/// A query can reach a named graph only through GRAPH or FROM. Finding those words anywhere in its
/// text errs on the side of loading.
fn may_touch(text: &str, graph: Graph) -> bool {
    let text = text.to_ascii_lowercase();
    graph == Graph::Facts || ["graph", "from", "\\u"].iter().any(|word| text.contains(word))
}
