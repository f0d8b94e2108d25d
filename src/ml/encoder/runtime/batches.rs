//! A batch is its sentences' tokens one after the other, so nothing is padded.

use std::ops::Range;

use rayon::prelude::*;

use crate::ml::encoder::Result;

/// With fewer, the weights are fetched too often, and with more the states leave the processor's cache.
const BATCH_TOKENS: usize = 384;

/// The rows of each sentence of a batch.
pub fn rows_of(lengths: &[usize]) -> impl Iterator<Item = Range<usize>> {
    lengths.iter().scan(0, |end, length| Some(std::mem::replace(end, *end + length)..*end))
}

/// Has `work` do batches of about the same number of tokens, on all cores. The results keep the items' order.
pub fn in_batches<I: Sync, O: Send>(
    items: &[I],
    length: impl Fn(&I) -> usize,
    work: impl Fn(&[I]) -> Result<Vec<O>> + Sync,
) -> Result<Vec<O>> {
    let mut tokens = 0;
    let is_last = |item: &I| {
        tokens = if tokens >= BATCH_TOKENS { 0 } else { tokens } + length(item);
        tokens >= BATCH_TOKENS
    };
    let batches: Vec<&[I]> = items.split_inclusive(is_last).collect();
    let done = batches.into_par_iter().with_max_len(1).map(&work).collect::<Result<Vec<_>>>()?;
    Ok(done.into_iter().flatten().collect())
}
