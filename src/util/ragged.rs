//! Many short lists in a few flat arrays.

use std::ops::{Index, Range};

use rayon::prelude::*;

use super::progress::Progress;

const LISTS_PER_CHUNK: usize = 512;

/// A list of lists. Each chunk of lists is one allocation, built by one thread.
pub struct Ragged<T> {
    chunks: Vec<Chunk<T>>,
}

pub struct Chunk<T> {
    items: Vec<T>,
    bounds: Vec<usize>,
}

/// The places of the lists in each chunk.
pub fn chunk_ranges(count: usize) -> impl IndexedParallelIterator<Item = Range<usize>> {
    let firsts = (0..count).into_par_iter().step_by(LISTS_PER_CHUNK);
    firsts.map(move |first| first..count.min(first + LISTS_PER_CHUNK))
}

impl<T> Chunk<T> {
    pub fn of<List: IntoIterator<Item = T>>(lists: impl IntoIterator<Item = List>) -> Self {
        let mut chunk = Self { items: Vec::new(), bounds: vec![0] };
        for list in lists {
            chunk.items.extend(list);
            chunk.bounds.push(chunk.items.len());
        }
        chunk.items.shrink_to_fit();
        chunk
    }
}

impl<T> Index<usize> for Chunk<T> {
    type Output = [T];

    #[inline]
    fn index(&self, list: usize) -> &[T] {
        &self.items[self.bounds[list]..self.bounds[list + 1]]
    }
}

impl<T: Send> Ragged<T> {
    /// Takes a chunk for each of the [`chunk_ranges`].
    pub fn from_chunks(chunks: Vec<Chunk<T>>) -> Self {
        Self { chunks }
    }

    /// Builds `count` lists in parallel. `fill` pushes the items of one list onto an empty vector.
    pub fn build(
        count: usize,
        progress: &dyn Progress,
        fill: impl Fn(usize, &mut Vec<T>) + Sync,
    ) -> Self {
        let chunk = |places: Range<usize>| {
            let mut chunk = Chunk { items: Vec::new(), bounds: vec![0] };
            let mut list = Vec::new();
            for place in places.clone() {
                fill(place, &mut list);
                chunk.items.append(&mut list);
                chunk.bounds.push(chunk.items.len());
            }
            chunk.items.shrink_to_fit();
            progress.advance(places.len() as u64);
            chunk
        };
        Self { chunks: chunk_ranges(count).map(chunk).collect() }
    }
}

impl<T> Index<usize> for Ragged<T> {
    type Output = [T];

    #[inline]
    fn index(&self, index: usize) -> &[T] {
        &self.chunks[index / LISTS_PER_CHUNK][index % LISTS_PER_CHUNK]
    }
}
