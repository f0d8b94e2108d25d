//! Answers SPARQL queries over a published run, and exports it.

mod error;
mod export;
mod reach;
mod results;
mod syntax;

use oxigraph::sparql::SparqlEvaluator;
use oxigraph::store::Store;
use spargebra::{Query, SparqlParser};

use crate::graph::publish::{Graph, Iris, StoredRun};
use reach::Reach;
use syntax::SyntaxError;

pub use error::{MAX_NESTING, MAX_QUERY_BYTES, QueryError};
pub use export::{ExportFormat, export, export_best};
pub use results::Answer;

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
        Ok(query) => Ok(query),
        Err(_) => {
            let prefixes: Vec<&str> = iris.prefixes().map(|(prefix, _)| prefix).collect();
            let refusal =
                |text: &str| parser().parse_query(text).err().map(|error| error.to_string());
            Err(SyntaxError::find(text, &prefixes, refusal).into())
        }
    }
}
