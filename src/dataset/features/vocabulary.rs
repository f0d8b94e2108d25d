//! Gives each feature that is common enough a row of weights.

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

#[derive(Clone, Serialize, Deserialize)]
#[serde(from = "Vec<u32>", into = "Vec<u32>")]
pub struct Vocabulary {
    rows: FxHashMap<u32, u32>,
}

impl Vocabulary {
    /// Keeps the features that were seen in at least `min_sources` different sources, at most
    /// `max_rows` of them. The commonest come first, which keeps their rows together in the cache.
    pub fn select(
        sightings: impl ParallelIterator<Item = (u32, u32)>,
        min_sources: usize,
        max_rows: usize,
    ) -> Self {
        Self::select_by(sightings, |sources| sources.len() >= min_sources, max_rows)
    }

    /// The same, for the features whose different sources pass a test.
    pub fn select_by(
        sightings: impl ParallelIterator<Item = (u32, u32)>,
        are_enough: impl Fn(&mut dyn ExactSizeIterator<Item = u32>) -> bool + Sync,
        max_rows: usize,
    ) -> Self {
        const PARTS: usize = 256;
        let empty = || vec![Vec::new(); PARTS];
        let split: Vec<Vec<Vec<u64>>> = sightings
            .fold(empty, |mut parts, (feature, source)| {
                parts[(feature >> 8) as usize % PARTS]
                    .push(u64::from(feature) << 32 | u64::from(source));
                parts
            })
            .collect();
        let count_part = |part: usize| {
            let mut seen: Vec<u64> = split.iter().flat_map(|parts| &parts[part]).copied().collect();
            seen.sort_unstable();
            seen.dedup();
            let common = seen
                .chunk_by(|a, b| a >> 32 == b >> 32)
                .filter(|same| are_enough(&mut same.iter().map(|&sighting| sighting as u32)));
            common
                .map(|same| (std::cmp::Reverse(same.len()), (same[0] >> 32) as u32))
                .collect::<Vec<_>>()
        };
        let mut counted: Vec<_> = (0..PARTS).into_par_iter().flat_map_iter(count_part).collect();
        counted.par_sort_unstable();
        counted.into_iter().take(max_rows).map(|(_, feature)| feature).collect::<Vec<_>>().into()
    }

    pub fn rows(&self) -> usize {
        self.rows.len()
    }

    #[inline]
    pub fn row(&self, feature: u32) -> Option<u32> {
        self.rows.get(&feature).copied()
    }
}

impl From<Vec<u32>> for Vocabulary {
    fn from(features: Vec<u32>) -> Self {
        Self { rows: features.into_iter().zip(0..).collect() }
    }
}

impl From<Vocabulary> for Vec<u32> {
    fn from(vocabulary: Vocabulary) -> Self {
        let mut features = vec![0; vocabulary.rows()];
        for (feature, row) in vocabulary.rows {
            features[row as usize] = feature;
        }
        features
    }
}
