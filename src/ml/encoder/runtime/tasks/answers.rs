//! Finds the span of a text that answers a question.

use std::path::Path;

use tokenizers::{Encoding, TruncationParams, TruncationStrategy};

use crate::ml::encoder::runtime::batches::rows_of;
use crate::ml::encoder::runtime::loading::Loaded;
use crate::ml::encoder::runtime::store::Store;
use crate::ml::encoder::runtime::transformer::{Tokens, lengths_of};
use crate::ml::encoder::{Answer, Answerer, Caching, Pretrained, Query, Result, Task};
use crate::ml::linear::exp;
use crate::util::Silent;

const MAX_ANSWER_TOKENS: usize = 16;

pub struct Answers {
    model: Loaded,
    store: Store,
}

impl Answers {
    pub fn open(model: &Pretrained) -> Result<Self> {
        let mut model = Loaded::of(model, Task::Answers)?;
        let cut = TruncationParams {
            max_length: model.transformer.window,
            strategy: TruncationStrategy::LongestFirst,
            ..Default::default()
        };
        model.tokenizer.with_truncation(Some(cut))?;
        Ok(Self { store: Store::temporary(format!("answers1-{}", model.cache_name()))?, model })
    }

    /// For each token, its logits as the start and as the end.
    fn logits(&self, batch: &[&Encoding]) -> Result<Vec<Vec<f32>>> {
        let tokens: Vec<Tokens> = batch.iter().map(|encoding| Tokens::of(encoding)).collect();
        let batch = Vec::from_iter(&tokens);
        let logits = self.model.head().logits(&self.model.transformer.encode(&batch)?);
        Ok(rows_of(&lengths_of(&batch)).map(|rows| logits.slice(rows).into()).collect())
    }
}

fn best(
    encoding: &Encoding,
    logits: &[f32],
    Query { subject, only, .. }: &Query,
) -> Option<Answer> {
    let (offsets, sequences) = (encoding.get_offsets(), encoding.get_sequence_ids());
    let is_free = |at: &usize| {
        sequences[*at] == Some(1)
            && (offsets[*at].1 <= subject.start || subject.end <= offsets[*at].0)
    };
    let spans = (0..offsets.len()).flat_map(|start| {
        (start..offsets.len())
            .take(MAX_ANSWER_TOKENS)
            .take_while(is_free)
            .map(move |end| (logits[2 * start] + logits[2 * end + 1], start, end))
    });
    let (strength, start, end) = spans
        .clone()
        .filter(|&(_, first, last)| {
            only.as_ref().is_none_or(|bytes| *bytes == (offsets[first].0..offsets[last].1))
        })
        .max_by(|a, b| a.0.total_cmp(&b.0))?;
    let weigh = |overlaps: bool| {
        spans
            .clone()
            .filter(|&(_, first, last)| !overlaps || first <= end && start <= last)
            .map(|(span_strength, ..)| exp(span_strength - strength))
            .sum::<f32>()
    };
    Some(Answer {
        bytes: offsets[start].0..offsets[end].1,
        share: weigh(true) / weigh(false),
        strength,
    })
}

impl Caching for Answers {
    fn keep_in(&self, folder: &Path) -> Result<()> {
        self.store.keep_in(folder)
    }

    fn sweep(&self) -> Result<()> {
        self.store.sweep()
    }
}

impl Answerer for Answers {
    fn answer(&self, queries: &[Query]) -> Result<Vec<Option<Answer>>> {
        let encode = |query: &Query| {
            Ok(self.model.tokenizer.encode((query.question.as_str(), query.text), true)?)
        };
        let encodings = queries.iter().map(encode).collect::<Result<Vec<_>>>()?;
        self.store.fill(
            &encodings,
            |encoding| (Tokens::of(encoding).key(), encoding.len()),
            |batch| self.logits(batch),
            &Silent,
        )?;
        encodings
            .iter()
            .zip(queries)
            .map(|(encoding, query)| {
                Ok(best(encoding, &self.store.get(Tokens::of(encoding).key())?, query))
            })
            .collect()
    }
}
