//! How well a tagger's names match the true ones.

use serde::Serialize;

use super::{Labelled, Span};

#[derive(Clone, Copy, Serialize)]
pub struct SpanScore {
    pub precision: f64,
    pub recall: f64,
    pub f1: f64,
}

#[derive(Serialize)]
pub struct TagScores {
    /// The same tokens and the same type.
    pub strict: SpanScore,
    /// Some shared token and the same type.
    pub lenient: SpanScore,
    /// The same tokens, of any type.
    pub untyped: SpanScore,
    pub names: usize,
}

impl TagScores {
    pub fn of(found: &[Vec<Span>], truth: &Labelled) -> Self {
        let both = || found.iter().zip(truth.0.iter().map(|sentence| &sentence.names));
        let score = |fits: fn(&Span, &Span) -> bool| {
            let share = |lists: &mut dyn Iterator<Item = (&Vec<Span>, &Vec<Span>)>| {
                let matched: Vec<bool> = lists
                    .flat_map(|(spans, others)| {
                        spans.iter().map(|span| others.iter().any(|other| fits(span, other)))
                    })
                    .collect();
                matched.iter().filter(|&&is_matched| is_matched).count() as f64
                    / matched.len().max(1) as f64
            };
            let (precision, recall) = (share(&mut both()), share(&mut both().map(|(a, b)| (b, a))));
            SpanScore {
                precision,
                recall,
                f1: 2.0 * precision * recall / (precision + recall).max(f64::MIN_POSITIVE),
            }
        };
        Self {
            strict: score(|a, b| a == b),
            lenient: score(|a, b| {
                a.kind == b.kind && a.tokens.start < b.tokens.end && b.tokens.start < a.tokens.end
            }),
            untyped: score(|a, b| a.tokens == b.tokens),
            names: both().map(|(_, truth)| truth.len()).sum(),
        }
    }
}
