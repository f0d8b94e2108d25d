//! Writes a query's answer in the standard result formats.

use std::io::Write;
use std::sync::Arc;

use oxigraph::model::vocab::xsd;
use oxigraph::model::{Literal, Term, Variable};
use oxigraph::sparql::results::{QueryResultsFormat, QueryResultsSerializer};
use oxigraph::sparql::{QueryEvaluationError, QueryResults, QuerySolution};

use super::QueryError;
use crate::util::starts_like_formula;

type Rows = Box<dyn Iterator<Item = Result<QuerySolution, QueryEvaluationError>>>;

pub enum Answer {
    Boolean(bool),
    Table { variables: Vec<Variable>, rows: Rows },
}

impl From<QueryResults<'static>> for Answer {
    /// A graph becomes a table of its triples, so that every format can hold it.
    fn from(results: QueryResults<'static>) -> Self {
        match results {
            QueryResults::Boolean(value) => Self::Boolean(value),
            QueryResults::Solutions(rows) => {
                Self::Table { variables: rows.variables().to_vec(), rows: Box::new(rows) }
            }
            QueryResults::Graph(triples) => {
                let variables: Arc<[Variable]> =
                    ["subject", "predicate", "object"].map(Variable::new_unchecked).into();
                let header = variables.to_vec();
                let rows = triples.map(move |triple| {
                    let terms = triple.map(|t| [t.subject.into(), t.predicate.into(), t.object])?;
                    Ok(QuerySolution::from((variables.clone(), Vec::from(terms.map(Some)))))
                });
                Self::Table { variables: header, rows: Box::new(rows) }
            }
        }
    }
}

impl Answer {
    pub fn write(self, format: QueryResultsFormat, out: &mut dyn Write) -> Result<(), QueryError> {
        let serializer = QueryResultsSerializer::from_format(format);
        let (variables, rows) = match self {
            Self::Boolean(value) => {
                return Ok(writeln!(serializer.serialize_boolean_to_writer(out, value)?)?);
            }
            Self::Table { variables, rows } => (variables, rows),
        };
        let mut table = serializer.serialize_solutions_to_writer(out, variables)?;
        for row in rows {
            let row = row?;
            if format == QueryResultsFormat::Csv {
                let cells: Vec<(&Variable, Term)> =
                    row.iter().map(|(variable, term)| (variable, inert(term))).collect();
                table.serialize(cells.iter().map(|(variable, term)| (*variable, term)))?;
            } else {
                table.serialize(&row)?;
            }
        }
        let out = table.finish()?;
        if format == QueryResultsFormat::Json {
            writeln!(out)?;
        }
        Ok(())
    }
}

/// CSV goes into spreadsheets, where text that starts like a formula would run as one.
fn inert(term: &Term) -> Term {
    match term {
        Term::Literal(literal)
            if (literal.datatype() == xsd::STRING || literal.language().is_some())
                && starts_like_formula(literal.value()) =>
        {
            Literal::from(format!("'{}", literal.value())).into()
        }
        other => other.clone(),
    }
}
