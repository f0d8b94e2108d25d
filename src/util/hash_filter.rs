//! A quick "no" for hashes, in front of a table that mostly misses.

/// One bit for each hash, small enough to stay in the cache.
#[derive(Clone)]
pub struct HashFilter(Vec<u64>);

impl HashFilter {
    pub fn of(hashes: impl ExactSizeIterator<Item = u64>) -> Self {
        let mut filter = Self(vec![0; (hashes.len() / 2).next_power_of_two().max(64)]);
        for hash in hashes {
            let (word, bit) = filter.place(hash);
            filter.0[word] |= bit;
        }
        filter
    }

    #[inline]
    pub fn may_have(&self, hash: u64) -> bool {
        let (word, bit) = self.place(hash);
        self.0[word] & bit != 0
    }

    #[inline]
    fn place(&self, hash: u64) -> (usize, u64) {
        let spread = hash.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 32;
        ((spread >> 6) as usize & (self.0.len() - 1), 1 << (spread & 63))
    }
}
