//! Many short lists in a few flat arrays.

use std::ops::Index;

use rayon::prelude::*;

use super::Progress;

const LISTS_PER_CHUNK: usize = 512;

/// A list of lists. Each chunk of lists is one allocation, built by one thread.
pub struct Ragged<T> {
    chunks: Vec<Chunk<T>>,
}

struct Chunk<T> {
    items: Vec<T>,
    bounds: Vec<usize>,
}

impl<T: Send> Ragged<T> {
    /// Builds `count` lists in parallel. `fill` pushes the items of one list onto an empty vector,
    /// and may keep buffers in the scratch value between calls.
    pub fn build<Scratch: Default>(
        count: usize,
        progress: &dyn Progress,
        fill: impl Fn(&mut Scratch, usize, &mut Vec<T>) + Sync,
    ) -> Self {
        let chunk = |first: usize| {
            let (mut scratch, mut list) = (Scratch::default(), Vec::new());
            let mut chunk = Chunk { items: Vec::new(), bounds: vec![0] };
            for index in first..count.min(first + LISTS_PER_CHUNK) {
                fill(&mut scratch, index, &mut list);
                chunk.items.append(&mut list);
                chunk.bounds.push(chunk.items.len());
            }
            chunk.items.shrink_to_fit();
            progress.advance(chunk.bounds.len() as u64 - 1);
            chunk
        };
        Self { chunks: (0..count).into_par_iter().step_by(LISTS_PER_CHUNK).map(chunk).collect() }
    }
}

impl<T> Index<usize> for Ragged<T> {
    type Output = [T];

    #[inline]
    fn index(&self, index: usize) -> &[T] {
        let (chunk, list) = (&self.chunks[index / LISTS_PER_CHUNK], index % LISTS_PER_CHUNK);
        &chunk.items[chunk.bounds[list]..chunk.bounds[list + 1]]
    }
}
