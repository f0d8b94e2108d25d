//! Finds what a query can read.

use oxigraph::model::NamedNode;
use spargebra::Query;
use spargebra::algebra::{AggregateExpression, Expression, GraphPattern, OrderExpression};
use spargebra::term::NamedNodePattern;

use crate::graph::publish::Graph;

#[derive(Default)]
pub(super) struct Reach {
    pub has_service: bool,
    any_graph: bool,
    graphs: Vec<NamedNode>,
}

impl Reach {
    pub fn of(query: &Query) -> Self {
        let (Query::Select { pattern, .. }
        | Query::Construct { pattern, .. }
        | Query::Describe { pattern, .. }
        | Query::Ask { pattern, .. }) = query;
        let graphs = query.dataset().map(|dataset| dataset.default.clone()).unwrap_or_default();
        let mut reach = Self { graphs, ..Self::default() };
        reach.pattern(pattern);
        reach
    }

    pub fn has(&self, graph: Graph) -> bool {
        graph == Graph::Facts
            || self.any_graph
            || self.graphs.iter().any(|node| graph.name() == node.into())
    }

    fn pattern(&mut self, pattern: &GraphPattern) {
        use GraphPattern::*;
        match pattern {
            Bgp { .. } | Path { .. } | Values { .. } => {}
            Service { .. } => self.has_service = true,
            Graph { name, inner } => {
                match name {
                    NamedNodePattern::NamedNode(name) => self.graphs.push(name.clone()),
                    NamedNodePattern::Variable(_) => self.any_graph = true,
                }
                self.pattern(inner);
            }
            Join { left, right }
            | Lateral { left, right }
            | Union { left, right }
            | Minus { left, right } => {
                [left, right].into_iter().for_each(|side| self.pattern(side));
            }
            LeftJoin { left, right, expression } => {
                [left, right].into_iter().for_each(|side| self.pattern(side));
                expression.iter().for_each(|expression| self.expression(expression));
            }
            Filter { expr: expression, inner } | Extend { inner, expression, .. } => {
                self.expression(expression);
                self.pattern(inner);
            }
            OrderBy { inner, expression } => {
                for OrderExpression::Asc(key) | OrderExpression::Desc(key) in expression {
                    self.expression(key);
                }
                self.pattern(inner);
            }
            Group { inner, aggregates, .. } => {
                for (_, aggregate) in aggregates {
                    if let AggregateExpression::FunctionCall { expr, .. } = aggregate {
                        self.expression(expr);
                    }
                }
                self.pattern(inner);
            }
            Project { inner, .. }
            | Distinct { inner }
            | Reduced { inner }
            | Slice { inner, .. } => self.pattern(inner),
        }
    }

    fn expression(&mut self, expression: &Expression) {
        use Expression::*;
        let parts: Vec<&Expression> = match expression {
            NamedNode(_) | Literal(_) | Variable(_) | Bound(_) => return,
            Exists(pattern) => return self.pattern(pattern),
            UnaryPlus(operand) | UnaryMinus(operand) | Not(operand) => vec![operand],
            Or(a, b)
            | And(a, b)
            | Equal(a, b)
            | SameTerm(a, b)
            | Greater(a, b)
            | GreaterOrEqual(a, b)
            | Less(a, b)
            | LessOrEqual(a, b)
            | Add(a, b)
            | Subtract(a, b)
            | Multiply(a, b)
            | Divide(a, b) => vec![a, b],
            If(a, b, c) => vec![a, b, c],
            In(first, rest) => rest.iter().chain([&**first]).collect(),
            Coalesce(all) | FunctionCall(_, all) => all.iter().collect(),
        };
        parts.into_iter().for_each(|expression| self.expression(expression));
    }
}
